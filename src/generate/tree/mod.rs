//! Trees of sources: their programs become targets, entries and goals for each variant.

mod catch;
mod entry;
mod program;
mod simple;
mod suite;
mod toolchain;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use program::Program;

use super::{Plan, quote::slashed};
use crate::config::declarations::{Declarations, Tree};

/// What a kind of tree found in its directory.
#[derive(Default)]
struct Layout {
    /// `catch` or `simple`, as in the names of targets.
    kind: &'static str,
    /// How many levels of directories are groups.
    levels: usize,
    include_directories: Vec<PathBuf>,
    /// Compiled once for each variant, and linked into every program.
    shared_sources: Vec<PathBuf>,
    programs: Vec<Program>,
    /// Where hip-tests keeps its lists of disabled cases.
    lists_directory: Option<PathBuf>,
    is_verbose: bool,
}

pub fn plan(declarations: &Declarations, plan: &mut Plan) -> Result<()> {
    program::check_all_are_in_trees(declarations)?;
    if !declarations.catch_trees.is_empty() || !declarations.simple_trees.is_empty() {
        for variant in &plan.variants {
            toolchain::check(variant, &plan.project).with_context(|| variant.declared.call.to_string())?;
        }
    }
    type Reader = fn(&Tree, &Declarations, &mut Plan) -> Result<Layout>;
    let catch_trees = declarations.catch_trees.iter().map(|tree| (tree, catch::layout as Reader));
    for (tree, read) in
        catch_trees.chain(declarations.simple_trees.iter().map(|tree| (tree, simple::layout as Reader)))
    {
        read(tree, declarations, plan)
            .and_then(|layout| add_variants(tree, &layout, declarations, plan))
            .with_context(|| tree.call.to_string())?;
    }
    Ok(())
}

fn add_variants(tree: &Tree, layout: &Layout, declarations: &Declarations, plan: &mut Plan) -> Result<()> {
    ensure!(
        !plan.variants.is_empty(),
        "there is no variant to build for; call hip_test_discover_variants(), or hip_test_variant(host HOST)"
    );
    ensure!(
        plan.project.variable("CMAKE_CXX_COMPILER_ID").is_some(),
        "a tree is built from the top-level directory; add CXX to the languages of its project()"
    );
    let preambles = suite::preambles(layout, &plan.project);
    for variant in plan.variants.clone() {
        let mut suite = suite::new(tree, layout, &variant, &preambles, plan)?;
        let common = entry::common(tree, layout, &variant, plan);
        for program in &layout.programs {
            let executable = suite::add_program(&mut suite, program, layout, &variant, plan)?;
            let mut entry = common.clone();
            let system = plan.project.variable("CMAKE_SYSTEM_NAME").unwrap_or_default();
            let parts =
                program.companions.iter().chain([program]).flat_map(|it| it.parts_for(&variant, system));
            for target in tree.depends.iter().chain(parts.flat_map(|part| &part.depends)) {
                entry.depend_on(target, declarations);
            }
            entry::add(entry, program, executable, layout, &variant, tree, plan)?;
        }
        plan.suites.push(suite);
    }
    Ok(())
}

impl Layout {
    /// The groups that hold a program, outermost first: `catch`, `catch-unit`, `catch-unit-memory`.
    fn groups(&self, program: &Program) -> Vec<String> {
        let mut groups = vec![self.kind.to_owned()];
        for (outer, directory) in program.directories.iter().take(self.levels).enumerate() {
            groups.push(format!("{}-{}", groups[outer], crate::model::safe_label(directory)));
        }
        groups
    }
}

/// The files that match. The next build configures again when some come or go.
fn watched(root: &Path, pattern: &str, plan: &mut Plan) -> Vec<PathBuf> {
    let literal = slashed(root).replace('[', "[[]").replace('*', "[*]").replace('?', "[?]");
    plan.globs.insert(format!("{literal}/{pattern}"));
    crate::rocm::glob_under(root, pattern)
}
