//! Processes that died without proof of the case that they were in. Each death stays an entry error
//! unless a case answers for it.
//!
//! Where nothing names a case, all run again in halves. Where only the console names one, that runs
//! alone: it may have silenced the console, or printed its own closing line.

use anyhow::Result;

use super::Runner;
use crate::{
    model::{EntryError, Evidence, Verdict},
    shim::{
        policy::{Batch, Purpose},
        process::{Outcome, Red},
    },
};

#[derive(Default)]
pub(super) struct Untraced {
    deaths: Vec<Death>,
    /// The cases that are red by the console's word alone.
    accused: Vec<usize>,
}

struct Death {
    /// Those that may answer for it, ascending.
    cases: Vec<usize>,
    error: EntryError,
    /// If its time ran out: how much of it the cases have yet to account for. They may all be
    /// within the limit, and exceed it together.
    unexplained_seconds: Option<f64>,
    /// While this case stands accused, it answers.
    blamed: Option<usize>,
}

impl Untraced {
    fn explain(&mut self, cases: &[usize], outcome: &Outcome) {
        let is_culprit = outcome.untraced.is_some() || fatal_red(outcome).is_some();
        self.deaths.retain_mut(|death| {
            if cases.first().is_none_or(|case| death.cases.binary_search(case).is_err()) {
                return true;
            }
            death.unexplained_seconds = death.unexplained_seconds.map(|seconds| seconds - outcome.seconds);
            !is_culprit && death.unexplained_seconds.is_none_or(|seconds| seconds > 0.0)
        });
    }

    fn note(&mut self, cases: &[usize], error: EntryError, overdue: Option<f64>, blamed: Option<usize>) {
        let unexplained_seconds = overdue.map(|seconds| seconds * 0.9);
        self.deaths.push(Death { cases: cases.to_vec(), error, unexplained_seconds, blamed });
    }

    pub fn take_errors(&mut self) -> impl Iterator<Item = EntryError> {
        let unanswered = |death: &Death| death.blamed.is_none_or(|case| !self.accused.contains(&case));
        self.deaths.drain(..).filter(unanswered).map(|death| death.error)
    }
}

impl Runner<'_, '_> {
    /// True if the process showed nothing, and its cases are to run again.
    pub(super) fn trace_death(&mut self, batch: &Batch, outcome: &mut Outcome) -> Result<bool> {
        self.untraced.explain(&batch.cases, outcome);
        if outcome.ending.untraced {
            let Some(error) = outcome.untraced.take() else { return Ok(false) };
            self.untraced.note(&batch.cases, error, outcome.timed_out.then_some(outcome.seconds), None);
            let halves = batch.cases.chunks(batch.cases.len().div_ceil(2).max(1));
            halves.for_each(|half| self.policy.add(half.to_vec()));
            return Ok(true);
        }
        if let Some(error) = outcome.untraced.take() {
            let last = self.positions(batch, outcome.finished.last().into_iter());
            self.untraced.note(&last, error, None, None);
            self.withdraw(&last)?;
            self.policy.add(last);
        } else if outcome.ending.traced_by_console {
            self.accuse(batch, outcome);
        } else if outcome.ending.console_fell_silent && batch.purpose != Purpose::Run {
            self.acquit(batch.cases[0], outcome)?;
        }
        Ok(false)
    }

    fn accuse(&mut self, batch: &Batch, outcome: &mut Outcome) {
        let Some(Red { result, .. }) = fatal_red(outcome) else { return };
        let Some(case) = self.positions(batch, [result].into_iter()).pop() else { return };
        let message = format!(
            "a case {} after {} had closed standard output, and not again without it",
            result.verdict, result.name
        );
        let log = result.evidence.as_ref().and_then(|evidence| evidence.log.clone());
        let error = EntryError::red(Evidence { log, ..Evidence::saying(message) });
        let overdue = (result.verdict == Verdict::TimedOut).then_some(result.seconds);
        let from_it_on = &batch.cases[batch.cases.partition_point(|&other| other < case)..];
        // Its own time counts towards a timeout, and its own crash leaves it accused.
        self.untraced.note(from_it_on, error, overdue, Some(case));
        self.untraced.accused.push(case);
        // So that it runs alone even if it was first.
        outcome.red.iter_mut().for_each(|red| red.mixed = true);
    }

    /// Alone, the case came back and the console did not: any case after it may have been the one.
    fn acquit(&mut self, case: usize, outcome: &Outcome) -> Result<()> {
        if self.untraced.accused.extract_if(.., |accused| *accused == case).count() == 0 {
            return Ok(());
        }
        self.open_reds.remove(&case);
        outcome.finished.iter().try_for_each(|result| self.session.recorder.case(result))
    }
}

fn fatal_red(outcome: &Outcome) -> Option<&Red> {
    outcome.red.as_ref().filter(|red| matches!(red.result.verdict, Verdict::Crashed | Verdict::TimedOut))
}
