//! The tests that `DEPENDS` binds together, so that neither a shard nor a resumed task has only some.

use std::collections::{BTreeMap, HashMap};

use super::catalog::{Catalog, Listed};

/// For each of `tests` that must run with another, the least name among all that are so joined. A
/// fixture runs wherever its users do, so they stand for it.
pub fn chains<'a>(catalog: &'a Catalog, tests: &[usize]) -> HashMap<&'a str, &'a str> {
    let name_at = |position: usize| catalog.entries[position].test.name.as_str();
    let mut bringers = HashMap::<_, Vec<_>>::new();
    for &test in tests {
        for brought in catalog.with_fixtures(&[test]) {
            bringers.entry(name_at(brought)).or_default().push(name_at(test));
        }
    }
    bringers.values_mut().for_each(|names| names.sort_unstable());
    let running = catalog.with_fixtures(tests).into_iter().map(|position| &catalog.entries[position]);
    let by_name: HashMap<_, _> = running.clone().map(|entry| (entry.test.name.as_str(), entry)).collect();

    let mut neighbours = BTreeMap::<&str, Vec<&str>>::new();
    for entry in running {
        let name = entry.test.name.as_str();
        // CTest orders a clean-up after the set-ups of all its fixtures, and adds only those in use.
        let is_added = bringers[name].binary_search(&name).is_err();
        let is_set_up = |earlier: &Listed| {
            is_added && earlier.test.list("FIXTURES_SETUP").any(|fixture| entry.cleans_up(fixture))
        };
        let is_needed = |name: &&str| {
            by_name.get(name).is_some_and(|earlier| !entry.only_follows(earlier) && !is_set_up(earlier))
        };
        for providers in entry.test.list("DEPENDS").filter(is_needed).map(|earlier| &bringers[earlier]) {
            let lacks = |test: &&&str| providers.binary_search(test).is_err();
            for &test in bringers[name].iter().filter(lacks) {
                neighbours.entry(test).or_default().push(providers[0]);
                neighbours.entry(providers[0]).or_default().push(test);
            }
        }
    }
    let mut chains = HashMap::new();
    while let Some((least, mut reached)) = neighbours.pop_first() {
        chains.insert(least, least);
        while let Some(name) = reached.pop() {
            chains.insert(name, least);
            reached.extend(neighbours.remove(name).into_iter().flatten());
        }
    }
    chains
}
