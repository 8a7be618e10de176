//! One file per subcommand: parsing and wiring only.

mod run;
mod summary;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::model::Status;

/// The test layer for HIP/ROCm projects
#[derive(Parser)]
#[command(name = "hth", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Run),
    Summary(summary::Summary),
}

pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Run(command) => command.run(),
        Command::Summary(command) => command.run(),
    };
    let status = outcome.unwrap_or_else(|error| {
        eprintln!("hth: {error:#}");
        Status::BadUsage
    });
    status.into()
}
