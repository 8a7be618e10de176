use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::{driver, model::Status};

/// Propose declarations for a project's tests, without changing a file
#[derive(Args)]
pub struct Init {
    /// The directory of the project's top CMakeLists.txt
    #[arg(value_name = "DIR", default_value = ".")]
    project: PathBuf,
}

impl Init {
    pub fn run(self) -> Result<Status> {
        driver::init(&self.project)
    }
}
