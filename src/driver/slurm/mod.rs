//! `hth run --slurm`: a job array with a task for each shard. Only the tasks' journals decide the
//! result, since Slurm calls a cancelled task neither failed nor passed.

mod earlier_reds;
mod queue;
mod remainder;
mod task;

use std::{
    env,
    fs::{File, TryLockError},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
pub use earlier_reds::EarlierReds;
pub use remainder::skip_finished;
use serde::{Deserialize, Serialize};
pub use task::Task;

use self::queue::{Queue, States, Variables};
use super::{conclusion, console::Console, options::RunOptions, therock::CHOOSING_VARIABLES};
use crate::{
    journal::{self, Manifest, RunDir, SPLIT_VARIABLE, Timings},
    model::Status,
    os::{self, Supervisor},
    report,
};

const SUBMISSION_FILE: &str = "slurm.json";
const TIMINGS_FILE: &str = "timings.json";

/// Asking more often would burden a large cluster's controller.
const LONGEST_PAUSE: Duration = Duration::from_secs(15);
/// How long the controller may fail to answer, as it does while it restarts.
const LONGEST_SILENCE: Duration = Duration::from_secs(600);
/// Slurm gives a cancelled task 30 s by default before it kills it.
const LONGEST_FAREWELL: Duration = Duration::from_secs(45);

/// All that `--resume` needs.
#[derive(Serialize, Deserialize)]
struct Submission {
    directory: PathBuf,
    /// The arguments of `hth run`.
    arguments: Vec<String>,
    #[serde(default)]
    variables: Variables,
    sbatch: Vec<String>,
    job: Option<String>,
}

pub fn submit(options: &RunOptions, tasks: usize, run: &RunDir, console: &Console) -> Result<Status> {
    let filter = options.selection.filter.as_ref().map(|filter| filter.as_str().to_owned());
    let manifest = Manifest { tasks, filter, ..Manifest::default() };
    // A copy, so that the last task and a resumed one see what the first did.
    let timings = match &options.spread.timings {
        Some(file) => Some(Timings::read(file).and_then(|_| Ok(std::fs::read(file)?))?),
        None => last_timings(run, &manifest),
    };
    timings.iter().try_for_each(|json| journal::replace_file(&run.path().join(TIMINGS_FILE), json))?;
    manifest.write(run)?;

    let word = |word: std::ffi::OsString| word.into_string().ok().context("--slurm needs arguments in UTF-8");
    let submission = Submission {
        directory: env::current_dir()?,
        arguments: env::args_os().skip(2).map(word).collect::<Result<_>>()?,
        variables: CHOOSING_VARIABLES
            .into_iter()
            .chain([SPLIT_VARIABLE])
            .map(|name| (name.into(), env::var(name).ok()))
            .collect(),
        sbatch: options.spread.sbatch.concat(),
        job: None,
    };
    let _turn = take_turn(run, console)?;
    Array::new(run, tasks, submission, console)?.carry_out()
}

/// Takes up the latest run on the cluster again: waits if its job is still queued, then submits the
/// tasks that lack results.
pub fn resume(options: &RunOptions, results: &Path, console: &Console) -> Result<Status> {
    let run = RunDir::all(results)?.into_iter().rfind(|run| run.path().join(SUBMISSION_FILE).exists());
    let run = run.with_context(|| format!("{} has no run of --slurm to resume", results.display()))?;
    let run = RunDir::join(results, run.path())?;
    let _turn = take_turn(&run, console)?;
    let mut submission: Submission =
        journal::read_json(&run.path().join(SUBMISSION_FILE))?.context("the run is gone")?;
    let tasks = Manifest::read(&run)?.tasks;
    ensure!(
        options.spread.slurm.is_none_or(|given| usize::from(given.get()) == tasks),
        "the run to resume has {tasks} shards; leave --slurm out"
    );
    if !options.spread.sbatch.is_empty() {
        submission.sbatch = options.spread.sbatch.concat();
    }
    let words = os::shell_words(submission.arguments.iter().map(AsRef::as_ref));
    console.say(&format!("resuming `hth run {words}`, with those options alone"));
    Array::new(&run, tasks, submission, console)?.carry_out()
}

/// Two processes that followed one run would both submit what it lacks.
fn take_turn(run: &RunDir, console: &Console) -> Result<File> {
    let path = run.path().join("slurm.lock");
    let file = File::create(&path).with_context(|| format!("cannot write {}", path.display()))?;
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        console.say("waiting for another hth that is following this run");
        file.lock()?;
    }
    Ok(file)
}

fn last_timings(run: &RunDir, manifest: &Manifest) -> Option<Vec<u8>> {
    let is_alike = |old: Manifest| old.tasks > 0 && old.filter == manifest.filter;
    let earlier = RunDir::all(run.results()).ok()?.into_iter().rev();
    let mut alike = earlier.filter(|old| Manifest::read(old).is_ok_and(is_alike));
    // One that was cut short would make the entries that it never reached look quick.
    alike.find_map(|old| {
        let results = journal::gather(&[old.path().into()]).ok()?;
        results.errors().all(|(_, error)| !error.unproven).then(|| report::to_json(&results).ok())?
    })
}

struct Array<'a> {
    run: &'a RunDir,
    tasks: usize,
    submission: Submission,
    queue: Queue,
    console: &'a Console,
}

impl<'a> Array<'a> {
    fn new(run: &'a RunDir, tasks: usize, submission: Submission, console: &'a Console) -> Result<Self> {
        Ok(Self { run, tasks, submission, queue: Queue(Supervisor::start()?), console })
    }

    fn carry_out(mut self) -> Result<Status> {
        self.run.set_open(true);
        if let Some(job) = &self.submission.job {
            self.follow(job)?;
        }
        let (mut missing, mut states) = (self.missing()?, States::default());
        if !missing.is_empty() && self.queue.0.interruption().is_none() {
            let job = self.send(&missing)?;
            self.console.say(&format!("submitted job {job}: {} of {} shards", missing.len(), self.tasks));
            states = self.follow(&job)?;
            missing = self.missing()?;
        }
        // It stays open, and so unpruned, while there is something to resume.
        self.run.set_open(!missing.is_empty());
        self.console.finish();
        for index in &missing {
            let state = states.0.get(index).map_or("gone", String::as_str);
            let log = Some(self.run.path().join(format!("task-{index}.log"))).filter(|log| log.exists());
            let log = log.map(|log| format!("; see {}", log.display())).unwrap_or_default();
            self.console
                .say(&format!("shard {index}/{} is incomplete: its task is {state}{log}", self.tasks));
        }
        if !missing.is_empty() {
            self.console.say("`hth run --resume` runs only what is missing");
        }
        let results = journal::gather(&[self.run.path().into()])?;
        if missing.is_empty() && results.errors().any(|(_, error)| error.unproven) {
            self.console
                .say("the shards do not fit together, as after a rebuild; start a new run with --slurm");
        }
        conclusion::print(&results)
    }

    fn missing(&self) -> Result<Vec<usize>> {
        let mut missing = Vec::new();
        for index in 1..=self.tasks {
            missing.extend((!task::is_complete(self.run, index)?).then_some(index));
        }
        Ok(missing)
    }

    /// Our options come last, and so beat the user's.
    fn send(&mut self, indices: &[usize]) -> Result<String> {
        let Submission { directory, arguments, variables, sbatch, .. } = &self.submission;
        let (hth, run) = (env::current_exe()?.display().to_string(), self.run.path().display().to_string());
        let task = format!("--slurm-task={run}");
        let words = ["exec", &hth, "run", &task].into_iter().chain(arguments.iter().map(String::as_str));
        let runs =
            indices.chunk_by(|a, b| a + 1 == *b).map(|run| format!("{}-{}", run[0], run[run.len() - 1]));
        let ours = [
            format!("--array={}", runs.collect::<Vec<_>>().join(",")),
            format!("--chdir={}", directory.display()),
            format!("--output={}/task-%a.log", run.replace('%', "%%")),
            format!("--wrap={}", shlex::try_join(words)?),
        ];
        let job = self.queue.submit(&[&["--job-name=hth".into()], &sbatch[..], &ours].concat(), variables)?;
        self.submission.job = Some(job.clone());
        let saved = journal::replace_json(&self.run.path().join(SUBMISSION_FILE), &self.submission);
        saved.inspect_err(|_| drop(self.queue.cancel(&job))).map(|()| job)
    }

    /// Waits until no task of the job is left, and cancels them on a signal.
    fn follow(&self, job: &str) -> Result<States> {
        let (started, mut heard) = (Instant::now(), Instant::now());
        let (mut cancelled, mut shown) = (None::<Instant>, String::new());
        loop {
            if let (Some(signal), None) = (self.queue.0.interruption(), cancelled) {
                self.console.say(&format!("cancelling job {job} after {signal}"));
                self.queue.cancel(job)?;
                cancelled = Some(Instant::now());
            }
            let is_overdue = cancelled.is_some_and(|since| since.elapsed() > LONGEST_FAREWELL);
            match self.queue.states(job) {
                Ok(states) if states.unfinished() == 0 || is_overdue => return Ok(states),
                Ok(states) => {
                    heard = Instant::now();
                    self.show(job, &states, &mut shown);
                }
                Err(error) if is_overdue || heard.elapsed() > LONGEST_SILENCE => {
                    bail!("{error:#}\njob {job} may still run; `hth run --resume` takes it up again")
                }
                Err(_) => {}
            }
            let pause = (cancelled.unwrap_or(started).elapsed() / 10)
                .clamp(Duration::from_millis(250), LONGEST_PAUSE);
            let until = Instant::now() + pause;
            while Instant::now() < until && (cancelled.is_some() || self.queue.0.interruption().is_none()) {
                self.queue.0.pause(until.saturating_duration_since(Instant::now()));
            }
        }
    }

    fn show(&self, job: &str, states: &States, shown: &mut String) {
        let (waiting, left) = (states.count("PENDING"), states.unfinished());
        let (running, ended) = (left - waiting, self.tasks.saturating_sub(left));
        let line = format!("job {job}: {waiting} waiting, {running} running, {ended} ended");
        if line != *shown {
            self.console.progress(&line);
            *shown = line;
        }
    }
}
