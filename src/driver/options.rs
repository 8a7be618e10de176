use std::{env, num::NonZeroUsize, path::PathBuf, thread};

use clap::Args;

use super::{
    selection::{Selection, TreeOptions},
    spread::Spread,
};
use crate::{
    model::Libraries,
    os::{self, Setting},
};

#[derive(Args)]
pub struct RunOptions {
    #[command(flatten)]
    pub tree: TreeOptions,
    #[command(flatten)]
    pub selection: Selection,
    /// Only the cases that did not pass in the last run
    #[arg(long)]
    pub failed: bool,
    /// Only the entries whose executables, libraries or commands changed since they last ran
    #[arg(long)]
    pub changed: bool,
    #[command(flatten)]
    pub manner: Manner,
    #[command(flatten)]
    pub spread: Spread,
}

#[derive(Args)]
#[command(next_help_heading = "Running")]
pub struct Manner {
    /// The most processes at once [default: CTEST_PARALLEL_LEVEL, else the cores]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Go on after a component fails, or a target does not build
    #[arg(short, long)]
    pub keep_going: bool,
    /// Run what is built already
    #[arg(long)]
    pub no_build: bool,
    /// Run discovered one-case entries in batches
    #[arg(long)]
    pub fold: bool,
    /// Give a verdict per case for entries that run a whole GoogleTest, Catch2 or doctest executable
    #[arg(long)]
    pub cases: bool,
    /// Run everything N times; a case that is red only sometimes is flaky
    #[arg(long, value_name = "N", default_value = "1")]
    pub repeat: NonZeroUsize,
    /// A command to put before each test executable, such as "valgrind -q"
    #[arg(long, value_name = "COMMAND", value_parser = words)]
    pub launcher: Option<Words>,
    /// Multiply every time limit by X
    #[arg(long, value_name = "X", value_parser = factor)]
    pub timeout_multiplier: Option<f64>,
    /// The ROCm installation whose libraries the tests must load, over any variant's
    #[arg(long, value_name = "DIR")]
    pub rocm_path: Option<PathBuf>,
    #[command(flatten)]
    pub libraries: Libraries,
    /// Where to write results [default: hth/results in the tree]
    #[arg(long, value_name = "DIR")]
    pub results: Option<PathBuf>,
    /// Show all output, of the build and of passing cases too
    #[arg(short, long)]
    pub verbose: bool,
    /// More arguments for each test executable
    #[arg(last = true, value_name = "ARGS")]
    pub arguments: Vec<String>,
    /// For CTest, and so for every entry.
    #[arg(skip)]
    pub environment: Vec<Setting>,
}

/// Named so that clap takes one value for the whole list.
pub(super) type Words = Vec<String>;

impl Manner {
    pub(super) fn jobs(&self) -> usize {
        let inherited = || env::var("CTEST_PARALLEL_LEVEL").ok()?.parse().ok();
        self.jobs.or_else(inherited).or_else(|| thread::available_parallelism().ok()).map_or(1, usize::from)
    }

    pub(super) fn launcher(&self) -> &[String] {
        self.launcher.as_deref().unwrap_or_default()
    }
}

/// The program is looked up now, because each test starts in a directory of its own.
fn words(text: &str) -> Result<Words, String> {
    let mut words = os::split_words(text).ok_or("a quote is not closed")?;
    let program = words.first_mut().ok_or("name a program")?;
    *program = which::which(&program).map_err(|_| format!("cannot find {program}"))?.display().to_string();
    Ok(words)
}

fn factor(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|factor| (0.001..=1e6).contains(factor))
        .ok_or("write a number from 0.001 to 1000000")
}
