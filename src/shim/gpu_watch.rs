//! Tells a dead GPU from many true failures: on a dead one, what passed a moment ago fails too.

use anyhow::Result;

use super::{gpus::Gpus, recorder::Recorder};
use crate::model::{CaseResult, Verdict};

/// After this many red cases in a row, and each time that doubles, the witnesses run again.
const SUSPICIOUS: usize = 4;
/// One alone might be a case that passes only once, or only after another.
pub(super) const WITNESSES: usize = 2;

#[derive(Default)]
pub(super) struct GpuWatch {
    /// The last cases that passed, the latest first.
    witnesses: Vec<String>,
    /// The red cases since then.
    reds: Vec<String>,
    is_suspicious: bool,
    evidence_of_death: Option<String>,
}

impl GpuWatch {
    pub fn is_dead(&self) -> bool {
        self.evidence_of_death.is_some()
    }

    pub fn note_pass(&mut self, name: &str) {
        if !self.is_dead() {
            self.reds.clear();
            self.is_suspicious = false;
            self.witnesses.insert(0, name.into());
            self.witnesses.truncate(WITNESSES);
        }
    }

    pub fn note_red(&mut self, name: &str, gpus: &Gpus) {
        self.reds.push(name.into());
        if self.reds.len().is_power_of_two() && !self.is_dead() && gpus.may_matter() {
            self.evidence_of_death = gpus.evidence_of_death();
            self.is_suspicious = self.reds.len() >= SUSPICIOUS && self.witnesses.len() == WITNESSES;
        }
    }

    /// Runs the witnesses again, if the red cases call for that.
    pub fn hear_witnesses(&mut self, mut fails_alone: impl FnMut(&str) -> Result<bool>) -> Result<()> {
        if !std::mem::take(&mut self.is_suspicious) || self.is_dead() {
            return Ok(());
        }
        for witness in &self.witnesses {
            if !fails_alone(witness)? {
                return Ok(());
            }
        }
        self.evidence_of_death = self.reds.first().zip(self.witnesses.first()).map(|(red, witness)| {
            format!(
                "every case from {red} on is red, and so is {witness} in a new process, though it had passed"
            )
        });
        Ok(())
    }

    /// Ends an entry whose GPU is dead. The first red case may well be what killed it, so that one
    /// stays red.
    pub fn record_death(&self, gpus: &Gpus, recorder: &mut Recorder) -> Result<()> {
        let evidence = self.evidence_of_death.as_deref().unwrap_or_default();
        let is_first = gpus.report_death(evidence, &mut recorder.journal)?;
        for name in self.reds.iter().skip(usize::from(is_first)).cloned() {
            recorder.case(&CaseResult { name, verdict: Verdict::Blocked, seconds: 0.0, evidence: None })?;
        }
        recorder.journal.block(Verdict::NotRun)
    }
}
