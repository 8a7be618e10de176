//! Finds the case behind a sanitizer's report, which may come at exit or from a case that passes.

use anyhow::Result;

use super::Runner;
use crate::{
    model::{CaseResult, EntryError, Evidence, Verdict},
    shim::{
        policy::{Batch, Report},
        process::Outcome,
    },
};

#[derive(Default)]
pub(super) struct Reports {
    first: Option<Evidence>,
    has_owner: bool,
}

impl Runner<'_, '_> {
    /// A case that ran alone is red. Cases that shared the process run again in smaller batches.
    pub(super) fn place_sanitizer_report(
        &mut self,
        batch: &Batch,
        outcome: &Outcome,
        report: &mut Report,
    ) -> Result<()> {
        let Some(evidence) = &outcome.sanitizer else { return Ok(()) };
        self.sanitizer_reports.first.get_or_insert_with(|| evidence.clone());
        if let ([case], [result]) = (&batch.cases[..], &outcome.finished[..]) {
            let reproduce =
                Some(self.session.command_to_reproduce(self.catalog.select(&[*case], batch.attempt)));
            let evidence = Some(Box::new(Evidence { reproduce, ..evidence.clone() }));
            self.sanitizer_reports.has_owner = true;
            return self.session.recorder.case(&CaseResult {
                verdict: Verdict::Failed,
                evidence,
                ..result.clone()
            });
        }
        report.doubted = (report.finished.clone(), report.doubted.1.max(1));
        self.withdraw(&report.finished)
    }

    pub(super) fn note_owner_of_report(&mut self, outcome: &Outcome) {
        let red_alone = outcome.red.as_ref().is_some_and(|red| red.first);
        self.sanitizer_reports.has_owner |= red_alone && outcome.sanitizer.is_some();
    }

    /// A report that no case gives alone is still red.
    pub(super) fn record_ownerless_report(&mut self) -> Result<()> {
        let Reports { first, has_owner } = std::mem::take(&mut self.sanitizer_reports);
        first
            .filter(|_| !has_owner)
            .map_or(Ok(()), |evidence| self.session.recorder.error(EntryError::red(evidence)))
    }
}
