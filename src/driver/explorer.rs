//! `HTH_ENTRY_PER_CASE`: a CTest entry for each case, which IDE test explorers show one by one.

use std::{collections::HashSet, fs, path::Path};

use anyhow::Result;
use askama::Template;
use serde_json::{Value, json};

use super::{
    catalog::{Catalog, Listed},
    fold::awaited_entries,
    list::listings,
    plan::{Changes, Planner},
};
use crate::{
    buildtree::{AddedTest, DerivedTree, TEST_FILE, Tree},
    config::Profile,
    journal::{self, Manifest},
    model::{CaseResult, Verdict, cmake_quoted},
    os,
};

/// Joins an entry's name to its case's.
pub(super) const SEPARATOR: char = '/';

/// Rewrites the CTest file `entries` of a build tree as `output`, unless that is current.
pub fn split_entries(tree: &Path, entries: &Path, output: &Path) -> Result<()> {
    let (tree, profile, root) = (Tree::open(tree, None)?, Profile::load(None)?, tempfile::tempdir()?);
    let include = format!("include({})\n", cmake_quoted(&entries.to_string_lossy()));
    fs::write(root.path().join(TEST_FILE), include)?;
    let catalog = Catalog::of_roots(&tree, &profile, vec![root.path().into()])?;
    let inputs =
        catalog.entries.iter().flat_map(Listed::mentions).map(Path::new).filter(|path| path.is_file());
    let stamp = |path: &Path| os::change_stamp(path).ok();
    if inputs.chain([entries]).map(stamp).max() < Some(stamp(output)) {
        return Ok(());
    }
    // A fixture runs whole, and an engine needs only one of its entry's cases to pass.
    let awaited = awaited_entries(&catalog);
    let is_divisible = |&position: &usize| {
        let entry = &catalog.entries[position];
        !entry.is_fixture() && entry.identity.engine.is_none() && !awaited.contains(entry.test.name.as_str())
    };
    let positions: Vec<_> = (0..catalog.entries.len()).filter(is_divisible).collect();
    let listings =
        listings(&catalog, &Planner::new(&catalog, Changes::default())?, &positions, Manifest::default())?;

    let mut file = DerivedTree::new(&tree, &[]);
    let with_cases = listings.values().filter(|listing| !listing.cases.is_empty());
    let with_cases: HashSet<_> = with_cases.map(|listing| listing.whole_name()).collect();
    for entry in &catalog.entries {
        let listing = listings.get(&entry.identity.name).filter(|listing| listing.errors.is_empty());
        let cases = listing.map_or(&[][..], |listing| &listing.cases);
        // An empty shard would wait in vain for the others, which are split.
        if cases.is_empty() && listing.is_some_and(|listing| with_cases.contains(listing.whole_name())) {
            continue;
        }
        if cases.iter().all(|case| case.name == entry.identity.name) {
            file.added.push(whole(entry));
        } else {
            file.added.extend(cases.iter().map(|case| one_case(entry, case)));
        }
    }
    journal::replace_file(output, file.render()?.as_bytes())
}

fn whole(entry: &Listed) -> AddedTest {
    let properties = entry.test.properties.clone().into_iter().collect();
    AddedTest { name: entry.test.name.clone(), command: entry.test.command.clone(), properties }
}

fn one_case(entry: &Listed, case: &CaseResult) -> AddedTest {
    let mut test = whole(entry);
    test.name = format!("{}{SEPARATOR}{}", entry.test.name, case.name);
    if let Some(at) = test.command.iter().position(|word| word.starts_with("--name=")) {
        test.command.splice(at..=at, [format!("--name={}", test.name), format!("--case={}", case.name)]);
    }
    // The case is in this shard already, and its entry is no part of another.
    if entry.test.option("--shard").is_some() {
        let at = test.command.iter().position(|word| word.starts_with("--shard="));
        at.map(|at| test.command.remove(at));
    }
    // The cases of one executable may share files.
    test.properties.push(("RESOURCE_LOCK".into(), json!([entry.test.name])));
    test.properties
        .extend((case.verdict == Verdict::Disabled).then(|| ("DISABLED".into(), Value::Bool(true))));
    test
}
