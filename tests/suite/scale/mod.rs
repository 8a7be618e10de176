//! Many GPUs and many machines. The GPUs are fixtures; CTest and Slurm are real.

mod cluster;
mod dead_gpu;
mod gpus;
mod pinned_cases;
mod shards;
mod slurm;
mod slurm_resume;
mod therock;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

use hip_test_hierarchy::model::short_digest;
use tempfile::TempDir;

use crate::support::{Project, Ran, hth, repository, run, shared_build, summary, verdicts};

/// The executable of `cases.cc`.
static CASES: LazyLock<String> = LazyLock::new(|| {
    let name = short_digest(include_str!("cases.cc"));
    let directory = shared_build("scale", |directory| {
        if !directory.join(&name).exists() {
            let mut compile = Command::new("c++");
            compile.arg("-std=c++17").arg(repository().join("tests/suite/scale/cases.cc"));
            run(compile.args(["-lgtest_main", "-lgtest", "-pthread", "-o", &name]).current_dir(directory))
                .exits(0);
        }
    });
    directory.join(name).display().to_string()
});

struct Scratch(TempDir);

impl Scratch {
    fn new() -> Self {
        Self(tempfile::Builder::new().prefix("with space 5%a").tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    /// The sorted lines of a file, which need not exist.
    fn lines(&self, name: &str) -> Vec<String> {
        let mut lines: Vec<_> =
            fs::read_to_string(self.path(name)).unwrap_or_default().lines().map(Into::into).collect();
        lines.sort();
        lines
    }

    /// A tree that has never heard of us. `@CASES@` is the executable.
    fn tree(&self, name: &str, tests: &str) -> PathBuf {
        self.write(
            &format!("{name}/CTestTestfile.cmake"),
            &tests.replace("@CASES@", &format!("\"{}\"", *CASES)),
        );
        self.path(name)
    }

    /// The kernel's files for a CPU and these GPUs, by `gfx_target_version`.
    fn topology(&self, versions: &[u32]) -> PathBuf {
        for (node, version) in [0].iter().chain(versions).enumerate() {
            self.write(&format!("nodes/{node}/properties"), &format!("gfx_target_version {version}\n"));
        }
        self.path("nodes")
    }
}

/// The names of the first `count` cases, sorted as [`Scratch::lines`] sorts.
fn each_once(count: usize) -> Vec<String> {
    let mut names: Vec<_> = (0..count).map(|index| format!("Suite.case{index}")).collect();
    names.sort();
    names
}

fn count(directory: &Path, verdict: &str) -> usize {
    verdicts(directory).iter().filter(|line| line.ends_with(&format!(": {verdict}"))).count()
}

fn hth_run(tree: &Path) -> Command {
    let mut command = hth();
    command.args(["run", "-B"]).arg(tree);
    command
}
