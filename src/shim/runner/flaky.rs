//! Reports a case that is red only after others, and looks for the one to blame.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::Runner;
use crate::{
    model::{CaseResult, Verdict},
    shim::poisoner::{self, Finding},
};

/// For all of an entry's searches together.
const SEARCH_TIME: Duration = Duration::from_secs(10);
const MOST_NAMED: usize = 10;

pub(super) struct Flaky {
    case: usize,
    before: Vec<usize>,
    result: CaseResult,
    /// Its verdict in a process of its own, if nothing was wrong there.
    alone: Option<Verdict>,
}

impl Runner<'_, '_> {
    pub(super) fn record_flaky(
        &mut self,
        case: usize,
        before: Vec<usize>,
        red: CaseResult,
        alone: Option<&CaseResult>,
    ) -> Result<()> {
        let alone = alone.map(|result| result.verdict);
        let mut flaky = Flaky { case, before, alone, result: CaseResult { verdict: Verdict::Flaky, ..red } };
        let evidence = flaky.result.evidence.get_or_insert_default();
        evidence.message = format!("{} after other cases, but not alone\n{}", red.verdict, evidence.message);
        evidence.ran_after = self.last_names(&flaky.before);
        // Alone it passes, so the command must bring its company.
        evidence.reproduce =
            Some(self.command_after(&flaky.before[flaky.before.len().saturating_sub(100)..], case));
        self.session.recorder.case(&flaky.result)?;
        if self.session.entry.folded {
            // It will pass, so the end of the process that it cut short has yet to be judged.
            let mut before = flaky.before.clone();
            before.sort_unstable();
            self.policy.add(before);
        }
        self.flaky.push(flaky);
        Ok(())
    }

    pub(super) fn explain_flaky_cases(&mut self) -> Result<()> {
        let deadline = Instant::now() + SEARCH_TIME;
        for Flaky { case, before, mut result, mut alone } in std::mem::take(&mut self.flaky) {
            let evidence = result.evidence.get_or_insert_default();
            match poisoner::search(&before, |cases| self.fails_after(cases, case, deadline))? {
                Finding::Poisoner(poisoner) => {
                    evidence.poisoned_by = Some(self.reported_name(poisoner));
                    if self.fails_after(&[poisoner], case, deadline)? == Some(true) {
                        evidence.reproduce = Some(self.command_after(&[poisoner], case));
                    }
                }
                Finding::Among(suspects) => {
                    evidence.message += &format!(
                        "\nthe search for its cause ran out of time with {} suspects",
                        suspects.len()
                    );
                    evidence.ran_after = self.last_names(&suspects);
                }
                Finding::NotAgain => {
                    evidence.message += "\nit did not fail again after the same cases";
                    alone = None;
                }
            }
            if let Some(verdict) = alone.filter(|_| self.session.entry.folded) {
                let cause = evidence.poisoned_by.as_deref().unwrap_or("other cases");
                let note = format!(
                    "{} fails after {cause}, but not alone; it now gets a process of its own",
                    self.reported_name(case)
                );
                self.session.recorder.journal.note(note)?;
                result.verdict = verdict;
            }
            self.session.recorder.case(&result)?;
        }
        Ok(())
    }

    fn reported_name(&self, case: usize) -> String {
        self.session.recorder.reported_name(self.catalog.name(case)).to_owned()
    }

    fn last_names(&self, cases: &[usize]) -> Vec<String> {
        cases[cases.len().saturating_sub(MOST_NAMED)..].iter().map(|&case| self.reported_name(case)).collect()
    }

    fn command_after(&self, before: &[usize], case: usize) -> String {
        self.session.command_to_reproduce(self.catalog.select(&with(before, case), 0))
    }

    /// `None` once the time is up.
    pub(super) fn fails_after(
        &mut self,
        before: &[usize],
        case: usize,
        deadline: Instant,
    ) -> Result<Option<bool>> {
        let cases = with(before, case);
        if Instant::now() > deadline
            || self.session.framework.capacity(self.catalog.select(&cases, 0)) < cases.len()
        {
            return Ok(None);
        }
        let mut process = self.start(&cases, 0)?;
        let outcome = loop {
            if Instant::now() > deadline {
                process.abandon();
            }
            match self.session.poll(&mut process, false)? {
                Some(outcome) => break outcome,
                None => self.session.pause(process.patience()),
            }
        };
        self.session.check_interruption()?;
        let failed = outcome.red.is_some_and(|red| red.result.name == self.catalog.name(case));
        Ok((!outcome.abandoned).then_some(failed))
    }
}

fn with(before: &[usize], case: usize) -> Vec<usize> {
    let mut cases = [before, &[case]].concat();
    cases.sort_unstable();
    cases
}
