//! What the entries' fixtures and their order mean for the other entries, and for the build.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use askama::Template;
use indexmap::IndexSet;

use super::{
    plan::{Plan, PlannedEntry},
    quote::filters,
};
use crate::config::declarations::Declarations;

/// Builds whatever a fixture of `add_test` may run. CMake cannot be asked for a test's command.
const FOREIGN_FIXTURES: &str = "hth-foreign-fixtures";

#[derive(Template)]
#[template(path = "foreign_fixtures.cmake", escape = "none")]
struct ForeignFixtures {
    /// The project's targets that no entry runs.
    candidates: Vec<String>,
}

pub fn plan(declarations: &Declarations, plan: &mut Plan) -> Result<()> {
    order_derived_entries(plan);
    let has_foreign_tests = declarations.directories.iter().any(|directory| directory.has_foreign_tests);
    let needs = fixture_needs(&plan.entries, has_foreign_tests);
    if needs.iter().flatten().any(|target| target == FOREIGN_FIXTURES) {
        plan.claim_target(FOREIGN_FIXTURES, "the fixtures of add_test")?;
        let tested: HashSet<_> = plan
            .entries
            .iter()
            .filter_map(|entry| entry.command[0].strip_prefix("$<TARGET_FILE:")?.strip_suffix('>'))
            .collect();
        let targets = declarations.directories.iter().flat_map(|directory| &directory.targets);
        let candidates = targets.filter(|target| !tested.contains(target.as_str())).cloned().collect();
        plan.sections.push(ForeignFixtures { candidates }.render()?);
    }
    for (entry, needs) in plan.entries.iter_mut().zip(needs) {
        let is_fixture = served_by(entry).next().is_some();
        (entry.identity.is_fixture, entry.fixture_needs) = (is_fixture, needs);
    }
    Ok(())
}

/// CTest ignores a name that it does not know, as is that of a declaration with shards or variants.
fn order_derived_entries(plan: &mut Plan) {
    let mut derived = HashMap::<_, Vec<_>>::new();
    for entry in &plan.entries {
        let name = &entry.identity.name;
        derived.entry(plan.declared_name(name).to_owned()).or_default().push(name.clone());
    }
    for entry in &mut plan.entries {
        if let Some(earlier) = entry.properties.get_mut("DEPENDS") {
            let of_another = |name| derived.get(name).filter(|all| !all.contains(&entry.identity.name));
            let names =
                earlier.split(';').map(|name| of_another(name).map_or(name.into(), |all| all.join(";")));
            *earlier = names.collect::<Vec<_>>().join(";");
        }
    }
}

/// For each entry, the targets of the fixtures that CTest adds to it, and of theirs.
fn fixture_needs(entries: &[PlannedEntry], has_foreign_tests: bool) -> Vec<Vec<String>> {
    let mut servers = HashMap::<_, Vec<_>>::new();
    for entry in entries {
        served_by(entry).for_each(|fixture| servers.entry(fixture).or_default().push(entry));
    }
    let needs_of = |entry| {
        let mut fixtures: IndexSet<_> = items(entry, "FIXTURES_REQUIRED").collect();
        let may_run_foreign = has_foreign_tests && !fixtures.is_empty();
        let (mut needs, mut next) =
            (IndexSet::<_>::from_iter(may_run_foreign.then_some(FOREIGN_FIXTURES)), 0);
        while let Some(&fixture) = fixtures.get_index(next) {
            for server in servers.get(fixture).into_iter().flatten() {
                needs.extend(server.needs.iter().map(String::as_str));
                fixtures.extend(items(server, "FIXTURES_REQUIRED"));
            }
            next += 1;
        }
        needs.into_iter().map(Into::into).collect()
    };
    entries.iter().map(needs_of).collect()
}

fn served_by(entry: &PlannedEntry) -> impl Iterator<Item = &str> {
    items(entry, "FIXTURES_SETUP").chain(items(entry, "FIXTURES_CLEANUP"))
}

fn items<'a>(entry: &'a PlannedEntry, property: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    entry
        .properties
        .get(property)
        .into_iter()
        .flat_map(|list| list.split(';'))
        .filter(|item| !item.is_empty())
}
