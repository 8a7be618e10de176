use std::{fs, io::ErrorKind};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::RunDir;

/// What the starter of a run wants of it. Plain `ctest` writes none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Manifest {
    /// The entries that must leave a journal; without one, the run is not green.
    pub expected: Vec<String>,
    /// Narrows every entry further. An entry may have no match, as long as some entry has one.
    pub filter: Option<String>,
    /// Print the output of passing cases too.
    pub verbose: bool,
}

const FILE: &str = "run.json";

impl Manifest {
    pub fn read(run: &RunDir) -> Result<Self> {
        let path = run.path().join(FILE);
        let parsed = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::default()),
            bytes => bytes.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)),
        };
        parsed.with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn write(&self, run: &RunDir) -> Result<()> {
        let path = run.path().join(FILE);
        fs::write(&path, serde_json::to_vec(self)?)
            .with_context(|| format!("cannot write {}", path.display()))
    }
}
