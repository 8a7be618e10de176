use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::{
    generate::compile::{self, Invocation, failure},
    model::Status,
};

/// Run a compile or link command of a tree; the generated build calls this
#[derive(Args)]
pub struct Compile {
    /// The project's C++ compiler, as the command names it
    #[arg(long)]
    compiler: String,
    /// The variant's compiler, to run instead
    #[arg(long)]
    instead: Option<String>,
    #[arg(long)]
    shortcuts: PathBuf,
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

impl Compile {
    pub fn run(self) -> Result<Status> {
        let invocation = Invocation::new(self.command, &self.compiler, self.instead)?;
        Ok(if compile::run(&invocation, &self.shortcuts)? { Status::Green } else { Status::Red })
    }
}

/// Fail unless these executables were built; the generated build calls this
#[derive(Args)]
pub struct Built {
    executables: Vec<PathBuf>,
}

impl Built {
    pub fn run(self) -> Result<Status> {
        let mut status = Status::Green;
        for absence in self.executables.iter().filter_map(|executable| failure::absence(executable)) {
            eprintln!("{}", absence.message);
            status = Status::Red;
        }
        Ok(status)
    }
}
