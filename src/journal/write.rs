use std::{
    borrow::Cow,
    fs::File,
    io::{BufWriter, ErrorKind, Write},
    path::{Path, PathBuf},
    time::{Instant, SystemTime},
};

use anyhow::{Context, Result};

use super::{
    FORMAT, RunDir,
    record::{EXTENSION, Record},
};
use crate::model::{CaseResult, EntryError, Identity, Portion, Runtime, Shard, Verdict, safe_label};

/// The append-only results of one entry in one run. Records reach the disk on [`Self::flush`].
pub struct Journal {
    file: BufWriter<File>,
    path: PathBuf,
    opened: Instant,
    logs: usize,
}

impl Journal {
    pub fn create(run: &RunDir, identity: &Identity, shard: Option<Shard>) -> Result<Self> {
        let mut attempt = 1;
        let (path, file) = loop {
            let path = journal_path(run, &identity.name, attempt);
            match File::create_new(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => attempt += 1,
                file => break (path.clone(), file.with_context(|| cannot_write(&path))?),
            }
        };
        let mut journal =
            Self { file: BufWriter::with_capacity(1 << 16, file), path, opened: Instant::now(), logs: 0 };
        journal.append(&Record::Start {
            format: FORMAT,
            identity: identity.clone(),
            shard,
            started: now(),
        })?;
        journal.flush()?;
        Ok(journal)
    }

    /// For records that come after its end.
    pub(super) fn reopen(path: &Path) -> Result<Self> {
        let file = File::options().append(true).open(path).with_context(|| cannot_write(path))?;
        Ok(Self { file: BufWriter::new(file), path: path.into(), opened: Instant::now(), logs: 0 })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Names the log of one more process. Its stem is free for that process's other files.
    pub fn next_log(&mut self) -> Result<PathBuf> {
        self.logs += 1;
        let path = self.path.with_extension(format!("{}.log", self.logs));
        self.append(&Record::Log(path.file_name().unwrap_or_default().into()))?;
        Ok(path)
    }

    pub fn listed<'a>(&mut self, names: impl Iterator<Item = &'a str>) -> Result<()> {
        self.append(&Record::Listed(names.map(Cow::Borrowed).collect()))
    }

    pub fn case(&mut self, case: &CaseResult) -> Result<()> {
        let mut case = Cow::Borrowed(case);
        if case.verdict.is_red() {
            case.to_mut().evidence.iter_mut().for_each(|evidence| evidence.at = evidence.at.or(Some(now())));
        }
        self.append(&Record::Case(case))
    }

    pub fn presumed(&mut self, case: &CaseResult) -> Result<()> {
        self.append(&Record::Presumed(Cow::Borrowed(case)))
    }

    pub fn running(&mut self, name: &str) -> Result<()> {
        self.append(&Record::Running(name.into()))
    }

    pub fn error(&mut self, mut error: EntryError) -> Result<()> {
        error.evidence.at = error.evidence.at.or((!error.unproven).then(now));
        self.append(&Record::Error(error))
    }

    pub fn note(&mut self, note: String) -> Result<()> {
        self.append(&Record::Note(note))
    }

    pub fn gpus(&mut self, gpus: Vec<String>) -> Result<()> {
        self.append(&Record::Gpus(gpus))
    }

    pub fn runtime(&mut self, runtime: Runtime) -> Result<()> {
        self.append(&Record::Runtime(runtime))
    }

    pub fn portion(&mut self, portion: Portion) -> Result<()> {
        self.append(&Record::Portion(portion))
    }

    pub fn block(&mut self, verdict: Verdict) -> Result<()> {
        self.append(&Record::Block(verdict))
    }

    pub fn excluded(&mut self, reason: String) -> Result<()> {
        self.append(&Record::Excluded(reason))
    }

    pub fn flush(&mut self) -> Result<()> {
        self.file.flush().with_context(|| cannot_write(&self.path))
    }

    /// A journal that is never finished reads as a run that was cut short.
    pub fn finish(mut self) -> Result<PathBuf> {
        self.append(&Record::End { seconds: self.opened.elapsed().as_secs_f64() })?;
        self.flush()?;
        Ok(self.path)
    }

    fn append(&mut self, record: &Record) -> Result<()> {
        let written = serde_json::to_writer(&mut self.file, record).map_err(Into::into);
        written.and_then(|()| self.file.write_all(b"\n")).with_context(|| cannot_write(&self.path))
    }
}

/// `attempt` counts from 1 the journals whose entries' names give one file name.
pub(super) fn journal_path(run: &RunDir, entry: &str, attempt: usize) -> PathBuf {
    run.path().join(format!("{:.120}@{attempt}.{EXTENSION}", safe_label(entry)))
}

fn now() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write results to {}", path.display())
}
