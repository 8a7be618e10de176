use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::{
    journal::{self, RunDir},
    model::Status,
    report::{self, Format},
};

/// Print the summary of a plain ctest call; the generated CTestCustom.cmake calls this
#[derive(Args)]
pub struct AfterCtest {
    results: PathBuf,
    run: PathBuf,
}

impl AfterCtest {
    pub fn run(self) -> Result<Status> {
        let run = RunDir::at(&self.results, &self.run)?;
        if run.path().exists() {
            report::print(Format::Text, &journal::read_run(&run)?)?;
        }
        Ok(Status::Green)
    }
}
