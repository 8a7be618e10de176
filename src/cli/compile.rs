use std::{ffi::OsString, process::Command};

use anyhow::{Context, Result};
use clap::Args;

use crate::model::Status;

/// Run a compile or link command for a variant; the generated build calls this
#[derive(Args)]
pub struct Compile {
    /// The project's C++ compiler
    #[arg(long)]
    replace: OsString,
    /// The variant's
    #[arg(long)]
    with: OsString,
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

impl Compile {
    pub fn run(mut self) -> Result<Status> {
        let compiler = self.command.iter_mut().find(|word| **word == self.replace);
        *compiler.context("the command does not name the project's compiler")? = self.with;
        let status = Command::new(&self.command[0]).args(&self.command[1..]).status()?;
        Ok(if status.success() { Status::Green } else { Status::Red })
    }
}
