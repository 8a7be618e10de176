//! The programs of a tree, before any variant is chosen.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use indexmap::IndexMap;

use crate::{
    config::declarations::{Declarations, ExecutablePart, Tree},
    generate::variants::Variant,
    model::{Arch, safe_label},
};

#[derive(Clone, Default)]
pub struct Program {
    /// As declared, or the source's name up to its first dot.
    pub stem: String,
    /// The executable's name, without the variant.
    pub name: String,
    /// The directories from the tree's root to its first source.
    pub directories: Vec<String>,
    pub parts: Vec<ExecutablePart>,
    /// Programs that it starts from its working directory.
    pub companions: Vec<Program>,
    /// For `hth exec`.
    pub flags: Vec<String>,
}

impl Program {
    fn new(root: &Path, stem: &str, parts: Vec<ExecutablePart>) -> Self {
        let below = parts[0].sources[0].parent().and_then(|directory| directory.strip_prefix(root).ok());
        let directories =
            below.into_iter().flatten().map(|name| name.to_string_lossy().into_owned()).collect();
        Self { stem: stem.into(), name: safe_label(stem), directories, parts, ..Self::default() }
    }

    pub fn first_source(&self) -> &Path {
        &self.parts[0].sources[0]
    }

    pub fn working_directory(&self) -> Option<&Path> {
        self.parts.iter().find_map(|part| part.working_directory.as_deref())
    }

    /// The parts whose conditions hold.
    pub fn parts_for(&self, variant: &Variant, system: &str) -> Vec<&ExecutablePart> {
        let allows = |names: &[String], name: &str| {
            names.is_empty() || names.iter().any(|n| n.eq_ignore_ascii_case(name))
        };
        // What `native` will be is not known yet.
        let fits = |wanted: &Arch| {
            variant
                .archs
                .iter()
                .any(|arch| arch == "native" || arch.parse().is_ok_and(|arch| wanted.overlaps(&arch)))
        };
        let holds = |part: &&ExecutablePart| {
            allows(&part.platforms, variant.platform.name())
                && allows(&part.systems, system)
                && (part.archs.is_empty() || part.archs.iter().any(fits))
        };
        self.parts.iter().filter(holds).collect()
    }
}

/// The programs declared in a tree, and one for each of the files `found` that none of them uses.
pub fn in_tree(tree: &Tree, declarations: &Declarations, found: Vec<PathBuf>) -> Result<Vec<Program>> {
    let mut declared = executables(declarations);
    declared.retain(|_, parts| owner(&parts[0], declarations).is_some_and(|owner| std::ptr::eq(owner, tree)));
    let (companions, own): (Vec<_>, Vec<_>) =
        declared.into_values().partition(|parts| parts[0].companion_of.is_some());
    let mut used: HashSet<_> =
        own.iter().chain(&companions).flatten().flat_map(|part| part.sources.clone()).collect();

    let program = |parts: Vec<ExecutablePart>| Program::new(&tree.root, &parts[0].name.clone(), parts);
    let mut programs: Vec<_> = own.into_iter().map(program).collect();
    used.extend(tree.shared_sources.clone());
    for source in
        found.into_iter().filter(|source| !tree.is_explicit && !used.contains(source) && source.is_file())
    {
        let file = source.file_name().unwrap_or_default().to_string_lossy();
        let name = file.split('.').next().unwrap_or_default().to_owned();
        programs.push(program(vec![ExecutablePart {
            name,
            sources: vec![source],
            ..ExecutablePart::default()
        }]));
    }
    for companion in companions.into_iter().map(program) {
        let part = &companion.parts[0];
        let wanted = part.companion_of.as_deref().unwrap_or_default();
        let named = programs.iter_mut().filter(|program| program.stem == wanted);
        let owner = named.max_by_key(|program| program.directories == companion.directories);
        let missing =
            || format!("{}: COMPANION_OF names {wanted}, which is no executable of this tree", part.call);
        owner.with_context(missing)?.companions.push(companion.clone());
    }
    Ok(programs)
}

/// A declared executable outside every tree would silently never run.
pub fn check_all_are_in_trees(declarations: &Declarations) -> Result<()> {
    for parts in executables(declarations).values() {
        let source = &parts[0].sources[0];
        let is_switched_off = declarations.unused_trees.iter().any(|root| source.starts_with(root));
        if owner(&parts[0], declarations).is_none() && !is_switched_off {
            bail!(
                "{}: its first source, {}, is in no tree; declare one with hip_test_catch_tree or hip_test_simple_tree",
                parts[0].call,
                source.display()
            );
        }
    }
    Ok(())
}

fn executables(declarations: &Declarations) -> IndexMap<(&Path, &str), Vec<ExecutablePart>> {
    let mut grouped: IndexMap<_, Vec<_>> = IndexMap::new();
    for part in &declarations.executable_parts {
        grouped
            .entry((part.call.source_directory.as_path(), part.name.as_str()))
            .or_default()
            .push(part.clone());
    }
    grouped
}

/// The innermost tree that holds the part's first source.
fn owner<'a>(part: &ExecutablePart, declarations: &'a Declarations) -> Option<&'a Tree> {
    let trees = declarations.catch_trees.iter().chain(&declarations.simple_trees);
    trees
        .filter(|tree| part.sources[0].starts_with(&tree.root))
        .max_by_key(|tree| tree.root.as_os_str().len())
}
