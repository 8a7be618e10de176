//! What there is to fix in one category file.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use indexmap::IndexMap;

use super::{Findings, coverage, suite::Suite};
use crate::{
    buildtree::Test,
    config::categories::CategoryFile,
    model::{Dialect, Status},
};

/// Each file that the tests name, with those that name it.
pub(super) fn uses(tests: &[Test]) -> IndexMap<(PathBuf, Option<Dialect>), Vec<&Test>> {
    let mut uses = IndexMap::<_, Vec<_>>::new();
    for test in tests {
        let Some(path) = test.option("--categories") else { continue };
        let dialect = test.option("--dialect").and_then(|name| Dialect::from_str(name, true).ok());
        uses.entry((PathBuf::from(path), dialect)).or_default().push(test);
    }
    uses
}

pub(super) fn check(
    path: &Path,
    dialect: Option<Dialect>,
    users: &[&Test],
    tests: Option<&[Test]>,
    command: &[String],
    findings: &mut Findings,
) {
    let file = match CategoryFile::read(path, dialect) {
        Ok(file) => file,
        Err(error) => return findings.add(Status::BadUsage, format!("{error:#}")),
    };
    let mut suites: Vec<_> = users.iter().map(|test| Suite::of_entry(test)).collect();
    suites.extend((!command.is_empty()).then(|| Suite::of_command(command)));
    suites.sort();
    suites.dedup();
    let covered = match (file.dialect, tests) {
        (Dialect::Ctest, Some(tests)) => Some(coverage::of_entries(&file, tests, users)),
        (Dialect::Ctest, None) => None,
        _ => (!suites.is_empty()).then(|| coverage::of_cases(&file, &suites)),
    };
    let mut remarks = file.warnings.clone();
    let (status, outcome) = match covered {
        Some(Ok(found)) => {
            remarks.extend(found);
            (Status::Green, "checked against its tests".to_owned())
        }
        Some(Err(error)) => (Status::Unproven, format!("its patterns are not checked: {error:#}")),
        None => {
            let hint = "to check its patterns too, give -B a tree that uses it, or an executable after --";
            (Status::Green, hint.to_owned())
        }
    };
    remarks.sort();
    remarks.dedup();
    remarks.iter().for_each(|remark| findings.add(Status::Red, file.error(remark).to_string()));
    let (path, count) = (path.display(), remarks.len());
    findings.add(status, format!("{path}: {} dialect, {count} to fix; {outcome}", file.dialect));
}
