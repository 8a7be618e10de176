//! Processes that died without showing in which case. Their cases run again in halves, and each
//! death stays an entry error unless a case answers for it.

use crate::{
    model::{EntryError, Verdict},
    shim::process::Outcome,
};

#[derive(Default)]
pub(super) struct Untraced(Vec<Death>);

struct Death {
    /// Ascending.
    cases: Vec<usize>,
    error: EntryError,
    /// If its time ran out: how much of it the cases have yet to account for. They may all be
    /// within the limit, and exceed it together.
    unexplained_seconds: Option<f64>,
}

impl Untraced {
    /// True if the outcome of `cases` is such a death.
    pub fn note(&mut self, cases: &[usize], outcome: &mut Outcome) -> bool {
        let is_culprit = outcome.untraced.is_some()
            || outcome
                .red
                .as_ref()
                .is_some_and(|red| matches!(red.result.verdict, Verdict::Crashed | Verdict::TimedOut));
        self.0.retain_mut(|death| {
            if cases.first().is_none_or(|case| death.cases.binary_search(case).is_err()) {
                return true;
            }
            death.unexplained_seconds = death.unexplained_seconds.map(|seconds| seconds - outcome.seconds);
            !is_culprit && death.unexplained_seconds.is_none_or(|seconds| seconds > 0.0)
        });
        let Some(error) = outcome.untraced.take() else { return false };
        let unexplained_seconds = outcome.timed_out.then_some(outcome.seconds * 0.9);
        self.0.push(Death { cases: cases.to_vec(), error, unexplained_seconds });
        true
    }

    pub fn take_errors(&mut self) -> impl Iterator<Item = EntryError> {
        self.0.drain(..).map(|death| death.error)
    }
}
