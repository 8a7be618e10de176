//! The conformance executables, and `hth exec` on cases that a test writes itself.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    thread,
    time::{Duration, Instant},
};

use serde_json::Value;
use tempfile::TempDir;

use super::{hth, repository, run, shared_build, summary, verdicts};

pub const FRAMEWORKS: [&str; 3] = ["gtest", "catch2", "doctest"];

/// Builds the suite against Debian's frameworks, or those under `prefix`.
pub fn build(prefix: Option<&Path>) -> PathBuf {
    shared_build(if prefix.is_some() { "conformance-current" } else { "conformance" }, |build| {
        if !build.join("build.ninja").exists() {
            let mut cmake = Command::new("cmake");
            cmake.arg("-GNinja").arg("-S").arg(repository().join("tests/conformance")).arg("-B").arg(build);
            if let Some(prefix) = prefix.map(Path::display) {
                // These frameworks need the libstdc++ that came with them.
                cmake.args([
                    format!("-DCMAKE_PREFIX_PATH={prefix}"),
                    format!("-DCMAKE_EXE_LINKER_FLAGS=-L{prefix}/lib -Wl,-rpath,{prefix}/lib"),
                ]);
            }
            run(&mut cmake).exits(0);
        }
        run(Command::new("ninja").arg("-C").arg(build)).exits(0);
    })
}

pub fn executable(framework: &str) -> PathBuf {
    build(None).join(format!("conformance_{framework}"))
}

/// A working directory, with a space in its name, whose results are in `results`.
pub struct Bench(TempDir);

impl Bench {
    pub fn new() -> Self {
        Self(TempDir::with_prefix("a bench ").unwrap())
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    pub fn write(&self, file: &str, text: &str) {
        fs::write(self.path(file), text).unwrap();
    }

    pub fn lines(&self, file: &str) -> Vec<String> {
        fs::read_to_string(self.path(file)).unwrap_or_default().lines().map(Into::into).collect()
    }

    /// `hth exec FLAGS --`, for a command to be added.
    pub fn exec(&self, flags: &[&str]) -> Command {
        let mut command = hth();
        command.current_dir(&self.0).args(["exec", "--results", "results"]).args(flags).arg("--");
        command
    }

    pub fn scenario(&self, framework: &str, scenario: &str, flags: &[&str]) -> Command {
        let mut command = self.exec(flags);
        command
            .arg(executable(framework))
            .env("CONFORMANCE_SCENARIO", scenario)
            .env("CONFORMANCE_STATE", self.0.path());
        command
    }

    /// Each case is `Suite.Name=SHELL COMMAND`, in which `$PPID` is the test process.
    pub fn script(&self, framework: &str, cases: &[impl AsRef<str>], flags: &[&str]) -> Command {
        let mut command = self.scenario(framework, "scripted", flags);
        command.env("CONFORMANCE_SCRIPT", cases.iter().map(AsRef::as_ref).collect::<Vec<_>>().join("\n"));
        command
    }

    pub fn verdicts(&self) -> Vec<String> {
        verdicts(&self.path("results"))
    }

    pub fn case(&self, name: &str) -> Value {
        let summary = summary(&self.path("results"));
        summary["cases"].as_array().unwrap().iter().find(|case| case["name"] == name).unwrap().clone()
    }
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(90);
    while !holds() {
        assert!(Instant::now() < deadline, "never: {what}");
        thread::sleep(Duration::from_millis(10));
    }
}
