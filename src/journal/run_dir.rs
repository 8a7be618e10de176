use std::{
    fs::{self, File},
    io::{self, ErrorKind, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result};

use super::prune;

/// Names the run that a shim joins: an ID, or the absolute path of a run's directory.
pub const RUN_VARIABLE: &str = "HTH_RUN";
/// The results directory of a build or install tree, relative to its root.
pub const TREE_RESULTS: &str = "hth/results";

/// The IDs of the runs, oldest first. File times would not survive a copy.
const ORDER_FILE: &str = "runs.txt";

/// `<results>/runs/<id>`: the journals and logs of one run.
#[derive(Clone, Debug)]
pub struct RunDir {
    path: PathBuf,
    /// Keeps a run that this process writes from being pruned.
    _hold: Option<Arc<File>>,
}

impl RunDir {
    pub fn create(results: &Path) -> Result<Self> {
        let now = jiff::Timestamp::now();
        let run =
            Self::join(results, format!("{}-{}", now.strftime("%Y%m%dT%H%M%S%.6fZ"), std::process::id()))?;
        run.set_open(false);
        Ok(run)
    }

    /// Opens a run that several shims share; the first to arrive creates it.
    pub fn join(results: &Path, run: impl AsRef<Path>) -> Result<Self> {
        let run = Self::at(results, run)?;
        let hold = run.make(prune::runs_to_keep()?).with_context(|| {
            format!(
                "cannot write results to {}; name another directory with --results",
                run.results().display()
            )
        })?;
        Ok(Self { _hold: Some(Arc::new(hold)), ..run })
    }

    /// Names a run, which need not exist. `run` is a value of [`RUN_VARIABLE`].
    pub fn at(results: &Path, run: impl AsRef<Path>) -> Result<Self> {
        Ok(Self { path: std::path::absolute(results.join("runs").join(run))?, _hold: None })
    }

    /// The run that started last in a results directory or a tree.
    pub fn latest(directory: &Path) -> Result<Option<Self>> {
        Ok(Self::all(directory)?.pop())
    }

    /// The runs of a results directory or a tree, oldest first; or the run that `directory` is.
    pub fn all(directory: &Path) -> Result<Vec<Self>> {
        let candidates =
            [directory.to_owned(), super::tree_results(directory)?, directory.join(TREE_RESULTS)];
        let Some(results) = candidates.iter().find(|results| results.join(ORDER_FILE).exists()) else {
            let is_run = directory.join(prune::LOCK_FILE).is_file();
            return is_run
                .then(|| Self::at(directory, std::path::absolute(directory)?))
                .into_iter()
                .collect();
        };
        let file = results.join(ORDER_FILE);
        let order = read_locked(&file).with_context(|| format!("cannot read {}", file.display()))?;
        order.lines().filter(|id| !id.is_empty()).map(|id| Self::at(results, id)).collect()
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn results(&self) -> &Path {
        self.path.ancestors().nth(2).unwrap_or(&self.path)
    }

    /// An open run is not pruned even while no process holds it. A shared run starts open.
    pub fn set_open(&self, is_open: bool) {
        // Whoever cannot write here cannot prune here either.
        let mark = self.path.join(prune::OPEN_FILE);
        let _ = if is_open { fs::write(mark, "") } else { fs::remove_file(mark) };
    }

    /// Plain CTest and lit do not say which entries they will run. Their runs, whose IDs end in their
    /// names, are whole only once their summary has closed them.
    pub fn is_cut_short(&self) -> bool {
        let id = self.path.file_name().unwrap_or_default().to_string_lossy();
        (id.ends_with("-ctest") || id.ends_with("-lit")) && self.path.join(prune::OPEN_FILE).exists()
    }

    fn make(&self, runs_to_keep: usize) -> io::Result<File> {
        let runs = self.path.parent().unwrap_or(&self.path);
        fs::create_dir_all(runs)?;
        match fs::create_dir(&self.path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => return prune::hold(&self.path),
            other => other?,
        }
        let hold = prune::hold(&self.path)?;
        self.set_open(true);
        let id = self.path.file_name().unwrap_or_default().to_string_lossy();
        prune::enrol(&self.results().join(ORDER_FILE), runs, &id, runs_to_keep)?;
        Ok(hold)
    }
}

/// Pruning rewrites the file in place.
fn read_locked(path: &Path) -> io::Result<String> {
    let (mut file, mut text) = (File::open(path)?, String::new());
    let _ = file.lock_shared();
    file.read_to_string(&mut text).map(|_| text)
}
