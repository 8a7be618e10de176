//! What every kind of tree shares: its programs become targets, entries and goals for each variant.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{
    plan::{Action, Compiled, Plan, PlannedEntry, Product, Suite},
    quote::slashed,
    toolchain,
    variants::Variant,
};
use crate::config::declarations::Tree;

/// What a kind of tree found in its directory.
#[derive(Default)]
pub struct Layout {
    /// `catch` or `simple`, as in the names of targets.
    pub kind: &'static str,
    pub include_directories: Vec<PathBuf>,
    /// Compiled once for each variant, and linked into every program.
    pub shared_sources: Vec<PathBuf>,
    pub programs: Vec<Program>,
    pub is_verbose: bool,
}

#[derive(Default)]
pub struct Program {
    /// The executable's name, without the variant.
    pub name: String,
    /// The groups that hold it below the tree's own, outermost first.
    pub path: Vec<String>,
    pub sources: Vec<PathBuf>,
    pub compile_options: Vec<String>,
    /// For `hth exec`.
    pub flags: Vec<String>,
}

pub fn plan(tree: &Tree, layout: &Layout, plan: &mut Plan) -> Result<()> {
    ensure!(
        !plan.variants.is_empty(),
        "there is no variant to build for; call hip_test_discover_variants(), or hip_test_variant(host HOST)"
    );
    ensure!(
        plan.project.variable("CMAKE_CXX_COMPILER_ID").is_some(),
        "a tree is built from the top-level directory; add CXX to the languages of its project()"
    );
    for variant in plan.variants.clone() {
        let mut suite = suite(tree, layout, &variant, plan)?;
        let mut libraries = vec![suite.name.clone()];
        if !layout.shared_sources.is_empty() {
            let name = format!("{}-main", suite.name);
            let sources = layout.shared_sources.iter().map(slashed).collect();
            let shared = Compiled {
                name: name.clone(),
                product: Product::Objects,
                sources,
                libraries: libraries.clone(),
                ..Compiled::default()
            };
            suite.targets.push(shared);
            libraries.push(name);
        }
        for program in &layout.programs {
            let name = format!("{}-{}", program.name, variant.name);
            plan.claim_target(&name, &slashed(&program.sources[0]))?;
            ensure!(
                !plan.project_has_target(&name),
                "the project already has a target named {name}; rename one"
            );
            add_entry(&name, program, tree, layout, &variant, plan)?;
            suite.targets.push(Compiled {
                name,
                product: Product::Executable,
                sources: program.sources.iter().map(slashed).collect(),
                compile_options: program.compile_options.clone(),
                libraries: libraries.clone(),
            });
        }
        plan.suites.push(suite);
    }
    Ok(())
}

/// Makes the next build configure again when files that match come or go.
pub fn watch(root: &Path, pattern: &str, plan: &mut Plan) {
    let literal = slashed(root).replace('[', "[[]").replace('*', "[*]").replace('?', "[?]");
    plan.globs.insert(format!("{literal}/{pattern}"));
}

fn suite(tree: &Tree, layout: &Layout, variant: &Variant, plan: &Plan) -> Result<Suite> {
    let usage = tree.call.variable("HTH_USAGE").unwrap_or_default();
    let mut suite = Suite {
        name: format!("hth-{}{}-{}", layout.kind, usage.trim_start_matches("hth-usage"), variant.name),
        output_directory: slashed(tree.call.binary_directory.join(format!("{}_tests", layout.kind))),
        cxx_standard: tree.call.variable("CMAKE_CXX_STANDARD").unwrap_or("17").into(),
        include_directories: tree
            .include_directories
            .iter()
            .chain(&layout.include_directories)
            .map(slashed)
            .collect(),
        libraries: vec![usage.into()],
        is_in_all: tree.is_in_all,
        ..Suite::default()
    };
    let project_compiler = plan.project.variable("CMAKE_CXX_COMPILER").unwrap_or_default();
    let compiler = toolchain::compiler(variant, &plan.project)?;
    if let Some(compiler) = &compiler {
        let swap = [format!("--replace={project_compiler}"), format!("--with={}", slashed(compiler))];
        suite.launcher =
            [slashed(&plan.shim), "compile".into()].into_iter().chain(swap).chain(["--".into()]).collect();
    }
    toolchain::add_flags(variant, compiler.as_deref().unwrap_or(Path::new(project_compiler)), &mut suite)?;
    suite.compile_options.extend(tree.compile_options.clone());
    suite.link_options.extend(tree.link_options.clone());
    Ok(suite)
}

fn add_entry(
    name: &str,
    program: &Program,
    tree: &Tree,
    layout: &Layout,
    variant: &Variant,
    plan: &mut Plan,
) -> Result<()> {
    let mut entry = PlannedEntry {
        directory: tree.call.binary_directory.clone(),
        command: vec![format!("$<TARGET_FILE:{name}>")],
        working_directory: format!("$<TARGET_FILE_DIR:{name}>"),
        needs: vec![name.into()],
        ..PlannedEntry::default()
    };
    entry.identity.name = name.into();
    let check = if layout.is_verbose { Action::CheckVerbosely } else { Action::Check };
    for depth in 0..=program.path.len() {
        let group = [&[layout.kind.to_owned()], &program.path[..depth]].concat().join("-");
        let label = format!("hip-{group}");
        for (suffix, labels) in
            [(String::new(), &[&*label][..]), (format!("-{}", variant.name), &[&label, &variant.name])]
        {
            plan.add_goal(&format!("hip-tests-{group}{suffix}"), Action::Build, labels)?;
            plan.add_goal(&format!("check-hip-{group}{suffix}"), check, labels)?;
        }
        entry.labels.insert(label);
    }
    entry.set_variant(variant);
    entry.labels.extend(tree.run.labels.clone());
    entry.flags.extend(tree.run.flags().into_iter().chain(program.flags.clone()));
    plan.add_entry(entry, &tree.call)
}
