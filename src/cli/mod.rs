//! One file per subcommand: parsing and wiring only.

mod after_ctest;
mod compile;
mod exec;
mod generate;
mod modules;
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
    Exec(Box<exec::Exec>),
    Run(run::Run),
    Summary(summary::Summary),
    Modules(modules::Modules),
    Generate(generate::Generate),
    #[command(hide = true)]
    Compile(compile::Compile),
    #[command(hide = true)]
    Built(compile::Built),
    #[command(hide = true)]
    AfterCtest(after_ctest::AfterCtest),
}

pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Exec(command) => command.run(),
        Command::Run(command) => command.run(),
        Command::Summary(command) => command.run(),
        Command::Modules(command) => command.run(),
        Command::Generate(command) => command.run(),
        Command::Compile(command) => command.run(),
        Command::Built(command) => command.run(),
        Command::AfterCtest(command) => command.run(),
    };
    let status = outcome.unwrap_or_else(|error| {
        eprintln!("hth: {error:#}");
        Status::BadUsage
    });
    status.into()
}
