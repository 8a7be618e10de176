//! Cases and entry errors as one list, which is how every format but JSON counts them.

use std::fmt;

use crate::model::{CaseResult, Counts, EntryResult, Evidence, RunResults, Verdict};

/// An entry error stands as one more case, so that a reader who sees only counts sees it too.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub entry: &'a EntryResult,
    pub name: &'a str,
    pub verdict: Verdict,
    pub seconds: f64,
    pub evidence: Option<&'a Evidence>,
    pub is_entry_error: bool,
}

impl<'a> Row<'a> {
    pub fn of_entry(entry: &'a EntryResult) -> impl Iterator<Item = Self> {
        let errors = entry.errors.iter().map(move |error| Self {
            entry,
            name: error.evidence.message.lines().next().unwrap_or_default(),
            verdict: if error.unproven { Verdict::NotRun } else { Verdict::Crashed },
            seconds: 0.0,
            evidence: Some(&error.evidence),
            is_entry_error: true,
        });
        entry.cases.iter().map(move |case| Self::of_case(entry, case)).chain(errors)
    }

    pub fn all(results: &'a RunResults) -> impl Iterator<Item = Self> {
        results.entries.iter().flat_map(Self::of_entry)
    }

    pub fn of_case(entry: &'a EntryResult, case: &'a CaseResult) -> Self {
        let CaseResult { name, verdict, seconds, evidence } = case;
        let evidence = evidence.as_deref();
        Self { entry, name, verdict: *verdict, seconds: *seconds, evidence, is_entry_error: false }
    }

    pub fn counts(entries: &'a [EntryResult]) -> Counts {
        entries.iter().flat_map(Self::of_entry).map(|row| row.verdict).collect()
    }

    /// It keeps the run from being green.
    pub fn needs_attention(&self) -> bool {
        self.verdict.is_red() || self.verdict.is_unproven()
    }

    /// The first line of the failure, or of the reason.
    pub fn headline(&self) -> &'a str {
        self.evidence.and_then(|evidence| evidence.message.lines().next()).unwrap_or_default()
    }

    pub fn explanation(&self) -> Explanation<'a> {
        Explanation(self.evidence)
    }
}

/// The evidence as lines of plain text.
pub(super) struct Explanation<'a>(pub Option<&'a Evidence>);

impl fmt::Display for Explanation<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        use super::text::one_line;
        let Some(evidence) = self.0 else { return Ok(()) };
        match (&evidence.file, evidence.line) {
            (Some(file), Some(line)) => writeln!(out, "at {}:{line}", one_line(file))?,
            (Some(file), None) => writeln!(out, "in {}", one_line(file))?,
            (None, _) => {}
        }
        for line in evidence.message.lines() {
            writeln!(out, "{}", one_line(line))?;
        }
        if let Some(poisoner) = &evidence.poisoned_by {
            writeln!(out, "poisoned by: {}", one_line(poisoner))?;
        }
        if !evidence.ran_after.is_empty() {
            writeln!(out, "ran after: {}", one_line(&evidence.ran_after.join(", ")))?;
        }
        if !evidence.output.is_empty() {
            writeln!(out, "output:")?;
        }
        for line in evidence.output.lines() {
            writeln!(out, "| {}", one_line(line))?;
        }
        if let Some(log) = &evidence.log {
            writeln!(out, "log: {}", one_line(&log.to_string_lossy()))?;
        }
        if let Some(command) = &evidence.reproduce {
            writeln!(out, "reproduce: {}", one_line(command))?;
        }
        Ok(())
    }
}
