//! Runs one entry: many cases per process, and one verdict per case. `docs/verdicts.md` has the
//! rules.

mod catalog;
mod choice;
mod claims;
mod conditions;
mod disabled;
mod gpu_watch;
mod gpus;
mod lists;
mod poisoner;
mod policy;
mod process;
mod program;
mod python;
mod recorder;
mod runner;
mod session;
mod share;
mod spread;
mod tier;
mod witness;

use std::{
    path::{Path, PathBuf},
    time::Instant,
};

use anyhow::Result;

use self::{
    choice::Choice,
    gpus::Gpus,
    lists::Lists,
    process::Roster,
    program::Program,
    python::PythonSuite,
    recorder::Recorder,
    runner::Runner,
    session::{Halt, Session},
    tier::Tier,
};
use crate::{
    framework::{self, Framework},
    generate::compile::failure,
    journal::{Journal, Manifest, RunDir},
    model::{CaseResult, Entry, EntryError, Evidence, FrameworkKind, Isolation, Pick, Verdict},
};

/// An entry whose configuration has been read, and is good.
pub struct Shim<'a> {
    entry: Entry,
    program: Program,
    framework: Box<dyn Framework>,
    choice: Choice,
    /// Why it must not run here.
    exclusion: Option<String>,
    gpus: Gpus,
    recorder: Recorder,
    run: &'a RunDir,
}

impl<'a> Shim<'a> {
    /// A bad configuration is recorded too, so that the run's summary cannot be green without it.
    pub fn new(mut entry: Entry, manifest: &Manifest, run: &'a RunDir) -> Result<Self> {
        if entry.identity.name.is_empty() {
            entry.identity.name =
                Path::new(&entry.command[0]).file_name().unwrap_or_default().display().to_string();
        }
        let tier = Tier::adopt(&mut entry, manifest, run);
        manifest.adjust(&mut entry);
        let declared =
            (!entry.cases.is_empty()).then(|| entry.cases.iter().cloned().map(Pick::named).collect());
        let picks = Manifest::read_picks(run, &entry.identity.name)?.or(declared);
        let mut journal = Journal::create(run, &entry.identity, entry.shard)?;
        let mut gpus = Gpus::new(&entry, run);
        gpus.shortage.take_if(|_| manifest.list_only);
        let configure = || {
            let (program, lists) = (Program::new(&entry, &gpus.settings)?, Lists::read(&entry)?);
            let framework = framework::for_entry(&entry, program.executable())?;
            anyhow::Ok((
                program,
                framework,
                Choice::new(&entry, manifest, picks.as_deref(), lists.disabled, tier?)?,
                lists.known_failures,
                conditions::exclusion(&entry.conditions)?,
            ))
        };
        match configure() {
            Ok((program, framework, choice, known_failures, exclusion)) => Ok(Self {
                entry,
                program,
                framework,
                choice,
                exclusion,
                gpus,
                recorder: Recorder::new(journal, known_failures, picks.unwrap_or_default()),
                run,
            }),
            Err(error) => {
                journal.error(EntryError::red(Evidence::saying(format!("{error:#}"))))?;
                journal.finish().and(Err(error))
            }
        }
    }

    /// Returns the path of the journal. An error means that results could not be written.
    pub fn run(mut self) -> Result<PathBuf> {
        if let Some(reason) = self.exclusion {
            if self.entry.conditions.as_disabled {
                self.recorder.case(&CaseResult::because(
                    &self.entry.identity.name,
                    Verdict::Disabled,
                    &reason,
                ))?;
            }
            return self.recorder.journal.excluded(reason).and(self.recorder.journal.finish());
        }
        if let Some(reason) = self.entry.conditions.blocked.as_ref().or(self.gpus.shortage.as_ref()) {
            self.recorder.case(&CaseResult::because(&self.entry.identity.name, Verdict::Blocked, reason))?;
            return self.recorder.journal.finish();
        }
        if let Some(evidence) = self.unbuilt() {
            self.recorder.error(EntryError::red(evidence))?;
            return self.recorder.journal.finish();
        }
        self.gpus.introduce(&mut self.recorder.journal)?;
        let started = Instant::now();
        self.program.ignored_variables().try_for_each(|note| self.recorder.journal.note(note))?;
        let mut session = Session::new(&self.entry, &self.program, self.framework, self.recorder)?;
        if let Err(error) = run_cases(&mut session, &self.choice, &self.gpus, self.run) {
            let Halt(error) = error.downcast()?;
            session.recorder.error(error)?;
        }
        session.starter.witness.take().testify(&self.program, &mut session.recorder)?;
        self.gpus.review(&mut session.recorder.journal)?;
        conditions::review(&self.entry.conditions, started.elapsed(), &mut session.recorder.journal)?;
        session.recorder.journal.finish()
    }

    /// A launcher or a case that cannot start a file would only fail, as it may be expected to. Where
    /// the file's directory is missing too, a launcher may know it from another machine.
    fn unbuilt(&self) -> Option<Evidence> {
        let is_launched_here =
            |file: &&Path| !self.entry.launcher.is_empty() && file.parent().is_some_and(Path::is_dir);
        let executable = Some(self.program.executable()).filter(is_launched_here);
        let files = executable.into_iter().chain(self.entry.depends.iter().map(PathBuf::as_path));
        files.filter(|file| file.is_absolute()).find_map(failure::absence)
    }
}

fn run_cases(session: &mut Session, choice: &Choice, gpus: &Gpus, run: &RunDir) -> Result<()> {
    let entry = session.entry;
    if let Some(kind @ (FrameworkKind::Pytest | FrameworkKind::Lit)) = framework::named_kind(entry) {
        return PythonSuite::run(session, kind, choice, gpus, run);
    }
    let mut opening = None;
    // A green run of everything needs no listing, and so costs one process.
    let is_one_batch = entry.jobs.get() == 1 && entry.isolation == Isolation::Batch;
    let needs_listing = session.recorder.has_known_failures() || session.framework.needs_listing();
    if choice.is_everything() && is_one_batch && !needs_listing {
        let process = session.start(None, |_| Roster::open())?;
        let outcome = opening.insert(session.run_to_end(process, true)?);
        outcome.error.iter().try_for_each(|error| session.recorder.error(error.clone()))?;
        if outcome.never_began() {
            // A `main` that prints a skip marker and returns has no cases to give the verdict to.
            let skipped = |reason| CaseResult::because(&entry.identity.name, Verdict::Skipped, reason);
            return outcome
                .ending
                .all_skipped
                .iter()
                .try_for_each(|reason| session.recorder.case(&skipped(reason)));
        } else if outcome.is_whole_story() {
            let names = outcome.finished.iter().map(|case| &*case.name);
            return choice.name_idle_patterns(names, &mut session.recorder.journal);
        }
    }
    let catalog = disabled::catalog(session, choice, opening.as_ref())?;
    match choice.apply(&catalog, &mut session.recorder.journal)? {
        cases if choice.list_only => {
            choice.list(&catalog, &cases.unwrap_or_default(), &mut session.recorder.journal)
        }
        Some(cases) => Runner::new(session, catalog, gpus, run).run(cases, opening),
        None => Ok(()),
    }
}
