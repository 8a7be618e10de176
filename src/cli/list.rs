use anyhow::Result;
use clap::Args;

use crate::{
    driver::{self, Detail, Selection, TreeOptions},
    model::Status,
};

/// Show a tree's hierarchy and its cases
#[derive(Args)]
pub struct List {
    #[command(flatten)]
    tree: TreeOptions,
    /// Show only the entries, which starts no test executable
    #[arg(long, conflicts_with = "why")]
    entries: bool,
    /// Say which rules select or exclude this case; * matches any text
    #[arg(long, value_name = "CASE")]
    why: Option<String>,
    #[command(flatten)]
    selection: Selection,
}

impl List {
    pub fn run(self) -> Result<Status> {
        let detail = if self.entries { Detail::Entries } else { self.why.map_or(Detail::Cases, Detail::Why) };
        driver::list(&self.tree, &self.selection, &detail)
    }
}
