//! Removes old runs. `docs/reports.md` states the rule.

use std::{
    env,
    fs::{self, File},
    io::{self, Read, Seek, Write},
    path::Path,
    time::Duration,
};

use anyhow::{Context, Result};

const KEEP_VARIABLE: &str = "HTH_KEEP_RUNS";
const USUALLY_KEPT: usize = 20;

/// Every process that works in a run holds a shared lock on this file.
pub(super) const LOCK_FILE: &str = "lock";
/// Marks a run that may go on while no process of ours is in it: under plain CTest, or in a queue.
pub(super) const OPEN_FILE: &str = "open";
/// Whoever should have removed that mark was killed, if the run stays untouched for this long.
const ABANDONED_AFTER: Duration = Duration::from_secs(7 * 24 * 3600);

pub(super) fn runs_to_keep() -> Result<usize> {
    let Some(text) = env::var(KEEP_VARIABLE).ok().filter(|text| !text.trim().is_empty()) else {
        return Ok(USUALLY_KEPT);
    };
    let count = text.trim().parse().with_context(|| {
        format!("{KEEP_VARIABLE} is `{text}`; set it to a number of runs, or to 0 to keep them all")
    })?;
    Ok(if count == 0 { usize::MAX } else { count })
}

/// Keeps `run` from being pruned while the file is open.
pub(super) fn hold(run: &Path) -> io::Result<File> {
    let file = File::options().read(true).append(true).create(true).open(run.join(LOCK_FILE))?;
    // Where the file system has no locks, the pruner gets none either, and removes nothing.
    let _ = file.lock_shared();
    Ok(file)
}

/// Adds `id` to the list of runs in the file `order`, and prunes all but the last `keep` of them.
pub(super) fn enrol(order: &Path, runs: &Path, id: &str, keep: usize) -> io::Result<()> {
    let mut file = File::options().read(true).write(true).create(true).truncate(false).open(order)?;
    if file.lock().is_err() {
        return File::options().append(true).open(order)?.write_all(format!("{id}\n").as_bytes());
    }
    let mut before = String::new();
    file.read_to_string(&mut before)?;
    let ids: Vec<_> = before.lines().filter(|known| !["", id].contains(known)).chain([id]).collect();
    let old = ids.len().saturating_sub(keep);
    let kept = ids.iter().enumerate().filter(|&(age, id)| age >= old || !remove(runs, id));
    let after: String = kept.flat_map(|(_, id)| [id, "\n"]).collect();
    file.rewind()?;
    file.write_all(after.as_bytes())?;
    file.set_len(after.len() as u64)
}

/// Whether the run is gone. Only a directory with our lock file is ours to remove.
fn remove(runs: &Path, id: &str) -> bool {
    let run = runs.join(id);
    let is_child = run.file_name().is_some_and(|name| name == id);
    let Ok(lock) = File::options().write(true).open(run.join(LOCK_FILE)) else { return !run.exists() };
    let idle = || fs::metadata(&run).ok()?.modified().ok()?.elapsed().ok();
    let may_go_on = run.join(OPEN_FILE).exists() && idle().is_none_or(|idle| idle < ABANDONED_AFTER);
    if !is_child || may_go_on || lock.try_lock().is_err() {
        return false;
    }
    drop(lock); // NFS cannot remove a directory that holds an open file.
    fs::remove_dir_all(&run).is_ok()
}
