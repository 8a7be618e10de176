//! `--resume` runs an unfinished entry from its start, and must be no second chance for its red cases.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{
    driver::fold,
    journal::{self, OWN_ENTRY, RunDir},
    model::{CaseResult, EntryError, EntryResult, Evidence, Verdict},
};

/// What was red in the journals that have been withdrawn.
#[derive(Default, Serialize, Deserialize)]
pub struct EarlierReds {
    /// By [`home`], then by name.
    cases: BTreeMap<String, BTreeMap<String, CaseResult>>,
    errors: BTreeMap<String, Vec<EntryError>>,
}

impl EarlierReds {
    pub fn read(run: &RunDir) -> Result<Self> {
        Ok(journal::read_json(&file(run))?.unwrap_or_default())
    }

    pub(super) fn write(&self, run: &RunDir) -> Result<()> {
        journal::replace_json(&file(run), self)
    }

    /// The next attempt writes over the logs.
    pub(super) fn add(&mut self, entry: &EntryResult) {
        for mut case in entry.cases.iter().filter(|case| case.verdict.is_red()).cloned() {
            case.evidence.iter_mut().for_each(|evidence| evidence.log = None);
            self.cases.entry(home(entry, &case).into()).or_default().entry(case.name.clone()).or_insert(case);
        }
        // One without a log, such as a dead GPU, is no fault of a test's process.
        let own = entry.errors.iter().filter(|error| !error.unproven && error.evidence.log.is_some());
        for error in own.filter(|_| entry.identity.name != OWN_ENTRY) {
            let error = EntryError::red(Evidence { log: None, ..error.evidence.clone() });
            self.errors.entry(entry.identity.name.clone()).or_default().push(error);
        }
    }

    /// Puts into the new journals whatever has not been red again.
    pub fn restore(&self, run: &RunDir) -> Result<()> {
        if self.cases.is_empty() && self.errors.is_empty() {
            return Ok(());
        }
        journal::amend(run, |entry, journal| {
            for now in entry.cases.iter().filter(|case| !case.verdict.is_red()) {
                let earlier = self.cases.get(home(entry, now)).and_then(|cases| cases.get(&now.name));
                let Some(mut red) = earlier.cloned() else { continue };
                if now.verdict == Verdict::Passed {
                    let evidence = red.evidence.get_or_insert_default();
                    evidence.message = format!(
                        "{} before the run was resumed, and passed after\n{}",
                        red.verdict, evidence.message
                    );
                    red.verdict = Verdict::Flaky;
                }
                journal.case(&red)?;
            }
            let is_new = |old: &&EntryError| {
                entry.errors.iter().all(|new| new.evidence.message != old.evidence.message)
            };
            let errors = self.errors.get(&entry.identity.name).into_iter().flatten();
            errors.filter(is_new).try_for_each(|error| journal.error(error.clone()))
        })
    }
}

/// The test of CTest's that a case is in, whether or not this attempt has folded it.
fn home<'a>(entry: &'a EntryResult, case: &'a CaseResult) -> &'a str {
    if entry.identity.name.ends_with(fold::SUFFIX) { &case.name } else { &entry.identity.name }
}

fn file(run: &RunDir) -> PathBuf {
    run.path().join("earlier-reds.json")
}
