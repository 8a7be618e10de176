//! Which of the listed cases are to run.

use anyhow::Result;

use super::catalog::Catalog;
use crate::{
    config::case_list::CaseList,
    journal::{Journal, Manifest},
    model::{CaseResult, Entry, EntryError, Filter, Shard, Verdict},
};

pub(super) struct Choice {
    filter: Option<Filter>,
    /// Given for the whole run, so it need not match in every entry. Nor need `tags`.
    run_filter: Option<Filter>,
    tags: Option<String>,
    disabled: CaseList,
    shard: Option<Shard>,
}

/// Why no case is to run.
enum Nothing {
    /// On purpose.
    Excluded(String),
    Unproven(String),
}

impl Choice {
    pub fn new(entry: &Entry, manifest: &Manifest, disabled: CaseList) -> Result<Self> {
        Ok(Self {
            filter: entry.filter.clone(),
            run_filter: manifest.filter.as_deref().map(Filter::new),
            tags: entry.expectations.tags.clone(),
            disabled,
            shard: entry.shard,
        })
    }

    pub fn is_everything(&self) -> bool {
        self.filter.is_none() && self.run_filter.is_none() && self.shard.is_none() && self.disabled.is_empty()
    }

    /// The positions to run. When there are none, the journal says why.
    pub fn apply(&self, catalog: &Catalog, journal: &mut Journal) -> Result<Option<Vec<usize>>> {
        if let Some(filter) = &self.filter {
            let names: Vec<_> = catalog.listing.iter().map(|case| &*case.name).collect();
            for pattern in filter.idle_patterns(&names) {
                journal.note(format!("the pattern {pattern} matches no case"))?;
            }
        }
        let mut disabled = Vec::new();
        let chosen = self.matching(catalog).and_then(|cases| self.enabled(catalog, cases, &mut disabled));
        self.own_part(disabled).iter().try_for_each(|result| journal.case(result))?;
        match chosen.map(|cases| self.own_part(cases)) {
            Ok(cases) if cases.is_empty() => {
                journal.excluded("the other shards hold all the cases".into())?
            }
            Ok(cases) => return Ok(Some(cases)),
            Err(Nothing::Excluded(reason)) => journal.excluded(reason)?,
            Err(Nothing::Unproven(reason)) => journal.error(EntryError::unproven(reason))?,
        }
        Ok(None)
    }

    fn matching(&self, catalog: &Catalog) -> Result<Vec<usize>, Nothing> {
        let name = |position: usize| &*catalog.listing[position].name;
        let count = catalog.listing.len();
        let mut chosen: Vec<_> = (0..count).collect();
        if chosen.is_empty() {
            return Err(match &self.tags {
                Some(tags) => Nothing::Excluded(format!("no case matches {tags}")),
                None => Nothing::Unproven("the executable has no cases, or its arguments select none".into()),
            });
        }
        if let Some(filter) = &self.filter {
            chosen.retain(|&position| filter.selects(name(position)));
            if chosen.is_empty() {
                let filter = filter.as_str();
                return Err(Nothing::Unproven(format!(
                    "the filter {filter} selects none of {count} cases, such as {}",
                    name(0)
                )));
            }
        }
        if let Some(filter) = &self.run_filter {
            chosen.retain(|&position| filter.selects(name(position)));
            if chosen.is_empty() {
                return Err(Nothing::Excluded(format!("no case matches {}", filter.as_str())));
            }
        }
        Ok(chosen)
    }

    /// Moves the others to `disabled`.
    fn enabled(
        &self,
        catalog: &Catalog,
        mut cases: Vec<usize>,
        disabled: &mut Vec<CaseResult>,
    ) -> Result<Vec<usize>, Nothing> {
        let mut any_listed = false;
        cases.retain(|&position| {
            let case = &catalog.listing[position];
            let reason = match self.disabled.find(&case.name) {
                Some(place) => {
                    any_listed = true;
                    format!("listed at {place}")
                }
                None if case.disabled => "disabled in its source".to_owned(),
                None => return true,
            };
            disabled.push(CaseResult::because(catalog.name(position), Verdict::Disabled, reason));
            false
        });
        match cases.is_empty() {
            true if any_listed => Err(Nothing::Excluded("every selected case is on a disabled list".into())),
            true => Err(Nothing::Unproven("every selected case is disabled".into())),
            false => Ok(cases),
        }
    }

    fn own_part<T>(&self, cases: Vec<T>) -> Vec<T> {
        let is_own = |turn: usize| self.shard.is_none_or(|shard| shard.holds(turn));
        cases.into_iter().enumerate().filter_map(|(turn, case)| is_own(turn).then_some(case)).collect()
    }
}
