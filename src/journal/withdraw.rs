use std::fs;

use anyhow::{Context, Result};

use super::{RunDir, read_entry, record::EXTENSION};
use crate::model::EntryResult;

/// The extension of a file that tells the other entries of a run that a GPU has died.
pub const DEAD_GPU: &str = "dead-gpu";

/// Prepares a run to be taken up again: sets the stale journals aside, and gives the others.
pub fn withdraw(run: &RunDir, is_stale: impl Fn(&EntryResult) -> bool) -> Result<Vec<EntryResult>> {
    let mut kept = Vec::new();
    for file in fs::read_dir(run.path())?.collect::<Result<Vec<_>, _>>()? {
        let path = file.path();
        let done = match path.extension().and_then(|extension| extension.to_str()) {
            Some(DEAD_GPU) => fs::remove_file(&path),
            Some(EXTENSION) => match read_entry(&path)? {
                entry if is_stale(&entry) => fs::rename(&path, path.with_extension("withdrawn")),
                entry => {
                    kept.push(entry);
                    Ok(())
                }
            },
            _ => Ok(()),
        };
        done.with_context(|| format!("cannot withdraw {}", path.display()))?;
    }
    Ok(kept)
}
