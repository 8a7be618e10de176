use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::{generate, model::Status};

/// Write the CMake modules into a directory, for CMAKE_MODULE_PATH
#[derive(Args)]
pub struct Modules {
    #[arg(value_name = "DIR")]
    directory: PathBuf,
}

impl Modules {
    pub fn run(self) -> Result<Status> {
        generate::modules::write(&self.directory)?;
        Ok(Status::Green)
    }
}
