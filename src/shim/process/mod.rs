//! Watches one test process: its clock, its first red case, and how it ends.

mod outcome;
mod roster;

use std::{
    fs::File,
    io::Write,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};

pub use self::{
    outcome::{Outcome, Red},
    roster::Roster,
};
use super::recorder::Recorder;
use crate::{
    framework::{Event, Files, Follower, log},
    model::{CaseResult, EntryError, Evidence, Verdict},
    os::{Child, Exit, Supervisor},
};

/// After its last case is red, a process gets this long to write out what it has buffered.
const GRACE: Duration = Duration::from_secs(2);
/// A case that runs this long is named in the journal, in case the shim is killed.
pub const SLOW: Duration = Duration::from_millis(200);

#[derive(Clone, Copy)]
pub struct Limits {
    pub case: Duration,
    /// For start-up, listing and shut-down, which a short limit for cases must not cut.
    pub outside_cases: Duration,
}

impl Limits {
    pub fn new(timeout: Duration) -> Self {
        let case = if timeout.is_zero() { Duration::MAX } else { timeout };
        Self { case, outside_cases: case.max(Duration::from_secs(5)) }
    }
}

pub struct Process {
    pub child: Child,
    follower: Box<dyn Follower>,
    files: Files,
    roster: Roster,
    limits: Limits,
    /// The command for a fault that belongs to no case.
    reproduce: String,
    started: Instant,
    last_event: Instant,
    last_input: Instant,
    running: Option<String>,
    running_is_recorded: bool,
    /// `last_event` when the time ran out. If it has moved since, the case had in fact returned.
    timed_out: Option<Instant>,
    killed: bool,
    /// Another case started after the red one.
    overran: bool,
    outcome: Outcome,
}

impl Process {
    pub fn new(
        child: Child,
        follower: Box<dyn Follower>,
        files: Files,
        roster: Roster,
        limits: Limits,
        reproduce: String,
    ) -> Self {
        let now = Instant::now();
        Self {
            child,
            follower,
            files,
            roster,
            limits,
            reproduce,
            started: now,
            last_event: now,
            last_input: now,
            running: None,
            running_is_recorded: false,
            timed_out: None,
            killed: false,
            overran: false,
            outcome: Outcome::default(),
        }
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    pub fn cases_run(&self) -> usize {
        self.outcome.cases_run
    }

    /// How long to sleep before the next poll. Waking for each line would slow the test itself.
    pub fn patience(&self) -> Duration {
        (self.last_input.elapsed() / 8).clamp(Duration::from_millis(1), Duration::from_millis(20))
    }

    pub fn abandon(&mut self) {
        self.outcome.abandoned |= !self.killed && !self.is_distrusted();
        self.kill();
    }

    pub fn poll(
        &mut self,
        supervisor: &Supervisor,
        mut recorder: Option<&mut Recorder>,
    ) -> Result<Option<Outcome>> {
        let exit = self.child.try_wait()?;
        let is_interrupted = supervisor.interruption().is_some();
        if is_interrupted {
            self.abandon();
        }
        let (mut events, began) = (Vec::new(), Instant::now());
        loop {
            let more = self.follower.poll(&mut events)?;
            self.take_in(&mut events, &mut recorder)?;
            if !more {
                break;
            }
            self.last_input = Instant::now();
            // Endless output must not keep us from the clock.
            if began.elapsed() > if exit.is_some() { self.limits.outside_cases } else { SLOW } {
                break;
            }
        }
        match exit {
            Some(exit) => self.conclude(exit, is_interrupted, &mut recorder).map(Some),
            None => self.watch_the_clock(recorder).map(|()| None),
        }
    }

    fn is_distrusted(&self) -> bool {
        self.outcome.red.is_some() || self.outcome.obstructed
    }

    fn kill(&mut self) {
        self.killed = true;
        self.child.kill();
    }

    fn take_in(&mut self, events: &mut Vec<Event>, recorder: &mut Option<&mut Recorder>) -> Result<()> {
        if !events.is_empty() && !self.is_distrusted() {
            self.last_event = Instant::now();
        }
        for event in events.drain(..) {
            match event {
                Event::Started(_) if self.is_distrusted() && !self.overran => {
                    self.overran = true;
                    self.kill();
                }
                _ if self.is_distrusted() => {}
                Event::Started(name) => (self.running, self.running_is_recorded) = (Some(name), false),
                Event::Returned => self.running = None,
                Event::Presumed(result) if self.roster.is_stranger(&result.name) => {}
                Event::Presumed(result) => recorder.iter_mut().try_for_each(|it| it.presumed(&result))?,
                Event::Ended(result) => self.case_ended(result, recorder)?,
            }
        }
        Ok(())
    }

    fn case_ended(&mut self, mut result: CaseResult, recorder: &mut Option<&mut Recorder>) -> Result<()> {
        self.outcome.cases_run += 1;
        let Some(name) = self.roster.identify(result.name) else {
            self.outcome.obstructed = result.verdict.is_red();
            return Ok(());
        };
        result.name = name;
        if result.verdict.is_red() {
            result.evidence.get_or_insert_default().log = self.files.log.file_name().map(Into::into);
        }
        recorder.iter_mut().try_for_each(|recorder| recorder.case(&result))?;
        if result.verdict.is_red() {
            self.outcome.red = Some(Red { result, first: self.outcome.cases_run == 1, mixed: false });
        } else {
            self.outcome.finished.push(CaseResult { evidence: None, ..result });
        }
        Ok(())
    }

    fn watch_the_clock(&mut self, recorder: Option<&mut Recorder>) -> Result<()> {
        let waited = self.last_event.elapsed();
        let limit = match &self.running {
            _ if self.is_distrusted() => GRACE,
            Some(_) => self.limits.case,
            None => self.limits.outside_cases,
        };
        if waited > limit && !self.killed {
            self.timed_out = Some(self.last_event);
            self.kill();
        }
        if let (Some(name), Some(recorder)) = (&self.running, recorder)
            && waited > SLOW
            && !std::mem::replace(&mut self.running_is_recorded, true)
        {
            recorder.running(name)?;
        }
        Ok(())
    }

    fn conclude(
        &mut self,
        exit: Exit,
        is_interrupted: bool,
        recorder: &mut Option<&mut Recorder>,
    ) -> Result<Outcome> {
        let mut events = Vec::new();
        self.outcome.ending = self.follower.finish((!self.killed).then_some(exit), &mut events)?;
        let moved_on = events.iter().any(|event| !matches!(event, Event::Ended(_)));
        let timed_out = self.timed_out == Some(self.last_event) && !moved_on;
        let seconds = self.last_event.elapsed().as_secs_f64();
        self.take_in(&mut events, recorder)?;
        self.outcome.sanitizer = log::sanitizer_report(&self.files.log)?;

        if self.outcome.ending.lost_track && !self.is_distrusted() {
            self.outcome.abandoned = true;
        } else if !self.is_distrusted() && (timed_out || !self.killed) {
            match self.running.take() {
                Some(name) => {
                    let (verdict, message) = match timed_out {
                        true => (
                            Verdict::TimedOut,
                            format!("still running after {} s", self.limits.case.as_secs_f64()),
                        ),
                        false => (Verdict::Crashed, format!("the process {exit} during this case")),
                    };
                    self.case_ended(
                        CaseResult { seconds, ..CaseResult::because(name, verdict, message) },
                        recorder,
                    )?;
                }
                None if self.outcome.ending.untraced || self.outcome.ending.traced_by_console => {
                    self.outcome.untraced = self.fault_outside_cases(exit, timed_out)?;
                    self.outcome.timed_out = timed_out;
                }
                None => self.outcome.error = self.fault_outside_cases(exit, timed_out)?,
            }
        }
        self.attach_own_output()?;
        // Catch2 and doctest report the signal as a failure of the running case.
        let is_doubtful = is_interrupted && !self.overran && self.timed_out.is_none();
        if let Some(red) = self.outcome.red.take_if(|_| is_doubtful) {
            self.outcome.abandoned = true;
            recorder.iter_mut().try_for_each(|recorder| recorder.case(&red.result.clone().cut_off()))?;
        }
        if let (Some(red), Some(recorder)) = (&self.outcome.red, recorder) {
            recorder.case(&red.result)?;
        }
        self.close_log(exit).with_context(|| format!("cannot write {}", self.files.log.display()))?;
        self.outcome.seconds = self.started.elapsed().as_secs_f64();
        Ok(std::mem::take(&mut self.outcome))
    }

    fn fault_outside_cases(&mut self, exit: Exit, timed_out: bool) -> Result<Option<EntryError>> {
        let outcome = &mut self.outcome;
        let quit_quietly = outcome.never_began() && exit == Exit::SUCCESS;
        if let Some(marker) = outcome.ending.skip_markers.pop_if(|_| quit_quietly) {
            outcome.ending.all_skipped = Some(marker.reason);
            return Ok(None);
        }
        let ending = &outcome.ending;
        let when = match &ending.broken_prefix {
            Some(prefix) => format!("in the set-up of {}", prefix.trim_end_matches('.')),
            None if ending.untraced => {
                "in a case that it did not name, and not again when they ran apart".to_owned()
            }
            None if ending.complete => "after its last case".to_owned(),
            None if outcome.cases_run == 0 => "before its first case".to_owned(),
            None => "between cases".to_owned(),
        };
        let evidence = match &ending.fault {
            Some(fault) => fault.clone(),
            None if timed_out => Evidence::saying(format!("the process hung {when}")),
            None if quit_quietly => Evidence::saying(format!(
                "the process {exit} {when}\nif it is a plain program, give it the framework `command`"
            )),
            // The runner looks for the case that leaked.
            None if ending.complete && outcome.sanitizer.is_some() => return Ok(None),
            None if ending.complete && (exit == Exit::SUCCESS || ending.explains_status) => return Ok(None),
            None => Evidence::saying(format!("the process {exit} {when}")),
        };
        let (output, log) = (log::tail(&self.files.log)?, self.files.log.file_name().map(Into::into));
        let evidence = Evidence { output, log, reproduce: Some(self.reproduce.clone()), ..evidence };
        Ok(Some(EntryError { unproven: quit_quietly, evidence }))
    }

    fn attach_own_output(&mut self) -> Result<()> {
        let Some(red) = &mut self.outcome.red else { return Ok(()) };
        let own = match self.follower.output_of(&red.result.name)? {
            None if red.first && !self.overran => Some(log::tail(&self.files.log)?),
            own => own,
        };
        red.mixed = own.is_none();
        let evidence = red.result.evidence.get_or_insert_default();
        let captured = std::mem::take(&mut evidence.output);
        evidence.output = [own.unwrap_or_default(), captured].join("\n").trim_matches('\n').to_owned();
        // The tail of a report is a map of memory; its head says what happened.
        if let Some(report) = self.outcome.sanitizer.as_ref().filter(|_| red.first && !self.overran) {
            evidence.message = format!("{}\n{}", evidence.message, report.message);
            evidence.output.clone_from(&report.output);
        }
        Ok(())
    }

    /// The last line also proves that the disk had room for all that the process printed.
    fn close_log(&mut self, exit: Exit) -> std::io::Result<()> {
        let mut log = File::options().append(true).open(&self.files.log)?;
        self.follower.add_captured_output(&mut log)?;
        let how = if self.killed { "was stopped".to_owned() } else { exit.to_string() };
        log.write_all(format!("\n--- the process {how}\n").as_bytes())
    }
}
