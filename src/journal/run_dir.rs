use std::{
    fs::{self, File},
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

/// Names the run that a shim joins: an ID, or the absolute path of a run's directory.
pub const RUN_VARIABLE: &str = "HTH_RUN";
/// The results directory of a build or install tree, relative to its root.
pub const TREE_RESULTS: &str = "hth/results";

/// The IDs of the runs, oldest first. File times would not survive a copy.
const ORDER_FILE: &str = "runs.txt";

/// `<results>/runs/<id>`: the journals and logs of one run.
#[derive(Clone, Debug)]
pub struct RunDir(PathBuf);

impl RunDir {
    pub fn create(results: &Path) -> Result<Self> {
        let now = jiff::Timestamp::now();
        Self::join(results, format!("{}-{}", now.strftime("%Y%m%dT%H%M%S%.6fZ"), std::process::id()))
    }

    /// Opens a run that several shims share; the first to arrive creates it.
    pub fn join(results: &Path, run: impl AsRef<Path>) -> Result<Self> {
        let run = Self::at(results, run)?;
        run.make().with_context(|| {
            format!(
                "cannot write results to {}; name another directory with --results",
                run.results().display()
            )
        })?;
        Ok(run)
    }

    /// Names a run, which need not exist. `run` is a value of [`RUN_VARIABLE`].
    pub fn at(results: &Path, run: impl AsRef<Path>) -> Result<Self> {
        Ok(Self(std::path::absolute(results.join("runs").join(run))?))
    }

    /// The run that started last in a results directory or a tree.
    pub fn latest(directory: &Path) -> Result<Option<Self>> {
        Ok(Self::all(directory)?.pop())
    }

    /// The runs of a results directory or a tree, oldest first.
    pub fn all(directory: &Path) -> Result<Vec<Self>> {
        let candidates = [directory.to_owned(), directory.join(TREE_RESULTS)];
        let Some(results) = candidates.iter().find(|results| results.join(ORDER_FILE).exists()) else {
            return Ok(Vec::new());
        };
        let file = results.join(ORDER_FILE);
        let order = fs::read_to_string(&file).with_context(|| format!("cannot read {}", file.display()))?;
        order.lines().filter(|id| !id.is_empty()).map(|id| Self::at(results, id)).collect()
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn results(&self) -> &Path {
        self.0.ancestors().nth(2).unwrap_or(&self.0)
    }

    fn make(&self) -> std::io::Result<()> {
        fs::create_dir_all(self.0.parent().unwrap_or(&self.0))?;
        match fs::create_dir(&self.0) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(()),
            other => other?,
        }
        let line = format!("{}\n", self.0.file_name().unwrap_or_default().display());
        File::options()
            .create(true)
            .append(true)
            .open(self.results().join(ORDER_FILE))?
            .write_all(line.as_bytes())
    }
}
