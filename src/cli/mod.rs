//! One file per subcommand: parsing and wiring only.

mod after_ctest;
mod compile;
mod doctor;
mod exec;
mod generate;
mod gpus;
mod init;
mod install;
mod lint;
mod list;
mod modules;
mod run;
mod shell_help;
mod split_entries;
mod stage;
mod summary;
mod targets;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::model::Status;

/// The test layer for HIP/ROCm projects
#[derive(Parser)]
#[command(name = "hth", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Exec(Box<exec::Exec>),
    Run(Box<run::Run>),
    List(Box<list::List>),
    Targets(targets::Targets),
    Summary(summary::Summary),
    Lint(lint::Lint),
    Doctor(doctor::Doctor),
    Init(init::Init),
    Stage(stage::Stage),
    Gpus(gpus::Gpus),
    Modules(modules::Modules),
    Completions(shell_help::Completions),
    Man(shell_help::Man),
    Generate(generate::Generate),
    #[command(hide = true)]
    SplitEntries(split_entries::SplitEntries),
    #[command(hide = true)]
    Compile(compile::Compile),
    #[command(hide = true)]
    Built(compile::Built),
    #[command(hide = true)]
    AfterCtest(after_ctest::AfterCtest),
    #[command(hide = true)]
    StageInstall(install::StageInstall),
    WritableTree(install::WritableTree),
}

pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Exec(command) => command.run(),
        Command::Run(command) => command.run(),
        Command::Summary(command) => command.run(),
        Command::List(command) => command.run(),
        Command::Targets(command) => command.run(),
        Command::Lint(command) => command.run(),
        Command::Doctor(command) => command.run(),
        Command::Init(command) => command.run(),
        Command::SplitEntries(command) => command.run(),
        Command::Stage(command) => command.run(),
        Command::Gpus(command) => command.run(),
        Command::Modules(command) => command.run(),
        Command::Completions(command) => command.run(),
        Command::Man(command) => command.run(),
        Command::Generate(command) => command.run(),
        Command::Compile(command) => command.run(),
        Command::Built(command) => command.run(),
        Command::AfterCtest(command) => command.run(),
        Command::StageInstall(command) => command.run(),
        Command::WritableTree(command) => command.run(),
    };
    let status = outcome.unwrap_or_else(|error| {
        eprintln!("hth: {error:#}");
        Status::BadUsage
    });
    status.into()
}
