//! `hth run`, `list`, `targets`, `doctor` and `init`, mostly on trees that do not use our modules.

mod after_ctest;
mod building;
mod daily;
mod doctor;
mod fold;
mod init;
mod large;
mod list;
mod properties;
mod reruns;
mod superbuild;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

use tempfile::TempDir;

use crate::support::{self, Project, Ran, hth, repository, run, shared_build};

/// A configured project that does not include our module.
fn foreign(languages: &str, lists: &str) -> Project {
    let project = Project::new("NONE", "");
    let head = format!("cmake_minimum_required(VERSION 3.22)\nproject(p {languages})\nenable_testing()");
    project.write("CMakeLists.txt", &format!("{head}\n{lists}\n"));
    project
}

fn configured(project: Project) -> Project {
    project.configure(&[]).exits(0);
    project
}

fn command(verb: &str, tree: &Path) -> Command {
    let mut command = hth();
    command.arg(verb).arg("-B").arg(tree).env_remove("CTEST_PARALLEL_LEVEL");
    command
}

fn hth_run(project: &Project, arguments: &[&str]) -> Ran {
    run(command("run", &project.build).args(arguments))
}

/// The build of `tests/existing/discovered`.
static DISCOVERED: LazyLock<PathBuf> = LazyLock::new(|| {
    shared_build("discovered", |build| {
        let source = repository().join("tests/existing/discovered");
        run(Command::new("cmake").arg("-GNinja").arg("-S").arg(source).arg("-B").arg(build)).exits(0);
        run(Command::new("cmake").arg("--build").arg(build)).exits(0);
    })
});

/// Runs of the shared tree, with results of their own.
struct Discovered(TempDir);

impl Discovered {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let _ = fs::remove_file(self.0.path().join("trace"));
        let mut command = command("run", &DISCOVERED);
        command.args(["--no-build", "-j1", "--results"]).arg(self.0.path()).args(arguments);
        command.env("TRACE", self.0.path().join("trace"));
        command
    }

    fn run(&self, arguments: &[&str]) -> Ran {
        run(&mut self.command(arguments))
    }

    fn verdicts(&self) -> Vec<String> {
        support::verdicts(self.0.path())
    }

    /// How many processes of the last run reached a traced case.
    fn processes(&self) -> usize {
        fs::read_to_string(self.0.path().join("trace")).unwrap().lines().count()
    }
}
