//! Turns the XML report that GoogleTest writes at the end of a run into verdicts.
//!
//! It calls cases passed that a global environment kept from running, and skipped those that came
//! after a failure. Neither kind was ever started, so their timestamps are those of 1970.

use std::{io, path::PathBuf};

use crate::{
    framework::{
        Ending, Event, log,
        xml::{GrowingXml, Node, Tag},
    },
    model::{CaseResult, Evidence, Verdict},
    os::exception,
};

/// The suite under which a failure of a global environment is reported.
const ENVIRONMENTS: &str = "NonTestSuiteFailure";

#[derive(Default)]
pub(super) struct FinalReport {
    suites: Vec<Suite>,
    environment_failure: Option<Evidence>,
    any_disabled: bool,
}

#[derive(Default)]
struct Suite {
    name: String,
    started: bool,
    /// Each case, and whether it started.
    cases: Vec<(CaseResult, bool)>,
    /// Of its set-up or tear-down. Older versions report those on the console only.
    failure: Option<Evidence>,
}

impl FinalReport {
    /// `None` unless the report is whole.
    pub fn read(path: PathBuf) -> io::Result<Option<Self>> {
        let (mut report, mut in_case) = (Self::default(), false);
        let whole = GrowingXml::read_whole(path, "testsuites", |node| {
            let Node::Open(tag) = node else { return };
            let name = tag.get("name").unwrap_or_default();
            match (tag.name, report.suites.last_mut()) {
                ("testsuite", _) => report.suites.push(Suite {
                    name: name.into(),
                    started: started(&tag),
                    ..Suite::default()
                }),
                ("testcase", _) if tag.is("status", "notrun") => report.any_disabled = true,
                ("testcase", Some(suite)) => {
                    in_case = !name.is_empty();
                    suite.cases.extend(
                        in_case.then(|| (case(format!("{}.{name}", suite.name), &tag), started(&tag))),
                    );
                }
                ("failure" | "skipped", Some(suite)) => match suite.cases.last_mut().filter(|_| in_case) {
                    Some((case, _)) => add_part(case, &tag),
                    None if tag.name == "failure" && suite.failure.is_none() => {
                        suite.failure = Some(evidence(&tag))
                    }
                    None => {}
                },
                _ => {}
            }
        })?;
        let environments = report.suites.pop_if(|suite| suite.name == ENVIRONMENTS && suite.cases.is_empty());
        report.environment_failure = environments.and_then(|suite| suite.failure);
        report.suites.retain(|suite| !suite.cases.is_empty());
        Ok(whole.then_some(report))
    }

    /// `broken_suites` are those that the console blames.
    pub fn conclude(self, broken_suites: &[String], succeeded: bool, events: &mut Vec<Event>) -> Ending {
        let mut ending =
            Ending { complete: true, reported_everything: !self.any_disabled, ..Ending::default() };
        if self.environment_failure.is_some() {
            ending.fault = Some(super::fault("a global environment", self.environment_failure));
            ending.broken_prefix = Some(String::new());
        }
        let ran = self.suites.iter().take_while(|suite| suite.started).count();
        if ran == 0 && !self.suites.is_empty() && ending.fault.is_none() {
            ending.all_skipped = succeeded.then(|| "a global environment skipped".to_owned());
            ending.broken_prefix = (!succeeded).then(String::new);
        }
        let stopped_early = ran < self.suites.len();
        for (at, suite) in self.suites.into_iter().take(ran).enumerate() {
            let is_last = at + 1 == ran;
            let any_started = suite.cases.iter().any(|(_, started)| *started);
            let is_broken = suite.failure.is_some()
                || broken_suites.contains(&suite.name)
                || is_last && (stopped_early || !any_started && !succeeded);
            if is_broken && !any_started {
                ending.fault = Some(super::fault(&format!("the set-up of {}", suite.name), suite.failure));
                ending.broken_prefix = Some(format!("{}.", suite.name));
                break;
            }
            for (case, _) in suite.cases {
                let is_red = case.verdict.is_red();
                events.push(Event::Ended(case));
                if is_red {
                    return ending;
                }
            }
            if is_broken {
                ending.fault = Some(super::fault(&format!("the tear-down of {}", suite.name), suite.failure));
            }
        }
        ending
    }
}

/// Before 1.10 there are no timestamps.
fn started(tag: &Tag) -> bool {
    tag.get("timestamp").is_none_or(|time| *time > *"1971")
}

fn case(name: String, tag: &Tag) -> CaseResult {
    let verdict =
        if tag.is("result", "skipped") || !started(tag) { Verdict::Skipped } else { Verdict::Passed };
    let seconds = tag.get("time").and_then(|time| time.parse().ok()).filter(|time: &f64| time.is_finite());
    CaseResult { name, verdict, seconds: seconds.unwrap_or(0.0), evidence: None }
}

/// The first failure is kept, unless a later one is a crash.
fn add_part(case: &mut CaseResult, tag: &Tag) {
    let mut said = evidence(tag);
    match caught_exception(&said.message).filter(|_| tag.name == "failure") {
        Some(code) => {
            said.message = format!("GoogleTest caught {}", exception::name(code));
            case.verdict = Verdict::Crashed;
        }
        None if case.verdict.is_red() => return,
        None if tag.name == "failure" => case.verdict = Verdict::Failed,
        None => {}
    }
    case.evidence = Some(said.into());
}

/// Built for Microsoft's ABI, GoogleTest survives what is a signal elsewhere.
fn caught_exception(message: &str) -> Option<i32> {
    let code = message.strip_prefix("SEH exception with code 0x")?.split(' ').next()?;
    u32::from_str_radix(code, 16).ok().map(|code| code as i32)
}

/// A message's first line is `file:line`, or `unknown file`.
fn evidence(tag: &Tag) -> Evidence {
    let text = tag.get("message").unwrap_or_default();
    let (place, message) = text.split_once('\n').unwrap_or(("", &text));
    let place =
        place.rsplit_once(':').and_then(|(file, line)| Some((file.to_owned(), line.parse::<u32>().ok()?)));
    let (file, line) = place.unzip();
    let mut said = Evidence { file, line, ..Evidence::default() };
    log::extend_message(&mut said.message, message.trim());
    said
}
