//! Disabled lists and known failures whose items name no case.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use anyhow::Result;
use indexmap::{IndexMap, IndexSet};

use super::{Findings, suite::Suite};
use crate::{
    buildtree::Test,
    config::case_list::{CaseList, Platform},
    model::Status,
};

/// Each list that the tests name, with those that name it.
pub(super) fn uses(tests: &[Test]) -> IndexMap<PathBuf, Vec<&Test>> {
    let mut uses = IndexMap::<_, Vec<_>>::new();
    for test in tests {
        for path in test.options("--disabled-list").chain(test.options("--known-failures")) {
            uses.entry(test.directory().join(path)).or_default().push(test);
        }
    }
    uses
}

pub(super) fn check(path: &Path, users: &[&Test], findings: &mut Findings) {
    let lists = match as_read_by(path, users) {
        Ok(lists) => lists,
        Err(error) => return findings.add(Status::BadUsage, format!("{error:#}")),
    };
    let names = match case_names(users) {
        Ok(names) => names,
        Err(error) => {
            return findings
                .add(Status::Unproven, format!("{}: its items are not checked: {error:#}", path.display()));
        }
    };
    let idle: IndexSet<_> = lists.iter().flat_map(|list| list.idle_items(&names)).collect();
    for (place, item) in &idle {
        findings.add(Status::Red, format!("{place}: `{item}` matches no case; correct or remove it"));
    }
    findings.lines.push(format!("{}: a list of cases, {} to fix", path.display(), idle.len()));
}

/// Its conditions may hold for one variant and not for another.
fn as_read_by(path: &Path, users: &[&Test]) -> Result<Vec<CaseList>> {
    let platforms: IndexSet<_> = users
        .iter()
        .map(|test| (test.option("--variant"), Vec::from_iter(test.options("--built-for"))))
        .collect();
    let read = |(variant, built_for): (_, Vec<_>)| {
        CaseList::read(
            &[path.into()],
            &Platform { variant, archs: &Platform::archs_here(built_for.into_iter())? },
        )
    };
    platforms.into_iter().map(read).collect()
}

fn case_names(users: &[&Test]) -> Result<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    for suite in users.iter().map(|test| Suite::of_entry(test)).collect::<BTreeSet<_>>() {
        names.extend(suite.cases(None, &[])?.into_iter().map(|case| case.name));
    }
    Ok(names)
}
