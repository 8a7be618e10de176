use std::{collections::HashSet, fs};

use anyhow::{Context, Result};

use super::{RunDir, read_entry, record::EXTENSION};

/// The extension of a file that tells the other entries of a run that a GPU has died.
pub const DEAD_GPU: &str = "dead-gpu";
/// Likewise, how many GPUs were visible when the first of them started.
pub const GPU_COUNT: &str = "gpu-count";

/// Prepares a run to be taken up again: sets aside the journals of the entries named in `stale`.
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
