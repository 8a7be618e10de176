//! Changes to a run that is taken up again.

use std::{collections::HashSet, fs};

use anyhow::{Context, Result};

use super::{Journal, RunDir, read::journals_of, read_entry, record::EXTENSION};
use crate::model::EntryResult;

/// The extension of a file that tells the other entries of a run that a GPU has died.
pub const DEAD_GPU: &str = "dead-gpu";
/// Likewise, how many GPUs were visible when the first of them started.
pub const GPU_COUNT: &str = "gpu-count";

/// Sets aside the journals of the entries named in `stale`.
pub fn withdraw(run: &RunDir, stale: &HashSet<&str>) -> Result<()> {
    for file in fs::read_dir(run.path())?.collect::<Result<Vec<_>, _>>()? {
        let path = file.path();
        let done = match path.extension().and_then(|extension| extension.to_str()) {
            Some(DEAD_GPU | GPU_COUNT) => fs::remove_file(&path),
            Some(EXTENSION) if stale.contains(&*read_entry(&path)?.identity.name) => {
                fs::rename(&path, path.with_extension("withdrawn"))
            }
            _ => Ok(()),
        };
        done.with_context(|| format!("cannot withdraw {}", path.display()))?;
    }
    Ok(())
}

/// Lets `add` put more into each journal, whose shim must have ended.
pub fn amend(run: &RunDir, mut add: impl FnMut(&EntryResult, &mut Journal) -> Result<()>) -> Result<()> {
    for path in journals_of(run)? {
        let mut journal = Journal::reopen(&path)?;
        add(&read_entry(&path)?, &mut journal)?;
        journal.flush()?;
    }
    Ok(())
}
