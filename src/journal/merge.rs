//! Joins the shards of each entry, and proves that they hold each case once.

use std::collections::HashSet;

use super::census::{self, Member};
use crate::model::{EntryError, EntryResult, RunResults, Status, Verdict};

/// Joins runs from several directories. The `SHARDS` of an entry all take its name.
pub fn merge(runs: Vec<RunResults>) -> RunResults {
    let mut entries: Vec<_> = runs.into_iter().flat_map(|run| run.entries).collect();
    for entry in &mut entries {
        entry.identity.name = entry.whole_name().to_owned();
    }
    entries.sort_by(|a, b| a.identity.name.cmp(&b.identity.name));
    // Each shard of a run finds for itself that an entry is blocked.
    let mut blocked = HashSet::new();
    entries.retain(|entry| {
        let is_blocked = entry.portion.is_none()
            && entry.cases.iter().all(|case| case.verdict == Verdict::Blocked)
            && entry.status() == Status::Unproven;
        let reasons = || entry.errors.iter().map(|error| error.evidence.message.clone()).collect::<Vec<_>>();
        let shard = entry.shard.map(|shard| (shard.index, shard.total));
        !is_blocked || blocked.insert((entry.identity.name.clone(), shard, entry.cases.len(), reasons()))
    });
    // A shard of the run that is missing is missing from every entry too. Once is enough to say so.
    let is_run_whole = entries.iter().all(|entry| entry.identity.name != census::OWN_ENTRY);
    for parts in entries.chunk_by_mut(|a, b| a.identity.name == b.identity.name) {
        let mut faults = shard_faults(parts);
        if faults.is_empty() && is_run_whole {
            faults.extend(coverage_fault(parts));
        }
        if faults.is_empty() && is_run_whole && parts.iter().any(EntryResult::is_part) {
            let fault = new_engine_fault(parts);
            parts[0].errors.extend(fault);
        }
        parts[0].errors.extend(faults.into_iter().map(EntryError::unproven));
    }
    RunResults { entries }
}

/// Applies the engine rule to each entry whose `SHARDS` all ran in this one run.
pub(super) fn judge_local_shards(entries: &mut [EntryResult]) {
    let mut families = indexmap::IndexMap::<_, Vec<_>>::new();
    for (at, entry) in entries.iter().enumerate() {
        let is_of_run = entry.portion.is_some_and(|portion| portion.of_run.is_some());
        if let Some(shard) = entry.shard.filter(|_| entry.identity.engine.is_some() && !is_of_run) {
            families.entry((entry.whole_name().to_owned(), shard.total)).or_default().push(at);
        }
    }
    for (_, family) in families.into_iter().filter(|((_, total), family)| family.len() == *total) {
        let shards: Vec<_> = family.iter().map(|&at| entries[at].clone()).collect();
        entries[family[0]].errors.extend(new_engine_fault(&shards));
    }
}

fn new_engine_fault(parts: &[EntryResult]) -> Option<EntryError> {
    EntryResult::engine_fault(parts).filter(|fault| parts.iter().all(|part| !part.errors.contains(fault)))
}

fn shard_faults(parts: &[EntryResult]) -> Vec<String> {
    let member = |part: &EntryResult| {
        let marks = part.portion.map(|portion| {
            vec![
                (portion.whole, "it selected other cases"),
                (portion.build, "it tested another build, or has another HTH_SHARD_ID"),
                (portion.timings, "it was dealt with other --timings"),
            ]
        });
        let of_run = part.portion.and_then(|portion| portion.of_run);
        // Each shard of the run has the entry's own shards again, so their numbers prove nothing.
        Some(Member { shard: of_run.or(part.shard)?, marks: marks.unwrap_or_default(), source: None })
    };
    let mut members: Vec<_> = parts.iter().filter_map(member).collect();
    // An entry that is excluded or blocked takes no case, however many shards of a run start it.
    if parts.iter().all(|part| part.portion.is_none()) {
        let mut seen = HashSet::new();
        members.retain(|member| seen.insert((member.shard.index, member.shard.total)));
    }
    let is_of_run = parts.iter().any(|part| part.portion.is_some_and(|portion| portion.of_run.is_some()));
    let mut faults = match is_of_run {
        true => census::foreigners(members.into_iter().filter(|member| !member.marks.is_empty()).collect()).1,
        false => census::faults(members),
    };
    let is_whole = |part: &EntryResult| !part.is_part() && part.counts()[Verdict::Passed] > 0;
    if parts.iter().any(|part| part.portion.is_some()) && parts.iter().any(is_whole) {
        faults.push("a run of the whole entry is foreign among its shards".into());
    }
    faults
}

/// The last defence, whatever the cause: a shard that ended before it listed its cases, say.
fn coverage_fault(parts: &[EntryResult]) -> Option<String> {
    let portions = || parts.iter().filter_map(|part| part.portion);
    let taken = portions().fold(0, |sum: u64, portion| sum.wrapping_add(portion.own));
    (taken != portions().next()?.whole).then(|| "its shards do not hold each of its cases once".into())
}
