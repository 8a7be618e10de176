//! Holds category files against the cases and entries that they are meant to select.

mod coverage;
mod suite;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::ValueEnum;
use indexmap::IndexMap;

use self::suite::Suite;
use crate::{
    buildtree::{DerivedTree, Test, Tree},
    config::categories::CategoryFile,
    model::{Dialect, Status},
};

pub struct Findings {
    pub lines: Vec<String>,
    pub status: Status,
}

pub fn tests_of(directory: &Path, config: Option<&str>) -> Result<Vec<Test>> {
    let tree = Tree::open(directory, config)?;
    DerivedTree::new(&tree, &tree.test_roots()).tests()
}

/// Checks `files`, or else those that `tests` use, against `tests` or `command`.
pub fn check(
    files: &[PathBuf],
    dialect: Option<Dialect>,
    tests: Option<&[Test]>,
    command: &[String],
) -> Result<Findings> {
    let mut uses = IndexMap::<_, Vec<&Test>>::new();
    for test in tests.unwrap_or_default() {
        let Some(path) = test.option("--categories") else { continue };
        let dialect = test.option("--dialect").and_then(|name| Dialect::from_str(name, true).ok());
        uses.entry((PathBuf::from(path), dialect)).or_default().push(test);
    }
    let mut subjects = Vec::from_iter(uses.clone().into_iter().filter(|_| files.is_empty()));
    for file in files {
        let used = uses.iter().find(|((path, _), _)| path.canonicalize().ok() == file.canonicalize().ok());
        let (used_as, users) =
            used.map(|((_, dialect), users)| (*dialect, users.clone())).unwrap_or_default();
        subjects.push(((file.clone(), dialect.or(used_as)), users));
    }
    ensure!(
        !subjects.is_empty(),
        "no entry of the tree has CATEGORIES; name a file, or another tree with -B"
    );

    let (mut lines, mut statuses) = (Vec::new(), Vec::new());
    for ((path, dialect), users) in subjects {
        let file = match CategoryFile::read(&path, dialect) {
            Ok(file) => file,
            Err(error) => {
                lines.push(format!("{error:#}"));
                statuses.push(Status::BadUsage);
                continue;
            }
        };
        let mut suites: Vec<_> = users.iter().map(|test| Suite::of_entry(test)).collect();
        suites.extend((!command.is_empty()).then(|| Suite::of_command(command)));
        suites.sort();
        suites.dedup();
        let covered = match (file.dialect, tests) {
            (Dialect::Ctest, Some(tests)) => Some(coverage::of_entries(&file, tests, &users)),
            (Dialect::Ctest, None) => None,
            _ => (!suites.is_empty()).then(|| coverage::of_cases(&file, &suites)),
        };
        let mut remarks = file.warnings.clone();
        let outcome = match covered {
            Some(Ok(found)) => {
                remarks.extend(found);
                "checked against its tests".to_owned()
            }
            Some(Err(error)) => {
                statuses.push(Status::Unproven);
                format!("its patterns are not checked: {error:#}")
            }
            None => {
                "to check its patterns too, give -B a tree that uses it, or an executable after --".to_owned()
            }
        };
        remarks.sort();
        remarks.dedup();
        lines.extend(remarks.iter().map(|remark| file.error(remark).to_string()));
        lines.push(format!(
            "{}: {} dialect, {} to fix; {outcome}",
            path.display(),
            file.dialect,
            remarks.len()
        ));
        statuses.extend((!remarks.is_empty()).then_some(Status::Red));
    }
    let worst = [Status::BadUsage, Status::Red, Status::Unproven]
        .into_iter()
        .find(|status| statuses.contains(status));
    Ok(Findings { lines, status: worst.unwrap_or(Status::Green) })
}
