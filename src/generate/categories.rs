//! `CATEGORIES`: an entry per category or labels on the one entry, and a check target per tier.

use std::{collections::HashMap, path::Path};

use anyhow::{Context, Result};

use super::{
    plan::{Action, Plan, PlannedEntry},
    quote::slashed,
};
use crate::{
    config::{
        categories::{Category, CategoryFile, EntryLabeller, TIERS},
        declarations::{AddedTest, Declarations},
    },
    model::Dialect,
};

struct Loaded {
    file: CategoryFile,
    /// For the ctest dialect.
    labeller: Option<EntryLabeller>,
    users: usize,
}

/// Each file is read once, however many declarations name it.
pub struct CategoryFiles<'a>(HashMap<(&'a Path, Option<Dialect>), Loaded>);

fn key(test: &AddedTest) -> Option<(&Path, Option<Dialect>)> {
    Some((test.categories.as_deref()?, test.gates.dialect.or(test.framework.map(Dialect::of))))
}

impl<'a> CategoryFiles<'a> {
    pub fn read(declarations: &'a Declarations, plan: &mut Plan) -> Result<Self> {
        let mut files = HashMap::<_, Loaded>::new();
        for test in &declarations.tests {
            let Some(key @ (path, dialect)) = key(test) else { continue };
            if let Some(loaded) = files.get_mut(&key) {
                loaded.users += 1;
                continue;
            }
            let file = CategoryFile::read(path, dialect).with_context(|| test.call.to_string())?;
            let labeller = (file.dialect == Dialect::Ctest).then(|| EntryLabeller::new(&file)).transpose();
            let labeller = labeller.map_err(|fault| file.error(&fault))?;
            plan.inputs.insert(slashed(path));
            plan.notes
                .extend(file.warnings.iter().map(|warning| format!("warning: {}", file.error(warning))));
            files.insert(key, Loaded { file, labeller, users: 1 });
        }
        Ok(Self(files))
    }

    pub fn apply(
        &self,
        test: &AddedTest,
        mut entry: PlannedEntry,
        plan: &mut Plan,
    ) -> Result<Vec<PlannedEntry>> {
        let Some(Loaded { file, labeller, users }) = key(test).and_then(|key| self.0.get(&key)) else {
            return Ok(vec![entry]);
        };
        for tier in file.categories.iter().flat_map(tiers) {
            let (stem, label) = (goal_stem(test, tier), tier_label(test, tier));
            plan.add_goal(&format!("{stem}-check"), Action::Check, &[&label])?;
            plan.add_goal(&format!("{stem}-check-verbose"), Action::CheckVerbosely, &[&label])?;
        }
        if let Some(labeller) = labeller {
            let found = labeller.label(&test.name, entry.labels).map_err(|fault| file.error(&fault))?;
            entry.labels = found.labels;
            entry.labels.extend(found.categories.iter().map(|tier| tier_label(test, tier)));
            entry.flags.extend(file_flags(file));
            return Ok(vec![entry]);
        }
        let suite = |category: &Category| {
            let mut suite = entry.clone();
            suite.identity.name += &format!("_{}_suite", category.id());
            suite.labels.extend(category.labels.iter().cloned());
            suite.labels.extend(category.labels.is_empty().then(|| category.name.clone()));
            suite.labels.extend(tiers(category).map(|tier| tier_label(test, tier)));
            suite.flags.extend(file_flags(file).into_iter().chain([format!("--category={}", category.id())]));
            suite.flags.extend((*users > 1).then(|| "--shared-categories".into()));
            if let Some(seconds) = category.timeout.filter(|_| file.dialect != Dialect::Pytest) {
                suite.properties.entry("TIMEOUT".into()).or_insert(seconds.floor().max(1.0).to_string());
            }
            suite
        };
        Ok(file.categories.iter().map(suite).collect())
    }
}

/// Makes the categories of one executable run in the file's order. Their cases may share files, and
/// a race would decide which of them runs a case that is in several.
pub fn order(entries: &mut [PlannedEntry]) {
    let mut earlier = HashMap::<_, Vec<String>>::new();
    for entry in entries.iter_mut().filter(|entry| entry.flag("category").is_some()) {
        let flags: Vec<_> =
            entry.flags.iter().filter(|flag| !flag.starts_with("--category=")).cloned().collect();
        let names =
            earlier.entry((entry.identity.variant.clone(), entry.command.clone(), flags)).or_default();
        if !names.is_empty() {
            let declared = entry.properties.get("DEPENDS");
            let all: Vec<_> = declared.into_iter().chain(&*names).map(String::as_str).collect();
            entry.properties.insert("DEPENDS".into(), all.join(";"));
        }
        names.push(entry.identity.name.clone());
    }
}

/// `hth lint` finds a tree's files by these too.
fn file_flags(file: &CategoryFile) -> [String; 2] {
    [format!("--categories={}", slashed(&file.path)), format!("--dialect={}", file.dialect)]
}

/// A category serves its own name, and each tier among its labels.
fn tiers(category: &Category) -> impl Iterator<Item = &String> {
    let is_tier = |label: &&String| TIERS.contains(&label.trim_start_matches("ffm-"));
    [&category.name].into_iter().chain(category.labels.iter().filter(is_tier))
}

fn goal_stem(test: &AddedTest, tier: &str) -> String {
    test.component.as_ref().map_or_else(|| tier.into(), |component| format!("{component}-{tier}"))
}

fn tier_label(test: &AddedTest, tier: &str) -> String {
    format!("{}-{tier}", test.component.as_deref().unwrap_or("tier"))
}
