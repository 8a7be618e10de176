//! Names the shards that are missing, repeated or foreign.

use std::{collections::BTreeMap, env, fs::File, io::Read, path::Path};

use super::SPLIT_VARIABLE;
use crate::model::{Shard, fingerprint};

/// The entry that holds the faults of a run's shards.
pub(super) const OWN_ENTRY: &str = "hth shards";
const MOST_NAMED: usize = 20;

pub(super) struct Member<'a> {
    pub shard: Shard,
    /// What all shards of one split have in common, each with what a difference means. A shard that
    /// ended early has none.
    pub marks: Vec<(u64, &'static str)>,
    pub source: Option<&'a Path>,
}

/// Tells one build from another by the size and the first page, which holds an ELF file's build ID
/// and a PE file's time stamp, unless the user names the build.
pub fn build_of(executable: &Path) -> Option<u64> {
    if let Some(id) = env::var_os(SPLIT_VARIABLE).filter(|id| !id.is_empty()) {
        return Some(fingerprint(id.as_encoded_bytes()));
    }
    let file = File::open(executable).ok()?;
    let mut bytes = file.metadata().ok()?.len().to_le_bytes().to_vec();
    file.take(4096).read_to_end(&mut bytes).ok()?;
    Some(fingerprint(bytes))
}

/// The members that agree with the most others, and a message for each of the rest.
pub(super) fn foreigners(members: Vec<Member>) -> (Vec<Member>, Vec<String>) {
    let mut votes = BTreeMap::<_, usize>::new();
    for member in &members {
        *votes.entry((member.shard.total, &member.marks)).or_default() += 1;
    }
    let weight = |member: &&Member| (!member.marks.is_empty(), votes[&(member.shard.total, &member.marks)]);
    let Some(usual) = members.iter().rev().max_by_key(weight) else { return Default::default() };
    let (total, marks) = (usual.shard.total, usual.marks.clone());

    let (mut own, mut faults) = (Vec::new(), Vec::new());
    for member in members {
        let difference = member.marks.iter().zip(&marks).find(|(mark, usual)| mark != usual);
        let reason = match difference {
            _ if member.shard.total != total => format!("the others are of a split in {total}"),
            Some(((_, meaning), _)) => (*meaning).to_owned(),
            None => {
                own.push(member);
                continue;
            }
        };
        let source = member.source.map(|source| format!("\nits results are in {}", source.display()));
        faults.push(format!("shard {} is foreign: {reason}{}", member.shard, source.unwrap_or_default()));
    }
    faults.dedup();
    (own, faults)
}

pub(super) fn faults(members: Vec<Member>) -> Vec<String> {
    let (own, mut faults) = foreigners(members);
    let Some(total) = own.first().map(|member| member.shard.total) else { return faults };
    let mut seen = BTreeMap::<usize, usize>::new();
    for member in own {
        *seen.entry(member.shard.index).or_default() += 1;
    }
    let missing = (1..=total).filter(|index| !seen.contains_key(index)).take(MOST_NAMED);
    faults.extend(missing.map(|index| format!("shard {index}/{total} is missing")));
    if let unnamed @ 1.. = total.saturating_sub(seen.len() + MOST_NAMED) {
        faults.push(format!("{unnamed} more shards are missing"));
    }
    let repeated = seen.iter().filter(|(_, count)| **count > 1);
    faults.extend(repeated.map(|(index, count)| format!("shard {index}/{total} is given {count} times")));
    faults
}
