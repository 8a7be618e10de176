//! Turns entries of one case each into batches for the shim.

use std::collections::{BTreeMap, HashMap, HashSet};

use indexmap::IndexMap;
use serde_json::Value;

use super::{
    catalog::{Catalog, Listed},
    per_case::{Invocation, Recogniser, Shape},
};
use crate::model::Identity;

/// Ends the name of every batch.
pub const SUFFIX: &str = " (folded)";

/// Properties that mean the same for a batch as for each of its cases.
const SHARED: [&str; 12] = [
    "DEPENDS",
    "ENVIRONMENT",
    "ENVIRONMENT_MODIFICATION",
    "FIXTURES_REQUIRED",
    "LABELS",
    "PROCESSORS",
    "PROCESSOR_AFFINITY",
    "REQUIRED_FILES",
    "RESOURCE_GROUPS",
    "RESOURCE_LOCK",
    "RUN_SERIAL",
    "WORKING_DIRECTORY",
];
/// Properties that change no verdict, and differ from case to case.
const IGNORED: [&str; 2] = ["COST", "DEF_SOURCE_LINE"];
/// With one of these, CTest would not have run the cases side by side.
const EXCLUSIVE: [&str; 4] = ["PROCESSORS", "RESOURCE_GROUPS", "RESOURCE_LOCK", "RUN_SERIAL"];
/// The skip rules of discovery and of hip-tests, which the shim follows by itself.
const KNOWN_SKIPS: [&str; 2] = [r"\[  SKIPPED \]", "HIP_SKIP_THIS_TEST"];
const CATCH2_SKIP_STATUS: u8 = 4;

pub struct Batch<'a> {
    pub identity: Identity,
    pub invocation: Invocation<'a>,
    /// Stands for them all, as their properties are equal.
    pub first: &'a Listed,
    /// Each entry's position, and the name of its case.
    pub members: Vec<(usize, String)>,
}

impl Batch<'_> {
    pub fn properties(&self) -> Vec<(String, Value)> {
        let shared = self.first.test.properties.iter().filter(|(name, _)| SHARED.contains(&name.as_str()));
        shared.map(|(name, value)| (name.clone(), value.clone())).collect()
    }

    pub fn may_spread(&self) -> bool {
        !EXCLUSIVE.iter().any(|property| self.first.test.has(property))
    }
}

/// Takes the entries that can share processes out of `positions`. `least_members` says how small
/// an entry's batch may be, or `None` to leave it alone.
pub fn fold<'a>(
    catalog: &'a Catalog,
    recogniser: &Recogniser,
    positions: &mut Vec<usize>,
    least_members: impl Fn(&Listed) -> Option<usize>,
    is_name_taken: impl Fn(&str) -> bool,
) -> Vec<Batch<'a>> {
    let awaited = awaited_entries(catalog);
    let mut groups = IndexMap::<_, Vec<_>>::new();
    for &position in positions.iter().filter(|&&position| least_members(&catalog.entries[position]).is_some())
    {
        let entry = &catalog.entries[position];
        if let Shape::OneCase(invocation, case) = recogniser.shape(entry)
            && let Some(properties) = foldable_properties(entry)
            && !awaited.contains(entry.test.name.as_str())
        {
            let key = (invocation, properties, &entry.identity.component);
            groups.entry(key).or_default().push((position, case));
        }
    }
    let (mut batches, mut namesakes) = (Vec::new(), HashMap::<_, usize>::new());
    for ((invocation, ..), mut members) in groups {
        // An entry that repeats a case, or a name, keeps its own process.
        let (mut cases, mut names) = (HashSet::new(), HashSet::new());
        members.retain(|(position, case)| {
            cases.insert(case.clone()) & names.insert(&catalog.entries[*position].test.name)
        });
        let first = &catalog.entries[members[0].0];
        if Some(members.len()) < least_members(first) {
            continue;
        }
        let stem = std::path::Path::new(invocation.executable).file_stem().unwrap_or_default().display();
        let count = namesakes.entry(stem.to_string()).or_default();
        let name = loop {
            *count += 1;
            let name =
                if *count == 1 { format!("{stem}{SUFFIX}") } else { format!("{stem} {count}{SUFFIX}") };
            if !is_name_taken(&name) {
                break name;
            }
        };
        batches.push(Batch {
            identity: Identity { name, ..first.identity.clone() },
            invocation,
            first,
            members,
        });
    }
    let folded: HashSet<_> =
        batches.iter().flat_map(|batch| &batch.members).map(|(position, _)| position).collect();
    positions.retain(|position| !folded.contains(position));
    batches
}

/// What must be equal within a batch, or `None` if a property needs the case's own process.
fn foldable_properties(entry: &Listed) -> Option<BTreeMap<&str, &Value>> {
    let mut kept = BTreeMap::new();
    for (name, value) in entry.test.properties.iter().filter(|(name, _)| !IGNORED.contains(&name.as_str())) {
        let is_foldable = match name.as_str() {
            "TIMEOUT" => true,
            "SKIP_REGULAR_EXPRESSION" => entry.test.list(name).all(|pattern| KNOWN_SKIPS.contains(&pattern)),
            "SKIP_RETURN_CODE" => *value == CATCH2_SKIP_STATUS,
            name => SHARED.contains(&name),
        };
        kept.insert(is_foldable.then_some(name.as_str())?, value);
    }
    Some(kept)
}

/// The entries that another must run after.
pub fn awaited_entries<'a>(catalog: &'a Catalog) -> HashSet<&'a str> {
    let by_name: HashMap<_, _> =
        catalog.entries.iter().map(|entry| (entry.test.name.as_str(), entry)).collect();
    let awaited_by = |entry: &'a Listed| {
        let by_name = &by_name;
        entry
            .test
            .list("DEPENDS")
            .filter(move |name| !by_name.get(name).is_some_and(|earlier| entry.only_follows(earlier)))
    };
    catalog.entries.iter().flat_map(awaited_by).collect()
}
