use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::{
    buildtree, lint,
    model::{Dialect, Status},
    report,
};

/// Check category files and lists of cases: unknown keys, patterns that match nothing, and cases in no tier
#[derive(Args)]
pub struct Lint {
    /// The files to check [default: those that the tree uses]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The built or installed tree whose cases the patterns should match [default: ., without FILE]
    #[arg(short = 'B', value_name = "DIR", conflicts_with = "command")]
    tree: Option<PathBuf>,
    /// The configuration of a multi-config tree
    #[arg(short = 'C', value_name = "CONFIG")]
    config: Option<String>,
    /// The dialect of FILE [default: the tree's, else judged from the file]
    #[arg(long, value_name = "D")]
    dialect: Option<Dialect>,
    /// An executable whose cases the patterns should match, and its arguments
    #[arg(last = true, value_name = "EXE", requires = "files")]
    command: Vec<String>,
}

impl Lint {
    pub fn run(self) -> Result<Status> {
        let tree = self.tree.or_else(|| self.files.is_empty().then(|| ".".into()));
        let tests = tree.map(|tree| buildtree::tests_of(&tree, self.config.as_deref())).transpose()?;
        let findings = lint::check(&self.files, self.dialect, tests.as_deref(), &self.command)?;
        report::to_stdout(|out| findings.lines.iter().try_for_each(|line| writeln!(out, "{line}")))?;
        Ok(findings.status())
    }
}
