//! `hth targets`: the check targets of each component, as hipDNN's discovery script prints them.

use anyhow::Result;
use indexmap::IndexSet;

use super::{
    catalog::{Catalog, Component},
    selection::{Place, TreeOptions, inventory, is_in_scope},
};
use crate::{model::Status, report};

pub fn targets(options: &TreeOptions, place: &Place) -> Result<Status> {
    let (tree, profile) = options.open()?;
    let catalog = Catalog::read(&tree, &profile)?;
    place.check_components(&catalog)?;
    let mut lines = IndexSet::new();
    for component in catalog.components.iter().filter(|component| place.holds(component)) {
        let asked_as = place.components.iter().find(|name| component.is_called(name));
        let name = asked_as.unwrap_or(&component.name);
        let found = check_targets(&catalog, component, place.scope());
        let found = found.into_iter().chain(commands(&catalog, component, place.scope()));
        lines.extend(found.map(|line| format!("{name}:{line}")));
    }
    if lines.is_empty() {
        let scope = place.scope().map(|scope| format!(" for the scope {scope}")).unwrap_or_default();
        eprintln!("hth: no component has a check target{scope}\n{}", inventory(&catalog));
        return Ok(Status::Unproven);
    }
    report::to_stdout(|out| lines.iter().try_for_each(|line| writeln!(out, "{line}")))?;
    Ok(Status::Green)
}

/// Without a scope: the target of each scope, or the overall one if there are no others.
fn check_targets(catalog: &Catalog, component: &Component, wanted: Option<&str>) -> Vec<String> {
    let longer_prefixes =
        catalog.components.iter().filter(|other| other.prefix.len() > component.prefix.len());
    let mut found = Vec::new();
    for target in &catalog.targets {
        let is_anothers = || longer_prefixes.clone().any(|other| other.scope_of(target).is_some());
        let Some(scope) = component.scope_of(target).filter(|_| !is_anothers()) else { continue };
        let qualifier = component.fallback.as_ref().filter(|_| !target.name.starts_with(&component.prefix));
        let name =
            qualifier.map_or(target.name.clone(), |path| format!("{}/{}", path.display(), target.name));
        let rank = catalog.profile.scopes.get_index_of(scope).unwrap_or(usize::MAX);
        found.push((rank, scope, qualifier.is_some(), name));
    }
    found.sort();
    found.dedup_by_key(|(_, scope, ..)| *scope);
    let has_scopes = found.iter().any(|(_, scope, ..)| !scope.is_empty());
    found.retain(|(_, scope, ..)| wanted.map_or(scope.is_empty() != has_scopes, |wanted| *scope == wanted));
    found.into_iter().map(|(.., name)| name).collect()
}

/// The command lines of the external suites, ready for a filter of the user's own.
fn commands(catalog: &Catalog, component: &Component, wanted: Option<&str>) -> Vec<String> {
    let scope = catalog.profile.command_scope.as_deref().filter(|&scope| wanted.is_none_or(|it| it == scope));
    let Some(scope) = scope else { return Vec::new() };
    let suites = catalog.entries.iter().filter(|entry| {
        entry.identity.component.as_ref() == Some(&component.name)
            && is_in_scope(entry, scope, catalog.profile)
    });
    let line = |words: &[String]| {
        let words = words.iter().map(String::as_str).filter(|word| !word.starts_with("--gtest_filter"));
        shlex::try_join(words).ok().filter(|line| !line.is_empty())
    };
    suites.filter_map(|entry| line(entry.own_command())).map(|line| format!("command:{line}")).collect()
}
