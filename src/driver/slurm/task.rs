//! One task of the job array: `hth run --shard` that keeps what an earlier attempt has finished.

use std::{collections::HashSet, env};

use anyhow::{Context, Result};

use super::TIMINGS_FILE;
use crate::{
    driver::{OWN_ENTRY, catalog::Catalog, fold, options::RunOptions},
    journal::{self, Manifest, RunDir},
    model::{EntryResult, RunShard, Shard, Status, Verdict},
    os::STOP_DELAY,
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

    /// Takes the entries that need not run again out of `positions`.
    pub fn skip_finished(
        &self,
        plan: &RunShard,
        catalog: &Catalog,
        positions: &mut Vec<usize>,
    ) -> Result<()> {
        let earlier = Manifest::read(&self.run)?;
        let is_same = earlier.rounds <= 1 && earlier.shard.is_some_and(|shard| shard.plan == plan.plan);
        let entries = journal::read_run(&self.run)?.entries;
        let stopped = entries.iter().rfind(|entry| entry.identity.name == OWN_ENTRY).map(|own| own.started);
        let is_stale =
            |entry: &&EntryResult| !is_same || !is_finished(entry) || may_be_casualty(entry, stopped);
        // An entry has two journals if its shim was killed.
        let stale: HashSet<_> = entries.iter().filter(is_stale).map(|entry| &*entry.identity.name).collect();
        journal::withdraw(&self.run, &stale)?;
        let kept: Vec<_> = entries.iter().filter(|entry| !stale.contains(&*entry.identity.name)).collect();
        let batches = kept.iter().filter(|entry| entry.identity.name.ends_with(fold::SUFFIX));
        let folded = batches.flat_map(|batch| &batch.cases).map(|case| &case.name);
        let done: HashSet<_> = kept.iter().map(|entry| &entry.identity.name).chain(folded).collect();
        positions.retain(|&position| !done.contains(&catalog.entries[position].identity.name));
        Ok(())
    }
}

/// Red is a result too; `--resume` is not a second chance for it.
fn is_finished(entry: &EntryResult) -> bool {
    let is_unproven =
        entry.counts().any(Verdict::is_unproven) || entry.errors.iter().any(|error| error.unproven);
    !is_unproven && entry.identity.name != OWN_ENTRY
}

/// It ended red as its task was stopped, and a test can fail in any way of a signal to its helpers.
fn may_be_casualty(entry: &EntryResult, stopped: Option<f64>) -> bool {
    let is_close = |stopped| entry.started + entry.seconds + 2.0 * STOP_DELAY.as_secs_f64() > stopped;
    entry.status() == Status::Red && stopped.is_some_and(is_close)
}

pub fn is_complete(whole: &RunDir, index: usize) -> Result<bool> {
    let Some(run) = RunDir::latest(&journal::task_results(whole, index))? else { return Ok(false) };
    Ok(Manifest::read(&run)?.shard.is_some() && journal::read_run(&run)?.entries.iter().all(is_finished))
}
