//! What the tests share: the tools, running a command, and reading results.

pub mod conformance;
mod project;

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

pub use project::Project;
use serde_json::Value;

pub const HTH: &str = env!("CARGO_BIN_EXE_hth");

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A path under the directory that `scripts/install-tools` fills. A missing tool fails the test.
pub fn tool(relative: &str) -> PathBuf {
    let cache =
        env::var_os("XDG_CACHE_HOME").map_or_else(|| env::home_dir().unwrap().join(".cache"), PathBuf::from);
    let path = env::var_os("HTH_TOOLS").map_or_else(|| cache.join("hth-tools"), PathBuf::from).join(relative);
    assert!(path.exists(), "{} is missing: run scripts/install-tools", path.display());
    path
}

/// `PATH`, with pytest, tox, lit and ruff first.
pub fn python_path() -> std::ffi::OsString {
    let inherited = env::var_os("PATH").unwrap();
    env::join_paths([tool("python/bin")].into_iter().chain(env::split_paths(&inherited))).unwrap()
}

/// A directory that outlives the test run, for slow C++ builds. `update` runs under a lock.
pub fn shared_build(name: &str, update: impl FnOnce(&Path)) -> PathBuf {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::create_dir_all(&directory).unwrap();
    let lock = fs::File::create(directory.join(".lock")).unwrap();
    lock.lock().unwrap();
    update(&directory);
    directory
}

pub fn hth() -> Command {
    Command::new(HTH)
}

pub struct Ran {
    /// The exit status, or -1 after a signal.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(command: &mut Command) -> Ran {
    let output = command.stdin(Stdio::null()).output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    Ran {
        status: output.status.code().unwrap_or(-1),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

impl Ran {
    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn exits(&self, status: i32) -> &Self {
        assert_eq!(self.status, status, "{}", self.text());
        self
    }

    #[track_caller]
    pub fn says(&self, part: &str) -> &Self {
        assert!(self.text().contains(part), "no {part:?} in:\n{}", self.text());
        self
    }

    #[track_caller]
    pub fn omits(&self, part: &str) -> &Self {
        assert!(!self.text().contains(part), "{part:?} in:\n{}", self.text());
        self
    }
}

/// `hth summary --format json` of a results directory or a tree.
pub fn summary(directory: &Path) -> Value {
    let ran = run(hth().arg("summary").arg(directory).args(["--format", "json"]));
    serde_json::from_str(&ran.stdout).unwrap_or_else(|error| panic!("{error}: {}", ran.text()))
}

/// Each case of the latest run as `name: verdict`, sorted.
pub fn verdicts(directory: &Path) -> Vec<String> {
    let line =
        |case: &Value| format!("{}: {}", case["name"].as_str().unwrap(), case["verdict"].as_str().unwrap());
    let mut lines: Vec<_> = summary(directory)["cases"].as_array().unwrap().iter().map(line).collect();
    lines.sort();
    lines
}
