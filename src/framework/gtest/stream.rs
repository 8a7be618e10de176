//! Turns the lines of GoogleTest's result stream into verdicts.
//!
//! The stream says `passed=0` for a skip and a failure alike. But under `GTEST_FAIL_FAST` nothing
//! runs after a failure: the remaining cases are only announced, each with an empty message. So a
//! case that did not pass was skipped if another then really runs, or if its suite passes.

use std::{io, path::Path};

use percent_encoding::percent_decode_str;

use super::console;
use crate::{
    framework::{Ending, Event, log},
    model::{CaseResult, Evidence, Verdict},
};

pub(super) struct Stream {
    console: console::Closings,
    suite: Option<Suite>,
    /// The running case, and the first thing that it said.
    case: Option<(String, Option<Box<Evidence>>)>,
    /// Cases that did not pass, since the last that is known to have run.
    undecided: Vec<CaseResult>,
    /// What was said outside any suite, by a global environment.
    environment_said: Option<Evidence>,
    cases_started: usize,
    /// After a failure, the rest of the stream is about cases that did not run.
    failed: bool,
    ending: Ending,
}

#[derive(Default)]
struct Suite {
    name: String,
    any_started: bool,
    set_up_said: Option<Evidence>,
    tear_down_said: Option<Evidence>,
}

impl Stream {
    pub fn new(log: &Path) -> Self {
        Self {
            console: console::Closings::new(log),
            suite: None,
            case: None,
            undecided: Vec::new(),
            environment_said: None,
            cases_started: 0,
            failed: false,
            ending: Ending::default(),
        }
    }

    pub fn is_complete(&self) -> bool {
        self.ending.complete
    }

    pub fn cases_started(&self) -> usize {
        self.cases_started
    }

    pub fn line(&mut self, line: &str, events: &mut Vec<Event>) -> io::Result<()> {
        let Some(line) = line.strip_prefix("event=") else { return Ok(()) };
        let (event, fields) = line.split_once('&').unwrap_or((line, ""));
        // Names are not encoded, and may hold `&`.
        let name = fields.strip_prefix("name=").unwrap_or_default();
        let passed = fields.starts_with("passed=1");
        match event {
            "TestProgramEnd" => self.ending.complete = true,
            _ if self.failed => {}
            "TestCaseStart" => self.suite = Some(Suite { name: name.to_owned(), ..Suite::default() }),
            "TestStart" => self.start_case(name, events),
            "TestPartResult" => self.part(fields, events)?,
            "TestEnd" => self.end_case(passed, fields, events)?,
            "TestCaseEnd" if passed => {
                // After a fatal failure in an environment, suites that ran nothing pass too.
                if self.environment_said.is_none()
                    || self.undecided.iter().any(|case| case.evidence.is_some())
                {
                    self.settle_as_skipped(events)?;
                }
                self.suite = None;
            }
            "TestCaseEnd" => self.settle_after_trouble(true, events)?,
            "TestIterationEnd" if passed => {
                self.settle_as_skipped(events)?;
                let reason = self.environment_said.take().filter(|_| self.cases_started == 0);
                self.ending.all_skipped =
                    reason.map(|said| format!("a global environment skipped: {}", said.message));
            }
            "TestIterationEnd" => {
                self.fault("a global environment", self.environment_said.clone());
                self.ending.broken_prefix = Some(String::new());
                self.undecided.clear();
            }
            _ => {}
        }
        Ok(())
    }

    pub fn finish(&mut self, events: &mut Vec<Event>) -> io::Result<Ending> {
        if self.case.is_some() {
            self.settle_as_skipped(events)?;
        } else if self.suite.is_some() {
            self.settle_after_trouble(false, events)?;
        }
        Ok(std::mem::take(&mut self.ending))
    }

    fn start_case(&mut self, name: &str, events: &mut Vec<Event>) {
        let suite = self.suite.get_or_insert_default();
        suite.any_started = true;
        self.cases_started += 1;
        let name = [&suite.name, name].join(".");
        events.push(Event::Started(name.clone()));
        self.case = Some((name, None));
    }

    fn part(&mut self, fields: &str, events: &mut Vec<Event>) -> io::Result<()> {
        let field = |key| fields.split('&').find_map(|field| field.strip_prefix(key)).unwrap_or_default();
        let decoded = |key| percent_decode_str(field(key)).decode_utf8_lossy();
        let mut said = Evidence {
            file: Some(decoded("file=").into_owned()).filter(|file| !file.is_empty()),
            line: field("line=").parse().ok(),
            ..Evidence::default()
        };
        log::extend_message(&mut said.message, decoded("message=").trim());
        match (&mut self.case, &mut self.suite) {
            _ if said.message.starts_with("Succeeded") && !said.message[9..].starts_with(' ') => {}
            (Some(_), _) if field("message=").is_empty() => {}
            (Some((_, first)), _) => {
                first.get_or_insert(Box::new(said));
                self.settle_as_skipped(events)?;
            }
            (None, Some(suite)) if suite.any_started => drop(suite.tear_down_said.get_or_insert(said)),
            (None, Some(suite)) => drop(suite.set_up_said.get_or_insert(said)),
            (None, None) => drop(self.environment_said.get_or_insert(said)),
        }
        Ok(())
    }

    fn end_case(&mut self, passed: bool, fields: &str, events: &mut Vec<Event>) -> io::Result<()> {
        let Some((name, evidence)) = self.case.take() else { return Ok(()) };
        let milliseconds =
            fields.rsplit_once('=').and_then(|(_, time)| time.strip_suffix("ms")?.parse::<u32>().ok());
        let seconds = f64::from(milliseconds.unwrap_or(0)) / 1000.0;
        events.push(Event::Returned);
        if passed {
            self.settle_as_skipped(events)?;
            events.push(Event::Ended(CaseResult { name, verdict: Verdict::Passed, seconds, evidence: None }));
        } else {
            self.undecided.push(CaseResult { name, verdict: Verdict::Skipped, seconds, evidence });
        }
        Ok(())
    }

    /// A main can turn fail-fast off, so the console may still object.
    fn settle_as_skipped(&mut self, events: &mut Vec<Event>) -> io::Result<()> {
        for mut case in self.undecided.drain(..) {
            if case.evidence.is_some() {
                case.verdict = self.console.verdict(&case.name)?.unwrap_or(Verdict::Skipped);
            }
            events.push(Event::Ended(case));
        }
        Ok(())
    }

    /// The suite failed, or its process ended between cases. Of the undecided cases only the first
    /// can have failed: a failure says something, and whatever says something settles those before.
    fn settle_after_trouble(&mut self, suite_failed: bool, events: &mut Vec<Event>) -> io::Result<()> {
        let Some(suite) = self.suite.take() else { return Ok(()) };
        self.failed = true;
        let only_explanation = suite_failed && suite.tear_down_said.is_none() && suite.set_up_said.is_none();
        let first_failed = match self.undecided.first().filter(|case| case.evidence.is_some()) {
            Some(case) => only_explanation || self.console.verdict(&case.name)? != Some(Verdict::Skipped),
            None => false,
        };
        if first_failed {
            events
                .push(Event::Ended(CaseResult { verdict: Verdict::Failed, ..self.undecided.swap_remove(0) }));
        } else if only_explanation {
            self.ending.fault = Some(Evidence::saying(format!(
                "a case of {} failed, but not which: its main hides that",
                suite.name
            )));
        } else if !suite.any_started || suite_failed && suite.tear_down_said.is_none() {
            self.ending.broken_prefix = Some(format!("{}.", suite.name));
            if suite_failed {
                self.fault(&format!("the set-up of {}", suite.name), suite.set_up_said);
            }
        } else {
            self.settle_as_skipped(events)?;
            if suite_failed {
                self.fault(&format!("the tear-down of {}", suite.name), suite.tear_down_said);
            }
        }
        self.undecided.clear();
        Ok(())
    }

    fn fault(&mut self, place: &str, said: Option<Evidence>) {
        self.ending.fault = Some(super::fault(place, said));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const LINE: &str = "(event=(TestProgramEnd|TestIterationEnd|TestCaseStart|TestCaseEnd|TestStart|TestEnd|TestPartResult))?\
        (&(name=[ab]|passed=[01]|elapsed_time=[0-9]{0,12}ms|line=-?1|file=é|message=(Succeeded|%|%FF|é)?)){0,3}";

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_stream_passes_a_case_that_did_not_start_and_pass(lines in prop::collection::vec(LINE, 0..60)) {
            let log = tempfile::NamedTempFile::new().unwrap();
            let (mut stream, mut events) = (Stream::new(log.path()), Vec::new());
            lines.iter().for_each(|line| stream.line(line, &mut events).unwrap());
            stream.finish(&mut events).unwrap();
            let passed = events.iter().filter(|event| matches!(event, Event::Ended(case) if case.verdict == Verdict::Passed));
            let claimed = lines.iter().filter(|line| line.starts_with("event=TestEnd&passed=1"));
            prop_assert!(passed.count() <= claimed.count().min(stream.cases_started()));
        }
    }
}
