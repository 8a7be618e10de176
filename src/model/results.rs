//! What a run found, and the one place that turns it into an exit status.

use std::{ops::Index, path::PathBuf};

use serde::{Deserialize, Serialize};

use super::{Identity, Portion, Runtime, Shard, Status, Verdict};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CaseResult {
    pub name: String,
    pub verdict: Verdict,
    pub seconds: f64,
    /// Boxed, since most of a million cases have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Box<Evidence>>,
}

impl CaseResult {
    pub fn because(name: impl Into<String>, verdict: Verdict, reason: impl Into<String>) -> Self {
        Self { name: name.into(), verdict, seconds: 0.0, evidence: Some(Box::new(Evidence::saying(reason))) }
    }

    /// For a red result that came together with a signal to stop the run.
    pub fn cut_off(mut self) -> Self {
        let evidence = self.evidence.get_or_insert_default();
        evidence.message = format!("{} as the run was being stopped\n{}", self.verdict, evidence.message);
        Self { verdict: Verdict::NotRun, ..self }
    }
}

/// Why a case got its verdict.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    /// The first failure, or the reason for a skip.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// The tail of the case's own output.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub output: String,
    /// Relative to the run's directory in a journal, so that results can be moved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<PathBuf>,
    /// A shell command that shows the failure again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reproduce: Option<String>,
    /// For a flaky case: the last cases that ran before it in its process.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ran_after: Vec<String>,
    /// For a flaky case: the earlier case without which it passes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub poisoned_by: Option<String>,
    /// For what is red: when it first was, in seconds since 1970.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<f64>,
}

impl Evidence {
    pub fn saying(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }
}

/// A fault outside any case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EntryError {
    /// Nothing went wrong, but nothing is proven either: an empty selection, missing results.
    #[serde(default)]
    pub unproven: bool,
    pub evidence: Evidence,
}

impl EntryError {
    pub fn red(evidence: Evidence) -> Self {
        Self { unproven: false, evidence }
    }

    pub fn unproven(message: impl Into<String>) -> Self {
        Self { unproven: true, evidence: Evidence::saying(message) }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct EntryResult {
    pub identity: Identity,
    pub shard: Option<Shard>,
    pub portion: Option<Portion>,
    /// Seconds since 1970.
    pub started: f64,
    pub seconds: f64,
    pub cases: Vec<CaseResult>,
    pub errors: Vec<EntryError>,
    /// What the user should know, though it changes no verdict.
    pub notes: Vec<String>,
    /// Why the entry was left out on purpose.
    pub excluded: Option<String>,
    /// The output of each process, in the order they started.
    pub logs: Vec<PathBuf>,
    pub runtimes: Vec<Runtime>,
    /// The GPUs that it was given, each named with its machine.
    pub gpus: Vec<String>,
    /// Of an entry that ran several times: when and where each round did.
    pub rounds: Vec<Span>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Span {
    pub started: f64,
    pub seconds: f64,
    pub gpus: Vec<String>,
}

impl EntryResult {
    pub fn spans(&self) -> Vec<Span> {
        match self.rounds.is_empty() {
            true => vec![Span { started: self.started, seconds: self.seconds, gpus: self.gpus.clone() }],
            false => self.rounds.clone(),
        }
    }

    /// Whether other shards have the rest of the entry.
    pub fn is_part(&self) -> bool {
        self.shard.is_some() || self.portion.is_some()
    }

    /// The same for all the `SHARDS` of one entry.
    pub fn whole_name(&self) -> &str {
        Shard::whole_name(self.shard, &self.identity.name)
    }

    pub fn counts(&self) -> Counts {
        self.cases.iter().map(|case| case.verdict).collect()
    }

    /// An entry pinned to an engine must pass a case, in one of its `shards` if it has several.
    pub fn engine_fault(shards: &[Self]) -> Option<EntryError> {
        let engine = shards.first()?.identity.engine.as_ref()?;
        let excused = shards.iter().all(|shard| shard.excluded.is_some());
        let any_passed = shards.iter().any(|shard| shard.counts()[Verdict::Passed] > 0);
        (!excused && !any_passed)
            .then(|| EntryError::red(Evidence::saying(format!("no case passed on the engine {engine}"))))
    }

    pub fn status(&self) -> Status {
        let counts = self.counts();
        if counts.any(Verdict::is_red) || self.errors.iter().any(|error| !error.unproven) {
            Status::Red
        } else if counts.any(Verdict::is_unproven) || !self.errors.is_empty() {
            Status::Unproven
        } else if counts[Verdict::Passed] > 0 {
            Status::Green
        } else if self.excluded.is_some() || counts[Verdict::Skipped] + counts[Verdict::ExpectedFailure] > 0 {
            Status::Skipped
        } else {
            Status::Unproven
        }
    }
}

/// One run, or several merged.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunResults {
    pub entries: Vec<EntryResult>,
}

impl RunResults {
    /// The shards of each entry together. Entries are sorted by name.
    pub fn by_entry(&self) -> impl Iterator<Item = &[EntryResult]> {
        self.entries.chunk_by(|a, b| a.identity.name == b.identity.name)
    }

    pub fn cases(&self) -> impl Iterator<Item = (&EntryResult, &CaseResult)> {
        self.entries.iter().flat_map(|entry| entry.cases.iter().map(move |case| (entry, case)))
    }

    pub fn errors(&self) -> impl Iterator<Item = (&EntryResult, &EntryError)> {
        self.entries.iter().flat_map(|entry| entry.errors.iter().map(move |error| (entry, error)))
    }

    pub fn counts(&self) -> Counts {
        self.cases().map(|(_, case)| case.verdict).collect()
    }

    /// A command that only serves other entries proves nothing about them.
    pub fn only_fixtures_passed(&self) -> bool {
        let only_serves = |entry: &EntryResult| {
            entry.identity.is_fixture && entry.cases.iter().all(|case| case.name == entry.whole_name())
        };
        let mut passing = self.entries.iter().filter(|entry| entry.status() == Status::Green).peekable();
        passing.peek().is_some() && passing.all(only_serves) && !self.entries.iter().all(only_serves)
    }

    pub fn status(&self) -> Status {
        let statuses: Vec<_> = self.entries.iter().map(EntryResult::status).collect();
        let best = if self.only_fixtures_passed() { Status::Unproven } else { Status::Green };
        let worst_first = [Status::Red, Status::Unproven, best];
        worst_first.into_iter().find(|status| statuses.contains(status)).unwrap_or(Status::Unproven)
    }
}

/// The number of cases with each verdict.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts([usize; Verdict::ALL.len()]);

impl Counts {
    pub fn total(&self) -> usize {
        self.0.iter().sum()
    }

    pub fn any(&self, test: impl Fn(Verdict) -> bool) -> bool {
        self.sum(test) > 0
    }

    pub fn sum(&self, test: impl Fn(Verdict) -> bool) -> usize {
        Verdict::ALL.into_iter().filter(|&verdict| test(verdict)).map(|verdict| self[verdict]).sum()
    }
}

impl Index<Verdict> for Counts {
    type Output = usize;

    fn index(&self, verdict: Verdict) -> &usize {
        &self.0[verdict as usize]
    }
}

impl Extend<Verdict> for Counts {
    fn extend<I: IntoIterator<Item = Verdict>>(&mut self, verdicts: I) {
        verdicts.into_iter().for_each(|verdict| self.0[verdict as usize] += 1);
    }
}

impl FromIterator<Verdict> for Counts {
    fn from_iter<I: IntoIterator<Item = Verdict>>(verdicts: I) -> Self {
        let mut counts = Self::default();
        counts.extend(verdicts);
        counts
    }
}
