//! Hands jobs to CTest, through a derived tree in the run's directory.

use std::{
    collections::{HashMap, HashSet},
    fs,
    io::BufReader,
    path::Path,
    process::Command,
    time::Duration,
};

use anyhow::{Context, Result, ensure};

use super::{
    catalog::{Catalog, Listed},
    console::Console,
    follow::{Follower, Subject},
    interruptible::Interruptible,
    plan::Job,
    resources, therock,
};
use crate::{
    buildtree::{self, DerivedTree, Originals},
    framework,
    journal::{Manifest, RUN_VARIABLE, RunDir},
    model::{EntryError, Evidence, FrameworkKind, Identity, Libraries},
    os::{Exit, Setting, Supervisor},
    rocm::Loading,
    rocm::devices::Masks,
};

/// Where CTest keeps the times by which it starts slow tests first.
const COSTS: &str = "Testing/Temporary/CTestCostData.txt";
const KEPT_COSTS: &str = "ctest-costs.txt";

pub struct Scheduler<'a> {
    pub catalog: &'a Catalog<'a>,
    pub run: &'a RunDir,
    pub console: &'a Console,
    pub supervisor: Supervisor,
    pub processes: usize,
    pub timeout_multiplier: f64,
    pub rocm_path: Option<&'a Path>,
    pub libraries: Libraries,
    pub environment: &'a [Setting],
    /// Leaves out fixtures and the project's hooks.
    pub only_lists: bool,
    pub is_shard: bool,
}

/// What one call of CTest showed beyond the journals.
pub struct Round {
    /// The names of the entries that are red or blocked, fixtures included.
    pub red: HashSet<String>,
    pub failed_shims: Vec<(Identity, Evidence)>,
    pub fault: Option<EntryError>,
}

impl<'a> Scheduler<'a> {
    pub fn new(
        catalog: &'a Catalog,
        run: &'a RunDir,
        console: &'a Console,
        processes: usize,
    ) -> Result<Self> {
        let supervisor = Supervisor::start()?;
        Ok(Self {
            catalog,
            run,
            console,
            supervisor,
            processes,
            timeout_multiplier: 1.0,
            rocm_path: None,
            libraries: Libraries::default(),
            environment: &[],
            only_lists: false,
            is_shard: false,
        })
    }

    pub fn run(&self, jobs: &[Job]) -> Result<Round> {
        for job in jobs {
            job.picks
                .iter()
                .try_for_each(|picks| Manifest::write_picks(self.run, &job.identity.name, picks))?;
        }
        let (derived, subjects, numbers) = self.derive(jobs)?;
        let directory = self.run.path().join("ctest");
        let is_whole = derived.added.is_empty() && numbers.len() == subjects.len();
        let command = derived.write(&directory, (!is_whole).then_some(&numbers), !self.only_lists)?;
        let kept_costs = self.run.results().join(KEPT_COSTS);
        carry_costs(&kept_costs, &directory.join(COSTS));

        let mut command = self.complete(command);
        for name in therock::SHARD_VARIABLES.into_iter().filter(|_| self.is_shard) {
            command.env_remove(name);
        }
        Masks::inherited()
            .repairs()
            .iter()
            .chain(self.environment)
            .try_for_each(|setting| setting.apply(&mut command))?;
        let output = buildtree::merged_output(&mut command)?;
        let mut ctest = self.supervisor.spawn(&mut command).context(buildtree::CANNOT_START)?;
        drop(command); // It holds the pipe open.
        self.console.testing(jobs.len());
        let loading_for = |executable: &Path| self.loading_for(executable);
        let mut follower = Follower::new(
            self.run,
            self.console,
            self.catalog.tree,
            &subjects,
            &loading_for,
            &self.supervisor,
        );
        follower.follow(BufReader::new(Interruptible::new(output, &self.supervisor)))?;
        let exit = loop {
            if self.supervisor.interruption().is_some() {
                ctest.kill();
            }
            match ctest.try_wait()? {
                Some(exit) => break exit,
                None => self.supervisor.pause(Duration::from_millis(2)),
            }
        };
        carry_costs(&directory.join(COSTS), &kept_costs);

        let seen = follower.seen;
        let lost = numbers.iter().filter(|number| !seen.ended.contains(number)).count();
        let fault = match self.stop() {
            Some(stop) => Some(stop),
            None if lost > 0 || exit != Exit::SUCCESS && seen.red.is_empty() => {
                let message =
                    format!("CTest itself failed: it {exit}, with {lost} tests left without a result");
                Some(EntryError::red(Evidence { output: seen.remarks.text(), ..Evidence::saying(message) }))
            }
            None => None,
        };
        let red = seen.red.iter().map(|number| subjects[number - 1].identity.name.clone()).collect();
        Ok(Round { red, failed_shims: seen.failed_shims, fault })
    }

    /// The run's fault, if a signal has asked it to stop.
    pub fn stop(&self) -> Option<EntryError> {
        self.supervisor
            .interruption()
            .map(|signal| EntryError::unproven(format!("the run was stopped by {signal}")))
    }

    /// The derived tree, what each of its numbers stands for, and the numbers to run.
    fn derive<'j>(&'j self, jobs: &'j [Job]) -> Result<(DerivedTree<'j>, Vec<Subject<'j>>, Vec<usize>)> {
        let entries = &self.catalog.entries;
        let (mut derived, mut subjects) = (self.catalog.derived(), Vec::new());
        for (job, added) in jobs.iter().filter_map(|job| Some((job, job.added.as_ref()?))) {
            derived.added.push(added.clone());
            let foreign = (!job.uses_shim).then(|| &entries[job.positions[0]].test);
            subjects.push(Subject { name: &added.name, identity: &job.identity, foreign });
        }
        let originals =
            jobs.iter().filter(|job| job.added.is_none()).map(|job| subjects.len() + job.positions[0] + 1);
        let numbers = (1..=subjects.len()).chain(originals).collect();
        subjects.extend(entries.iter().map(|entry| Subject {
            name: &entry.test.name,
            identity: &entry.identity,
            foreign: (!entry.is_ours).then_some(&entry.test),
        }));

        let needs_fixture = |job: &Job| entries[job.positions[0]].test.has("FIXTURES_REQUIRED");
        if jobs.iter().all(|job| job.is_batch && !needs_fixture(job)) {
            derived.originals = Originals::Dropped;
        } else if jobs.iter().any(|job| job.is_batch) && derived.is_large() {
            let (folded, name) = (folded_positions(jobs), |position: usize| &*entries[position].test.name);
            let others: HashSet<_> = (0..entries.len()).filter(|it| !folded.contains(it)).map(name).collect();
            let idle = folded.into_iter().map(name).filter(|name| !others.contains(name));
            derived.originals = Originals::WithoutProperties(idle.collect());
        }
        let running = jobs.iter().flat_map(|job| &job.positions).map(|&position| &entries[position]);
        derived.resource_file = resources::file_for(running, self.run)?;
        derived.overrides = self.overrides(jobs)?;
        Ok((derived, subjects, numbers))
    }

    /// The run-wide options as properties. The shim reads the same options from the manifest.
    fn overrides(&self, jobs: &[Job]) -> Result<Vec<(&'a str, &'static str, String)>> {
        let (mut overrides, mut environments) = (Vec::new(), HashMap::new());
        let positions: Vec<_> = jobs.iter().flat_map(|job| &job.positions).copied().collect();
        let folded = folded_positions(jobs);
        let opened: HashSet<_> =
            jobs.iter().filter(|job| job.uses_shim).map(|job| job.positions[0]).collect();
        for position in self.catalog.with_fixtures(&positions).into_iter().filter(|it| !folded.contains(it)) {
            let Listed { test, is_ours, .. } = &self.catalog.entries[position];
            if let Some(seconds) = test.number("TIMEOUT").filter(|_| self.timeout_multiplier != 1.0) {
                overrides.push((&*test.name, "TIMEOUT", (seconds * self.timeout_multiplier).to_string()));
            }
            if let Some(executable) = test.command.first().filter(|_| !is_ours && !opened.contains(&position))
            {
                if !environments.contains_key(executable) {
                    environments.insert(executable, self.prepare_foreign(Path::new(executable))?);
                }
                let steps = Some(environments[executable].clone()).filter(|steps| !steps.is_empty());
                overrides.extend(steps.map(|steps| (&*test.name, "ENVIRONMENT_MODIFICATION", steps)));
            }
        }
        Ok(overrides)
    }

    fn loading_for(&self, executable: &Path) -> Result<Loading> {
        Loading::new(self.rocm_path, &self.libraries, executable, |name| std::env::var_os(name))
    }

    /// Does for an executable what the shim would, and returns the changes to its environment.
    fn prepare_foreign(&self, executable: &Path) -> Result<String> {
        let loading = self.loading_for(executable)?;
        let is_test = || framework::detect(executable) != FrameworkKind::Command;
        ensure!(
            loading.stage(executable, None, is_test)? == executable,
            "{} lies beside another installation's DLLs, and would load those; add --cases or --fold to run a copy",
            executable.display()
        );
        Ok(modifications(&loading.settings))
    }

    fn complete(&self, mut command: Command) -> Command {
        // To CTest, disabled tests are no tests. One that it loses is noticed by its number.
        command.args(["--verbose", "--no-tests=ignore", &format!("-j{}", self.processes)]);
        if let Some(seconds) = self.catalog.tree.default_timeout() {
            command.args(["--timeout", &(seconds * self.timeout_multiplier).to_string()]);
        }
        if self.only_lists {
            command.args(["--fixture-exclude-any", ".*"]);
        }
        command.env(RUN_VARIABLE, self.run.path());
        command
    }
}

fn folded_positions(jobs: &[Job]) -> HashSet<usize> {
    jobs.iter().filter(|job| job.is_batch).flat_map(|job| job.positions.iter().copied()).collect()
}

/// As a value of CTest's `ENVIRONMENT_MODIFICATION`.
fn modifications(settings: &[Setting]) -> String {
    let steps = settings.iter().flat_map(|setting| match setting {
        Setting::Set(name, value) => vec![format!("{name}=set:{}", value.display())],
        Setting::Remove(name) => vec![format!("{name}=unset:")],
        Setting::Prepend(name, directories) => directories
            .iter()
            .rev()
            .map(|directory| format!("{name}=path_list_prepend:{}", directory.display()))
            .collect(),
    });
    steps.map(|step| step.replace(';', "\\;")).collect::<Vec<_>>().join(";")
}

/// Copies the times of slow tests; CTest reads the file in quadratic time. They only order tests,
/// so a failure to copy them is no error.
fn carry_costs(from: &Path, to: &Path) {
    let Ok(text) = fs::read_to_string(from) else { return };
    let is_slow = |line: &&str| {
        line.rsplit(' ').next().and_then(|cost| cost.parse().ok()).is_some_and(|cost: f64| cost >= 0.1)
    };
    let slow: String = text
        .lines()
        .take_while(|line| *line != "---")
        .filter(is_slow)
        .flat_map(|line| [line, "\n"])
        .collect();
    let _ = to.parent().map(fs::create_dir_all);
    let _ = fs::write(to, slow + "---\n");
}
