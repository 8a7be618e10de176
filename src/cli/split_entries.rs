use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::{driver, model::Status};

/// Rewrite a generated CTest file with an entry for each case
#[derive(Args)]
pub struct SplitEntries {
    tree: PathBuf,
    entries: PathBuf,
    output: PathBuf,
}

impl SplitEntries {
    pub fn run(self) -> Result<Status> {
        driver::split_entries(&self.tree, &self.entries, &self.output).map(|()| Status::Green)
    }
}
