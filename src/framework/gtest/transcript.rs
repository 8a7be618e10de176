//! The cases that GoogleTest's console shows. A case can print such lines itself, so they time the
//! cases, and give verdicts only where no report follows, which is never green.

use super::console::{self, FAILED, RUN, SKIPPED, after};
use crate::{
    framework::Event,
    model::{CaseResult, Verdict},
};

const RULE: &str = "[----------] ";
const CLOSINGS: [(&str, Verdict); 3] =
    [("[       OK ] ", Verdict::Passed), (SKIPPED, Verdict::Skipped), (FAILED, Verdict::Failed)];
/// How many cases one case may imitate, and still be recognised by its own closing line.
const MOST_IMITATED: usize = 64;

#[derive(Default)]
pub(super) struct Transcript {
    /// The last is `not-run` until its closing line.
    cases: Vec<CaseResult>,
    suite: Option<Suite>,
    /// GoogleTest was told to print no times, so a closing line that has one is an imitation.
    is_untimed: bool,
    last_closing_is_imitated: bool,
    /// GoogleTest's own printer is at work: a custom main may have removed it.
    pub has_spoken: bool,
    past_cases: bool,
    /// The cases after a failed one are only announced.
    any_failed: bool,
    /// The suites whose set-up or tear-down failed.
    pub broken_suites: Vec<String>,
}

struct Suite {
    name: String,
    /// Into `cases`.
    first: usize,
    size: usize,
}

impl Transcript {
    pub fn new(is_untimed: bool) -> Self {
        Self { is_untimed, ..Self::default() }
    }

    pub fn line(&mut self, line: &[u8], events: &mut Vec<Event>) {
        if memchr::memchr(b'[', line).is_none() {
            return;
        }
        let text = |mark| after(line, mark).map(String::from_utf8_lossy);
        if let Some(suite) =
            text(FAILED).as_ref().and_then(|rest| rest.strip_suffix(": SetUpTestSuite or TearDownTestSuite"))
        {
            self.broken_suites.extend(self.past_cases.then(|| suite.to_owned()));
        } else if let Some(rest) = text(RULE).filter(|_| !self.is_open()) {
            self.leave_case(events);
            self.heading(&rest);
        } else if self.past_cases || !self.has_spoken {
        } else if let Some(name) = text(RUN).filter(|name| self.may_come_next(name)) {
            self.leave_case(events);
            events.push(Event::Started(name.to_string()));
            self.cases.push(CaseResult {
                name: name.into(),
                verdict: Verdict::NotRun,
                seconds: 0.0,
                evidence: None,
            });
        } else if self.close(line) && !self.is_in_case() {
            events.push(Event::Returned);
        }
    }

    /// The cases that came back. One that the process died in is not among them.
    pub fn take_finished(&mut self) -> Vec<CaseResult> {
        self.cases.truncate(self.cases.len() - usize::from(self.is_in_case()));
        std::mem::take(&mut self.cases)
    }

    /// The suite that was announced, and got to no case.
    pub fn suite_in_set_up(&self) -> Option<&str> {
        self.suite.as_ref().filter(|suite| suite.first >= self.cases.len()).map(|suite| suite.name.as_str())
    }

    /// No line shows that GoogleTest has gone on from the case that it started last.
    pub fn ends_at_case(&self) -> bool {
        self.is_open() || self.suite.as_ref().is_some_and(|suite| suite.first < self.cases.len())
    }

    fn is_open(&self) -> bool {
        self.cases.last().is_some_and(|case| case.verdict == Verdict::NotRun)
    }

    /// Nothing runs between two cases of a suite, so a closing line there counts only once the next
    /// case has started.
    fn is_in_case(&self) -> bool {
        let is_mid_suite =
            |suite: &Suite| (suite.first + 1..suite.first + suite.size).contains(&self.cases.len());
        self.is_open() || self.last_closing_is_imitated || self.suite.as_ref().is_some_and(is_mid_suite)
    }

    fn may_come_next(&self, name: &str) -> bool {
        let has_room = |suite: &Suite| {
            self.cases.len() < suite.first + suite.size
                && name.strip_prefix(&suite.name).is_some_and(|rest| rest.starts_with('.'))
        };
        !self.is_open() && self.suite.as_ref().is_none_or(has_room)
    }

    fn leave_case(&mut self, events: &mut Vec<Event>) {
        if let Some(case) = self.cases.last().filter(|_| self.ends_at_case()) {
            events.push(Event::Returned);
            events.extend((!self.any_failed).then(|| Event::Presumed(case.clone())));
            self.any_failed |= case.verdict.is_red();
        }
        self.last_closing_is_imitated = false;
    }

    /// `3 tests from Suite, where TypeParam = int`
    fn heading(&mut self, text: &str) {
        self.has_spoken |= text == "Global test environment set-up.";
        self.past_cases = text == "Global test environment tear-down";
        let opening = text.split_once(" from ").filter(|_| !text.ends_with(" ms total)"));
        self.suite = opening.and_then(|(size, name)| {
            let size = size.split(' ').next()?.parse::<u32>().ok()? as usize;
            Some(Suite { name: name.split(", where ").next()?.into(), first: self.cases.len(), size })
        });
    }

    /// A case's last closing line is GoogleTest's, so whatever came before it was the case's output.
    fn close(&mut self, line: &[u8]) -> bool {
        let closing =
            CLOSINGS.iter().find_map(|(mark, verdict)| Some((console::closed_case(line, mark)?, *verdict)));
        let Some((name, verdict)) = closing else { return false };
        let recent = self.cases.iter().rev().take(MOST_IMITATED).position(|case| case.name == name);
        let Some(imitated) = recent else { return false };
        let (at, seconds) = (self.cases.len() - imitated - 1, seconds(line));
        self.cases.truncate(at + 1);
        (self.cases[at].verdict, self.cases[at].seconds) = (verdict, seconds.unwrap_or(0.0));
        self.last_closing_is_imitated = self.is_untimed && seconds.is_some();
        true
    }
}

fn seconds(line: &[u8]) -> Option<f64> {
    let digits = line.strip_suffix(b" ms)")?.rsplit(|&byte| byte == b'(').next()?;
    Some(f64::from(str::from_utf8(digits).ok()?.parse::<u32>().ok()?) / 1000.0)
}
