use std::{env, path::PathBuf};

use anyhow::Result;
use clap::Args;

use crate::{
    journal::{self, RUN_VARIABLE, RunDir},
    model::{Status, short_digest},
    report,
    rocm::devices,
};

/// List the GPUs that tests can use, within the inherited masks
#[derive(Args)]
pub struct Gpus {
    /// Print them as a file for `ctest --resource-spec-file`
    #[arg(long)]
    resource_file: bool,
    /// The slots of each GPU in that file; a tree in which entries share GPUs needs 100
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u8).range(1..))]
    slots: u8,
    /// Write that file into this results directory, and print the number of GPUs and its path
    #[arg(long, value_name = "DIR", hide = true)]
    for_ctest: Option<PathBuf>,
}

impl Gpus {
    pub fn run(self) -> Result<Status> {
        let devices = devices::visible();
        let file = devices::resource_file(&devices, self.slots);
        if devices.is_empty() {
            if self.for_ctest.is_none() {
                eprintln!(
                    "hth: no GPU: neither the kernel's topology nor nvidia-smi has one within the masks"
                );
            }
            return Ok(Status::Unproven);
        }
        let text = if let Some(results) = &self.for_ctest {
            let run = env::var_os(RUN_VARIABLE).filter(|run| !run.is_empty());
            let run = RunDir::at(results, run.unwrap_or("none".into()))?;
            // Jobs with different masks may share a tree.
            let path = run.results().join(format!("gpus-{}.json", short_digest(file.to_string())));
            if !path.exists() {
                journal::replace_json(&path, &file)?;
            }
            format!("{} {}", devices.len(), path.display())
        } else if self.resource_file {
            format!("{file:#}\n")
        } else {
            let line = |(index, device): (usize, &devices::Device)| {
                format!("{index}: {} (GPU {})\n", device.model, device.id.trim_start_matches("GPU-"))
            };
            devices.iter().enumerate().map(line).collect()
        };
        report::to_stdout(|out| out.write_all(text.as_bytes()))?;
        Ok(Status::Green)
    }
}
