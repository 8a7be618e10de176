use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::{
    journal,
    model::Status,
    report::{self, Format},
};

const MOST_GAPS: usize = 10;

/// Report the latest run of results directories or trees; several are merged
#[derive(Args)]
pub struct Summary {
    /// A results directory, one run in it, or a build or install tree
    #[arg(value_name = "DIR", required = true)]
    directories: Vec<PathBuf>,
    /// The layout of the report
    #[arg(long, default_value = "text")]
    format: Format,
    /// Show what has changed since the results in DIR; repeat it for each shard of the baseline
    #[arg(long = "baseline", value_name = "DIR")]
    baselines: Vec<PathBuf>,
}

impl Summary {
    pub fn run(self) -> Result<Status> {
        let results = journal::gather(&self.directories)?;
        let has_baseline = !self.baselines.is_empty();
        let baseline = has_baseline.then(|| journal::gather_baseline(&self.baselines, &self.directories));
        let baseline = baseline.transpose()?;
        for (entry, gap) in baseline
            .iter()
            .flat_map(|baseline| baseline.errors())
            .filter(|(_, it)| it.unproven)
            .take(MOST_GAPS)
        {
            eprintln!("hth: the baseline is incomplete: {}: {}", entry.identity.name, gap.evidence.message);
        }
        report::print_against(baseline.as_ref(), self.format, &results)?;
        Ok(results.status())
    }
}
