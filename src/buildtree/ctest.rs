use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Test {
    pub name: String,
}

#[derive(Deserialize)]
struct Listing {
    tests: Vec<Test>,
}

/// CTest, started from a directory of ours so that it writes nothing into the tree.
pub struct Ctest {
    directory: PathBuf,
    arguments: Vec<String>,
}

impl Ctest {
    pub fn new(tree: &Path, directory: PathBuf, arguments: Vec<String>) -> Result<Self> {
        let tree = std::path::absolute(tree)?;
        ensure!(tree.join("CTestTestfile.cmake").exists(), "{} has no tests; configure it", tree.display());
        fs::create_dir_all(&directory)?;
        fs::write(directory.join("CTestTestfile.cmake"), format!("subdirs([==[{}]==])\n", tree.display()))?;
        Ok(Self { directory, arguments })
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new("ctest");
        command.current_dir(&self.directory).args(&self.arguments);
        command
    }

    pub fn tests(&self) -> Result<Vec<Test>> {
        let output = self.command().arg("--show-only=json-v1").output().context("cannot start ctest")?;
        ensure!(output.status.success(), "ctest failed: {}", String::from_utf8_lossy(&output.stderr));
        Ok(serde_json::from_slice::<Listing>(&output.stdout).context("cannot read ctest's list")?.tests)
    }
}
