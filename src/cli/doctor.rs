use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::{driver, model::Status};

/// Check CMake, compilers, ROCm installations, devices and loader paths
#[derive(Args)]
pub struct Doctor {
    /// An installation to check; may be repeated [default: ROCM_PATH and the system's]
    #[arg(long = "rocm-path", value_name = "DIR")]
    rocm_paths: Vec<PathBuf>,
}

impl Doctor {
    pub fn run(self) -> Result<Status> {
        driver::doctor(&self.rocm_paths)
    }
}
