use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::Cli;
use crate::{model::Status, report};

/// Print the completion script for a shell
#[derive(Args)]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<Status> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "hth", &mut script);
        report::to_stdout(|out| out.write_all(&script))?;
        Ok(Status::Green)
    }
}

/// Write the man pages into a directory, such as ~/.local/share/man/man1
#[derive(Args)]
pub struct Man {
    #[arg(value_name = "DIR")]
    directory: PathBuf,
}

impl Man {
    pub fn run(self) -> Result<Status> {
        std::fs::create_dir_all(&self.directory)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &self.directory))
            .with_context(|| format!("cannot write to {}", self.directory.display()))?;
        Ok(Status::Green)
    }
}
