//! Runs the chosen entries: component by component, round by round, and folded where asked.

use std::{
    collections::{HashMap, HashSet},
    env, fs,
    path::Path,
};

use anyhow::Result;
use indexmap::IndexMap;

use super::{
    build::Broken,
    catalog::{Catalog, Listed},
    conclusion::{self, Conclusion, record_error, record_fault},
    console::Console,
    history::History,
    options::RunOptions,
    plan::{Job, Planner},
    scheduler::{Round, Scheduler},
    slurm::EarlierReds,
};
use crate::{
    journal::{self, Manifest, RunDir},
    model::{EntryError, Evidence, Identity, RunShard, Status, Verdict},
    os,
    rocm::Loading,
};

/// An entry's position, and its cases if not all are to run.
pub type Wanted<'a> = (usize, Option<&'a [String]>);

pub struct Session<'a> {
    options: &'a RunOptions,
    planner: &'a Planner<'a>,
    scheduler: Scheduler<'a>,
    history: History,
    manifest: Manifest,
    failed_shims: Vec<(Identity, Evidence)>,
    /// Every job that has run and kept its results.
    done: Vec<Job>,
}

impl<'a> Session<'a> {
    pub fn new(
        options: &'a RunOptions,
        catalog: &'a Catalog,
        planner: &'a Planner,
        run: &'a RunDir,
        console: &'a Console,
        history: History,
        shard: Option<RunShard>,
    ) -> Result<Self> {
        let manner = &options.manner;
        let fixtures = catalog.entries.iter().filter(|entry| entry.is_ours && entry.is_fixture());
        // A mistake is reported once, and not by every entry.
        Loading::new(manner.rocm_path.as_deref(), &manner.libraries, Path::new(""), |_| None)?;
        let mut libraries = manner.libraries.clone().absolute()?;
        let tree = catalog.tree.build_root.as_ref().unwrap_or(&catalog.tree.directory);
        libraries.build_bin =
            libraries.build_bin.or_else(|| Some(tree.join("bin")).filter(|bin| bin.is_dir()));
        let manifest = Manifest {
            filter: options.selection.filter.as_ref().map(|filter| filter.as_str().to_owned()),
            is_rerun: options.failed || options.changed,
            verbose: manner.verbose,
            rounds: manner.repeat.get(),
            launcher: manner.launcher().to_vec(),
            arguments: manner.arguments.clone(),
            timeout_multiplier: manner.timeout_multiplier,
            rocm_path: manner.rocm_path.clone(),
            libraries: libraries.clone(),
            fixtures: fixtures.map(|entry| entry.identity.name.clone()).collect(),
            shard,
            timings: options.spread.timings.as_ref().map(std::path::absolute).transpose()?,
            ..Manifest::default()
        };
        let mut scheduler = Scheduler::new(catalog, run, console, manner.jobs())?;
        scheduler.timeout_multiplier = manner.timeout_multiplier.unwrap_or(1.0);
        scheduler.rocm_path = manner.rocm_path.as_deref();
        scheduler.libraries = libraries;
        scheduler.environment = &manner.environment;
        scheduler.is_shard = manifest.shard.is_some();
        Ok(Self {
            options,
            planner,
            scheduler,
            history,
            manifest,
            failed_shims: Vec::new(),
            done: Vec::new(),
        })
    }

    pub fn run(mut self, mut wanted: Vec<Wanted>, unreached: Vec<String>, broken: &Broken) -> Result<Status> {
        let Scheduler { catalog, run, console, .. } = self.scheduler;
        self.set_aside_broken(&mut wanted, broken)?;
        let missed = wanted.iter().map(|(position, _)| position);
        let missed = missed.filter(|&&position| self.planner.misses_changes(&catalog.entries[position]));
        console.note_entries(
            "these run without the launcher and arguments, as CTest cannot tell them apart",
            catalog,
            missed,
        );

        let stages: Vec<_> = stages(catalog, wanted, self.options.manner.keep_going);
        let stages: Vec<_> = stages.iter().map(|stage| self.jobs(stage)).collect();
        self.note_inherited_filter(&stages);
        let foreign = stages.iter().flatten().filter(|job| !job.uses_shim).map(|job| &job.positions[0]);
        let is_unseen = |entry| self.planner.is_pinned(entry) && self.planner.hides_cases(entry);
        console.note_entries(
            "CTest alone judges these, so they may pass though no case passed on their engine",
            catalog,
            foreign.filter(|&&position| is_unseen(&catalog.entries[position])),
        );
        self.manifest.expected = stages.iter().flatten().map(|job| job.identity.name.clone()).collect();
        (self.manifest.unreached, self.manifest.is_unfinished) = (unreached, true);
        self.manifest.write(run)?;
        // The file system's own clock, which need not be this machine's.
        let started = os::change_stamp(run.path())?;

        let mut stages = stages.into_iter();
        for stage in stages.by_ref() {
            if !self.run_stage(stage)? {
                break;
            }
        }
        // What ends together with a stop runs again, so a task must learn of one that is on its way.
        if self.options.spread.slurm_task.is_some() {
            if self.scheduler.stop().is_none() {
                self.scheduler.supervisor.await_interruption();
                self.scheduler.stop().into_iter().try_for_each(|stop| record_fault(run, stop))?;
            }
            EarlierReds::read(run)?.restore(run)?;
        }
        self.manifest.is_unfinished = false;
        let left: Vec<_> = stages.flatten().collect();
        let entries = left.iter().flat_map(|job| &job.positions).map(|&position| &catalog.entries[position]);
        self.manifest.unreached.extend(entries.map(|entry| entry.identity.name.clone()));
        let left: Vec<_> = left.into_iter().map(|job| job.identity).collect();
        self.stop_expecting(left.iter())?;
        console.finish();

        let conclusion = Conclusion {
            catalog,
            run,
            selection: &self.options.selection,
            jobs: &self.done,
            is_shard: self.scheduler.is_shard,
        };
        let results = conclusion.results(self.failed_shims)?;
        let ran_whole = self.manifest.is_plain() && self.manifest.shard.is_none();
        self.history.learn(catalog, &self.done, &results, ran_whole.then_some(started));
        self.history.write(run.results())?;
        conclusion.print_components(self.planner, &results, &left)?;
        conclusion::print(&results)
    }

    /// An entry whose executable, or whose fixture's, did not build must not run the old one.
    fn set_aside_broken(&self, wanted: &mut Vec<Wanted>, broken: &Broken) -> Result<()> {
        let Scheduler { catalog, run, .. } = self.scheduler;
        let mut kept = Vec::new();
        for (position, cases) in wanted.drain(..) {
            let entry = &catalog.entries[position];
            let has_fixtures = !broken.is_empty() && entry.test.has("FIXTURES_REQUIRED");
            let involved = if has_fixtures { catalog.with_fixtures(&[position]) } else { vec![position] };
            match involved.iter().find_map(|position| broken.get(position)) {
                Some(evidence) => record_error(run, &entry.identity, EntryError::red(evidence.clone()))?,
                None => kept.push((position, cases)),
            }
        }
        *wanted = kept;
        Ok(())
    }

    fn jobs(&self, stage: &[Wanted]) -> Vec<Job> {
        let cases: HashMap<_, _> = stage.iter().copied().collect();
        let mut positions = stage.iter().map(|&(position, _)| position).collect();
        let is_isolated = |entry: &Listed| self.history.isolated.contains(&entry.test.name);
        // An earlier attempt at the same shard may have left a batch.
        let is_taken = |name: &str| journal::read_last(self.scheduler.run, name).is_ok_and(|it| it.is_some());
        let mut jobs = self.planner.batches(&mut positions, self.scheduler.processes, is_isolated, is_taken);
        jobs.extend(positions.iter().map(|position| self.planner.job(*position, cases[position])));
        jobs
    }

    /// The shim ignores it, but a foreign entry gets the environment that plain CTest would give it.
    fn note_inherited_filter(&self, stages: &[Vec<Job>]) {
        let narrowing =
            ["GTEST_FILTER", "GTEST_TOTAL_SHARDS"].into_iter().filter(|name| env::var_os(name).is_some());
        for name in narrowing.filter(|_| stages.iter().flatten().any(|job| !job.uses_shim)) {
            self.scheduler
                .console
                .say(&format!("note: the inherited {name} narrows entries that CTest judges"));
        }
    }

    /// Gives whether the run may go on.
    fn run_stage(&mut self, mut jobs: Vec<Job>) -> Result<bool> {
        let mut is_red = false;
        for _ in 0..self.manifest.rounds {
            let mut rounds = vec![self.scheduler.run(&jobs)?];
            let unfolded = self.unfold_troubled(&mut jobs, &mut rounds[0])?;
            if !unfolded.is_empty() {
                rounds.push(self.scheduler.run(&unfolded)?);
                jobs.extend(unfolded);
            }
            for round in rounds {
                is_red |= !round.red.is_empty();
                self.failed_shims.extend(round.failed_shims);
                if let Some(fault) = round.fault {
                    self.done.extend(jobs);
                    return record_fault(self.scheduler.run, fault).map(|()| false);
                }
            }
        }
        self.done.extend(jobs);
        Ok(!is_red)
    }

    /// Gives back to CTest the cases that a batch could not judge: all of them after a fault outside
    /// any case, which in a process per case would be some case's own.
    fn unfold_troubled(&mut self, jobs: &mut Vec<Job>, round: &mut Round) -> Result<Vec<Job>> {
        let Scheduler { catalog, run, console, .. } = self.scheduler;
        let (mut unfolded, mut dissolved) = (Vec::new(), Vec::new());
        for batch in jobs.iter_mut().filter(|job| job.is_batch && round.fault.is_none()) {
            let name = &batch.identity.name;
            let Some((journal, result)) = journal::read_last(run, name)? else { continue };
            // CTest would take each exit status of 0 for a pass.
            if batch.identity.engine.is_some() && result.counts()[Verdict::Passed] == 0 {
                continue;
            }
            let mut trouble =
                result.errors.first().map(|error| error.evidence.message.lines().next().unwrap_or_default());
            if result.cases.iter().any(|case| case.verdict == Verdict::NotRun) {
                trouble = trouble.or(Some("some cases did not run"));
            }
            let mut judged = HashSet::new();
            match trouble {
                Some(trouble) => {
                    console.say(&format!("note: {name} ran again with a process per case: {trouble}"));
                    fs::rename(&journal, journal.with_extension("withdrawn"))?;
                    round.red.remove(name);
                    round.failed_shims.retain(|(identity, _)| identity.name != *name);
                    dissolved.push(batch.identity.clone());
                }
                None => judged.extend(result.cases.iter().map(|case| case.name.as_str())),
            }
            let is_unjudged =
                |position: &mut usize| !judged.contains(catalog.entries[*position].test.name.as_str());
            unfolded.extend(
                batch.positions.extract_if(.., is_unjudged).map(|position| self.planner.job(position, None)),
            );
        }
        jobs.retain(|job| !job.positions.is_empty());
        if !unfolded.is_empty() {
            self.manifest.expected.extend(unfolded.iter().map(|job| job.identity.name.clone()));
            self.stop_expecting(dissolved.iter())?;
        }
        Ok(unfolded)
    }

    fn stop_expecting<'i>(&mut self, entries: impl Iterator<Item = &'i Identity>) -> Result<()> {
        let names: HashSet<_> = entries.map(|identity| &identity.name).collect();
        self.manifest.expected.retain(|name| !names.contains(name));
        self.manifest.write(self.scheduler.run)
    }
}

/// A run stops only between components, so that CTest still cleans up after its fixtures.
fn stages<'w>(catalog: &Catalog, wanted: Vec<Wanted<'w>>, keep_going: bool) -> Vec<Vec<Wanted<'w>>> {
    let entries = || wanted.iter().map(|&(position, _)| &catalog.entries[position]);
    let homes: HashMap<_, _> =
        entries().map(|entry| (entry.test.name.as_str(), &entry.identity.component)).collect();
    let is_entangled = entries().any(|entry| {
        entry
            .test
            .list("DEPENDS")
            .any(|name| homes.get(name).is_some_and(|&home| *home != entry.identity.component))
    });
    let mut stages = IndexMap::<_, Vec<_>>::new();
    for (position, cases) in wanted {
        let component = catalog.entries[position].identity.component.as_ref();
        stages.entry(component.filter(|_| !keep_going && !is_entangled)).or_default().push((position, cases));
    }
    stages.into_values().collect()
}
