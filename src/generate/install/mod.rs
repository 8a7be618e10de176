//! `hip_test_install`. An installed tree mirrors the part of the build tree that its tests use, and
//! is worked out at install time from what CTest says of that tree: so the two cannot differ.

mod mirror;
mod stage;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use askama::Template;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
pub use stage::stage;

use super::{
    Plan,
    quote::{filters, slashed},
};
use crate::config::declarations::{Declarations, Install};

/// What `hth stage-install` needs to know.
#[derive(Serialize, Deserialize)]
struct Job {
    source_root: PathBuf,
    build_root: PathBuf,
    /// The build directory whose tests are installed.
    tests: PathBuf,
    data: Vec<PathBuf>,
}

const JOB_FILE: &str = "job.json";

#[derive(Template)]
#[template(path = "install/rules.cmake", escape = "none")]
struct Rules<'a> {
    directory: &'a str,
    /// The targets that load libraries, or are loaded.
    linked: Vec<String>,
    /// The targets that the entries need.
    needed: IndexSet<&'a String>,
    component: Option<&'a str>,
}

#[derive(Template)]
#[template(path = "install/script.cmake", escape = "none")]
struct Script<'a> {
    shim: String,
    directory: &'a str,
    destination: &'a str,
}

pub fn plan(declarations: &Declarations, plan: &mut Plan) -> Result<()> {
    let mut destinations = IndexSet::new();
    for (number, install) in declarations.installs.iter().enumerate() {
        let is_new = destinations.insert(PathBuf::from(&install.destination));
        ensure!(
            is_new,
            "{}: another call installs to {}; give each its own DESTINATION",
            install.call,
            install.destination
        );
        add(install, number, declarations, plan).with_context(|| install.call.to_string())?;
    }
    Ok(())
}

fn add(install: &Install, number: usize, declarations: &Declarations, plan: &mut Plan) -> Result<()> {
    let tests = &install.call.binary_directory;
    let entries: Vec<_> = plan.entries.iter().filter(|entry| entry.directory.starts_with(tests)).collect();
    ensure!(!entries.is_empty(), "no entry is declared in this directory or below it; call it further up");
    let lists = entries.iter().filter_map(|entry| entry.flag("categories")).map(PathBuf::from);
    let job = Job {
        source_root: plan.project.source_directory.clone(),
        build_root: plan.project.binary_directory.clone(),
        tests: tests.clone(),
        data: install.data.iter().cloned().chain(lists).collect::<IndexSet<_>>().into_iter().collect(),
    };
    let own = declarations.directories.iter().flat_map(|directory| &directory.targets);
    let compiled = plan.suites.iter().flat_map(|suite| &suite.executables);

    let path = plan.directory().join(format!("install/{number}"));
    let directory = &slashed(&path);
    let rules = Rules {
        directory,
        linked: own.chain(compiled.map(|executable| &executable.target)).cloned().collect(),
        needed: entries.iter().flat_map(|entry| &entry.needs).collect(),
        component: install.component.as_deref(),
    };
    let rules = rules.render()?;
    let script =
        Script { shim: slashed(&plan.shim), directory, destination: &install.destination }.render()?;
    plan.sections.push(rules);
    plan.files.extend([
        (path.join(JOB_FILE), serde_json::to_string_pretty(&job)?),
        (path.join("script.cmake"), script),
    ]);
    Ok(())
}
