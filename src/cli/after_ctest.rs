use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use anyhow::Result;
use clap::Args;

use crate::{
    buildtree, driver,
    journal::{self, RunDir},
    model::{EntryError, EntryResult, RunResults, Status},
    report::{self, Format},
};

/// Print the summary of a plain ctest or lit call; their generated configuration calls this
#[derive(Args)]
pub struct AfterCtest {
    results: PathBuf,
    run: PathBuf,
    /// CTest was asked to run tests, not to list them, so it must have found some
    #[arg(long)]
    expect_tests: bool,
    /// Only record the failures of a CTest that lit started for one entry
    #[arg(long)]
    nested: bool,
}

impl AfterCtest {
    /// Fails only where CTest would be green with nothing proven: red is already CTest's own verdict.
    pub fn run(self) -> Result<Status> {
        let run = RunDir::at(&self.results, &self.run)?;
        let directory = std::env::current_dir()?;
        if self.nested {
            let run = RunDir::join(&self.results, &self.run)?;
            return journal::reconcile(&run, &buildtree::last_failures(&directory)).map(|_| Status::Green);
        }
        let tests_run = buildtree::tests_in_open_log(&directory);
        let failures = buildtree::failures_in_open_log(&directory);
        if !run.path().exists() {
            if !failures.is_empty() {
                let run = RunDir::join(&self.results, &self.run)?;
                journal::reconcile(&run, &failures)?;
                run.set_open(false);
            }
            if self.expect_tests && tests_run.is_some_and(|names| names.is_empty()) {
                let message =
                    "No test was selected, so nothing is proven. `ctest --print-labels` lists the labels.";
                println!("{message}");
                let run = RunDir::join(&self.results, &self.run)?;
                driver::record_fault(&run, EntryError::unproven(message))?;
                run.set_open(false);
                return Ok(Status::Unproven);
            }
            return Ok(Status::Green);
        }
        let results = journal::reconcile(&run, &failures)?;
        run.set_open(false);
        report::print(Format::Text, &results)?;
        // No single shard can know that none of them passed a case.
        let is_unseen = |entry: &EntryResult| {
            entry.shard.is_some() && entry.identity.engine.is_some() && !entry.errors.is_empty()
        };
        if results.entries.iter().any(is_unseen) {
            return Ok(results.status());
        }
        if results.status() == Status::Unproven
            && !others_ran(&directory, tests_run.unwrap_or_default(), &results)?
        {
            println!("Nothing is proven, so this run is not green.");
            return Ok(Status::Unproven);
        }
        Ok(Status::Green)
    }
}

/// Whether CTest also ran tests that leave no journal, beyond fixtures.
fn others_ran(directory: &Path, mut ran: HashSet<String>, results: &RunResults) -> Result<bool> {
    for entry in &results.entries {
        ran.remove(&entry.identity.name);
    }
    let is_other = |test: &buildtree::Test| ran.contains(&test.name) && test.serves().next().is_none();
    Ok(!ran.is_empty() && buildtree::tests_of(directory, None)?.iter().any(is_other))
}
