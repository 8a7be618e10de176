//! Decides how each selected entry runs: as it is, with another command, or in a batch.

use std::{collections::HashMap, env, iter, path::Path};

use anyhow::{Context, Result, bail};
use serde_json::json;

use super::{
    catalog::{Catalog, Listed},
    fold::{self, Batch},
    per_case::{Invocation, Recogniser, Shape},
};
use crate::{
    buildtree::{AddedTest, Test},
    config::declarations::choice_name,
    model::{Filter, Identity, Pick, Status},
};

/// With one of these, CTest's verdict depends on the process's own output or exit status.
const RULES: [&str; 6] = [
    "FAIL_REGULAR_EXPRESSION",
    "PASS_REGULAR_EXPRESSION",
    "SKIP_REGULAR_EXPRESSION",
    "SKIP_RETURN_CODE",
    "TIMEOUT_AFTER_MATCH",
    "WILL_FAIL",
];

/// One test that CTest is asked to run.
#[derive(Clone)]
pub struct Job {
    pub identity: Identity,
    /// The entries that it stands for: one, unless it is a batch.
    pub positions: Vec<usize>,
    /// What runs in place of the entry's own command.
    pub added: Option<AddedTest>,
    pub uses_shim: bool,
    pub picks: Option<Vec<Pick>>,
    pub is_batch: bool,
}

/// What a command changes about the tree's foreign entries.
#[derive(Default)]
pub struct Changes<'a> {
    /// Run whole framework executables through the shim.
    pub opens_suites: bool,
    /// Let the cases of one-case entries share processes.
    pub folds: bool,
    pub engine: Option<&'a str>,
    pub launcher: &'a [String],
    pub arguments: &'a [String],
}

pub struct Planner<'a> {
    catalog: &'a Catalog<'a>,
    changes: Changes<'a>,
    recogniser: Recogniser,
    shim: String,
    namesakes: HashMap<&'a str, usize>,
}

impl<'a> Planner<'a> {
    pub fn new(catalog: &'a Catalog, changes: Changes<'a>) -> Result<Self> {
        let shim = env::current_exe().context("cannot find hth's own executable")?.display().to_string();
        let mut namesakes = HashMap::new();
        catalog.entries.iter().for_each(|entry| *namesakes.entry(entry.test.name.as_str()).or_default() += 1);
        Ok(Self { catalog, changes, recogniser: Recogniser::default(), shim, namesakes })
    }

    /// The name that a filter is held against, or `None` if the shim will know the entry's cases.
    pub fn case_name(&self, entry: &Listed) -> Option<String> {
        match self.recogniser.shape(entry) {
            _ if entry.is_ours || entry.test.command.is_empty() => None,
            Shape::OneCase(_, case) => Some(case),
            Shape::Suite(_) if self.can_open(entry) => None,
            _ => Some(entry.test.name.clone()),
        }
    }

    /// The executable that the entry tests, unless that is some program of the machine's.
    pub fn subject<'e>(&self, entry: &'e Listed) -> Option<&'e Path> {
        let tree = self.catalog.tree.build_root.as_ref().unwrap_or(&self.catalog.tree.directory);
        match self.recogniser.shape(entry) {
            Shape::OneCase(invocation, _) | Shape::Suite(invocation) => {
                Some(Path::new(invocation.executable))
            }
            // An earlier test may be what makes it.
            _ if entry.test.has("DEPENDS") => None,
            _ => entry.own_command().first().map(Path::new).filter(|program| program.starts_with(tree)),
        }
    }

    pub fn may_match(&self, entry: &Listed, filter: &Filter) -> bool {
        self.case_name(entry).is_none_or(|name| filter.selects(&name))
    }

    /// Whether the entry runs a framework's executable whose cases we cannot reach.
    pub fn hides_cases(&self, entry: &Listed) -> bool {
        match self.recogniser.shape(entry) {
            Shape::Suite(_) => !self.can_open(entry),
            shape => matches!(shape, Shape::Unusual),
        }
    }

    /// The job of one entry. `cases` narrows an entry that has several.
    pub fn job(&self, position: usize, cases: Option<&[String]>) -> Job {
        let entry = &self.catalog.entries[position];
        let picks = cases.map(|names| names.iter().cloned().map(Pick::named).collect());
        let identity = entry.identity.clone();
        let mut job = Job {
            identity,
            positions: vec![position],
            added: None,
            uses_shim: entry.is_ours,
            picks,
            is_batch: false,
        };
        let Changes { opens_suites, engine, launcher, arguments, .. } = self.changes;
        let mut properties = vec![("WORKING_DIRECTORY".to_owned(), json!(entry.test.directory()))];
        let wants_cases =
            opens_suites || cases.is_some() || engine.is_some() || job.identity.engine.is_some();
        let command = if wants_cases
            && self.can_open(entry)
            && let Shape::Suite(invocation) = self.recogniser.shape(entry)
        {
            job.identity.engine = job.identity.engine.or(engine.map(str::to_owned));
            job.uses_shim = true;
            properties.push(("SKIP_RETURN_CODE".into(), json!(Status::Skipped as u8)));
            // The entry's own limit still covers all of its cases together.
            self.shim_command(&job.identity, &entry.test, &invocation, &["--timeout=0".into()])
        } else if self.can_replace(entry) && !(launcher.is_empty() && arguments.is_empty()) {
            // The others come by its name, which CTest's list garbles unless it is UTF-8.
            let rules = entry.test.properties.iter().filter(|(name, _)| RULES.contains(&name.as_str()));
            properties.extend(rules.map(|(name, value)| (name.clone(), value.clone())));
            [launcher, &entry.test.command, arguments].concat()
        } else {
            return job;
        };
        Job { added: Some(AddedTest { name: entry.test.name.clone(), command, properties }), ..job }
    }

    /// Whether the entry, or the selection, names an engine on which a case must pass.
    pub fn is_pinned(&self, entry: &Listed) -> bool {
        entry.identity.engine.is_some() || self.changes.engine.is_some()
    }

    /// Takes the entries that fold out of `positions`. `processes` is shared out by size. Pinned
    /// entries always do: CTest takes "no device" for a pass, and an engine needs only one to pass.
    pub fn batches(
        &self,
        positions: &mut Vec<usize>,
        processes: usize,
        is_isolated: impl Fn(&Listed) -> bool,
        is_name_taken: impl Fn(&str) -> bool,
    ) -> Vec<Job> {
        let least_members = |entry: &Listed| match self.is_pinned(entry) {
            true => Some(1),
            false => (self.changes.folds && !is_isolated(entry)).then_some(2),
        };
        if !self.changes.folds && positions.iter().all(|&at| !self.is_pinned(&self.catalog.entries[at])) {
            return Vec::new();
        }
        let batches = fold::fold(self.catalog, &self.recogniser, positions, least_members, is_name_taken);
        let total: usize = batches.iter().map(|batch| batch.members.len()).sum();
        let share = |batch: &Batch| {
            (processes.saturating_mul(batch.members.len()).saturating_add(total / 2) / total)
                .clamp(1, batch.members.len())
        };
        batches
            .iter()
            .map(|batch| self.batch(batch, if batch.may_spread() { share(batch) } else { 1 }))
            .collect()
    }

    fn batch(&self, batch: &Batch, processes: usize) -> Job {
        let timeout =
            batch.first.test.number("TIMEOUT").or(self.catalog.tree.default_timeout()).unwrap_or(0.0);
        let mut flags =
            vec!["--folded".into(), format!("--timeout={}", timeout.max(0.0)), format!("--jobs={processes}")];
        flags.extend((!self.changes.folds).then(|| "--isolation=case".into()));
        let mut identity = batch.identity.clone();
        identity.engine = identity.engine.or(self.changes.engine.map(str::to_owned));
        let mut properties = batch.properties();
        properties.extend([
            ("TIMEOUT".into(), json!(0)),
            ("SKIP_RETURN_CODE".into(), json!(Status::Skipped as u8)),
        ]);
        properties.extend((processes > 1).then(|| ("PROCESSORS".into(), json!(processes))));
        let command = self.shim_command(&identity, &batch.first.test, &batch.invocation, &flags);
        let pick = |(position, case): &(usize, String)| Pick {
            name: case.clone(),
            reported_as: Some(&self.catalog.entries[*position].test.name)
                .filter(|&name| name != case)
                .cloned(),
        };
        Job {
            identity,
            positions: batch.members.iter().map(|&(position, _)| position).collect(),
            added: Some(AddedTest { name: batch.identity.name.clone(), command, properties }),
            uses_shim: true,
            picks: Some(batch.members.iter().map(pick).collect()),
            is_batch: true,
        }
    }

    /// An entry for one case would pass under that case's name, having run others or none.
    pub fn check_arguments(&self, positions: &[usize]) -> Result<()> {
        let selects = |word: &&String| {
            ["-h", "-l", "-ltc", "--help", "--gtest_repeat=0"].contains(&word.as_str())
                || ["--gtest_filter", "--gtest_flagfile", "--gtest_list_tests", "--list-"]
                    .iter()
                    .any(|start| word.starts_with(start))
        };
        let Some(word) = self.changes.arguments.iter().find(selects) else { return Ok(()) };
        let mut entries = positions.iter().map(|&position| &self.catalog.entries[position]);
        match entries.find(|entry| matches!(self.recogniser.shape(entry), Shape::OneCase(..))) {
            Some(entry) => bail!(
                "{word} after -- would keep {} from running its own case; select with --filter, or see the cases with `hth list`",
                entry.test.name
            ),
            None => Ok(()),
        }
    }

    /// Whether the launcher and the arguments cannot reach an entry that should have them.
    pub fn misses_changes(&self, entry: &Listed) -> bool {
        let has_changes = !(self.changes.launcher.is_empty() && self.changes.arguments.is_empty());
        has_changes && !entry.is_ours && !entry.is_fixture() && !self.can_replace(entry)
    }

    /// CTest adds a fixture by itself, and sets properties by name.
    fn can_replace(&self, entry: &Listed) -> bool {
        let is_unique = self.namesakes.get(entry.test.name.as_str()) == Some(&1);
        is_unique && !entry.is_ours && !entry.is_fixture() && !entry.test.command.is_empty()
    }

    fn can_open(&self, entry: &Listed) -> bool {
        self.can_replace(entry) && !RULES.iter().any(|rule| entry.test.has(rule))
    }

    fn shim_command(
        &self,
        identity: &Identity,
        test: &Test,
        invocation: &Invocation,
        flags: &[String],
    ) -> Vec<String> {
        let mut words = vec![self.shim.clone(), "exec".into()];
        words.extend(identity.flags());
        words.push(format!("--framework={}", choice_name(&invocation.framework)));
        words.extend(invocation.launcher.iter().map(|word| format!("--launcher={word}")));
        words.extend(own_variables(test).map(|name| format!("--ctest-env={name}")));
        words.extend_from_slice(flags);
        words.push("--".into());
        words.extend(
            iter::once(&invocation.executable).chain(&invocation.arguments).map(|&word| word.to_owned()),
        );
        words
    }
}

/// The variables whose whole value the test gives. One that it only extends holds inherited text.
fn own_variables(test: &Test) -> impl Iterator<Item = &str> {
    let steps = test.list("ENVIRONMENT_MODIFICATION").filter_map(|step| step.split_once('='));
    let replaced = steps.filter(|(_, operation)| operation.starts_with("set:"));
    test.list("ENVIRONMENT").filter_map(|text| text.split_once('=')).chain(replaced).map(|(name, _)| name)
}
