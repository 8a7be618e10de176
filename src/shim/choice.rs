//! Which of the listed cases are to run.

use anyhow::Result;

use super::catalog::Catalog;
use crate::{
    journal::{Journal, Manifest},
    model::{CaseResult, Entry, EntryError, Filter, Shard, Verdict},
};

pub(super) struct Choice {
    filter: Option<Filter>,
    /// Given for the whole run, so it need not match in every entry.
    run_filter: Option<Filter>,
    shard: Option<Shard>,
}

impl Choice {
    pub fn new(entry: &Entry, manifest: &Manifest) -> Result<Self> {
        Ok(Self {
            filter: entry.filter.clone(),
            run_filter: manifest.filter.as_deref().map(Filter::new),
            shard: entry.shard,
        })
    }

    pub fn is_everything(&self) -> bool {
        self.filter.is_none() && self.run_filter.is_none() && self.shard.is_none()
    }

    /// The positions to run. When there are none, the journal says why.
    pub fn apply(&self, catalog: &Catalog, journal: &mut Journal) -> Result<Option<Vec<usize>>> {
        let name = |position: usize| &*catalog.listing[position].name;
        let mut chosen: Vec<_> = (0..catalog.listing.len()).collect();
        if chosen.is_empty() {
            return journal
                .error(EntryError::unproven("the executable has no cases, or its arguments select none"))
                .map(|()| None);
        }
        if let Some(filter) = &self.filter {
            let names: Vec<_> = chosen.iter().map(|&position| name(position)).collect();
            for pattern in filter.idle_patterns(&names) {
                journal.note(format!("the pattern {pattern} matches no case"))?;
            }
            chosen.retain(|&position| filter.selects(name(position)));
            if chosen.is_empty() {
                let message = format!(
                    "the filter {} selects none of {} cases, such as {}",
                    filter.as_str(),
                    names.len(),
                    names[0]
                );
                return journal.error(EntryError::unproven(message)).map(|()| None);
            }
        }
        if let Some(filter) = &self.run_filter {
            chosen.retain(|&position| filter.selects(name(position)));
            if chosen.is_empty() {
                return journal.excluded(format!("no case matches {}", filter.as_str())).map(|()| None);
            }
        }

        let (disabled, enabled): (Vec<_>, Vec<_>) =
            chosen.into_iter().partition(|&position| catalog.listing[position].disabled);
        for position in self.own_part(disabled) {
            journal.case(&CaseResult {
                name: catalog.name(position).into(),
                verdict: Verdict::Disabled,
                seconds: 0.0,
                evidence: None,
            })?;
        }
        if enabled.is_empty() {
            return journal.error(EntryError::unproven("every selected case is disabled")).map(|()| None);
        }
        let cases = self.own_part(enabled);
        if cases.is_empty() {
            return journal.excluded("the other shards hold all the cases".into()).map(|()| None);
        }
        Ok(Some(cases))
    }

    fn own_part(&self, cases: Vec<usize>) -> Vec<usize> {
        let is_own = |turn: usize| self.shard.is_none_or(|shard| shard.holds(turn));
        cases
            .into_iter()
            .enumerate()
            .filter_map(|(turn, position)| is_own(turn).then_some(position))
            .collect()
    }
}
