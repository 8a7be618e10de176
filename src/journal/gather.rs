//! From the directories that a user names to one set of results.

use std::{collections::HashSet, path::PathBuf};

use anyhow::{Context, Result};

use super::{
    Manifest, RunDir,
    census::{self, Member},
    merge, read_run,
};
use crate::model::{EntryError, EntryResult, RunResults};

/// The latest run of each directory, merged. A directory without results is unproven.
pub fn gather(directories: &[PathBuf]) -> Result<RunResults> {
    let (mut runs, mut results) = (Vec::new(), Vec::new());
    for directory in directories {
        match RunDir::latest(directory)? {
            Some(run) => runs.push(run),
            None => results.push(unproven(
                &directory.display().to_string(),
                vec!["no results here: run the tests first, or name their results directory".into()],
            )),
        }
    }
    for run in runs.iter().filter(|run| run.is_cut_short()) {
        let message = "results may be missing: ctest or lit was stopped, or is still running";
        results.push(unproven(&run.results().display().to_string(), vec![message.into()]));
    }
    results.extend(read_shards(&runs)?);
    Ok(merge(results))
}

/// The latest run of each baseline directory that is not itself the latest run of `current`.
pub fn gather_baseline(directories: &[PathBuf], current: &[PathBuf]) -> Result<RunResults> {
    let real = |run: &RunDir| run.path().canonicalize().ok();
    let current: Vec<_> =
        current.iter().filter_map(|directory| real(&RunDir::latest(directory).ok()??)).collect();
    let earlier = |directory: &PathBuf| {
        let mut runs = RunDir::all(directory)?;
        runs.pop_if(|run| real(run).is_some_and(|path| current.contains(&path)));
        let no_run = || format!("--baseline {} holds no other run to compare with", directory.display());
        runs.pop().with_context(no_run)
    };
    Ok(merge(read_shards(&directories.iter().map(earlier).collect::<Result<Vec<_>>>()?)?))
}

/// The results directory of one task of a run that a cluster carries out.
pub fn task_results(run: &RunDir, index: usize) -> PathBuf {
    run.path().join(format!("task-{index}"))
}

/// The results of all `total` tasks of such a run.
pub(super) fn read_tasks(run: &RunDir, total: usize) -> Result<Vec<EntryResult>> {
    let latest = (1..=total).map(|index| RunDir::latest(&task_results(run, index)));
    let tasks: Vec<_> = latest.filter_map(Result::transpose).collect::<Result<_>>()?;
    let mut results = read_shards(&tasks)?;
    if tasks.is_empty() {
        results.push(unproven(census::OWN_ENTRY, vec![format!("all {total} shards are missing")]));
    }
    Ok(results.into_iter().flat_map(|results| results.entries).collect())
}

struct Split<'a> {
    plans: HashSet<u64>,
    entries: HashSet<String>,
    members: Vec<Member<'a>>,
}

/// The results of each run, then the faults of those that are shards. Shards that have a plan or an
/// entry in common should be one split; another component's may stand beside them.
fn read_shards(runs: &[RunDir]) -> Result<Vec<RunResults>> {
    let (mut results, mut splits) = (Vec::new(), Vec::<Split>::new());
    for run in runs {
        let (mut read, manifest) = (read_run(run)?, Manifest::read(run)?);
        for entry in read.entries.iter_mut().filter(|_| manifest.is_rerun) {
            entry.identity.name = entry.whole_name().to_owned();
            (entry.shard, entry.portion) = (None, None);
        }
        if let Some(own) = manifest.shard {
            let entries = read.entries.iter().map(|entry| entry.whole_name().to_owned()).collect();
            let plan = (own.plan, "it had other entries, options, --timings or HTH_SHARD_ID");
            let meanings = ["it tested another build", "it had another --repeat, --launcher or ROCm version"];
            let marks = [plan].into_iter().chain(own.marks.into_iter().flatten().zip(meanings)).collect();
            let members = vec![Member { shard: own.shard, marks, source: Some(run.results()) }];
            let mut new = Split { plans: [own.plan].into(), entries, members };
            let is_akin =
                |old: &mut Split| old.plans.contains(&own.plan) || !old.entries.is_disjoint(&new.entries);
            for old in splits.extract_if(.., is_akin).collect::<Vec<_>>() {
                new.plans.extend(old.plans);
                new.entries.extend(old.entries);
                new.members.splice(..0, old.members);
            }
            splits.push(new);
        }
        results.push(read);
    }
    let faults: Vec<_> = splits.into_iter().flat_map(|split| census::faults(split.members)).collect();
    results.extend((!faults.is_empty()).then(|| unproven(census::OWN_ENTRY, faults)));
    Ok(results)
}

fn unproven(name: &str, messages: Vec<String>) -> RunResults {
    let mut entry = EntryResult::default();
    entry.identity.name = name.into();
    entry.errors.extend(messages.into_iter().map(EntryError::unproven));
    RunResults { entries: vec![entry] }
}
