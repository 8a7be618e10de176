use std::collections::HashSet;

use anyhow::Result;

use crate::{
    config::case_list::CaseList,
    journal::Journal,
    model::{CaseResult, EntryError, Verdict},
};

/// The one way by which verdicts and errors reach the journal.
pub(super) struct Recorder {
    pub journal: Journal,
    known_failures: CaseList,
    error_messages: HashSet<String>,
}

impl Recorder {
    pub fn new(journal: Journal, known_failures: CaseList) -> Self {
        Self { journal, known_failures, error_messages: HashSet::new() }
    }

    pub fn case(&mut self, result: &CaseResult) -> Result<()> {
        let Some(place) = self.known_failures.find(&result.name) else { return self.journal.case(result) };
        let mut result = result.clone();
        let evidence = result.evidence.get_or_insert_default();
        (result.verdict, evidence.message) = match result.verdict {
            Verdict::Passed => {
                (Verdict::Failed, format!("passed, but is a known failure; remove it from {place}"))
            }
            Verdict::Failed | Verdict::Crashed | Verdict::TimedOut => {
                (Verdict::ExpectedFailure, format!("a known failure, at {place}\n{}", evidence.message))
            }
            other => (other, evidence.message.clone()),
        };
        self.journal.case(&result)
    }

    /// A fault that every process repeats is reported once.
    pub fn error(&mut self, error: EntryError) -> Result<()> {
        if self.error_messages.insert(error.evidence.message.clone()) {
            self.journal.error(error)?;
        }
        Ok(())
    }
}
