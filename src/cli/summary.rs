use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::{
    journal::{self, RunDir},
    model::{EntryError, EntryResult, RunResults, Status},
    report::{self, Format},
};

/// Report the latest run of results directories or trees; several are merged
#[derive(Args)]
pub struct Summary {
    /// A results directory, or a build or install tree
    #[arg(value_name = "DIR", required = true)]
    directories: Vec<PathBuf>,
    /// The layout of the report
    #[arg(long, default_value = "text")]
    format: Format,
}

impl Summary {
    pub fn run(self) -> Result<Status> {
        let mut runs = Vec::new();
        for directory in &self.directories {
            runs.push(match RunDir::latest(directory)? {
                Some(run) => journal::read_run(&run)?,
                None => {
                    let mut absent = EntryResult::default();
                    absent.identity.name = directory.display().to_string();
                    absent.errors.push(EntryError::unproven(
                        "no results here: run the tests first, or name their results directory",
                    ));
                    RunResults { entries: vec![absent] }
                }
            });
        }
        let results = journal::merge(runs);
        report::print(self.format, &results)?;
        Ok(results.status())
    }
}
