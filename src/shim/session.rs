//! Starts an entry's processes and waits for them.

use std::{
    cell::RefCell,
    fmt,
    fs::{self, File},
    path::Path,
    process::Stdio,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};

use super::{
    process::{Limits, Outcome, Process, Roster},
    program::Program,
    recorder::Recorder,
    witness::Witness,
};
use crate::{
    framework::{Files, Framework, ListedCase, Selection, SkipMarker, log},
    generate::compile::failure,
    model::{Entry, EntryError, Evidence},
    os::{Child, Exit, Setting, Supervisor},
};

/// Ends the entry early, with this in its journal. Other errors mean that results are lost.
#[derive(Debug)]
pub(super) struct Halt(pub EntryError);

impl fmt::Display for Halt {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0.evidence.message)
    }
}

impl std::error::Error for Halt {}

pub(super) struct Session<'a> {
    pub entry: &'a Entry,
    pub framework: Box<dyn Framework>,
    pub recorder: Recorder,
    pub limits: Limits,
    pub starter: Starter<'a>,
    processes: usize,
    /// Known once the cases are listed.
    banner: Option<Vec<SkipMarker>>,
}

pub(super) struct Starter<'a> {
    pub program: &'a Program,
    supervisor: Supervisor,
    pub witness: RefCell<Witness>,
}

impl<'a> Session<'a> {
    pub fn new(
        entry: &'a Entry,
        program: &'a Program,
        framework: Box<dyn Framework>,
        recorder: Recorder,
    ) -> Result<Self> {
        let starter = Starter { program, supervisor: Supervisor::start()?, witness: RefCell::default() };
        Ok(Self {
            entry,
            framework,
            recorder,
            limits: Limits::new(entry.timeout),
            starter,
            processes: 0,
            banner: None,
        })
    }

    pub fn list(&mut self) -> Result<Vec<ListedCase>> {
        let files = Files { log: self.recorder.journal.path().with_extension("list.log") };
        let (mut last, is_ready) = (None, self.framework.listing_is_ready());
        let listing = self.framework.list(&files, &mut |args| {
            let mut child = self.starter.spawn(&args, &[], &files.log)?;
            let exit = self.starter.wait(&mut child, self.limits.outside_cases, || is_ready(&files))?;
            last = Some((args, exit));
            Ok(exit.unwrap_or(Exit::Status(-1)))
        })?;
        let Some(listing) = listing else {
            let (args, exit) = last.unwrap_or_default();
            let how = exit.map_or("timed out".to_owned(), |exit| exit.to_string());
            let evidence = Evidence {
                output: log::tail(&files.log)?,
                log: files.log.file_name().map(Into::into),
                reproduce: Some(self.starter.program.shell_command(&args)),
                ..Evidence::saying(format!("the executable {how} without listing its cases"))
            };
            return Err(Halt(EntryError { unproven: exit == Some(Exit::SUCCESS), evidence }).into());
        };
        self.banner = Some(self.framework.banner(&files)?);
        let _ = fs::remove_file(&files.log); // a command is listed without a process
        Ok(listing)
    }

    /// `roster` is told whether namesakes of the selected cases run too.
    pub fn start(
        &mut self,
        selection: Option<Selection>,
        roster: impl FnOnce(bool) -> Roster,
    ) -> Result<Process> {
        self.processes += 1;
        if self.processes == 2 && self.framework.writes_own_report() {
            let note = "the framework's own report has only the last of several processes; \
                        `hth summary --format junit` has every case";
            self.recorder.journal.note(note.into())?;
        }
        self.start_aside(selection, roster)
    }

    /// For a process that is no part of the entry's results.
    pub fn start_aside(
        &mut self,
        selection: Option<Selection>,
        roster: impl FnOnce(bool) -> Roster,
    ) -> Result<Process> {
        let files = Files { log: self.recorder.journal.next_log()? };
        let launch = self.framework.launch(selection, &files)?;
        let child = self.starter.spawn(&launch.args, &launch.environment, &files.log)?;
        let reproduce = self.starter.program.shell_command(&self.entry.command[1..]);
        Ok(Process::new(child, launch.follower, files, roster(launch.runs_namesakes), self.limits, reproduce))
    }

    pub fn command_to_reproduce(&self, selection: Selection) -> String {
        self.starter.program.shell_command(&self.framework.args_to_reproduce(selection))
    }

    /// Takes in what a process has done. With `record`, its verdicts go to the journal.
    pub fn poll(&mut self, process: &mut Process, record: bool) -> Result<Option<Outcome>> {
        let mut outcome = process.poll(&self.starter.supervisor, record.then_some(&mut self.recorder))?;
        outcome.iter_mut().try_for_each(|outcome| self.place_skip_markers(outcome, record))?;
        self.starter.witness.get_mut().look(&process.child);
        self.recorder.journal.flush()?;
        Ok(outcome)
    }

    pub fn place_skip_markers(&mut self, outcome: &mut Outcome, record: bool) -> Result<()> {
        let skipped = outcome.place_skip_markers(self.banner.as_deref());
        skipped.iter().filter(|_| record).try_for_each(|case| self.recorder.case(case))
    }

    pub fn run_to_end(&mut self, mut process: Process, record: bool) -> Result<Outcome> {
        loop {
            match self.poll(&mut process, record)? {
                Some(outcome) => return self.check_interruption().map(|()| outcome),
                None => self.pause(process.patience()),
            }
        }
    }

    pub fn pause(&self, longest: Duration) {
        self.starter.supervisor.pause(longest);
    }

    pub fn check_interruption(&self) -> Result<()> {
        self.starter.check_interruption()
    }
}

impl Starter<'_> {
    pub fn spawn(&self, args: &[std::ffi::OsString], more: &[Setting], log: &Path) -> Result<Child> {
        let cannot_write = || format!("cannot write {}", log.display());
        File::create(log).with_context(cannot_write)?;
        let output = File::options().append(true).open(log).with_context(cannot_write)?;
        let mut command = self.program.command(args, more)?;
        command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
        self.supervisor.spawn(&mut command).map_err(|error| {
            if let Some(evidence) = failure::evidence(Path::new(command.get_program())) {
                return Halt(EntryError::red(evidence)).into();
            }
            let cure = match error.kind() {
                std::io::ErrorKind::NotFound => "; is it built?",
                std::io::ErrorKind::InvalidFilename => "; its path or command line is too long",
                _ => "",
            };
            let message = format!("cannot start {}: {error}{cure}", command.get_program().display());
            Halt(EntryError::red(Evidence::saying(message))).into()
        })
    }

    /// Waits for the end, or until `is_ready` first answers and says yes. `None` if the time ran out.
    fn wait(
        &self,
        child: &mut Child,
        limit: Duration,
        is_ready: impl Fn() -> Option<bool>,
    ) -> Result<Option<Exit>> {
        let (started, mut answer) = (Instant::now(), None);
        while started.elapsed() < limit {
            let exit = child.try_wait()?;
            self.check_interruption()?;
            if let Some(exit) = exit {
                self.witness.borrow_mut().look(child);
                return Ok(Some(exit));
            }
            answer = answer.or_else(&is_ready);
            if answer == Some(true) {
                return Ok(Some(Exit::SUCCESS));
            }
            self.supervisor
                .pause((started.elapsed() / 16).clamp(Duration::from_micros(250), Duration::from_millis(20)));
        }
        Ok(None)
    }

    fn check_interruption(&self) -> Result<()> {
        match self.supervisor.interruption() {
            Some(cause) => Err(Halt(EntryError::unproven(format!("interrupted by {cause}"))).into()),
            None => Ok(()),
        }
    }
}
