//! Patterns that match nothing, and cases or entries that no category runs.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use indexmap::IndexSet;

use super::suite::Suite;
use crate::{
    buildtree::Test,
    config::{
        categories::{
            CaseSelector, Category, CategoryFile, EntryLabeller, Machine, Membership, Patterns,
            PytestSelection, TIERS, catch2_spec,
        },
        yaml::{Remark, Word},
    },
    model::{Dialect, Verdict},
};

const MOST_NAMED: usize = 50;
/// No exclusion depends on it.
const ANY_MACHINE: Machine = Machine { os: "", archs: Vec::new() };

/// The cases of all the suites that share a file, listed once for each set of arguments.
struct Listings<'a> {
    file: &'a CategoryFile,
    suites: &'a [Suite],
    known: HashMap<Vec<String>, Vec<String>>,
    disabled: HashSet<String>,
}

impl Listings<'_> {
    fn with(&mut self, arguments: Vec<String>) -> Result<&[String]> {
        if !self.known.contains_key(&arguments) {
            let mut names = Vec::new();
            for suite in self.suites {
                for case in suite.cases(Some(self.file), &arguments)? {
                    self.disabled.extend((case.verdict == Verdict::Disabled).then(|| case.name.clone()));
                    names.push(case.name);
                }
            }
            self.known.insert(arguments.clone(), names);
        }
        Ok(&self.known[&arguments])
    }

    fn has_path(&self, path: &Word) -> bool {
        self.suites.iter().any(|suite| PytestSelection::exists(&suite.directory, &path.text))
    }

    fn members(&mut self, mut category: Category) -> Result<Vec<String>> {
        let file = self.file;
        let arguments = match file.dialect {
            Dialect::Catch2 => Vec::from_iter(catch2_spec(&category, &ANY_MACHINE)),
            Dialect::Pytest => {
                category.patterns.retain(|path| self.has_path(path));
                category.markers.retain(|marker| !marker.text.contains('{'));
                category.arguments.retain(|argument| !argument.contains('{'));
                category.workers = None;
                let unknown = |name: &str| (name != "PYTEST_NUM_WORKERS").then(|| name.to_owned());
                let selection = PytestSelection::new(file, &category, &ANY_MACHINE, unknown)?;
                [selection.arguments, selection.paths].concat()
            }
            _ => category.arguments.clone(),
        };
        let selector =
            CaseSelector::new(file, &category, &ANY_MACHINE).map_err(|fault| file.error(&fault))?;
        let is_member = |name: &&String| matches!(selector.judge(name), Membership::Selected(_));
        Ok(self.with(arguments)?.iter().filter(is_member).cloned().collect())
    }
}

pub(super) fn of_cases(file: &CategoryFile, suites: &[Suite]) -> Result<Vec<Remark>> {
    let mut listings = Listings { file, suites, known: HashMap::new(), disabled: HashSet::new() };
    listings.with(Vec::new())?;
    let mut members = HashSet::new();
    for category in &file.categories {
        // What even the largest tier excludes is left out on purpose.
        let exclude = if is_largest(file, category) { Vec::new() } else { category.exclude.clone() };
        members.extend(listings.members(Category { exclude, ..category.clone() })?);
    }
    let mut names: Vec<_> = listings.known.values().flatten().cloned().collect();
    names.sort();
    names.dedup();

    let mut by_name: Vec<_> = file.gpu_exclusions.iter().flat_map(|rule| &rule.patterns).collect();
    let mut remarks = Vec::new();
    for category in &file.categories {
        for word in words(category) {
            let is_path = category.patterns.contains(word);
            let is_idle = match file.dialect {
                Dialect::Catch2 => word.text != "[]" && listings.with(vec![word.text.clone()])?.is_empty(),
                Dialect::Pytest if is_path => !listings.has_path(word),
                Dialect::Pytest if word.text.contains('{') => false,
                Dialect::Pytest => listings.with(vec!["-m".into(), word.text.clone()])?.is_empty(),
                _ => {
                    by_name.push(word);
                    false
                }
            };
            remarks.extend(is_idle.then(|| idle(word, "case")));
        }
    }
    remarks.extend(unmatched(file, Dialect::Gtest, by_name, &names, "case")?);
    names.retain(|name| !members.contains(name) && !listings.disabled.contains(name));
    remarks.extend(in_no_tier(file, &names));
    Ok(remarks)
}

/// `users` are the entries that name the file. In a tree of plain `add_test` calls, all count.
pub(super) fn of_entries(file: &CategoryFile, tests: &[Test], users: &[&Test]) -> Result<Vec<Remark>> {
    let names: Vec<_> =
        tests.iter().flat_map(|test| [test.name.as_str(), declared_name(test)]).map(Into::into).collect();
    let patterns = file.categories.iter().chain(&file.sections).flat_map(words).collect();
    let mut remarks = unmatched(file, Dialect::Ctest, patterns, &names, "entry")?;

    let labeller = EntryLabeller::new(file).map_err(|fault| file.error(&fault))?;
    let largest = file.categories.iter().find(|category| is_largest(file, category));
    let mut outside = IndexSet::new();
    for test in if users.is_empty() { tests.iter().collect() } else { users.to_vec() } {
        let found = labeller.label(declared_name(test), test.labels().map(Into::into));
        let found = found.map_err(|fault| file.error(&fault))?;
        let is_on_purpose =
            largest.is_some_and(|tier| found.labels.contains(&format!("{}_exclude", tier.name)));
        outside
            .extend((found.categories.is_empty() && !is_on_purpose).then(|| declared_name(test).to_owned()));
    }
    remarks.extend(in_no_tier(file, &Vec::from_iter(outside)));
    Ok(remarks)
}

/// The name without the endings that the generator adds.
fn declared_name(test: &Test) -> &str {
    let name =
        test.option("--shard").and(test.name.rsplit_once("-shard-")).map_or(&*test.name, |(name, _)| name);
    test.option("--variant").and_then(|variant| name.strip_suffix(variant)?.strip_suffix('-')).unwrap_or(name)
}

fn is_largest(file: &CategoryFile, category: &Category) -> bool {
    let serves = |category: &Category, tier: &str| {
        category.name == tier || category.labels.iter().any(|label| label == tier)
    };
    let largest =
        TIERS.into_iter().rfind(|tier| file.categories.iter().any(|category| serves(category, tier)));
    largest.is_some_and(|tier| serves(category, tier))
}

fn words(category: &Category) -> impl Iterator<Item = &Word> {
    let Category { patterns, exclude, exclude_windows, exclude_linux, exclude_tests, markers, .. } = category;
    [patterns, exclude, exclude_windows, exclude_linux, exclude_tests, markers].into_iter().flatten()
}

fn unmatched(
    file: &CategoryFile,
    dialect: Dialect,
    words: Vec<&Word>,
    names: &[String],
    what: &str,
) -> Result<Vec<Remark>> {
    let exact: HashSet<_> = names.iter().collect();
    let mut remarks = Vec::new();
    for word in words.into_iter().filter(|word| !exact.contains(&word.text)) {
        let pattern = Patterns::new(dialect, [word]).map_err(|fault| file.error(&fault))?;
        if pattern.is_exact() || !names.iter().any(|name| matches!(pattern.first(name), Ok(Some(_)))) {
            remarks.push(idle(word, what));
        }
    }
    Ok(remarks)
}

fn idle(word: &Word, what: &str) -> Remark {
    word.remark(format!("`{}` matches no {what}; correct or remove it", word.text))
}

fn in_no_tier(file: &CategoryFile, names: &[String]) -> Vec<Remark> {
    let line = file.categories.first().map_or(1, |category| category.line);
    let named = names
        .iter()
        .take(MOST_NAMED)
        .map(|name| format!("`{}` is in no tier; add it to one", name.escape_debug()));
    let more =
        names.len().checked_sub(MOST_NAMED + 1).map(|more| format!("and {} more are in no tier", more + 1));
    named.chain(more).map(|message| Remark { line, message }).collect()
}
