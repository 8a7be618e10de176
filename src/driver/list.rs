//! `hth list`: the hierarchy and its cases. Entries are listed through CTest and the shim, so each
//! gets the environment and the rules that a run would give it.

use std::{
    collections::HashMap,
    io::{self, Write},
};

use anyhow::{Context, Result, bail};
use wildmatch::WildMatch;

use super::{
    catalog::{Catalog, Listed},
    console::Console,
    plan::{Changes, Planner},
    scheduler::Scheduler,
    selection::{Selection, TreeOptions},
};
use crate::{
    journal::{self, Manifest, RunDir},
    model::{CaseResult, EntryResult, Status, Verdict},
    report::{self, text::one_line},
};

pub enum Detail {
    Entries,
    Cases,
    /// Why the cases that match this pattern are selected or not.
    Why(String),
}

pub fn list(options: &TreeOptions, selection: &Selection, detail: &Detail) -> Result<Status> {
    let (tree, profile) = options.open()?;
    let catalog = Catalog::read(&tree, &profile)?;
    selection.place.check_components(&catalog)?;
    let planner = Planner::new(&catalog, Changes { opens_suites: true, ..Changes::default() })?;
    let mut lister = Lister { catalog: &catalog, planner, selection, listings: HashMap::new() };
    let mut positions = selection.choose(&catalog);
    if let Some(filter) = &selection.filter {
        positions.retain(|&position| lister.planner.may_match(&catalog.entries[position], filter));
    }
    match detail {
        Detail::Why(pattern) => return lister.why(pattern),
        Detail::Cases => lister.ask(&positions, None)?,
        Detail::Entries => {}
    }
    let mut entries: Vec<_> = positions.iter().map(|&position| &catalog.entries[position]).collect();
    let has_no_match =
        |entry: &Listed| lister.listing(entry).is_some_and(|it| it.cases.is_empty() && it.errors.is_empty());
    entries.retain(|entry| selection.filter.is_none() || !has_no_match(entry));
    if entries.is_empty() {
        eprintln!("hth: {}", selection.explain_emptiness(&catalog));
        return Ok(Status::Unproven);
    }
    entries.sort_by_cached_key(|entry| path_of(entry));
    report::to_stdout(|out| lister.write_hierarchy(out, &entries))?;
    let is_incomplete = lister.listings.values().any(|listing| !listing.errors.is_empty());
    Ok(if is_incomplete { Status::Unproven } else { Status::Green })
}

/// By entry, for those that run through the shim. A case that would run is `not-run`.
pub(super) fn listings(
    catalog: &Catalog,
    planner: &Planner,
    positions: &[usize],
    manifest: Manifest,
) -> Result<HashMap<String, EntryResult>> {
    let jobs = positions.iter().map(|&position| planner.job(position, None));
    let jobs: Vec<_> = jobs.filter(|job| job.uses_shim).collect();
    if jobs.is_empty() {
        return Ok(HashMap::new());
    }
    let results = tempfile::tempdir().context("cannot make a temporary directory")?;
    let run = RunDir::create(results.path())?;
    let expected = jobs.iter().map(|job| job.identity.name.clone()).collect();
    Manifest { expected, list_only: true, ..manifest }.write(&run)?;
    let console = Console::new(false);
    let mut scheduler = Scheduler::new(catalog, &run, &console, std::thread::available_parallelism()?.get())?;
    scheduler.only_lists = true;
    let fault = scheduler.run(&jobs)?.fault;
    console.finish();
    if let Some(fault) = fault {
        bail!("{}\n{}", fault.evidence.message, fault.evidence.output);
    }
    Ok(journal::read_run(&run)?
        .entries
        .into_iter()
        .map(|entry| (entry.identity.name.clone(), entry))
        .collect())
}

struct Lister<'a> {
    catalog: &'a Catalog<'a>,
    planner: Planner<'a>,
    selection: &'a Selection,
    listings: HashMap<String, EntryResult>,
}

impl Lister<'_> {
    fn ask(&mut self, positions: &[usize], explained: Option<&str>) -> Result<()> {
        let filter = self.selection.filter.as_ref().map(|filter| filter.as_str().to_owned());
        let manifest = Manifest { filter, explained: explained.map(str::to_owned), ..Manifest::default() };
        self.listings = listings(self.catalog, &self.planner, positions, manifest)?;
        Ok(())
    }

    fn listing(&self, entry: &Listed) -> Option<&EntryResult> {
        self.listings.get(&entry.identity.name)
    }

    fn write_hierarchy(&self, out: &mut dyn Write, entries: &[&Listed]) -> io::Result<()> {
        let mut open = Vec::new();
        for entry in entries {
            let path = path_of(entry);
            let shared = path.iter().zip(&open).take_while(|(new, old)| new == old).count();
            for (depth, node) in path.iter().enumerate().skip(shared) {
                write_line(out, depth, node)?;
            }
            let labels: Vec<_> = entry.test.labels().collect();
            let labels = if labels.is_empty() { String::new() } else { format!("  [{}]", labels.join(", ")) };
            let state = self.exclusion(entry).map(|reason| format!("  ({reason})")).unwrap_or_default();
            write_line(out, path.len(), &format!("{}{labels}{state}", entry.test.name))?;
            let cases = self.listing(entry).into_iter().flat_map(|listing| &listing.cases);
            for case in cases.filter(|case| case.name != entry.identity.name) {
                let state = if case.verdict == Verdict::NotRun {
                    String::new()
                } else {
                    format!("  ({})", reason_left_out(case))
                };
                write_line(out, path.len() + 1, &format!("{}{state}", case.name))?;
            }
            open = path;
        }
        Ok(())
    }

    /// Why none of the entry's cases would run, whatever is selected.
    fn exclusion(&self, entry: &Listed) -> Option<String> {
        let listing = self.listing(entry);
        let error =
            listing.and_then(|listing| listing.errors.first()).map(|error| error.evidence.message.clone());
        let own =
            [(entry.test.has("DISABLED"), "disabled in CTest"), (entry.test.command.is_empty(), "not built")];
        let own = own.into_iter().find(|(holds, _)| *holds).map(|(_, reason)| reason.to_owned());
        own.or(error).or_else(|| listing?.excluded.clone())
    }

    /// Green if such a case would run.
    fn why(&mut self, pattern: &str) -> Result<Status> {
        self.ask(&Vec::from_iter(0..self.catalog.entries.len()), Some(pattern))?;
        let (wanted, rules) = (WildMatch::new(pattern), self.selection.rules(self.catalog));
        let (mut lines, mut would_run) = (Vec::new(), false);
        for entry in &self.catalog.entries {
            let admissions: Vec<_> = rules.iter().map(|rule| (&rule.option, (rule.admits)(entry))).collect();
            for case in self.cases_matching(entry, &wanted) {
                let is_selected =
                    case.verdict == Verdict::NotRun && admissions.iter().all(|(_, admits)| *admits);
                would_run |= is_selected;
                let outcome = if is_selected { "selected" } else { "excluded" };
                lines.push((0, format!("{} [{}]: {outcome}", case.name, entry.test.name)));
                let judgement = |&(option, admits): &(&String, bool)| {
                    (1, format!("{option} {} its entry", if admits { "selects" } else { "excludes" }))
                };
                lines.extend(admissions.iter().map(judgement));
                let reasons = case.evidence.iter().flat_map(|evidence| evidence.message.lines());
                lines.extend(reasons.map(|reason| (1, reason.to_owned())));
                if is_selected && lines.last().is_some_and(|(depth, _)| *depth == 0) {
                    lines.push((1, "no rule leaves it out".into()));
                }
            }
        }
        if lines.is_empty() {
            eprintln!(
                "hth: no entry has a case {pattern}; `hth list` shows the cases, and * matches any text"
            );
            for entry in &self.catalog.entries {
                self.exclusion(entry)
                    .inspect(|reason| eprintln!("  not searched: {} ({reason})", entry.test.name));
            }
        }
        report::to_stdout(|out| lines.iter().try_for_each(|(depth, line)| write_line(out, *depth, line)))?;
        Ok(if would_run { Status::Green } else { Status::Unproven })
    }

    /// A case that would run is `not-run`; its message holds the rules that bear on it.
    fn cases_matching(&self, entry: &Listed, wanted: &WildMatch) -> Vec<CaseResult> {
        let cases = self.listing(entry).into_iter().flat_map(|listing| &listing.cases);
        let listed: Vec<_> = cases.filter(|case| wanted.matches(&case.name)).cloned().collect();
        let name = self.planner.case_name(entry).unwrap_or_else(|| entry.test.name.clone());
        if !listed.is_empty() || !(wanted.matches(&name) || wanted.matches(&entry.test.name)) {
            return listed;
        }
        let (is_selected, reason) = match (self.exclusion(entry), &self.selection.filter) {
            (Some(reason), _) => (false, reason),
            (None, Some(filter)) => (filter.selects(&name), filter.ruling("--filter", &name)),
            (None, None) => (true, String::new()),
        };
        vec![CaseResult::because(name, if is_selected { Verdict::NotRun } else { Verdict::Disabled }, reason)]
    }
}

fn reason_left_out(case: &CaseResult) -> String {
    case.evidence.as_ref().map_or(case.verdict.to_string(), |evidence| evidence.message.clone())
}

fn write_line(out: &mut dyn Write, depth: usize, text: &str) -> io::Result<()> {
    writeln!(out, "{}{}", "  ".repeat(depth), one_line(text))
}

/// The nodes above an entry. A tree's groups are its labels `hip-<tree>…`, each of which extends the last.
fn path_of(entry: &Listed) -> Vec<String> {
    let identity = &entry.identity;
    let places =
        [("variant", &identity.variant), ("component", &identity.component), ("scope", &identity.scope)];
    let places = places.into_iter().filter_map(|(kind, name)| Some(format!("{kind} {}", name.as_ref()?)));
    let mut groups = Vec::<&str>::new();
    for label in entry.test.labels().filter(|_| entry.is_ours && identity.component.is_none()) {
        let extends = |group: &str| label.strip_prefix(group).is_some_and(|rest| rest.starts_with('-'));
        let is_root = label.starts_with("hip-") && identity.variant.as_deref() != Some(label);
        if groups.last().map_or(is_root, |group| extends(group)) {
            groups.push(label);
        }
    }
    places.chain(groups.iter().map(|group| format!("group {group}"))).collect()
}
