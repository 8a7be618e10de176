//! `hip_test_catch_tree`: `<category>/<subdirectory>/*.cc`, one Catch2 executable for each file.

use std::{collections::BTreeSet, path::Path};

use anyhow::{Result, ensure};
use askama::Template;

use super::{Layout, Program, program, watched};
use crate::{
    config::declarations::{Declarations, Tree},
    generate::{Plan, quote::slashed},
    model::safe_label,
    rocm::glob_under,
};

/// Directories beside the categories that hold no tests.
const SUPPORT: &[&str] = &["include", "hipTestMain", "external"];

#[derive(Template)]
#[template(path = "catch.hpp", escape = "none")]
struct CatchHeader {
    /// The header that has v2's interface; without one, this builds it from v3's.
    forwards_to: Option<&'static str>,
}

pub(super) fn layout(tree: &Tree, declarations: &Declarations, plan: &mut Plan) -> Result<Layout> {
    let root = &tree.root;
    let mut found = watched(root, "*/*/*.cc", plan);
    found.retain(|source| !is_support(source, root));
    let mut programs = program::in_tree(tree, declarations, found)?;
    ensure!(
        !programs.is_empty(),
        "{} has no tests; put each source at <category>/<subdirectory>/<name>.cc, or list it in hip_test_executable",
        root.display()
    );
    plan.notes.extend(misplaced(tree, declarations));
    choose(&mut programs, tree, "CATCH_TEST_CATEGORIES", 0)?;
    choose(&mut programs, tree, "CATCH_TEST_SUBDIRS", 1)?;
    programs.sort_by(|a, b| a.directories.cmp(&b.directories));
    for program in &mut programs {
        let place: String = program.directories.iter().take(2).map(|name| format!("{name}_")).collect();
        program.name = safe_label(&format!("catch_{place}{}", program.stem));
        program.flags.push("--framework=catch2".into());
    }

    let mut layout = Layout {
        kind: "catch",
        levels: 2,
        include_directories: vec![root.join("include")],
        shared_sources: watched(root, "hipTestMain/*.cc", plan),
        programs,
        lists_directory: Some(root.join("hipTestMain/config")),
        is_verbose: tree.call.is_on("HIP_CATCH_TEST_VERBOSE"),
    };
    // hip-tests has a second main there, which it builds on its own.
    layout.shared_sources.retain(|source| !source.ends_with("standalone_main.cc"));
    add_catch2(tree, &mut layout, plan)?;
    Ok(layout)
}

fn is_support(source: &Path, root: &Path) -> bool {
    SUPPORT.iter().any(|support| source.starts_with(root.join(support)))
}

/// A note on the sources that just miss the layout, whose cases would silently never run.
fn misplaced(tree: &Tree, declarations: &Declarations) -> Option<String> {
    let listed = declarations.executable_parts.iter().flat_map(|part| &part.sources);
    let declared: BTreeSet<_> = listed.chain(&tree.shared_sources).collect();
    let patterns = ["*/*.cc", "*/*/*/*.cc", "*/*/*.cpp"].into_iter().filter(|_| !tree.is_explicit);
    let sources: Vec<_> = patterns
        .flat_map(|pattern| glob_under(&tree.root, pattern))
        .filter(|source| !is_support(source, &tree.root) && !declared.contains(source))
        .collect();
    Some(format!(
        "only <category>/<subdirectory>/<name>.cc is built, which leaves out {} ({} in all)",
        slashed(sources.first()?),
        sources.len()
    ))
}

/// Keeps the programs whose directory at `level` a list option names; an empty list keeps all.
fn choose(programs: &mut Vec<Program>, tree: &Tree, option: &str, level: usize) -> Result<()> {
    let wanted = tree.call.list(option);
    let present: BTreeSet<_> =
        programs.iter().filter_map(|program| program.directories.get(level)).cloned().collect();
    for name in &wanted {
        ensure!(
            present.contains(name),
            "{option} names {name}, which has no tests in {}; choose among {}",
            tree.root.display(),
            Vec::from_iter(present).join(", ")
        );
    }
    programs.retain(|program| {
        wanted.is_empty() || program.directories.get(level).is_some_and(|name| wanted.contains(name))
    });
    Ok(())
}

/// Makes `<catch.hpp>` and `<catch2/catch.hpp>` work with either major version, and supplies a main.
fn add_catch2(tree: &Tree, layout: &mut Layout, plan: &mut Plan) -> Result<()> {
    let (short, long) = ("catch.hpp", "catch2/catch.hpp");
    let carried = tree.call.variable("CATCH2_CARRIED");
    let (name, headers) = match (carried, tree.call.variable("CATCH2_LIBRARY_TYPE")) {
        (Some(_), _) => ("catch2-carried", vec![(long, Some(short))]),
        (_, Some("INTERFACE_LIBRARY")) => ("catch2-v2", vec![(short, Some(long))]),
        _ => ("catch2-v3", vec![(short, Some(long)), (long, None)]),
    };
    let directory = plan.directory().join(name);
    for (header, forwards_to) in headers {
        plan.files.insert(directory.join(header), CatchHeader { forwards_to }.render()? + "\n");
    }
    layout.include_directories.extend(carried.map(Into::into));
    if layout.shared_sources.is_empty() {
        let main = directory.join("main.cc");
        plan.files.insert(main.clone(), include_str!("../../../templates/catch_main.cc").into());
        layout.shared_sources.push(main);
    }
    layout.include_directories.push(directory);
    Ok(())
}
