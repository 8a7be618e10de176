//! `hth init`: proposes declarations for the tests that a project already registers.

mod declarations;
mod lists;

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use askama::Template;

use self::declarations::Proposal;
use crate::{
    config::read_text,
    generate::quote::{filters, slashed},
    model::Status,
    report,
    rocm::glob_under,
};

const LISTS_FILE: &str = "CMakeLists.txt";

#[derive(Default, Template)]
#[template(path = "init.cmake", escape = "none")]
struct Adoption {
    catch_trees: Vec<String>,
    /// By file, relative to the project.
    files: Vec<(String, Vec<Proposal>)>,
}

/// Prints the proposal, and writes no file.
pub fn init(project: &Path) -> Result<Status> {
    ensure!(
        project.join(LISTS_FILE).is_file(),
        "there is no {LISTS_FILE} in {}; name the project's source directory",
        project.display()
    );
    let project = dunce::canonicalize(project)?;
    let mut adoption = Adoption::default();
    let (mut pending, mut seen) = (vec![project.clone()], HashSet::new());
    while let Some(directory) = pending.pop() {
        let Ok(directory) = dunce::canonicalize(directory) else { continue };
        if directory.starts_with(&project) && seen.insert(directory.clone()) {
            pending.extend(adoption.read(&project, &directory).into_iter().rev());
        }
    }
    let catch_trees =
        ["catch", "*/catch", "*/*/catch"].iter().flat_map(|pattern| glob_under(&project, pattern));
    let catch_trees = catch_trees.filter(|tree| !glob_under(tree, "*/*/*.cc").is_empty());
    adoption.catch_trees = catch_trees.map(|tree| relative(&project, &tree)).collect();
    if adoption.files.is_empty() && adoption.catch_trees.is_empty() {
        eprintln!("hth: found no tests to declare; `hth run -B <tree>` runs whatever CTest knows");
        return Ok(Status::Unproven);
    }
    let text = adoption.render()?;
    report::to_stdout(|out| writeln!(out, "{text}"))?;
    Ok(Status::Green)
}

impl Adoption {
    /// Adds one directory's proposals, and gives its subdirectories.
    fn read(&mut self, project: &Path, directory: &Path) -> Vec<PathBuf> {
        let file = directory.join(LISTS_FILE);
        let shown = relative(project, &file);
        let lists = match read_text(&file).and_then(|text| lists::parse(&text)) {
            Ok(lists) => lists,
            Err(error) => {
                eprintln!("hth: could not read {shown}, so its tests are missing below: {error:#}");
                return Vec::new();
            }
        };
        for line in &lists.unread {
            eprintln!("hth: {shown}:{line}: could not read the whole file; look for a test here yourself");
        }
        let proposals = declarations::propose(&lists.calls);
        if !proposals.is_empty() {
            self.files.push((shown.replace('\n', " "), proposals));
        }
        let named = lists.calls.iter().filter(|call| call.name == "add_subdirectory");
        let named = named.filter_map(|call| Some(call.arguments.first()?.trim_matches('"')));
        let subdirectories = named.flat_map(|name| match name.contains('$') {
            // Only CMake knows the value, so any subdirectory may be meant.
            true => glob_under(directory, "*"),
            false => vec![directory.join(name)],
        });
        subdirectories.filter(|path| path.join(LISTS_FILE).is_file()).collect()
    }
}

fn relative(project: &Path, path: &Path) -> String {
    slashed(path.strip_prefix(project).unwrap_or(path))
}
