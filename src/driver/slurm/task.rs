//! One task of the job array: `hth run --shard` that keeps what an earlier attempt has finished.

use std::env;

use anyhow::{Context, Result};

use super::{TIMINGS_FILE, remainder::is_finished};
use crate::{
    driver::options::RunOptions,
    journal::{self, Manifest, RunDir},
    model::Shard,
};

pub struct Task {
    pub run: RunDir,
    /// Holds the whole run against pruning.
    _whole: RunDir,
}

impl Task {
    /// `None` unless this process is such a task.
    pub fn adopt(options: &mut RunOptions) -> Result<Option<Self>> {
        let Some(path) = &options.spread.slurm_task else { return Ok(None) };
        let whole = RunDir::at(path, path)?;
        let index = env::var("SLURM_ARRAY_TASK_ID").unwrap_or_default();
        let shard = format!("{index}/{}", Manifest::read(&whole)?.tasks).parse::<Shard>().ok().with_context(|| {
            format!("{} has no shard `{index}`; the tree and its results must be on a file system that all nodes share", path.display())
        })?;
        options.spread.timings = Some(path.join(TIMINGS_FILE)).filter(|file| file.exists());
        let run = RunDir::join(&journal::task_results(&whole, shard.index), "shard")?;
        let task = Self { run, _whole: RunDir::join(path, path)? };
        (options.spread.shard, options.spread.slurm) = (Some(shard), None);
        (options.manner.no_build, options.manner.keep_going) = (true, true);
        Ok(Some(task))
    }
}

pub fn is_complete(whole: &RunDir, index: usize) -> Result<bool> {
    let Some(run) = RunDir::latest(&journal::task_results(whole, index))? else { return Ok(false) };
    Ok(Manifest::read(&run)?.shard.is_some() && journal::read_run(&run)?.entries.iter().all(is_finished))
}
