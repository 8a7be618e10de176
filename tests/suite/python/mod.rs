//! pytest, tox and lit through the shim.

mod lit;
mod pytest;

use std::{fs, process::Command};

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Ran, hth, python_path, run, summary, verdicts};

struct Suite(TempDir);

impl Suite {
    fn new(files: &[(&str, &str)]) -> Self {
        let directory = TempDir::with_prefix("my suite").unwrap();
        for (name, text) in files {
            let path = directory.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Self(directory)
    }

    /// `words` are split at spaces.
    fn command(&self, words: &str) -> Command {
        let mut command = hth();
        command.args(["exec", "--results", "results"]).args(words.split(' '));
        command.current_dir(self.0.path()).env("PATH", python_path()).env("PYTHONDONTWRITEBYTECODE", "1");
        command
    }

    fn exec(&self, words: &str) -> Ran {
        run(&mut self.command(words))
    }

    /// One line, without what all the names start with.
    fn verdicts(&self, prefix: &str) -> String {
        verdicts(&self.0.path().join("results")).join(", ").replace(prefix, "")
    }

    fn case(&self, ending: &str) -> Value {
        let report = summary(&self.0.path().join("results"));
        let mut cases = report["cases"].as_array().unwrap().iter();
        cases.find(|case| case["name"].as_str().unwrap().ends_with(ending)).unwrap().clone()
    }

    fn reproduce(&self, ending: &str) -> Ran {
        let command = self.case(ending)["reproduce"].as_str().unwrap().to_owned();
        run(Command::new("sh").args(["-c", &command]))
    }
}
