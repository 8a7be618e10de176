use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::{
    model::Status,
    rocm::{Root, Staging},
};

/// Put ROCm's DLLs into directories of executables, where System32 cannot shadow them
#[derive(Args)]
pub struct Stage {
    /// The installation [default: the Python environment's, else that of ROCM_PATH, ROCM_HOME or HIP_PATH]
    #[arg(long, value_name = "DIR")]
    rocm_path: Option<PathBuf>,
    /// The directory of its DLLs [default: its bin]
    #[arg(long, value_name = "DIR")]
    rocm_bin: Option<PathBuf>,
    /// More DLLs to stage, such as rocblas*; may be repeated
    #[arg(long, value_name = "PATTERN")]
    shadowed_dll: Vec<String>,
    #[arg(required = true, value_name = "DIR")]
    directories: Vec<PathBuf>,
}

impl Stage {
    pub fn run(self) -> Result<Status> {
        let named = Root::named(self.rocm_path.as_deref(), self.rocm_bin.as_deref())?;
        for directory in &self.directories {
            let directory = std::path::absolute(directory)?;
            let implied = || Root::implied(&directory, |name| std::env::var_os(name));
            let Some(root) = named.clone().or_else(implied) else {
                println!("found no ROCm, so nothing is staged; name it with --rocm-path, or a variant");
                break;
            };
            for change in Staging::new(&root.bin, &self.shadowed_dll, &directory)?.run()? {
                println!("{change}");
            }
        }
        Ok(Status::Green)
    }
}
