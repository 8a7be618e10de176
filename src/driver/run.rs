//! `hth run`: build, select, hand to CTest, report.

use std::path;

use anyhow::{Result, ensure};

use super::{
    build::{Broken, Build, Built},
    catalog::Catalog,
    conclusion::{self, record_fault},
    console::Console,
    failures::Failures,
    history::History,
    options::RunOptions,
    plan::{Changes, Planner},
    rerun::Rerun,
    session::Session,
    shards,
    slurm::{self, Task},
    therock,
};
use crate::{
    buildtree::{Builder, Tree},
    config::Profile,
    journal::{self, RunDir, Timings},
    model::{EntryError, Status},
};

pub fn run(mut options: RunOptions) -> Result<Status> {
    let completed = complete(&mut options);
    let (tree, profile) = match options.tree.open() {
        Ok(opened) => opened,
        Err(error) => return completed.and(Err(error)),
    };
    let own_results = || journal::tree_results(tree.build_root.as_ref().unwrap_or(&tree.directory));
    let results = options.manner.results.clone().map_or_else(own_results, Ok)?;
    if options.spread.resume {
        return completed
            .and_then(|_| slurm::resume(&options, &results, &Console::new(options.manner.verbose)));
    }
    let run = match &completed {
        Ok((_, Some(task))) => task.run.clone(),
        _ => RunDir::create(&results)?,
    };
    let status =
        completed.and_then(|(adopted, task)| carry_out(&options, &adopted, task, &tree, &profile, &run));
    if let Err(error) = &status {
        // Or `hth summary` would show an earlier run, which may be green. The error itself is printed anyway.
        let _ = record_fault(&run, EntryError::unproven(format!("{error:#}")));
    }
    status
}

/// Adds to the options what TheRock's and Slurm's variables say.
fn complete(options: &mut RunOptions) -> Result<(Vec<String>, Option<Task>)> {
    let adopted = therock::adopt(options)?;
    let task = Task::adopt(options)?;
    options.spread.check()?;
    if let Some(root) = &mut options.manner.rocm_path {
        ensure!(root.is_dir(), "--rocm-path {} is not a directory", root.display());
        *root = path::absolute(&root)?;
    }
    Ok((adopted, task))
}

fn carry_out(
    options: &RunOptions,
    adopted: &[String],
    task: Option<Task>,
    tree: &Tree,
    profile: &Profile,
    run: &RunDir,
) -> Result<Status> {
    let RunOptions { selection, manner, spread, .. } = options;
    let console = Console::new(manner.verbose);
    let timings = spread.timings.as_deref().map(Timings::read).transpose()?.unwrap_or_default();
    if !adopted.is_empty() {
        console.say(&format!("note: TheRock's variables give {}", adopted.join(" ")));
    }
    let give_up = |fault| {
        console.finish();
        record_fault(run, fault)?;
        conclusion::print(&journal::read_run(run)?)
    };

    let built = match Builder::new(tree).filter(|_| !manner.no_build) {
        Some(builder) => {
            let (jobs, keep_going) = (manner.jobs(), manner.keep_going);
            Build { builder, selection, console: &console, run, jobs, keep_going }.run(tree, profile)?
        }
        None => Built::Ready(Box::new(Catalog::read(tree, profile)?), Broken::new()),
    };
    let (catalog, broken) = match built {
        Built::Ready(catalog, broken) => (catalog, broken),
        Built::Failed(evidence) => return give_up(EntryError::red(evidence)),
    };
    selection.place.check_components(&catalog)?;

    let changes = Changes {
        opens_suites: manner.cases
            || spread.shard.is_some()
            || selection.filter.is_some()
            || selection.tier.is_some(),
        folds: manner.fold,
        engine: selection.engine.as_deref(),
        launcher: manner.launcher(),
        arguments: &manner.arguments,
    };
    let planner = Planner::new(&catalog, changes)?;
    let mut positions = selection.choose(&catalog);
    planner.check_arguments(&positions)?;
    if let Some(filter) = &selection.filter {
        let hidden = positions.iter().filter(|&&position| planner.hides_cases(&catalog.entries[position]));
        console.note_entries(
            "--filter is held against the names of these, whose cases are out of reach",
            &catalog,
            hidden,
        );
        positions.retain(|&position| planner.may_match(&catalog.entries[position], filter));
    }
    // Stale or missing entries may hide what the user asked for.
    positions
        .extend(broken.keys().filter(|&&position| catalog.entries[position].test.unbuilt_target().is_some()));
    positions.sort_unstable();
    positions.dedup();
    if positions.is_empty() {
        return give_up(EntryError::unproven(selection.explain_emptiness(&catalog)));
    }

    if let Some(tasks) = spread.slurm {
        // The tasks do not build, and would run the old executable.
        return match broken.into_values().next() {
            Some(evidence) => give_up(EntryError::red(evidence)),
            None => slurm::submit(options, tasks.get().into(), run, &console),
        };
    }
    let shard =
        spread.shard.map(|shard| shards::plan(shard, options, &timings, &planner, &catalog, &mut positions));
    if let Some(shard) = shard.as_ref().filter(|_| task.is_some()) {
        slurm::skip_finished(run, shard, &catalog, &mut positions)?;
    }

    let history = History::read(run.results());
    let failures = if options.failed { Failures::read(run.results(), run)? } else { Failures::default() };
    let rerun =
        Rerun { catalog: &catalog, failures: &failures, history: options.changed.then_some(&history) };
    let cases = match options.failed || options.changed {
        true => rerun.narrow(positions, &broken),
        false => positions.into_iter().map(|position| (position, None)).collect(),
    };
    // A filter may leave out failures of any entry.
    let unreached = rerun.left_out(if selection.filter.is_none() { &cases } else { &[] });
    if cases.is_empty() && shard.is_none() {
        let reasons =
            [(options.failed, "failed in the last run"), (options.changed, "has changed since it last ran")];
        let reasons: Vec<_> = reasons.iter().filter(|(given, _)| *given).map(|(_, reason)| *reason).collect();
        return give_up(EntryError::unproven(format!(
            "nothing ran: no selected test {}",
            reasons.join(" or ")
        )));
    }
    Session::new(options, &catalog, &planner, run, &console, history, shard)?.run(cases, unreached, &broken)
}
