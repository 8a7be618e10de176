//! The targets that build a tree for one variant.

use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};

use super::{Layout, Program, toolchain};
use crate::{
    config::declarations::{Call, Tree},
    generate::compile::{Shortcuts, preamble},
    generate::{
        plan::{Executable, Plan, Suite},
        quote::slashed,
        variants::{Platform, Variant},
    },
};

/// Keeps a verifier's command within every system's limit.
const MOST_PER_VERIFIER: usize = 32;

type Preambles = BTreeMap<PathBuf, Vec<String>>;

/// A source with options of its own would need a precompiled header of its own.
pub fn preambles(layout: &Layout, project: &Call) -> Preambles {
    // A compiler cache does better, and precompiled headers defeat it.
    if !project.is_on("HTH_PRECOMPILE_HEADERS") || project.variable("CMAKE_CXX_COMPILER_LAUNCHER").is_some() {
        return Preambles::new();
    }
    let programs = layout.programs.iter().flat_map(|program| program.companions.iter().chain([program]));
    let (plain, special): (Vec<_>, Vec<_>) =
        programs.flat_map(|program| &program.parts).partition(|part| part.compile_options.is_empty());
    let special: HashSet<_> = special.iter().flat_map(|part| &part.sources).collect();
    let sources = plain.iter().flat_map(|part| &part.sources).filter(|source| !special.contains(source));
    preamble::shared(sources.map(PathBuf::as_path))
}

pub fn new(
    tree: &Tree,
    layout: &Layout,
    variant: &Variant,
    preambles: &Preambles,
    plan: &mut Plan,
) -> Result<Suite> {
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
        shared_sources: layout.shared_sources.iter().chain(&tree.shared_sources).map(slashed).collect(),
        is_in_all: tree.is_in_all,
        ..Suite::default()
    };

    for source in suite.shared_sources.iter().filter(|source| needs_language(source)) {
        plan.sources.entry(source.clone()).or_default().needs_language = true;
    }

    let shortcuts_file = plan.directory().join(format!("compile/{}.json", suite.name));
    let shortcuts = match variant.platform {
        Platform::Nvidia(_) => Shortcuts::default(),
        _ => Shortcuts {
            preambles: preambles.clone(),
            host_first: layout.shared_sources.iter().cloned().collect(),
        },
    };
    plan.files.insert(shortcuts_file.clone(), serde_json::to_string(&shortcuts)?);

    let project_compiler = plan.project.variable("CMAKE_CXX_COMPILER").unwrap_or_default();
    let compiler = toolchain::compiler(variant, &plan.project)?;
    suite.launcher = vec![slashed(&plan.shim), "compile".into(), format!("--compiler={project_compiler}")];
    if let Some(compiler) = compiler.as_ref().map(slashed) {
        suite.launcher.push(format!("--instead={compiler}"));
        // A build notices a new flag, but neither a new launcher nor a link to an older compiler.
        let real = slashed(dunce::canonicalize(&compiler)?);
        suite.compile_options.push(format!("-DHIP_TEST_COMPILER={}", crate::model::safe_label(&real)));
    }
    suite.launcher.extend([format!("--shortcuts={}", slashed(shortcuts_file)), "--".into()]);

    toolchain::add_flags(variant, compiler.as_deref().unwrap_or(Path::new(project_compiler)), &mut suite)?;
    suite.compile_options.extend(tree.compile_options.clone());
    suite.link_options.extend(tree.link_options.clone());
    Ok(suite)
}

/// Adds a program and its companions, unless no source of it applies to the variant.
pub fn add_program<'a>(
    suite: &'a mut Suite,
    program: &Program,
    layout: &Layout,
    variant: &Variant,
    plan: &mut Plan,
) -> Result<Option<&'a Executable>> {
    let Some(mut own) = executable(program, variant, plan)? else {
        return Ok(None);
    };
    let mut made = Vec::new();
    for companion in &program.companions {
        if let Some(mut executable) = executable(companion, variant, plan)? {
            executable.file = companion.name.clone();
            executable.output_directory = Some(companions_directory(program, suite, variant, plan)?);
            own.companions.push(executable.target.clone());
            made.push(executable);
        }
    }
    made.push(own);

    let group = layout.groups(program).pop().unwrap_or_default();
    for mut executable in made {
        if has_relocatable_code(&executable, suite) {
            executable.link_options.extend(suite.device_link_options.clone());
        }
        let named = |number: usize| format!("{}.{group}.{number}", suite.name);
        let has_room = |name: &String| {
            suite.verifiers.get(name).is_some_and(|targets| targets.len() < MOST_PER_VERIFIER)
        };
        let newest = suite.verifiers.len().saturating_sub(1);
        let verifier = Some(named(newest)).filter(has_room).unwrap_or_else(|| named(suite.verifiers.len()));
        suite.verifiers.entry(verifier.clone()).or_default().push(executable.target.clone());
        plan.verifiers.insert(executable.target.clone(), verifier);
        suite.executables.push(executable);
    }
    Ok(suite.executables.last())
}

/// Plain clang links such code only when told to, and for which architectures.
fn has_relocatable_code(executable: &Executable, suite: &Suite) -> bool {
    let own = executable.source_options.iter().flat_map(|(_, options)| options);
    own.chain(&suite.compile_options).any(|option| option == toolchain::RELOCATABLE)
}

/// Programs start their companions by fixed names, so each variant needs a directory.
fn companions_directory(program: &Program, suite: &Suite, variant: &Variant, plan: &Plan) -> Result<String> {
    let Some(chosen) = program.working_directory() else {
        return Ok(format!("{}/{}", suite.output_directory, variant.name));
    };
    ensure!(
        plan.variants.len() == 1,
        "the companions of {} for each variant would overwrite each other in its WORKING_DIRECTORY; leave that out, or configure one variant",
        program.stem
    );
    ensure!(
        !plan.is_multi_config() || plan.project.list("CMAKE_CONFIGURATION_TYPES").len() == 1,
        "the companions of {} for each configuration would overwrite each other in its WORKING_DIRECTORY; leave that out, or name one in CMAKE_CONFIGURATION_TYPES",
        program.stem
    );
    // A generator expression keeps a multi-config generator from adding a subdirectory.
    Ok(format!("{}$<0:>", slashed(chosen)))
}

fn executable(program: &Program, variant: &Variant, plan: &mut Plan) -> Result<Option<Executable>> {
    let parts = program.parts_for(variant, plan.project.variable("CMAKE_SYSTEM_NAME").unwrap_or_default());
    if parts.is_empty() {
        return Ok(None);
    }
    let name = format!("{}-{}", program.name, variant.name);
    plan.claim_target(&name, &slashed(program.first_source()))?;
    ensure!(!plan.project_has_target(&name), "the project already has a target named {name}; rename one");
    let mut executable =
        Executable { file: name.clone(), target: format!("{name}.build"), name, ..Executable::default() };
    for part in parts {
        executable.has_own_main |= part.has_own_main;
        executable.link_options.extend(part.link_options.clone());
        executable.libraries.extend(part.call.variable("HTH_USAGE").map(Into::into));
        for source in part.sources.iter().map(slashed) {
            let needs_language = needs_language(&source);
            if needs_language || !part.compile_options.is_empty() {
                let slot = plan.sources.entry(source.clone());
                let (number, settings) = (slot.index(), slot.or_default());
                settings.needs_language = needs_language;
                if !part.compile_options.is_empty() {
                    let property =
                        settings.options_property.get_or_insert_with(|| format!("HTH_OPTIONS_{number}"));
                    executable.source_options.push((property.clone(), part.compile_options.clone()));
                }
            }
            executable.sources.push(source);
        }
    }
    Ok(Some(executable))
}

fn needs_language(source: &str) -> bool {
    ![".cc", ".cpp", ".cxx", ".c", ".h", ".hh", ".hpp"].iter().any(|end| source.ends_with(end))
}
