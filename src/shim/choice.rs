//! Which of the listed cases are to run.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use wildmatch::WildMatch;

use super::{catalog::Catalog, share::Share, tier::Tier};
use crate::{
    config::case_list::CaseList,
    framework::ListedCase,
    journal::{Journal, Manifest},
    model::{CaseResult, Entry, EntryError, Filter, Pick, Shard, Verdict},
};

pub(super) struct Choice {
    filter: Option<Filter>,
    /// In the executable's arguments, so it has already shaped the listing.
    gtest_filter: Option<Filter>,
    /// Given for the whole run, so it need not match in every entry. Nor need `tags`.
    run_filter: Option<Filter>,
    tags: Option<String>,
    disabled: CaseList,
    tier: Option<Tier>,
    shard: Option<Shard>,
    share: Option<Share>,
    /// Exact names. Those of `--case` narrow last, so that a case stays in its shard.
    picks: Option<HashSet<String>>,
    /// CTest runs whichever picked cases are missing, so they are no fault here.
    is_folded: bool,
    pub list_only: bool,
    explained: Option<WildMatch>,
}

/// Why no case is to run.
pub(super) enum Nothing {
    /// On purpose.
    Excluded(String),
    Unproven(String),
}

impl Choice {
    pub fn new(
        entry: &Entry,
        manifest: &Manifest,
        picks: Option<&[Pick]>,
        disabled: CaseList,
        tier: Option<Tier>,
    ) -> Result<Self> {
        Ok(Self {
            filter: entry.filter.clone(),
            gtest_filter: entry
                .command
                .iter()
                .rev()
                .find_map(|word| word.to_str()?.strip_prefix("--gtest_filter="))
                .map(Filter::new),
            run_filter: manifest.filter_for(entry).map(Filter::new),
            tags: entry.expectations.tags.clone(),
            disabled,
            tier,
            shard: entry.shard,
            // The run picks cases from this shard's last results, which other timings may have dealt.
            share: Share::new(entry, manifest)?.filter(|_| picks.is_none() || !entry.cases.is_empty()),
            picks: picks.map(|picks| picks.iter().map(|pick| pick.name.clone()).collect()),
            is_folded: entry.folded,
            list_only: manifest.list_only,
            explained: manifest.explained.as_deref().map(WildMatch::new),
        })
    }

    pub fn is_everything(&self) -> bool {
        self.picks.is_none()
            && !self.list_only
            && self.filter.is_none()
            && self.run_filter.is_none()
            && self.share.is_none()
            && self.tier.is_none()
            && self.disabled.is_empty()
    }

    /// The positions to run. When there are none, the journal says why.
    pub fn apply(&self, catalog: &Catalog, journal: &mut Journal) -> Result<Option<Vec<usize>>> {
        let taken = self.take(catalog, journal)?;
        self.review(catalog, taken.as_ref().err(), journal)?;
        match taken {
            Ok(cases) => Ok(Some(cases).filter(|cases| !cases.is_empty())),
            Err(_) => Ok(None),
        }
    }

    /// The positions to run of some of an entry's cases, as tox offers them in several parts. There
    /// are none if other categories have them all.
    pub fn take(&self, catalog: &Catalog, journal: &mut Journal) -> Result<Result<Vec<usize>, Nothing>> {
        let mut disabled = Vec::new();
        let mut chosen = self.matching(catalog).and_then(|cases| self.enabled(catalog, cases, &mut disabled));
        if let Some(share) = &self.share {
            journal.portion(share.take(&mut disabled, |case| &case.name))?;
            if let Ok(cases) = &mut chosen {
                let mut named: Vec<_> = cases.iter().map(|&case| (catalog.name(case), case)).collect();
                journal.portion(share.take(&mut named, |(name, _)| name))?;
                *cases = named.into_iter().map(|(_, case)| case).collect();
            }
        }
        let mut disabled = disabled.iter().filter(|result| self.is_picked(&result.name) && !self.is_folded);
        disabled.try_for_each(|result| journal.case(result))?;
        match (chosen.and_then(|cases| self.picked(catalog, cases)), &self.tier) {
            (Ok(cases), Some(tier)) if !self.list_only => {
                Ok(Ok(tier.claims.take(catalog, cases, journal)?.unwrap_or_default()))
            }
            (picked, _) => Ok(picked),
        }
    }

    /// Journals what only all of an entry's cases can show. `nothing` is why none of them runs.
    pub fn review(&self, catalog: &Catalog, nothing: Option<&Nothing>, journal: &mut Journal) -> Result<()> {
        self.name_idle_patterns(catalog.listing.iter().map(|case| &*case.name), journal)?;
        self.tier.iter().flat_map(|tier| &tier.notes).try_for_each(|note| journal.note(note.clone()))?;
        let picks = self.picks.iter().flatten();
        let absent: BTreeSet<_> =
            picks.filter(|name| !self.is_folded && catalog.position(name).is_none()).collect();
        for name in &absent {
            journal.error(EntryError::unproven(format!("the executable has no case {name}")))?;
        }
        match nothing.filter(|_| absent.is_empty()) {
            Some(Nothing::Excluded(reason)) => journal.excluded(reason.clone()),
            Some(Nothing::Unproven(reason)) => journal.error(EntryError::unproven(reason)),
            None => Ok(()),
        }
    }

    pub fn name_idle_patterns<'a>(
        &self,
        names: impl Iterator<Item = &'a str> + Clone,
        journal: &mut Journal,
    ) -> Result<()> {
        for filter in [&self.filter, &self.gtest_filter].into_iter().flatten() {
            for pattern in filter.idle_patterns(&names.clone().collect::<Vec<_>>()) {
                journal.note(format!("the pattern {pattern} matches no case"))?;
            }
        }
        Ok(())
    }

    /// A case that some shard of this entry would run, were it not disabled in its source.
    pub fn first_disabled(&self, catalog: &Catalog) -> Option<usize> {
        let is_only_disabled = |&position: &usize| {
            let case = &catalog.listing[position];
            case.disabled && self.is_picked(catalog.name(position)) && self.exclusion(&case.name).is_none()
        };
        catalog.listing.iter().find(|case| case.disabled && !self.list_only)?;
        self.matching(catalog).ok()?.into_iter().find(is_only_disabled)
    }

    /// Why a disabled list or the category file keeps a case from running here.
    fn exclusion(&self, name: &str) -> Option<String> {
        let listed = self.disabled.find(name).map(|place| format!("listed at {place}"));
        listed.or_else(|| self.tier.as_ref()?.local_exclusion(name))
    }

    fn is_picked(&self, name: &str) -> bool {
        self.picks.as_ref().is_none_or(|picks| picks.contains(name))
    }

    fn picked(&self, catalog: &Catalog, mut cases: Vec<usize>) -> Result<Vec<usize>, Nothing> {
        if cases.is_empty() {
            return Err(Nothing::Excluded("the other shards hold all the cases".into()));
        }
        cases.retain(|&position| self.is_picked(catalog.name(position)));
        match &self.run_filter {
            _ if !cases.is_empty() => Ok(cases),
            Some(filter) => Err(Nothing::Excluded(format!("no case matches {}", filter.as_str()))),
            None => Err(Nothing::Unproven("none of the named cases is selected and enabled".into())),
        }
    }

    /// Journals the `chosen` cases without running them. An explained case that is left out is
    /// journalled as `disabled`.
    pub fn list(&self, catalog: &Catalog, chosen: &[usize], journal: &mut Journal) -> Result<()> {
        journal.listed(chosen.iter().map(|&position| catalog.name(position)))?;
        let Some(explained) = &self.explained else { return Ok(()) };
        for position in
            (0..catalog.listing.len()).filter(|&position| explained.matches(catalog.name(position)))
        {
            let is_chosen = chosen.binary_search(&position).is_ok();
            let mut rulings = self.rulings(&catalog.listing[position]);
            if let Some(shard) = self.shard {
                rulings.push(format!("it is {} the shard {shard}", if is_chosen { "in" } else { "not in" }));
            }
            let verdict = if is_chosen { Verdict::NotRun } else { Verdict::Disabled };
            journal.case(&CaseResult::because(catalog.name(position), verdict, rulings.join("\n")))?;
        }
        Ok(())
    }

    /// What each rule says of one case.
    fn rulings(&self, case: &ListedCase) -> Vec<String> {
        let filters = [("the entry's filter", &self.filter), ("--filter", &self.run_filter)];
        let filters = filters
            .into_iter()
            .filter_map(|(owner, filter)| Some(filter.as_ref()?.ruling(owner, &case.name)));
        let mut rulings: Vec<_> = filters.collect();
        rulings.extend(self.tags.iter().map(|tags| format!("the tags {tags} select it")));
        rulings.extend(
            self.disabled.find(&case.name).map(|place| format!("the disabled list at {place} excludes it")),
        );
        rulings.extend(self.tier.iter().map(|tier| tier.ruling(&case.name)));
        rulings.extend(case.disabled.then(|| "it is disabled in its source".to_owned()));
        rulings
    }

    fn matching(&self, catalog: &Catalog) -> Result<Vec<usize>, Nothing> {
        let name = |position: usize| &*catalog.listing[position].name;
        let count = catalog.listing.len();
        let mut chosen =
            self.tier.as_ref().map_or_else(|| Ok((0..count).collect()), |tier| tier.members(catalog))?;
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
            let reason = match self.exclusion(&case.name) {
                Some(reason) => {
                    any_listed = true;
                    reason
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
}
