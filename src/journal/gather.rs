//! From the directories that a user names to one set of results.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{RunDir, merge, read_run};
use crate::model::{EntryError, EntryResult, RunResults};

/// The latest run of each directory, merged. A directory without results is unproven.
pub fn gather(directories: &[PathBuf]) -> Result<RunResults> {
    let mut runs = Vec::new();
    for directory in directories {
        runs.push(match RunDir::latest(directory)? {
            Some(run) => read_run(&run)?,
            None => {
                unproven(directory, "no results here: run the tests first, or name their results directory")
            }
        });
    }
    Ok(merge(runs))
}

/// The latest run of each baseline directory that is not itself the latest run of `current`.
pub fn gather_baseline(directories: &[PathBuf], current: &[PathBuf]) -> Result<RunResults> {
    let real = |run: &RunDir| run.path().canonicalize().ok();
    let current: Vec<_> =
        current.iter().filter_map(|directory| real(&RunDir::latest(directory).ok()??)).collect();
    let read = |directory: &PathBuf| {
        let mut runs = RunDir::all(directory)?;
        runs.pop_if(|run| real(run).is_some_and(|path| current.contains(&path)));
        let no_run = || format!("--baseline {} holds no other run to compare with", directory.display());
        read_run(&runs.pop().with_context(no_run)?)
    };
    Ok(merge(directories.iter().map(read).collect::<Result<_>>()?))
}

fn unproven(directory: &Path, message: &str) -> RunResults {
    let mut entry = EntryResult::default();
    entry.identity.name = directory.display().to_string();
    entry.errors.push(EntryError::unproven(message));
    RunResults { entries: vec![entry] }
}
