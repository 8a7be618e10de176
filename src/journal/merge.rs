use std::collections::BTreeMap;

use crate::model::{EntryError, EntryResult, RunResults};

/// Joins runs from several directories. Each sharded entry must then have each shard once.
pub fn merge(runs: Vec<RunResults>) -> RunResults {
    let mut entries: Vec<_> = runs.into_iter().flat_map(|run| run.entries).collect();
    entries.sort_by(|a, b| a.identity.name.cmp(&b.identity.name));
    for parts in entries.chunk_by_mut(|a, b| a.identity.name == b.identity.name) {
        let faults = shard_faults(parts);
        if faults.is_empty() && parts[0].shard.is_some() {
            let fault = EntryResult::engine_fault(parts);
            parts[0].errors.extend(fault);
        }
        parts[0].errors.extend(faults.into_iter().map(EntryError::unproven));
    }
    RunResults { entries }
}

fn shard_faults(parts: &[EntryResult]) -> Vec<String> {
    const MOST_NAMED: usize = 20;
    let mut shards = parts.iter().filter_map(|part| part.shard).peekable();
    let Some(total) = shards.peek().map(|shard| shard.total) else { return Vec::new() };
    let mut faults = Vec::new();
    let mut seen = BTreeMap::<usize, usize>::new();
    for shard in shards {
        if shard.total == total {
            *seen.entry(shard.index).or_default() += 1;
        } else {
            faults.push(format!("shard {shard} belongs to another split than the {total} expected"));
        }
    }
    let missing = (1..=total).filter(|index| !seen.contains_key(index)).take(MOST_NAMED);
    faults.extend(missing.map(|index| format!("shard {index}/{total} is missing")));
    let repeated = seen.iter().filter(|(_, count)| **count > 1);
    faults.extend(repeated.map(|(index, count)| format!("shard {index}/{total} is given {count} times")));
    faults
}
