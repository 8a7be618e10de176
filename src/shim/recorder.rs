use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
};

use anyhow::Result;

use crate::{
    config::case_list::CaseList,
    journal::Journal,
    model::{CaseResult, EntryError, Pick, Verdict},
};

/// The one way by which verdicts and errors reach the journal.
pub(super) struct Recorder {
    pub journal: Journal,
    known_failures: CaseList,
    /// The names under which cases are reported, where those are not their own.
    aliases: HashMap<String, String>,
    error_messages: HashSet<String>,
}

impl Recorder {
    pub fn new(journal: Journal, known_failures: CaseList, picks: Vec<Pick>) -> Self {
        let aliases = picks.into_iter().filter_map(|pick| Some((pick.name, pick.reported_as?))).collect();
        Self { journal, known_failures, aliases, error_messages: HashSet::new() }
    }

    pub fn reported_name<'a>(&'a self, name: &'a str) -> &'a str {
        self.aliases.get(name).map_or(name, String::as_str)
    }

    pub fn has_known_failures(&self) -> bool {
        !self.known_failures.is_empty()
    }

    pub fn is_known_failure(&self, name: &str) -> bool {
        self.known_failures.find(name).is_some()
    }

    pub fn listed<'a>(&mut self, names: impl Iterator<Item = &'a str>) -> Result<()> {
        self.journal.listed(names.map(|name| self.aliases.get(name).map_or(name, String::as_str)))
    }

    pub fn running(&mut self, name: &str) -> Result<()> {
        self.journal.running(self.aliases.get(name).map_or(name, String::as_str))
    }

    pub fn case(&mut self, result: &CaseResult) -> Result<()> {
        self.journal.case(&self.as_reported(result))
    }

    pub fn presumed(&mut self, result: &CaseResult) -> Result<()> {
        self.journal.presumed(&self.as_reported(result))
    }

    fn as_reported<'a>(&self, result: &'a CaseResult) -> Cow<'a, CaseResult> {
        if let Some(alias) = self.aliases.get(&result.name) {
            return Cow::Owned(CaseResult { name: alias.clone(), ..result.clone() });
        }
        let Some(place) = self.known_failures.find(&result.name) else { return Cow::Borrowed(result) };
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
        Cow::Owned(result)
    }

    /// A fault that every process repeats is reported once.
    pub fn error(&mut self, error: EntryError) -> Result<()> {
        if self.error_messages.insert(error.evidence.message.clone()) {
            self.journal.error(error)?;
        }
        Ok(())
    }
}
