//! `--resume` runs an unfinished entry from its start, and must be no second chance for its red cases.

use std::{
    collections::{BTreeMap, HashSet},
    path::PathBuf,
};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{
    driver::fold,
    journal::{self, RunDir},
    model::{CaseResult, EntryError, EntryResult, Evidence, Verdict},
};

/// What turns red this shortly before its task learns of a stop is put down to the stop. It is short,
/// since a true failure that falls within it gets a second chance.
const CASUALTY_SECONDS: f64 = 0.5;

#[derive(Serialize, Deserialize)]
struct Red {
    result: CaseResult,
    is_casualty: bool,
}

/// What was red in the journals that have been withdrawn.
#[derive(Default, Serialize, Deserialize)]
pub struct EarlierReds {
    /// By [`home`], then by name.
    cases: BTreeMap<String, BTreeMap<String, Red>>,
    errors: BTreeMap<String, Vec<EntryError>>,
}

impl EarlierReds {
    pub fn read(run: &RunDir) -> Result<Self> {
        Ok(journal::read_json(&file(run))?.unwrap_or_default())
    }

    pub(super) fn write(&self, run: &RunDir) -> Result<()> {
        journal::replace_json(&file(run), self)
    }

    /// `stopped` is when the attempt was stopped. The next one writes over its logs.
    pub(super) fn add(&mut self, entry: &EntryResult, stopped: Option<f64>) {
        let is_casualty = |evidence: &Evidence| {
            evidence.at.zip(stopped).is_some_and(|(at, stopped)| at + CASUALTY_SECONDS > stopped)
        };
        for mut result in entry.cases.iter().filter(|case| case.verdict.is_red()).cloned() {
            let evidence = result.evidence.get_or_insert_default();
            let is_casualty = is_casualty(evidence);
            evidence.log = None;
            let cases = self.cases.entry(home(entry, &result).into()).or_default();
            if cases.get(&result.name).is_none_or(|known| known.is_casualty) {
                cases.insert(result.name.clone(), Red { result, is_casualty });
            }
        }
        // One without a log, such as a dead GPU, is no fault of a test's process.
        let own = entry.errors.iter().filter(|error| !error.unproven && error.evidence.log.is_some());
        for error in own.filter(|error| !is_casualty(&error.evidence)) {
            let error = EntryError::red(Evidence { log: None, ..error.evidence.clone() });
            self.errors.entry(entry.identity.name.clone()).or_default().push(error);
        }
    }

    /// Puts into the new journals, once each, whatever has not been red again.
    pub fn restore(mut self, run: &RunDir) -> Result<()> {
        if self.cases.is_empty() && self.errors.is_empty() {
            return Ok(());
        }
        for (entry, case) in journal::read_run(run)?.cases().filter(|(_, case)| case.verdict.is_red()) {
            self.take(entry, case);
        }
        journal::amend(run, |entry, journal| {
            for now in &entry.cases {
                let Some(Red { mut result, is_casualty }) = self.take(entry, now) else { continue };
                if is_casualty {
                    journal.note(format!(
                        "{} ran again: it {} as its task was being stopped",
                        now.name, result.verdict
                    ))?;
                    continue;
                }
                if now.verdict == Verdict::Passed {
                    let evidence = result.evidence.get_or_insert_default();
                    evidence.message = format!(
                        "{} before the run was resumed, and passed after\n{}",
                        result.verdict, evidence.message
                    );
                    result.verdict = Verdict::Flaky;
                }
                journal.case(&result)?;
            }
            let mut known: HashSet<_> =
                entry.errors.iter().map(|error| error.evidence.message.clone()).collect();
            let errors = self.errors.remove(&entry.identity.name).into_iter().flatten();
            errors
                .filter(|error| known.insert(error.evidence.message.clone()))
                .try_for_each(|error| journal.error(error))
        })
    }

    fn take(&mut self, entry: &EntryResult, case: &CaseResult) -> Option<Red> {
        self.cases.get_mut(home(entry, case))?.remove(&case.name)
    }
}

/// The test of CTest's that a case is in, whether or not this attempt has folded it.
fn home<'a>(entry: &'a EntryResult, case: &'a CaseResult) -> &'a str {
    if entry.identity.name.ends_with(fold::SUFFIX) { &case.name } else { &entry.identity.name }
}

fn file(run: &RunDir) -> PathBuf {
    run.path().join("earlier-reds.json")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{journal::Journal, model::Identity};

    #[test]
    fn only_what_turned_red_with_the_stop_is_forgiven() {
        let failed_at = |name: &str, at| CaseResult {
            evidence: Some(Box::new(Evidence { at: Some(at), ..Evidence::default() })),
            ..CaseResult::because(name, Verdict::Failed, "")
        };
        let identity = Identity { name: "t".into(), ..Identity::default() };
        let cases = vec![failed_at("early", 99.0), failed_at("late", 99.9)];
        let mut reds = EarlierReds::default();
        reds.add(&EntryResult { identity: identity.clone(), cases, ..EntryResult::default() }, Some(100.0));

        let results = tempfile::tempdir().unwrap();
        let run = RunDir::create(results.path()).unwrap();
        let mut again = Journal::create(&run, &identity, None).unwrap();
        for name in ["early", "late"] {
            again.case(&CaseResult::because(name, Verdict::Passed, "")).unwrap();
        }
        let path = again.finish().unwrap();
        reds.restore(&run).unwrap();
        let entry = journal::read_entry(&path).unwrap();
        assert_eq!(
            Vec::from_iter(entry.cases.iter().map(|case| case.verdict)),
            [Verdict::Flaky, Verdict::Passed]
        );
        assert_eq!(entry.notes, ["late ran again: it failed as its task was being stopped"]);
    }
}
