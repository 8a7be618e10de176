//! The end of a run: what only the whole can show, and the report.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use indexmap::IndexMap;

use super::{
    catalog::Catalog,
    follow::log_file,
    plan::{Job, Planner},
    selection::Selection,
};
use crate::{
    journal::{self, Journal, OWN_ENTRY, RunDir},
    model::{EntryError, EntryResult, Evidence, Identity, RunResults, Status, Verdict},
    report::{self, Format},
};

pub fn record_error(run: &RunDir, identity: &Identity, error: EntryError) -> Result<()> {
    let mut journal = Journal::create(run, identity, None)?;
    journal.error(error)?;
    journal.finish().map(drop)
}

/// Faults of the run go into the journal too, so that `hth summary` cannot disagree.
pub fn record_fault(run: &RunDir, fault: EntryError) -> Result<()> {
    record_error(run, &Identity { name: OWN_ENTRY.into(), ..Identity::default() }, fault)
}

pub fn print(results: &RunResults) -> Result<Status> {
    report::print(Format::Text, results)?;
    Ok(results.status())
}

pub struct Conclusion<'a> {
    pub catalog: &'a Catalog<'a>,
    pub run: &'a RunDir,
    pub selection: &'a Selection,
    pub jobs: &'a [Job],
    /// The other shards may have all the cases that pass.
    pub is_shard: bool,
}

impl Conclusion<'_> {
    pub fn results(&self, mut failed_shims: Vec<(Identity, Evidence)>) -> Result<RunResults> {
        let results = journal::read_run(self.run)?;
        let explains_failure = |entry: &&EntryResult| entry.started > 0.0 && is_bad(entry.status());
        let explained: HashSet<_> =
            results.entries.iter().filter(explains_failure).map(|it| &it.identity.name).collect();
        failed_shims.retain(|(identity, _)| !explained.contains(&identity.name));
        let hollowness = self.hollowness(&results);
        if failed_shims.is_empty() && hollowness.is_none() {
            return Ok(results);
        }
        for (identity, evidence) in failed_shims {
            record_error(self.run, &identity, EntryError::red(evidence))?;
        }
        hollowness.into_iter().try_for_each(|fault| record_fault(self.run, fault))?;
        journal::read_run(self.run)
    }

    /// A fixture that passes proves nothing about the tests that it serves.
    fn hollowness(&self, results: &RunResults) -> Option<EntryError> {
        let fixtures = self.catalog.entries.iter().filter(|entry| entry.is_fixture());
        let mut fixtures: HashSet<_> = fixtures.map(|entry| &entry.identity.name).collect();
        for job in self.jobs.iter().filter(|_| self.selection.filter.is_none()) {
            fixtures.remove(&job.identity.name);
        }
        let mut cases =
            results.cases().filter(|(entry, _)| !fixtures.contains(&entry.identity.name)).peekable();
        let is_empty = cases.peek().is_none();
        if cases.any(|(_, case)| case.verdict == Verdict::Passed) || results.status() == Status::Red {
            return None;
        }
        match (&self.selection.engine, &self.selection.filter) {
            _ if results.errors().next().is_some() => None,
            (_, Some(filter)) if is_empty && !self.is_shard => Some(EntryError::unproven(format!(
                "--filter {} selects no case; `hth list` shows the cases",
                filter.as_str()
            ))),
            (Some(engine), _) if !is_empty && !self.is_shard => {
                Some(EntryError::red(Evidence::saying(format!("no case passed on the engine {engine}"))))
            }
            _ => (results.status() == Status::Green && !self.is_shard)
                .then(|| EntryError::unproven("only fixtures passed")),
        }
    }

    /// One line for each component, and hints. `left` did not start.
    pub fn print_components(&self, planner: &Planner, results: &RunResults, left: &[Identity]) -> Result<()> {
        let homes: HashMap<_, _> =
            self.jobs.iter().map(|job| (&job.identity.name, &job.identity.component)).collect();
        let mut statuses = IndexMap::<Option<&str>, Vec<Status>>::new();
        for job in self.jobs {
            statuses.entry(job.identity.component.as_deref()).or_default();
        }
        for entry in &results.entries {
            let component = homes.get(&entry.identity.name).copied().unwrap_or(&entry.identity.component);
            statuses.entry(component.as_deref()).or_default().push(entry.status());
        }
        let name = |component: Option<&str>| component.unwrap_or(self.catalog.project_name()).to_owned();
        let mut lines = self.hints(planner, results);
        for (component, statuses) in statuses {
            let log = Some(self.run.path().join(log_file(component))).filter(|log| log.exists());
            let verdict = match statuses {
                _ if statuses.iter().copied().any(is_bad) => {
                    format!("FAIL (see {})", log.as_deref().unwrap_or(self.run.path()).display())
                }
                _ if statuses.contains(&Status::Green) && !results.only_fixtures_passed() => "PASS".into(),
                _ => "SKIP (no case passed or failed)".into(),
            };
            lines.push(format!("{}: {verdict}", name(component)));
        }
        for stage in left.chunk_by(|a, b| a.component == b.component) {
            lines.push(format!("{}: NOT RUN (--keep-going runs it)", name(stage[0].component.as_deref())));
        }
        Ok(report::to_stdout(|out| lines.iter().try_for_each(|line| writeln!(out, "{line}")))?)
    }

    fn hints(&self, planner: &Planner, results: &RunResults) -> Vec<String> {
        let entries =
            |job: &'_ Job| job.positions.clone().into_iter().map(|position| &self.catalog.entries[position]);
        let mut hints = Vec::new();
        if self.is_shard && results.counts().total() + results.errors().count() == 0 {
            hints.push(
                "note: the other shards hold all the cases, so this one proves nothing by itself".into(),
            );
        }
        if let Some(filter) = self.selection.filter.as_ref().filter(|_| !self.is_shard) {
            let own_names: Vec<_> =
                self.jobs.iter().flat_map(entries).filter_map(|entry| planner.case_name(entry)).collect();
            let names = results.cases().map(|(_, case)| &case.name).chain(&own_names);
            let idle = filter.idle_patterns(&names.map(String::as_str).collect::<Vec<_>>());
            hints.extend(idle.iter().map(|pattern| format!("note: the pattern {pattern} selects no case")));
        }
        let red = results.entries.iter().filter(|entry| entry.status() == Status::Red);
        let red: HashSet<_> = red.map(|entry| &entry.identity.name).collect();
        let judged_whole = self.jobs.iter().filter(|job| !job.uses_shim && red.contains(&job.identity.name));
        if judged_whole
            .flat_map(entries)
            .any(|entry| planner.case_name(entry).is_none() && !entry.test.command.is_empty())
        {
            hints.push("note: --cases gives each case of a failed executable its own verdict".into());
        }
        hints
    }
}

fn is_bad(status: Status) -> bool {
    !matches!(status, Status::Green | Status::Skipped)
}
