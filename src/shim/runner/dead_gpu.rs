//! Tells a dead GPU from many true failures: on a dead one, what passed a moment ago fails too.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::Runner;
use crate::{
    model::{CaseResult, Verdict},
    shim::process::Outcome,
};

/// After this many red cases in a row, and each time that doubles, the witnesses run again.
const SUSPICIOUS: usize = 4;
/// One alone might be a case that passes only once, or only after another.
const WITNESSES: usize = 2;
/// Each witness has its own time limit too.
const LONGEST_WAIT: Duration = Duration::from_secs(3600);

#[derive(Default)]
pub(super) struct Watch {
    /// The last cases that passed.
    witnesses: Vec<usize>,
    /// The red cases since then.
    reds: Vec<usize>,
    pub is_dead: bool,
}

impl Runner<'_, '_> {
    pub(super) fn note_passes(&mut self, outcome: &Outcome) {
        let passed = outcome.finished.iter().rev().filter(|case| case.verdict == Verdict::Passed);
        let latest: Vec<_> =
            passed.filter_map(|case| self.catalog.position(&case.name)).take(WITNESSES).collect();
        if !latest.is_empty() {
            self.watch.reds.clear();
            self.watch.witnesses.splice(..0, latest);
            self.watch.witnesses.truncate(WITNESSES);
        }
    }

    pub(super) fn suspect_gpu(&mut self, red: usize) -> Result<()> {
        self.watch.reds.push(red);
        let count = self.watch.reds.len();
        if !count.is_power_of_two() || !self.gpus.may_matter() {
            return Ok(());
        }
        let evidence = match self.gpus.disappearance() {
            None if self.gpus.are_known_dead() => Some(String::new()),
            None if count >= SUSPICIOUS => self.testimony()?,
            evidence => evidence,
        };
        let Some(evidence) = evidence else { return Ok(()) };

        // The first red case may well be what killed it, so that one stays red.
        let is_first = self.gpus.report_death(&evidence, &mut self.session.recorder.journal)?;
        for &case in &self.watch.reds[usize::from(is_first)..] {
            let name = self.catalog.name(case).into();
            self.session.recorder.case(&CaseResult {
                name,
                verdict: Verdict::Blocked,
                seconds: 0.0,
                evidence: None,
            })?;
        }
        self.watch.is_dead = true;
        Ok(())
    }

    fn testimony(&mut self) -> Result<Option<String>> {
        let witnesses = self.watch.witnesses.clone();
        for &witness in &witnesses {
            if self.fails_after(&[], witness, Instant::now() + LONGEST_WAIT)? != Some(true) {
                return Ok(None);
            }
        }
        Ok(witnesses.first().map(|&witness| {
            format!(
                "every case from {} on is red, and so is {} in a new process, though it had passed",
                self.catalog.name(self.watch.reds[0]),
                self.catalog.name(witness)
            )
        }))
    }
}
