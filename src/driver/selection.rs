//! Which entries of a tree the user asked for.

use std::{collections::BTreeSet, path::PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use fancy_regex::Regex;

use super::{
    catalog::{Catalog, Component, Listed},
    therock,
};
use crate::{
    buildtree::Tree,
    config::Profile,
    model::{Filter, safe_label},
};

/// The word for every component or scope, as in hipDNN's scripts.
const ALL: &str = "all";

#[derive(Args)]
pub struct TreeOptions {
    /// The build or install tree
    #[arg(short = 'B', long, value_name = "DIR", default_value = ".")]
    pub build_dir: PathBuf,
    /// The configuration of a multi-config tree [default: the tree's own default]
    #[arg(short = 'C', long, value_name = "CONFIG")]
    pub config: Option<String>,
    /// A file that names the project's components and scopes [default: hipDNN's names]
    #[arg(long, value_name = "FILE")]
    pub profile: Option<PathBuf>,
}

impl TreeOptions {
    pub(super) fn open(&self) -> Result<(Tree, Profile)> {
        Ok((Tree::open(&self.build_dir, self.config.as_deref())?, Profile::load(self.profile.as_deref())?))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Selection")]
pub struct Place {
    /// The entries of this component; may be repeated
    #[arg(long = "component", value_name = "C")]
    pub components: Vec<String>,
    /// The entries of this scope or tier, such as unit
    #[arg(long, value_name = "S")]
    pub scope: Option<String>,
}

impl Place {
    pub(super) fn scope(&self) -> Option<&str> {
        self.scope.as_deref().filter(|scope| *scope != ALL)
    }

    pub(super) fn names_components(&self) -> bool {
        !self.components.is_empty() && !self.components.iter().any(|name| name == ALL)
    }

    pub(super) fn holds(&self, component: &Component) -> bool {
        !self.names_components() || self.components.iter().any(|name| component.is_called(name))
    }

    pub(super) fn check_components(&self, catalog: &Catalog) -> Result<()> {
        let is_unknown = |name: &&String| *name != ALL && catalog.component(name).is_none();
        match self.components.iter().find(is_unknown) {
            Some(unknown) => bail!("this tree has no component {unknown}\n{}", inventory(catalog)),
            None => Ok(()),
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Selection")]
pub struct Selection {
    #[command(flatten)]
    pub place: Place,
    /// The entries of this tier as TheRock selects them: by label, less the excluded, each for this GPU
    #[arg(long, value_name = "T")]
    pub tier: Option<String>,
    /// The entries pinned to this engine
    #[arg(long, value_name = "ID")]
    pub engine: Option<String>,
    /// The entries with a label that matches; each of several must
    #[arg(short = 'L', long = "label", value_name = "RE", value_parser = regex)]
    pub labels: Vec<Regex>,
    /// Leave out the entries with a label that matches; may be repeated
    #[arg(long = "exclude-label", value_name = "RE", value_parser = regex)]
    pub excluded_labels: Vec<Regex>,
    /// The entries whose name matches
    #[arg(short = 'R', long, value_name = "RE", value_parser = regex, allow_hyphen_values = true)]
    pub name: Option<Regex>,
    /// Leave out the entries whose name matches
    #[arg(short = 'E', long, value_name = "RE", value_parser = regex, allow_hyphen_values = true)]
    pub exclude_name: Option<Regex>,
    /// The cases that match, in GoogleTest's syntax for every framework
    #[arg(long, value_name = "P", allow_hyphen_values = true)]
    pub filter: Option<Filter>,
}

fn regex(text: &str) -> Result<Regex, String> {
    Regex::new(text).map_err(|error| error.to_string())
}

/// One option of a selection.
pub(super) struct Rule<'a> {
    pub option: String,
    pub admits: Box<dyn Fn(&Listed) -> bool + 'a>,
}

impl Selection {
    /// The options that choose entries. The filter chooses cases, and is not among them.
    pub(super) fn rules<'a>(&'a self, catalog: &'a Catalog) -> Vec<Rule<'a>> {
        let mut rules = Vec::new();
        let mut add = |option, admits| rules.push(Rule { option, admits });
        if self.place.names_components() {
            let admits = |entry: &Listed| {
                let component = entry.identity.component.as_ref().and_then(|name| catalog.component(name));
                component.is_some_and(|component| self.place.holds(component))
            };
            add(format!("--component {}", self.place.components.join(" --component ")), Box::new(admits));
        }
        if let Some(scope) = self.place.scope() {
            add(
                format!("--scope {scope}"),
                Box::new(move |entry| is_in_scope(entry, scope, catalog.profile)),
            );
        }
        if let Some(tier) = &self.tier {
            add(format!("--tier {tier}"), Box::new(move |entry| therock::is_in_tier(entry, tier)));
        }
        if let Some(engine) = &self.engine {
            let label = safe_label(engine);
            let admits = move |entry: &Listed| match &entry.identity.engine {
                Some(pinned) => pinned == engine || safe_label(pinned) == *engine,
                None => !entry.is_ours && entry.has_label(&label),
            };
            add(format!("--engine {engine}"), Box::new(admits));
        }
        let finds = |regex: &Regex, text: &str| regex.is_match(text).unwrap_or(false);
        for (flag, regexes, wanted) in
            [("-L", &self.labels, true), ("--exclude-label", &self.excluded_labels, false)]
        {
            for regex in regexes.iter().filter(|regex| !regex.as_str().is_empty()) {
                let admits =
                    move |entry: &Listed| entry.test.labels().any(|label| finds(regex, label)) == wanted;
                add(format!("{flag} {regex}"), Box::new(admits));
            }
        }
        for (flag, regex, wanted) in [("-R", &self.name, true), ("-E", &self.exclude_name, false)] {
            if let Some(regex) = regex.as_ref().filter(|regex| !regex.as_str().is_empty()) {
                add(
                    format!("{flag} {regex}"),
                    Box::new(move |entry| finds(regex, &entry.test.name) == wanted),
                );
            }
        }
        rules
    }

    /// The positions of the entries that every rule admits.
    pub(super) fn choose(&self, catalog: &Catalog) -> Vec<usize> {
        let rules = self.rules(catalog);
        let admitted = |&position: &usize| rules.iter().all(|rule| (rule.admits)(&catalog.entries[position]));
        let positions = (0..catalog.entries.len()).filter(admitted).collect();
        if self.tier.is_some() { therock::fitting_twins(catalog, positions) } else { positions }
    }

    /// Why nothing was selected, and what could be.
    pub(super) fn explain_emptiness(&self, catalog: &Catalog) -> String {
        if catalog.entries.is_empty() {
            let tree = catalog.tree.directory.display();
            return format!("no tests in {tree}; the project must call enable_testing() and add some");
        }
        let total = catalog.entries.len();
        let mut message = "no test is selected\n".to_owned();
        for rule in self.rules(catalog) {
            let count = catalog.entries.iter().filter(|entry| (rule.admits)(entry)).count();
            message += &format!("{} selects {count} of {total} entries\n", rule.option);
        }
        if let Some(filter) = &self.filter {
            message += &format!("--filter {} must match a case of the selected entries\n", filter.as_str());
        }
        message + &inventory(catalog)
    }
}

pub(super) fn is_in_scope(entry: &Listed, scope: &str, profile: &Profile) -> bool {
    let labels = profile.scopes.get(scope).filter(|_| !entry.is_ours);
    entry.identity.scope.as_deref() == Some(scope)
        || entry.has_label(scope) && !entry.has_label(&format!("{scope}_exclude"))
        || labels.is_some_and(|labels| labels.iter().any(|label| entry.has_label(label)))
}

/// The names that a selection can use, one kind to a line.
pub(super) fn inventory(catalog: &Catalog) -> String {
    let entries = || catalog.entries.iter();
    let kinds: [(_, BTreeSet<&str>); 5] = [
        ("components", catalog.components.iter().map(|component| component.name.as_str()).collect()),
        ("scopes", entries().filter_map(|entry| entry.identity.scope.as_deref()).collect()),
        ("engines", entries().filter_map(|entry| entry.identity.engine.as_deref()).collect()),
        ("labels", entries().flat_map(|entry| entry.test.labels()).collect()),
        ("entries", entries().map(|entry| entry.test.name.as_str()).collect()),
    ];
    let known = kinds.into_iter().filter(|(_, names)| !names.is_empty());
    let lines = known.map(|(kind, names)| format!("{kind}: {}", some_of(&Vec::from_iter(names))));
    lines.collect::<Vec<_>>().join("\n")
}

pub(super) fn some_of(names: &[&str]) -> String {
    const MOST_NAMED: usize = 30;
    match names.split_at_checked(MOST_NAMED) {
        Some((shown, more @ [_, ..])) => format!("{} and {} more", shown.join(", "), more.len()),
        _ => names.join(", "),
    }
}
