use std::{env, num::NonZeroUsize, path::PathBuf, thread};

use anyhow::{Context, Result};
use clap::Args;

use crate::{
    buildtree::Ctest,
    journal::{self, Manifest, RUN_VARIABLE, RunDir, TREE_RESULTS},
    model::Status,
    report::{self, Format},
};

/// Run a build or install tree through CTest, then summarise
#[derive(Args)]
pub struct Run {
    /// The build or install tree
    #[arg(short = 'B', value_name = "DIR", default_value = ".")]
    tree: PathBuf,
    /// The configuration of a multi-config tree
    #[arg(short = 'C', value_name = "CONFIG")]
    config: Option<String>,
    /// Entries with a label that matches; all of several must
    #[arg(short = 'L', value_name = "RE")]
    labels: Vec<String>,
    /// Entries whose name matches
    #[arg(short = 'R', value_name = "RE")]
    name: Option<String>,
    /// The most entries to run at once
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Run the cases that match, in GoogleTest's syntax
    #[arg(long, value_name = "P", allow_hyphen_values = true)]
    filter: Option<String>,
    /// Show the output of every case
    #[arg(long)]
    verbose: bool,
    /// Run what is built already
    #[arg(long)]
    no_build: bool,
    /// Go on after a failure
    #[arg(long)]
    keep_going: bool,
    /// Where to write results
    #[arg(long, value_name = "DIR")]
    results: Option<PathBuf>,
}

impl Run {
    pub fn run(self) -> Result<Status> {
        let run = RunDir::create(&self.results.unwrap_or_else(|| self.tree.join(TREE_RESULTS)))?;
        let flags = [("-C", self.config), ("-R", self.name)]
            .into_iter()
            .filter_map(|(flag, value)| Some((flag, value?)))
            .chain(self.labels.into_iter().map(|label| ("-L", label)));
        let arguments = flags.flat_map(|(flag, value)| [flag.to_owned(), value]).collect();
        let ctest = Ctest::new(&self.tree, run.path().join("ctest"), arguments)?;
        let expected = ctest.tests()?.into_iter().map(|test| test.name).collect();
        Manifest { expected, filter: self.filter, verbose: self.verbose, ..Manifest::default() }
            .write(&run)?;

        let mut command = ctest.command();
        command.env(RUN_VARIABLE, run.path()).arg("--no-tests=error");
        if self.jobs.is_some() || env::var_os("CTEST_PARALLEL_LEVEL").is_none() {
            command.arg(format!("-j{}", self.jobs.map_or_else(thread::available_parallelism, Ok)?));
        }
        command.args(self.verbose.then_some("--verbose"));
        command.args((!self.keep_going).then_some("--stop-on-failure"));
        let succeeded = command.status().context("cannot start ctest")?.success();

        let results = journal::read_run(&run)?;
        report::print(Format::Text, &results)?;
        Ok(match results.status() {
            Status::Green if !succeeded => Status::Unproven,
            status => status,
        })
    }
}
