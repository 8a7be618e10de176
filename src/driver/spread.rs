//! The options that spread a run over several machines.

use std::{num::NonZeroU16, path::PathBuf};

use anyhow::{Result, ensure};
use clap::Args;

use super::options::Words;
use crate::model::Shard;

#[derive(Args)]
#[command(next_help_heading = "Many machines")]
pub struct Spread {
    /// Run part I of N of the cases, counted from 1; `hth summary` merges the parts
    #[arg(long, value_name = "I/N", conflicts_with_all = ["failed", "changed", "slurm"])]
    pub shard: Option<Shard>,
    /// Balance shards and SHARDS by this output of `hth summary --format json`; all must get the same file
    #[arg(long, value_name = "FILE")]
    pub timings: Option<PathBuf>,
    /// Run N shards as a Slurm job array, and merge them
    #[arg(long, value_name = "N", conflicts_with_all = ["failed", "changed"])]
    pub slurm: Option<NonZeroU16>,
    /// Options for sbatch, such as "-p gpu --gres=gpu:1"; may be repeated
    #[arg(long, value_name = "OPTIONS", allow_hyphen_values = true, value_parser = sbatch_options)]
    pub sbatch: Vec<Words>,
    /// Run only what the last run with --slurm is missing
    #[arg(long, conflicts_with_all = ["failed", "changed", "shard"])]
    pub resume: bool,
    /// The run of which this process is a task
    #[arg(long, value_name = "DIR", hide = true)]
    pub slurm_task: Option<PathBuf>,
}

impl Spread {
    pub fn check(&self) -> Result<()> {
        ensure!(self.sbatch.is_empty() || self.uses_slurm(), "--sbatch needs --slurm");
        Ok(())
    }

    pub fn uses_slurm(&self) -> bool {
        self.slurm.is_some() || self.resume || self.slurm_task.is_some()
    }
}

fn sbatch_options(text: &str) -> Result<Words, String> {
    const OURS: [&str; 9] = ["--array", "-a", "--output", "-o", "--chdir", "-D", "--wait", "-W", "--wrap"];
    let words = shlex::split(text).ok_or("a quote is not closed")?;
    match words.iter().filter_map(|word| word.split('=').next()).find(|name| OURS.contains(name)) {
        Some(name) => Err(format!("hth sets {name} itself, or waits by itself; leave it out")),
        None => Ok(words),
    }
}
