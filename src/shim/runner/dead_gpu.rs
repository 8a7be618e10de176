//! Shows the GPU watch what each process did, and runs its witnesses.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::Runner;
use crate::{
    model::Verdict,
    shim::{gpu_watch::WITNESSES, process::Outcome},
};

/// Each witness has its own time limit too.
const LONGEST_WAIT: Duration = Duration::from_secs(3600);

impl Runner<'_, '_> {
    pub(super) fn note_passes(&mut self, outcome: &Outcome) {
        let passed = outcome.finished.iter().filter(|case| case.verdict == Verdict::Passed);
        let latest: Vec<_> = passed.rev().take(WITNESSES).collect();
        latest.iter().rev().for_each(|case| self.watch.note_pass(&case.name));
    }

    pub(super) fn suspect_gpu(&mut self, red: usize) -> Result<()> {
        let mut watch = std::mem::take(&mut self.watch);
        watch.note_red(self.catalog.name(red), self.gpus);
        watch.hear_witnesses(|name| {
            let Some(witness) = self.catalog.position(name) else { return Ok(false) };
            Ok(self.fails_after(&[], witness, Instant::now() + LONGEST_WAIT)? == Some(true))
        })?;
        self.watch = watch;
        Ok(())
    }
}
