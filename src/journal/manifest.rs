use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{RunDir, files::read_json};
use crate::model::{Entry, Libraries, Pick, RunShard, short_digest};

/// What the starter of a run wants of it. Plain `ctest` writes none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Manifest {
    /// The entries that must leave a journal; without one, the run is not green.
    pub expected: Vec<String>,
    /// Its starter has not seen its end. A later round or a fixture may be missing, which `expected` hides.
    pub is_unfinished: bool,
    /// The entries that it owed a result and did not run, which `--failed` takes up.
    pub unreached: Vec<String>,
    /// `--failed` or `--changed` chose the entries, so some of an entry's `SHARDS` stand for themselves.
    pub is_rerun: bool,
    /// Narrows every entry further. An entry may have no match, as long as some entry has one.
    pub filter: Option<String>,
    /// Print the output of passing cases too.
    pub verbose: bool,
    /// Journal the cases that would run as `not-run`, and run none.
    pub list_only: bool,
    /// With `list_only`: give each case that matches this pattern the rules that bear on it.
    pub explained: Option<String>,
    /// How often every entry runs; 0 is once too.
    pub rounds: usize,
    /// Words to put before each entry's own launcher.
    pub launcher: Vec<String>,
    /// Arguments to put after each entry's own.
    pub arguments: Vec<String>,
    pub timeout_multiplier: Option<f64>,
    pub rocm_path: Option<PathBuf>,
    pub libraries: Libraries,
    /// The entries that serve others, and so take no filter, launcher or arguments.
    pub fixtures: Vec<String>,
    /// Which part of a whole run this one is.
    pub shard: Option<RunShard>,
    /// Balances the `SHARDS` of entries.
    pub timings: Option<PathBuf>,
    /// The number of shards into which a cluster has split this run; their results lie within it.
    pub tasks: usize,
}

/// The entry that holds the faults of the run itself.
pub const OWN_ENTRY: &str = "hth run";

const FILE: &str = "run.json";

impl Manifest {
    pub fn read(run: &RunDir) -> Result<Self> {
        Ok(read_json(&run.path().join(FILE))?.unwrap_or_default())
    }

    pub fn write(&self, run: &RunDir) -> Result<()> {
        write_json(&run.path().join(FILE), self)
    }

    /// The exact cases that are wanted of one entry, if not all are.
    pub fn read_picks(run: &RunDir, entry: &str) -> Result<Option<Vec<Pick>>> {
        read_json(&picks_file(run, entry))
    }

    pub fn write_picks(run: &RunDir, entry: &str, picks: &[Pick]) -> Result<()> {
        write_json(&picks_file(run, entry), &picks)
    }

    /// Whether entries run as they are declared.
    pub fn is_plain(&self) -> bool {
        self.filter.is_none()
            && self.launcher.is_empty()
            && self.arguments.is_empty()
            && self.rocm_path.is_none()
            && self.libraries.rocm_bin.is_none()
            && self.libraries.extra_bin.is_empty()
    }

    pub fn filter_for(&self, entry: &Entry) -> Option<&str> {
        self.filter.as_deref().filter(|_| !entry.folded && !self.fixtures.contains(&entry.identity.name))
    }

    /// Applies the run-wide options.
    pub fn adjust(&self, entry: &mut Entry) {
        if !self.fixtures.contains(&entry.identity.name) {
            entry.launcher.splice(..0, self.launcher.iter().map(Into::into));
            entry.command.extend(self.arguments.iter().map(Into::into));
        }
        if let Some(factor) = self.timeout_multiplier {
            entry.timeout =
                Duration::try_from_secs_f64(entry.timeout.as_secs_f64() * factor).unwrap_or_default();
        }
        entry.libraries.add(&self.libraries, entry.rocm_path.is_some() && self.rocm_path.is_none());
        entry.rocm_path = self.rocm_path.clone().or(entry.rocm_path.take());
        // A listing passes no case, and is not the worse for it.
        entry.identity.engine.take_if(|_| self.list_only);
    }
}

/// A file for each entry, so that no shim reads the cases of all the others.
fn picks_file(run: &RunDir, entry: &str) -> PathBuf {
    run.path().join(format!("picks-{}.json", short_digest(entry)))
}

fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    fs::write(path, serde_json::to_vec(value)?).with_context(|| format!("cannot write {}", path.display()))
}
