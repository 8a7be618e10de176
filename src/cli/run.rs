use anyhow::Result;
use clap::Args;

use crate::{
    driver::{self, RunOptions},
    model::Status,
};

/// Build and run a build or install tree through CTest, then summarise
#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    options: RunOptions,
}

impl Run {
    pub fn run(self) -> Result<Status> {
        driver::run(self.options)
    }
}
