//! What an earlier attempt at a shard has left to do.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::EarlierReds;
use crate::{
    driver::{catalog::Catalog, chains::chains, fold},
    journal::{self, Manifest, OWN_ENTRY, RunDir},
    model::{EntryResult, RunShard, Verdict},
    os::STOP_DELAY,
};

/// Takes the entries that need not run again out of `positions`, and withdraws the results of the others.
pub fn skip_finished(
    run: &RunDir,
    plan: &RunShard,
    catalog: &Catalog,
    positions: &mut Vec<usize>,
) -> Result<()> {
    let (earlier, entries) = (Manifest::read(run)?, journal::read_run(run)?.entries);
    let is_same = earlier
        .shard
        .as_ref()
        .is_some_and(|old| old.plan == plan.plan && old.marks.is_none_or(|marks| Some(marks) == plan.marks));
    let rounds = earlier.rounds.max(1);
    Manifest { is_unfinished: true, ..earlier }.write(run)?;

    // A test can answer a signal in any way, even by passing.
    let stop = entries.iter().find(|entry| entry.identity.name == OWN_ENTRY && entry.started > 0.0);
    let stopped = stop.map(|stop| stop.started);
    let ended_with_stop = |entry: &EntryResult| {
        let end = entry.spans().last().map_or(0.0, |span| span.started + span.seconds);
        stopped.is_some_and(|stopped| end + 2.0 * STOP_DELAY.as_secs_f64() > stopped)
    };
    // An entry has two journals if its shim was killed.
    let spoilt = entries.iter().filter(|entry| !is_same || !is_finished(entry) || ended_with_stop(entry));
    let mut stale: HashSet<_> = spoilt.map(|entry| &*entry.identity.name).collect();

    let mut owed = HashMap::<&str, usize>::new();
    for position in catalog.with_fixtures(positions) {
        *owed.entry(&catalog.entries[position].identity.name).or_default() += rounds;
    }
    for entry in entries.iter().filter(|entry| !stale.contains(&*entry.identity.name)) {
        for test in tests_in(entry) {
            owed.entry(test).and_modify(|left| *left = left.saturating_sub(entry.rounds.len().max(1)));
        }
    }
    keep_due(catalog, positions, |position| owed[&*catalog.entries[position].identity.name] > 0);

    let again = catalog.with_fixtures(positions);
    let again: HashSet<_> = again.iter().map(|&position| &*catalog.entries[position].identity.name).collect();
    let runs_again = entries.iter().filter(|entry| tests_in(entry).iter().any(|test| again.contains(test)));
    stale.extend(runs_again.map(|entry| &*entry.identity.name));

    let mut reds = EarlierReds::default();
    if is_same {
        reds = EarlierReds::read(run)?;
        let withdrawn = entries.iter().filter(|entry| stale.contains(&*entry.identity.name));
        withdrawn.for_each(|entry| reds.add(entry, stopped));
    }
    reds.write(run)?;
    journal::withdraw(run, &stale)
}

/// Red is a result too.
pub(super) fn is_finished(entry: &EntryResult) -> bool {
    let is_unproven =
        entry.counts().any(Verdict::is_unproven) || entry.errors.iter().any(|error| error.unproven);
    !is_unproven && entry.identity.name != OWN_ENTRY
}

fn tests_in(entry: &EntryResult) -> Vec<&str> {
    match entry.identity.name.ends_with(fold::SUFFIX) {
        true => entry.cases.iter().map(|case| &*case.name).collect(),
        false => vec![&entry.identity.name],
    }
}

/// Keeps the tests that lack results, those whose clean-up does, since it may check what they left,
/// and all that `DEPENDS` joins to either.
fn keep_due(catalog: &Catalog, positions: &mut Vec<usize>, lacks_results: impl Fn(usize) -> bool) {
    let cleans_up = |position: &usize| catalog.entries[*position].test.has("FIXTURES_CLEANUP");
    let is_due = |position: usize| {
        let cleanups = catalog.with_fixtures(&[position]).into_iter().filter(cleans_up);
        cleanups.chain([position]).any(&lacks_results)
    };
    let chains = chains(catalog, positions);
    let chain = |position: usize| {
        let name = catalog.entries[position].test.name.as_str();
        chains.get(name).copied().unwrap_or(name)
    };
    let due: HashSet<_> = positions.iter().copied().filter(|&position| is_due(position)).map(chain).collect();
    positions.retain(|&position| due.contains(chain(position)));
}
