use anyhow::Result;
use clap::Args;

use crate::{
    driver::{self, Place, TreeOptions},
    model::Status,
};

/// Print each component's check targets and external command lines
#[derive(Args)]
pub struct Targets {
    #[command(flatten)]
    tree: TreeOptions,
    #[command(flatten)]
    place: Place,
}

impl Targets {
    pub fn run(self) -> Result<Status> {
        driver::targets(&self.tree, &self.place)
    }
}
