//! What a tree can run: its entries, each placed in the hierarchy.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use anyhow::Result;

use crate::{
    buildtree::{DerivedTree, Target, Test, Tree},
    config::Profile,
    model::Identity,
};

pub struct Catalog<'a> {
    pub tree: &'a Tree,
    pub profile: &'a Profile,
    pub roots: Vec<PathBuf>,
    /// In CTest's order.
    pub entries: Vec<Listed>,
    pub components: Vec<Component>,
    pub targets: Vec<Target>,
    /// For each fixture, the positions of its set-ups and clean-ups.
    servers: HashMap<String, Vec<usize>>,
}

pub struct Listed {
    pub test: Test,
    pub identity: Identity,
    /// Its command is `hth exec`, which journals its own results.
    pub is_ours: bool,
}

pub struct Component {
    pub name: String,
    /// Its name in the profile, or its prefix there.
    pub alias: Option<String>,
    pub prefix: String,
    /// Where its check targets may stand without the prefix, relative to the build's root.
    pub fallback: Option<PathBuf>,
}

impl Component {
    pub fn is_called(&self, name: &str) -> bool {
        self.name == name || self.alias.as_deref() == Some(name)
    }

    /// The scope of one of its check targets; empty for the one that runs them all.
    pub fn scope_of<'t>(&self, target: &'t Target) -> Option<&'t str> {
        let prefixed = target.name.strip_prefix(&self.prefix).and_then(|rest| rest.strip_prefix('-'));
        let bare = self.fallback.as_ref().filter(|path| target.directory.ends_with(path));
        let rest = prefixed.or(bare.map(|_| target.name.as_str()))?;
        if rest == "check" { Some("") } else { rest.strip_suffix("-check") }
    }
}

impl Listed {
    fn new(test: Test, profile: &Profile) -> Self {
        let is_ours = matches!(&test.command[..], [program, verb, ..]
            if verb == "exec" && Path::new(program).file_stem().is_some_and(|stem| stem == "hth"));
        let declared = |flag| test.option(flag).filter(|_| is_ours).map(str::to_owned);
        let pinned = profile.engine_option.as_ref().and_then(|flag| test.option(flag)).map(str::to_owned);
        let labelled =
            |labels: &Vec<String>| test.labels().any(|label| labels.iter().any(|own| own == label));
        let scope = profile.scopes.iter().rev().find(|(_, labels)| !is_ours && labelled(labels));
        let identity = Identity {
            name: declared("--name").unwrap_or_else(|| test.name.clone()),
            variant: declared("--variant"),
            component: declared("--component"),
            scope: declared("--scope").or_else(|| scope.map(|(name, _)| name.clone())),
            group: declared("--group"),
            engine: declared("--engine").or(pinned.filter(|_| !is_ours)),
            is_fixture: test.serves().next().is_some(),
        };
        let mut entry = Self { test, identity, is_ours };
        if entry.is_ours && entry.test.option("--name").is_none() {
            let executable = entry.own_command().first().and_then(|word| Path::new(word).file_name());
            entry.identity.name = executable.unwrap_or_default().display().to_string();
        }
        entry
    }

    /// The executable and its arguments, without the shim.
    pub fn own_command(&self) -> &[String] {
        let command = &self.test.command;
        let separator = command.iter().position(|word| self.is_ours && word == "--");
        &command[separator.map_or(0, |at| at + 1)..]
    }

    /// What in its command and environment may name a file.
    pub fn mentions(&self) -> impl Iterator<Item = &str> {
        let words = self.test.command.iter().skip(usize::from(self.is_ours)).map(String::as_str);
        let words = words.chain(self.test.list("ENVIRONMENT")).chain(self.test.list("REQUIRED_FILES"));
        words.flat_map(|word| [Some(word), word.split_once('=').map(|(_, value)| value)]).flatten()
    }

    pub fn has_label(&self, wanted: &str) -> bool {
        self.test.labels().any(|label| label == wanted)
    }

    /// Its `DEPENDS` on `earlier` gives an order, and no need. So it is among the categories of one
    /// executable, and for a clean-up, which CTest's list makes depend on each user of its fixture.
    pub fn only_follows(&self, earlier: &Self) -> bool {
        earlier.test.list("FIXTURES_REQUIRED").any(|fixture| self.cleans_up(fixture))
            || [self, earlier].iter().all(|entry| entry.is_ours && entry.test.option("--category").is_some())
                && self.own_command() == earlier.own_command()
    }

    pub fn cleans_up(&self, fixture: &str) -> bool {
        self.test.list("FIXTURES_CLEANUP").any(|cleaned| cleaned == fixture)
    }

    pub fn is_fixture(&self) -> bool {
        self.identity.is_fixture
    }
}

impl<'a> Catalog<'a> {
    pub fn read(tree: &'a Tree, profile: &'a Profile) -> Result<Self> {
        let targets = tree.targets();
        let mut homes = profiled_components(profile, &targets, &tree.directory);
        let mut roots = tree.test_roots();
        for (_, home) in &homes {
            if Tree::reaches(home, home) && !roots.iter().any(|root| Tree::reaches(root, home)) {
                roots.push(home.clone());
            }
        }
        let mut catalog = Self { targets, ..Self::of_roots(tree, profile, roots)? };
        homes.retain(|(found, _)| catalog.component(&found.prefix).is_none());
        catalog.add_profiled_components(homes)?;
        Ok(catalog)
    }

    /// Knows only the components that its entries declare.
    pub fn of_roots(tree: &'a Tree, profile: &'a Profile, roots: Vec<PathBuf>) -> Result<Self> {
        let tests = DerivedTree::new(tree, &roots).tests()?;
        let mut servers = HashMap::<_, Vec<_>>::new();
        for (position, test) in tests.iter().enumerate() {
            test.serves().for_each(|fixture| servers.entry(fixture.to_owned()).or_default().push(position));
        }
        let entries = tests.into_iter().map(|test| Listed::new(test, profile)).collect();
        let mut catalog =
            Self { tree, profile, roots, entries, components: Vec::new(), targets: Vec::new(), servers };
        catalog.add_declared_components();
        Ok(catalog)
    }

    pub fn component(&self, name: &str) -> Option<&Component> {
        self.components.iter().find(|component| component.is_called(name))
    }

    /// What to call the entries that are in no component.
    pub fn project_name(&self) -> &str {
        self.tree
            .cached("CMAKE_PROJECT_NAME")
            .filter(|name| self.component(name).is_none())
            .unwrap_or("tests")
    }

    pub fn derived(&self) -> DerivedTree<'_> {
        DerivedTree::new(self.tree, &self.roots)
    }

    /// `positions` and the fixtures that CTest will add to them.
    pub fn with_fixtures(&self, positions: &[usize]) -> Vec<usize> {
        let (mut all, mut met, mut next) = (positions.to_vec(), HashSet::new(), 0);
        while let Some(&position) = all.get(next) {
            let test = &self.entries[position].test;
            let required = test
                .list("FIXTURES_REQUIRED")
                .filter(|fixture| !test.has("DISABLED") && met.insert(*fixture));
            all.extend(required.filter_map(|fixture| self.servers.get(fixture)).flatten());
            next += 1;
        }
        all.sort_unstable();
        all.dedup();
        all
    }

    fn add_declared_components(&mut self) {
        for name in self.entries.iter().filter_map(|entry| entry.identity.component.as_ref()) {
            if self.components.iter().all(|known| known.name != *name) {
                let profiled = self.profile.components.iter().find(|(_, known)| known.prefix == *name);
                let alias = profiled.map(|(alias, _)| alias.clone());
                self.components.push(Component {
                    name: name.clone(),
                    alias,
                    prefix: name.clone(),
                    fallback: None,
                });
            }
        }
    }

    /// Such a component's check target runs CTest in its own directory, so it owns what CTest
    /// finds there, less what a deeper component owns.
    fn add_profiled_components(&mut self, homes: Vec<(Component, PathBuf)>) -> Result<()> {
        let mut outermost_first: Vec<_> = homes.iter().collect();
        outermost_first.sort_by_key(|(_, home)| home.components().count());
        let mut owners = HashMap::new();
        for (component, home) in outermost_first {
            for test in DerivedTree::new(self.tree, std::slice::from_ref(home)).tests()? {
                owners.insert((test.directory().to_owned(), test.name), &component.name);
            }
        }
        for entry in self.entries.iter_mut().filter(|entry| !owners.is_empty() && !entry.is_ours) {
            let key = (entry.test.directory().to_owned(), entry.test.name.clone());
            entry.identity.component = owners.get(&key).map(|&name| name.clone());
        }
        self.components.extend(homes.into_iter().map(|(component, _)| component));
        Ok(())
    }
}

/// The profile's components that have a check target under `directory`, each with its directory.
fn profiled_components(profile: &Profile, targets: &[Target], directory: &Path) -> Vec<(Component, PathBuf)> {
    let found = profile.components.iter().filter_map(|(name, described)| {
        let component = Component {
            name: name.clone(),
            alias: Some(described.prefix.clone()),
            prefix: described.prefix.clone(),
            fallback: described.fallback.clone(),
        };
        let is_check = |target: &&Target| {
            component
                .scope_of(target)
                .is_some_and(|scope| scope.is_empty() || profile.scopes.contains_key(scope))
        };
        let checks = targets.iter().filter(|target| target.directory.starts_with(directory)).filter(is_check);
        let home = checks.min_by_key(|target| target.directory.components().count())?.directory.clone();
        Some((component, home))
    });
    found.collect()
}
