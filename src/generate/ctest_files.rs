//! What CTest reads: the entries of each directory, and the hook that prints the summary.

use std::{collections::HashMap, path::Path};

use anyhow::Result;
use askama::Template;

use super::{
    Plan,
    files::append_line,
    gpus::{self, GpuRequests},
    plan::PlannedEntry,
    quote::{filters, slashed},
    write_if_changed,
};
use crate::{
    config::declarations::Declarations,
    journal::{RUN_VARIABLE, TREE_RESULTS},
    model::Status,
};

/// `add_test` calls in the syntax of a CTest file.
#[derive(Template)]
#[template(path = "entries.cmake", escape = "none")]
pub struct Entries<'a> {
    /// The shim and the results directory, each already a CMake argument.
    pub shim: &'a str,
    pub results: &'a str,
    pub entries: &'a [&'a PlannedEntry],
}

impl Entries<'_> {
    const SKIPPED: u8 = Status::Skipped as u8;
}

/// Includes the entries of the configuration under test.
#[derive(Template)]
#[template(path = "ctest.cmake", escape = "none")]
struct Chooser {
    /// Empty unless the generator has several.
    configurations: Vec<String>,
    default: String,
    /// The shim and the tree, if each case is to have an entry.
    splitter: Option<(String, String)>,
}

#[derive(Template)]
#[template(path = "summary_hook.cmake", escape = "none")]
pub(super) struct SummaryHook<'a> {
    /// Each is already a CMake argument.
    pub shim: &'a str,
    pub results: &'a str,
    /// In an installed tree, the file that sets the variables in those.
    pub root: Option<&'a str>,
}

pub fn write(declarations: &Declarations, plan: &Plan) -> Result<()> {
    let mut by_directory: HashMap<&Path, Vec<_>> = HashMap::new();
    for entry in &plan.entries {
        by_directory.entry(&entry.directory).or_default().push(entry);
    }
    let (shim, results) = (slashed(&plan.shim), slashed(plan.project.binary_directory.join(TREE_RESULTS)));
    let quoted = [&shim, &results].map(|path| super::quote::cmake(path));
    let slots = gpus::slots(plan.entries.iter().filter_map(PlannedEntry::gpus));
    let chooser = chooser(plan).render()?;
    let used: Vec<_> = declarations.directories.iter().filter(|directory| directory.is_used).collect();
    for directory in &used {
        let entries = by_directory.get(directory.binary.as_path()).map_or(&[][..], Vec::as_slice);
        let files = directory.binary.join("CMakeFiles/hth");
        let text = Entries { shim: &quoted[0], results: &quoted[1], entries }.render()?;
        let needs = entries.iter().filter_map(|entry| Some((&*entry.identity.name, entry.gpus()?))).collect();
        let text = text + &GpuRequests { shim: &quoted[0], results: &quoted[1], slots, needs }.render()?;
        write_if_changed(&files.join("entries.cmake.in"), &text)?;
        write_if_changed(&files.join("ctest.cmake"), &chooser)?;
    }

    let hook = plan.directory().join("summary_hook.cmake");
    write_if_changed(&hook, &SummaryHook { shim: &quoted[0], results: &quoted[1], root: None }.render()?)?;
    let above_entries: std::collections::HashSet<_> =
        used.iter().flat_map(|used| used.binary.ancestors()).collect();
    for directory in &declarations.directories {
        if above_entries.contains(directory.binary.as_path()) {
            add_to_custom_file(&directory.binary, &hook)?;
        }
    }
    Ok(())
}

fn chooser(plan: &Plan) -> Chooser {
    let project = &plan.project;
    let configurations =
        if plan.is_multi_config() { project.list("CMAKE_CONFIGURATION_TYPES") } else { Vec::new() };
    let default = match configurations.first() {
        Some(first) => project.variable("CMAKE_DEFAULT_BUILD_TYPE").unwrap_or(first),
        None => project.variable("CMAKE_BUILD_TYPE").unwrap_or_default(),
    };
    let splitter = project
        .is_on("HTH_ENTRY_PER_CASE")
        .then(|| (slashed(&plan.shim), slashed(&project.binary_directory)));
    Chooser { default: default.into(), configurations, splitter }
}

/// CTest reads `CTestCustom.cmake` only where it starts. The project may have one of its own, or a
/// `CTestCustom.ctest`, which CTest reads only in the other's absence.
fn add_to_custom_file(directory: &Path, hook: &Path) -> Result<()> {
    let include = |path: &Path| format!("include({} OPTIONAL)", super::quote::cmake(&slashed(path)));
    append_line(
        &directory.join("CTestCustom.cmake"),
        &include(&directory.join("CTestCustom.ctest")),
        &include(hook),
    )
}
