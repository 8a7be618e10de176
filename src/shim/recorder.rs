use std::collections::HashSet;

use anyhow::Result;

use crate::{
    journal::Journal,
    model::{CaseResult, EntryError},
};

/// The one way by which verdicts and errors reach the journal.
pub(super) struct Recorder {
    pub journal: Journal,
    error_messages: HashSet<String>,
}

impl Recorder {
    pub fn new(journal: Journal) -> Self {
        Self { journal, error_messages: HashSet::new() }
    }

    pub fn case(&mut self, result: &CaseResult) -> Result<()> {
        self.journal.case(result)
    }

    /// A fault that every process repeats is reported once.
    pub fn error(&mut self, error: EntryError) -> Result<()> {
        if self.error_messages.insert(error.evidence.message.clone()) {
            self.journal.error(error)?;
        }
        Ok(())
    }
}
