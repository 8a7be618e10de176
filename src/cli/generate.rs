use std::{fs, path::PathBuf};

use anyhow::{Context, Result};
use clap::Args;

use crate::{config::declarations::Declarations, generate, model::Status};

/// Turn a project's declarations into targets and entries; CMake calls this
#[derive(Args)]
pub struct Generate {
    /// The file <build>/hth/declarations
    declarations: PathBuf,
}

impl Generate {
    pub fn run(self) -> Result<Status> {
        let text = fs::read_to_string(&self.declarations)
            .with_context(|| format!("cannot read {} as UTF-8 text", self.declarations.display()))?;
        let declarations = Declarations::parse(&text)?;
        generate::write(&declarations, &generate::plan(&declarations)?)?;
        Ok(Status::Green)
    }
}
