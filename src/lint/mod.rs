//! Holds category files and lists against the cases and entries that they are meant to select.

mod case_lists;
mod categories;
mod coverage;
mod suite;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::{
    buildtree::Test,
    model::{Dialect, Status},
};

#[derive(Default)]
pub struct Findings {
    pub lines: Vec<String>,
    statuses: Vec<Status>,
}

impl Findings {
    fn add(&mut self, status: Status, line: String) {
        self.statuses.push(status);
        self.lines.push(line);
    }

    pub fn status(&self) -> Status {
        let mut worst_first = [Status::BadUsage, Status::Red, Status::Unproven].into_iter();
        worst_first.find(|status| self.statuses.contains(status)).unwrap_or(Status::Green)
    }
}

/// Checks `files`, or else those that `tests` use, against `tests` or `command`.
pub fn check(
    files: &[PathBuf],
    dialect: Option<Dialect>,
    tests: Option<&[Test]>,
    command: &[String],
) -> Result<Findings> {
    let mut categories = categories::uses(tests.unwrap_or_default());
    let mut lists = case_lists::uses(tests.unwrap_or_default());
    if !files.is_empty() {
        let is_same = |one: &Path, other: &Path| one.canonicalize().ok() == other.canonicalize().ok();
        lists.retain(|list, _| files.iter().any(|file| is_same(file, list)));
        let others = files.iter().filter(|file| !lists.keys().any(|list| is_same(file, list)));
        let subject = |file: &PathBuf| {
            let used = categories.iter().find(|((path, _), _)| is_same(path, file));
            let (used_as, users) =
                used.map(|((_, dialect), users)| (*dialect, users.clone())).unwrap_or_default();
            ((file.clone(), dialect.or(used_as)), users)
        };
        categories = others.map(subject).collect();
    }
    ensure!(
        !categories.is_empty() || !lists.is_empty(),
        "no entry of the tree has CATEGORIES or a list of cases; name a file, or another tree with -B"
    );

    let mut findings = Findings::default();
    for ((path, dialect), users) in categories {
        categories::check(&path, dialect, &users, tests, command, &mut findings);
    }
    lists.iter().for_each(|(path, users)| case_lists::check(path, users, &mut findings));
    Ok(findings)
}
