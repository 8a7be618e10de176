//! Slurm's commands. None needs its accounting database.

use std::{
    collections::BTreeMap,
    io::{Read, Seek},
    process::{Command, Stdio},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};

use crate::os::{Exit, Supervisor};

/// The states from which a task does not come back.
const ENDED: [&str; 9] = [
    "BOOT_FAIL",
    "CANCELLED",
    "COMPLETED",
    "DEADLINE",
    "FAILED",
    "NODE_FAIL",
    "OUT_OF_MEMORY",
    "PREEMPTED",
    "TIMEOUT",
];

/// The state of each task that Slurm still remembers, by its index.
#[derive(Default)]
pub struct States(pub BTreeMap<usize, String>);

impl States {
    pub fn count(&self, state: &str) -> usize {
        self.0.values().filter(|own| *own == state).count()
    }

    pub fn unfinished(&self) -> usize {
        self.0.values().filter(|state| !ENDED.contains(&state.as_str())).count()
    }
}

/// For a job's environment. `None` is unset.
pub type Variables = BTreeMap<String, Option<String>>;

pub struct Queue(pub Supervisor);

impl Queue {
    /// Gives the job as `sbatch --parsable` names it: `ID`, or `ID;CLUSTER`.
    pub fn submit(&self, arguments: &[String], variables: &Variables) -> Result<String> {
        let mut sbatch = Command::new("sbatch");
        for (name, value) in variables {
            match value {
                Some(value) => sbatch.env(name, value),
                None => sbatch.env_remove(name),
            };
        }
        let answer = self.call(sbatch.arg("--parsable").args(arguments))?;
        let is_job = |line: &&str| line.split(';').next().is_some_and(|id| id.parse::<u64>().is_ok());
        let job = answer.lines().map(str::trim).rfind(is_job);
        job.map(Into::into).with_context(|| format!("sbatch named no job: {answer}"))
    }

    pub fn states(&self, job: &str) -> Result<States> {
        let (mut squeue, id) = about("squeue", job);
        squeue.args(["--noheader", "--array", "--states=all", "--format=%K %T", "--jobs", id]);
        let answer = match self.call(&mut squeue) {
            // Slurm forgets a job some minutes after its end.
            Err(error) if error.to_string().contains("Invalid job id") => return Ok(States::default()),
            answer => answer?,
        };
        let task = |line: &str| {
            line.split_once(' ').and_then(|(index, state)| Some((index.parse().ok()?, state.trim().into())))
        };
        Ok(States(answer.lines().filter_map(task).collect()))
    }

    pub fn cancel(&self, job: &str) -> Result<()> {
        let (mut scancel, id) = about("scancel", job);
        self.call(scancel.arg(id)).map(drop)
    }

    /// Ctrl-C does not reach the command, so no job is submitted without our learning its ID.
    fn call(&self, command: &mut Command) -> Result<String> {
        let (program, mut output) = (command.get_program().display().to_string(), tempfile::tempfile()?);
        command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output.try_clone()?);
        let mut child = match self.0.spawn(command) {
            Ok(child) => child,
            Err(error) => {
                bail!("cannot start {program}: {error}; run this on a machine that can submit to Slurm")
            }
        };
        let exit = loop {
            match child.try_wait()? {
                Some(exit) => break exit,
                None => self.0.pause(Duration::from_millis(50)),
            }
        };
        let mut text = Vec::new();
        output.rewind().and_then(|()| output.read_to_end(&mut text))?;
        let text = String::from_utf8_lossy(&text).trim().to_owned();
        ensure!(exit == Exit::SUCCESS, "{program} {exit}: {text}");
        Ok(text)
    }
}

/// The user's own defaults for these commands, such as `SQUEUE_PARTITION`, could hide the job.
fn about<'a>(program: &str, job: &'a str) -> (Command, &'a str) {
    let mut command = Command::new(program);
    let prefix = format!("{}_", program.to_uppercase());
    for (name, _) in
        std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(prefix.as_bytes()))
    {
        command.env_remove(name);
    }
    let (id, cluster) = job.split_once(';').unwrap_or((job, ""));
    command.args((!cluster.is_empty()).then(|| format!("--clusters={cluster}")));
    (command, id)
}
