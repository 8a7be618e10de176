//! What `--failed` runs again.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    path::Path,
};

use anyhow::Result;

use super::{catalog::Listed, fold};
use crate::{
    journal::{self, Manifest, OWN_ENTRY, RunDir},
    model::{EntryResult, Shard, Verdict},
};

/// What did not pass in the last run that ran anything.
#[derive(Default)]
pub struct Failures {
    /// By entry: its cases, or `None` for all of them.
    entries: HashMap<String, Option<Vec<String>>>,
    /// A folded case has the name of the entry that it stands for.
    cases: BTreeSet<String>,
    /// Of a stopped `ctest` or `lit`, which do not say what else they would have run.
    reached: Option<HashSet<String>>,
}

impl Failures {
    pub fn read(results: &Path, current: &RunDir) -> Result<Self> {
        let mut failures = Self::default();
        for run in RunDir::all(results)?.iter().rev().filter(|run| run.path() != current.path()) {
            let Ok(found) = journal::read_run(run) else { continue };
            if found.entries.iter().any(|entry| entry.identity.name != OWN_ENTRY) {
                found.entries.iter().try_for_each(|entry| failures.add(entry, run))?;
                failures.entries.extend(Manifest::read(run)?.unreached.into_iter().map(|name| (name, None)));
                let names = found.entries.into_iter().map(|entry| entry.identity.name);
                failures.reached = run.is_cut_short().then(|| names.collect());
                break;
            }
        }
        Ok(failures)
    }

    fn add(&mut self, entry: &EntryResult, run: &RunDir) -> Result<()> {
        let is_bad = |verdict: Verdict| verdict.is_red() || verdict.is_unproven();
        let bad_cases = || entry.cases.iter().filter(|case| is_bad(case.verdict));
        // Alone, a flaky case would pass with nothing mended.
        let spoilt =
            || bad_cases().filter_map(|case| case.evidence.as_ref()).filter(|it| !it.ran_after.is_empty());
        let has_unknown_poisoner = spoilt().any(|evidence| evidence.poisoned_by.is_none());
        let poisoners = spoilt().filter_map(|evidence| evidence.poisoned_by.clone());
        let bad: Vec<_> = bad_cases().map(|case| case.name.clone()).chain(poisoners).collect();
        let name = entry.identity.name.clone();
        if entry.identity.name.ends_with(fold::SUFFIX) {
            self.cases.extend(bad);
            if !entry.errors.is_empty() {
                let picks = Manifest::read_picks(run, &name)?.into_iter().flatten();
                self.cases.extend(picks.map(|pick| pick.reported_as.unwrap_or(pick.name)));
            }
        } else if let Some(Shard { total, .. }) =
            entry.shard.filter(|_| entry.identity.engine.is_some() && !entry.errors.is_empty())
        {
            // Only all its shards together can show that no case passes.
            let shards = (1..=total.min(u16::MAX.into()))
                .map(|index| Shard { index, total }.name_in(entry.whole_name()));
            self.entries.extend(shards.chain([name]).map(|name| (name, None)));
        } else if !entry.errors.is_empty() || has_unknown_poisoner || bad == [name.as_str()] {
            self.entries.insert(name, None);
        } else if !bad.is_empty() {
            self.entries
                .entry(name)
                .or_insert(Some(Vec::new()))
                .iter_mut()
                .for_each(|cases| cases.extend_from_slice(&bad));
        }
        Ok(())
    }

    pub fn includes(&self, entry: &Listed) -> bool {
        self.entries.contains_key(&entry.identity.name)
            || self.cases.contains(&entry.test.name)
            || self.reached.as_ref().is_some_and(|reached| !reached.contains(&entry.identity.name))
    }

    /// `None` if the whole entry must run again.
    pub fn cases_of(&self, entry: &Listed) -> Option<&[String]> {
        self.entries.get(&entry.identity.name)?.as_deref()
    }
}
