use std::{
    collections::HashSet,
    fs::{self, File},
    hash::BuildHasher,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use hashbrown::{HashTable, hash_table};

use super::{
    FORMAT, Manifest, OWN_ENTRY, RunDir, gather, merge,
    record::{EXTENSION, Record},
    rounds,
    write::journal_path,
};
use crate::model::{CaseResult, EntryError, EntryResult, Evidence, Identity, Portion, RunResults, Verdict};

/// Reads every journal of a run. An expected entry that left none becomes an unproven one.
pub fn read_run(run: &RunDir) -> Result<RunResults> {
    let mut entries = journals_of(run)?.iter().map(|path| read_entry(path)).collect::<Result<Vec<_>>>()?;
    let present: HashSet<_> = entries.iter().map(|entry| entry.identity.name.clone()).collect();
    let manifest = Manifest::read(run)?;
    let absent = manifest.expected.into_iter().filter(|name| !present.contains(name));
    let absent = absent.map(|name| (name, "left no results: it was selected but never started"));
    let end = (OWN_ENTRY.to_owned(), "results may be missing: the run was killed, or is still running");
    for (name, message) in absent.chain(manifest.is_unfinished.then_some(end)) {
        entries.push(EntryResult {
            identity: Identity { name, ..Identity::default() },
            errors: vec![EntryError::unproven(message)],
            ..EntryResult::default()
        });
    }
    if manifest.tasks > 0 {
        entries.extend(gather::read_tasks(run, manifest.tasks)?);
    }
    entries.sort_by(|a, b| a.identity.name.cmp(&b.identity.name).then(a.started.total_cmp(&b.started)));
    let mut entries = if manifest.rounds > 1 { rounds::join(entries) } else { entries };
    merge::judge_local_shards(&mut entries);
    Ok(RunResults { entries })
}

pub(super) fn journals_of(run: &RunDir) -> Result<Vec<PathBuf>> {
    let cannot_read = || format!("cannot read the run {}", run.path().display());
    let mut journals = Vec::new();
    for file in fs::read_dir(run.path()).with_context(cannot_read)? {
        let path = file.with_context(cannot_read)?.path();
        if path.extension().is_some_and(|extension| extension == EXTENSION) {
            journals.push(path);
        }
    }
    Ok(journals)
}

/// The journal that an entry wrote last in a run, and what it holds.
pub fn read_last(run: &RunDir, entry: &str) -> Result<Option<(PathBuf, EntryResult)>> {
    let paths = (1..).map(|attempt| journal_path(run, entry, attempt)).take_while(|path| path.exists());
    for path in paths.collect::<Vec<_>>().into_iter().rev() {
        let result = read_entry(&path)?;
        if result.identity.name == entry {
            return Ok(Some((path, result)));
        }
    }
    Ok(None)
}

/// Reads one journal. A damaged line costs only itself, and leaves the entry unproven.
pub fn read_entry(path: &Path) -> Result<EntryResult> {
    let cannot_read = || format!("cannot read {}", path.display());
    let mut file = BufReader::with_capacity(1 << 16, File::open(path).with_context(cannot_read)?);
    let mut replay = Replay::new(path);
    let mut line = Vec::new();
    for number in 1.. {
        line.clear();
        if file.read_until(b'\n', &mut line).with_context(cannot_read)? == 0 {
            break;
        }
        match serde_json::from_slice(&line) {
            Ok(record) => replay.apply(record).with_context(cannot_read)?,
            // A shim that is killed leaves half a line, and no end record.
            Err(_) if !line.ends_with(b"\n") || line.trim_ascii().is_empty() => {}
            Err(error) => {
                let message =
                    format!("{}:{number}: damaged results ({error}); run the entry again", path.display());
                replay.entry.errors.push(EntryError::unproven(message));
            }
        }
    }
    Ok(replay.finish())
}

struct Replay<'a> {
    directory: &'a Path,
    entry: EntryResult,
    /// Positions in `entry.cases`, by name.
    positions: HashTable<usize>,
    hasher: foldhash::fast::RandomState,
    running: Vec<String>,
    presumed: Vec<CaseResult>,
    ended: bool,
}

impl<'a> Replay<'a> {
    fn new(path: &'a Path) -> Self {
        let mut entry = EntryResult::default();
        entry.identity.name = path.file_stem().unwrap_or_default().display().to_string();
        Self {
            directory: path.parent().unwrap_or(path),
            entry,
            positions: HashTable::new(),
            hasher: Default::default(),
            running: Vec::new(),
            presumed: Vec::new(),
            ended: false,
        }
    }

    fn apply(&mut self, record: Record) -> Result<()> {
        match record {
            Record::Start { format, identity, shard, started } => {
                ensure!(
                    format <= FORMAT,
                    "it has format {format}, and this hth reads up to {FORMAT}; upgrade hth"
                );
                (self.entry.identity, self.entry.shard, self.entry.started) = (identity, shard, started);
            }
            Record::Listed(names) => {
                for name in names {
                    self.case_named(name.into_owned());
                }
            }
            Record::Case(case) => {
                let CaseResult { name, verdict, seconds, mut evidence } = case.into_owned();
                self.running.retain(|running| *running != name);
                if let Some(evidence) = &mut evidence {
                    self.locate_log(evidence);
                }
                let case = self.case_named(name);
                if let Some((new, old)) = evidence.as_mut().zip(case.evidence.as_ref()) {
                    new.at = new.at.and(old.at.or(new.at));
                }
                (case.verdict, case.seconds, case.evidence) = (verdict, seconds, evidence);
            }
            Record::Presumed(case) => {
                self.running.retain(|running| *running != case.name);
                self.presumed.push(case.into_owned());
            }
            Record::Running(name) => self.running.push(name.into_owned()),
            Record::Log(log) => self.entry.logs.push(self.directory.join(log)),
            Record::Error(mut error) => {
                self.locate_log(&mut error.evidence);
                self.entry.errors.push(error);
            }
            Record::Runtime(runtime) => self.entry.runtimes.push(runtime),
            Record::Note(note) => self.entry.notes.push(note),
            Record::Gpus(gpus) => self.entry.gpus = gpus,
            Record::Portion(more) => {
                let sum = self.entry.portion.get_or_insert(Portion { whole: 0, own: 0, ..more });
                (sum.whole, sum.own) = (sum.whole.wrapping_add(more.whole), sum.own.wrapping_add(more.own));
            }
            Record::Block(verdict) => {
                let cases = self.entry.cases.iter_mut().filter(|case| case.verdict == verdict);
                cases.for_each(|case| (case.verdict, case.evidence) = (Verdict::Blocked, None));
            }
            Record::Excluded(reason) => self.entry.excluded = Some(reason),
            Record::End { seconds } => (self.entry.seconds, self.ended) = (seconds, true),
        }
        Ok(())
    }

    fn locate_log(&self, evidence: &mut Evidence) {
        evidence.log = evidence.log.take().map(|log| self.directory.join(log));
    }

    /// Finds a case, or adds it as `not-run`.
    fn case_named(&mut self, name: String) -> &mut CaseResult {
        let (cases, hasher) = (&mut self.entry.cases, &self.hasher);
        let slot = self.positions.entry(
            hasher.hash_one(&name),
            |&at| cases[at].name == name,
            |&at| hasher.hash_one(&cases[at].name),
        );
        let position = match slot {
            hash_table::Entry::Occupied(slot) => *slot.get(),
            hash_table::Entry::Vacant(slot) => {
                slot.insert(cases.len());
                cases.push(CaseResult { name, verdict: Verdict::NotRun, seconds: 0.0, evidence: None });
                cases.len() - 1
            }
        };
        &mut cases[position]
    }

    fn finish(mut self) -> EntryResult {
        if !self.ended {
            for presumed in std::mem::take(&mut self.presumed) {
                let case = self.case_named(presumed.name.clone());
                if case.verdict == Verdict::NotRun {
                    *case = presumed;
                }
            }
            let mut message = "results are missing: the entry was killed, or is still running".to_owned();
            if !self.running.is_empty() {
                message += &format!("; it had reached {}", self.running.join(", "));
            }
            self.entry.errors.push(EntryError::unproven(message));
        } else if !self.entry.is_part() {
            let fault = EntryResult::engine_fault(std::slice::from_ref(&self.entry));
            self.entry.errors.extend(fault);
        }
        if !self.entry.errors.is_empty() {
            for name in std::mem::take(&mut self.running) {
                self.case_named(name);
            }
        }
        self.entry
    }
}
