//! One start of pytest or lit: its events, its clock, and how it ends.

use std::{path::Path, time::Duration};

use anyhow::Result;

use super::{
    Attempt, PythonSuite,
    follow::{Ended, Event, Follower},
};
use crate::{
    framework::log,
    model::{CaseResult, EntryError, Evidence, Verdict},
    os::Exit,
    shim::{catalog::Catalog, process::SLOW},
};

/// tox may have an environment to install before the first case.
const LEAST_START_TIME: Duration = Duration::from_secs(120);

#[derive(Default)]
struct Seen {
    offer: bool,
    /// Something that accounts for a failing exit status.
    red: bool,
    crash: bool,
}

impl PythonSuite<'_, '_> {
    pub(super) fn attempt(&mut self, attempt: Attempt) -> Result<()> {
        let log = self.session.recorder.journal.next_log()?;
        let mut follower = Follower::create(&self.runner.events())?;
        let (args, settings) = self.runner.launch(attempt)?;
        let mut child = self.session.starter.spawn(&args, &settings, &log)?;
        let (limits, mut seen) = (self.session.limits, Seen::default());
        let exit = loop {
            let exit = child.try_wait()?;
            self.session.starter.witness.get_mut().look(&child);
            while let Some(event) = follower.next()? {
                match event {
                    // A worker, or a command of lit's, may have got the signal too.
                    Event::Ended(Ended { result, .. })
                        if result.verdict.is_red() && self.session.check_interruption().is_err() =>
                    {
                        if self.chosen.contains(&result.name) && !self.decided.contains_key(&result.name) {
                            self.session.recorder.case(&result.cut_off())?;
                        }
                    }
                    event => self.take_in(event, attempt, &log, &mut seen)?,
                }
            }
            follower.newly_slow(SLOW).try_for_each(|name| self.session.recorder.running(name))?;
            self.session.recorder.journal.flush()?;
            self.session.check_interruption()?;
            let is_overdue = match follower.running().iter().map(|(_, time)| *time).max() {
                Some(longest) => longest > limits.case,
                None => follower.last_event.elapsed() > limits.outside_cases.max(LEAST_START_TIME),
            };
            if exit.is_some() || is_overdue || self.watch.is_dead() {
                break exit;
            }
            self.session.pause(Duration::from_millis(if seen.offer { 20 } else { 4 }));
        };
        drop(child);

        for (name, time) in follower.running() {
            let (verdict, message) = match exit {
                Some(exit) => (Verdict::Crashed, format!("the process {exit} during this case")),
                None if time > limits.case => {
                    (Verdict::TimedOut, format!("still running after {} s", limits.case.as_secs_f64()))
                }
                None => continue,
            };
            let evidence = Evidence { output: log::tail(&log)?, ..Evidence::saying(message) };
            let result =
                CaseResult { name, verdict, seconds: time.as_secs_f64(), evidence: Some(evidence.into()) };
            self.take_in(Event::Ended(follower.end(result)), attempt, &log, &mut seen)?;
        }
        if attempt.has_telling_end() { self.explain(exit, &seen, &log) } else { Ok(()) }
    }

    fn take_in(&mut self, event: Event, attempt: Attempt, log: &Path, seen: &mut Seen) -> Result<()> {
        let log = log.file_name().map(Into::into);
        match event {
            Event::Collected(offer) => {
                seen.offer = true;
                if attempt == Attempt::First {
                    self.consider(&offer.names)?;
                }
                offer.answer(self.wants(attempt), |name| {
                    self.chosen.contains(name) && self.runs_apart(name)
                })?;
                (self.runner.root, self.runner.inputs) = (offer.root, offer.inputs);
                Ok(())
            }
            Event::Ended(mut ended) => {
                if ended.result.verdict.is_red() {
                    seen.red = true;
                    seen.crash |= ended.result.verdict == Verdict::Crashed;
                    ended.result.evidence.get_or_insert_default().log = log;
                }
                self.take_verdict(ended, attempt)
            }
            Event::Coverage { command, shortfall } => {
                self.shortfalls.shift_remove(&command);
                self.shortfalls
                    .extend(shortfall.map(|text| (command, Evidence { log, ..Evidence::saying(text) })));
                Ok(())
            }
            Event::Fault { message, output } => {
                seen.red = true;
                self.session.recorder.error(EntryError::red(Evidence {
                    output,
                    log,
                    ..Evidence::saying(message)
                }))
            }
        }
    }

    /// Records an end that no case accounts for.
    fn explain(&mut self, exit: Option<Exit>, seen: &Seen, log: &Path) -> Result<()> {
        let message = match exit {
            Some(Exit::SUCCESS) if seen.offer && self.offered.is_empty() => {
                return self
                    .choice
                    .apply(&Catalog::new(Vec::new()), &mut self.session.recorder.journal)
                    .map(drop);
            }
            Some(Exit::SUCCESS) if seen.offer => return Ok(()),
            Some(Exit::Status(_)) | None if seen.red => return Ok(()),
            // The runner took a case down with it.
            Some(Exit::Fault(_)) if seen.crash => return Ok(()),
            None => "the process hung outside any case".to_owned(),
            Some(exit) if seen.offer => format!("the process {exit}, and no case accounts for it"),
            Some(exit) => format!("the process {exit} without collecting any case"),
        };
        let evidence = Evidence {
            output: log::tail(log)?,
            log: log.file_name().map(Into::into),
            reproduce: Some(self.session.starter.program.shell_command(&self.session.entry.command[1..])),
            ..Evidence::saying(message)
        };
        self.session.recorder.error(EntryError { unproven: exit == Some(Exit::SUCCESS), evidence })
    }
}
