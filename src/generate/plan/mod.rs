//! Everything that the generated files will say, checked and free of CMake's syntax.

mod compiled;
mod entry;
mod goal;

use std::{
    collections::{HashMap, HashSet},
    path::PathBuf,
};

use anyhow::{Result, bail, ensure};
pub use compiled::{Executable, SourceSettings, Suite};
pub use entry::PlannedEntry;
pub use goal::{Action, EVERY_ENTRY, Goal, ResolvedGoal};
use indexmap::{IndexMap, IndexSet};

use super::variants::Variant;
use crate::config::declarations::{Call, Declarations};

/// The copy of `hth` in a build or install tree.
pub const SHIM: &str = if crate::os::IS_WINDOWS { "hth/bin/hth.exe" } else { "hth/bin/hth" };

/// CMake keeps these target names for itself.
const RESERVED: &[&str] =
    &["all", "clean", "help", "install", "test", "package", "package_source", "edit_cache", "rebuild_cache"];

#[derive(Debug, Default)]
pub struct Plan {
    /// The top-level directory and its variables.
    pub project: Call,
    /// The copy of `hth` in the tree.
    pub shim: PathBuf,
    pub variants: Vec<Variant>,
    pub suites: Vec<Suite>,
    /// The sources of the suites that need settings, by path.
    pub sources: IndexMap<String, SourceSettings>,
    /// For each target that goes on past an error, one that then fails.
    pub verifiers: HashMap<String, String>,
    pub entries: Vec<PlannedEntry>,
    /// Build and check targets, by name.
    pub goals: IndexMap<String, Goal>,
    /// Further files to write, by absolute path.
    pub files: IndexMap<PathBuf, String>,
    /// Rendered CMake for the end of `targets.cmake`, such as install rules or a staging target.
    pub sections: Vec<String>,
    /// Files whose change makes the build configure again.
    pub inputs: IndexSet<String>,
    /// Patterns of CMake's `file(GLOB)` whose matches do the same.
    pub globs: IndexSet<String>,
    /// Status lines for the configure log.
    pub notes: Vec<String>,
    project_targets: HashSet<String>,
    /// What each target name and entry name was made for.
    target_owners: HashMap<String, String>,
    entry_owners: HashMap<String, Call>,
}

impl Plan {
    pub fn new(declarations: &Declarations) -> Self {
        let project = declarations.project.clone();
        let shim = project.binary_directory.join(SHIM);
        let targets = declarations.directories.iter().flat_map(|directory| directory.targets.iter().cloned());
        Self { project, shim, project_targets: targets.collect(), ..Self::default() }
    }

    /// `<build>/hth`, which holds what we generate.
    pub fn directory(&self) -> PathBuf {
        self.project.binary_directory.join("hth")
    }

    pub fn is_multi_config(&self) -> bool {
        self.project.is_on("HTH_MULTI_CONFIG")
    }

    pub fn project_has_target(&self, name: &str) -> bool {
        self.project_targets.contains(name)
    }

    /// Reserves a target name for `owner`, a phrase such as a source's path.
    pub fn claim_target(&mut self, name: &str, owner: &str) -> Result<()> {
        ensure!(is_target_name(name), "{name:?} cannot name a target; use letters, digits and _.+-");
        ensure!(!RESERVED.contains(&name), "CMake reserves the target name {name}; choose another");
        if let Some(first) = self.target_owners.insert(name.into(), owner.into()) {
            bail!("{first} and {owner} both give the name {name}; rename one");
        }
        Ok(())
    }

    /// The name in the declaration that an entry comes from.
    pub fn declared_name<'a>(&'a self, entry: &'a str) -> &'a str {
        self.entry_owners.get(entry).and_then(|call| call.arguments.first()).map_or(entry, String::as_str)
    }

    /// `call` is the declaration to blame if a later one takes the same name.
    pub fn add_entry(&mut self, mut entry: PlannedEntry, call: &Call) -> Result<()> {
        if let Some(first) = self.entry_owners.insert(entry.identity.name.clone(), call.clone()) {
            bail!("there is already an entry named {}, from {first}; rename one", entry.identity.name);
        }
        for label in &entry.labels {
            let is_balanced = label.matches('[').count() == label.matches(']').count();
            ensure!(
                is_balanced && !label.ends_with('\\'),
                "CTest would join the label {label} to the next; drop its lone bracket or last backslash"
            );
        }
        entry.labels.insert(EVERY_ENTRY.into());
        self.entries.push(entry);
        Ok(())
    }
}

pub fn is_target_name(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.+-".contains(&byte))
}
