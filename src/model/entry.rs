use std::{ffi::OsString, num::NonZeroUsize, path::PathBuf, time::Duration};

use clap::{Args, ValueEnum};
use serde::{Deserialize, Serialize};

use super::{Conditions, Expectations, Filter, GpuNeed, Libraries, Shard};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FrameworkKind {
    Gtest,
    Catch2,
    Doctest,
    Pytest,
    Lit,
    /// One case, judged by its exit status
    Command,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Isolation {
    /// Many cases per process
    #[default]
    Batch,
    /// A process per case
    Case,
}

/// Where an entry stands in the hierarchy.
#[derive(Clone, Debug, Default, PartialEq, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Identity {
    /// The entry's name in reports [default: the executable's file name]
    #[arg(
        long,
        value_name = "ENTRY",
        default_value = "",
        hide_default_value = true,
        allow_hyphen_values = true
    )]
    pub name: String,
    /// The variant that the entry was built for
    #[arg(long, value_name = "NAME")]
    pub variant: Option<String>,
    /// The component that the entry tests
    #[arg(long, value_name = "NAME")]
    pub component: Option<String>,
    /// The entry's scope, such as unit or integration
    #[arg(long, value_name = "NAME")]
    pub scope: Option<String>,
    /// Its place in a tree of tests, such as catch/unit/memory
    #[arg(long, value_name = "PATH")]
    pub group: Option<String>,
    /// Pin the entry to an engine: it is red unless a case passes
    #[arg(long, value_name = "ID")]
    pub engine: Option<String>,
    /// The entry sets up or cleans up for others
    #[arg(long = "fixture", hide = true)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_fixture: bool,
}

impl Identity {
    /// As arguments of `hth exec`.
    pub fn flags(&self) -> impl Iterator<Item = String> {
        let Self { name, variant, component, scope, group, engine, is_fixture } = self;
        let place = [
            ("variant", variant),
            ("component", component),
            ("scope", scope),
            ("group", group),
            ("engine", engine),
        ];
        let place =
            place.into_iter().filter_map(|(flag, value)| Some(format!("--{flag}={}", value.as_ref()?)));
        [format!("--name={name}")].into_iter().chain(place).chain(is_fixture.then(|| "--fixture".into()))
    }

    /// The same for an entry and its siblings in other variants.
    pub fn name_without_variant(&self) -> String {
        let parts = self.variant.as_ref().and_then(|variant| self.name.rsplit_once(&format!("-{variant}")));
        parts.map_or_else(|| self.name.clone(), |(before, after)| [before, after].concat())
    }
}

/// One executable or command, and how to run it: the arguments of `hth exec`.
#[derive(Clone, Debug, Args)]
pub struct Entry {
    #[command(flatten)]
    pub identity: Identity,
    /// The test framework [default: detected from the executable]
    #[arg(long, value_name = "F")]
    pub framework: Option<FrameworkKind>,
    /// Seconds that one case may take; 0 is no limit
    #[arg(long, value_name = "S", default_value = "1500", value_parser = parse_seconds)]
    pub timeout: Duration,
    /// The most processes to run at once
    #[arg(long, short, value_name = "N", default_value = "1")]
    pub jobs: NonZeroUsize,
    /// Run the cases that match, in GoogleTest's syntax for every framework
    #[arg(long, value_name = "P", allow_hyphen_values = true)]
    pub filter: Option<Filter>,
    /// Run the case with exactly this name; may be repeated
    #[arg(long = "case", value_name = "NAME", allow_hyphen_values = true)]
    pub cases: Vec<String>,
    /// The cases were written for a process each, so one that fails only after another passes
    #[arg(long, hide = true)]
    pub folded: bool,
    /// Run part I of N of the cases, counted from 1
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// Balance the shards by this output of `hth summary --format json`; all must get the same file
    #[arg(long, value_name = "FILE", requires = "shard")]
    pub timings: Option<PathBuf>,
    /// The GPUs that the entry needs, or its share of one; with fewer it is blocked
    #[arg(long, value_name = "N")]
    pub gpus: Option<GpuNeed>,
    /// How many cases share a process
    #[arg(long, value_name = "HOW", default_value = "batch")]
    pub isolation: Isolation,
    /// The ROCm installation whose libraries the executable must load
    #[arg(long, value_name = "DIR")]
    pub rocm_path: Option<PathBuf>,
    #[command(flatten)]
    pub libraries: Libraries,
    /// Set a variable, over any inherited value; may be repeated
    #[arg(long = "env", value_name = "NAME=VALUE", value_parser = assignment)]
    pub environment: Vec<(String, String)>,
    /// A variable that CTest has set for the entry, and that a command to reproduce it needs
    #[arg(long = "ctest-env", value_name = "NAME", hide = true)]
    pub ctest_variables: Vec<String>,
    /// The absolute path of a built file that the entry needs, or a target whose files are unknown
    #[arg(long, value_name = "FILE", hide = true)]
    pub depends: Vec<PathBuf>,
    /// A word to put before the executable, such as an emulator; may be repeated
    #[arg(long, value_name = "WORD", allow_hyphen_values = true)]
    pub launcher: Vec<OsString>,
    #[command(flatten)]
    pub expectations: Expectations,
    #[command(flatten)]
    pub conditions: Conditions,
    /// The executable and its arguments
    #[arg(last = true, required = true, value_name = "EXE")]
    pub command: Vec<OsString>,
}

impl Entry {
    /// The value that `--env` gives a variable.
    pub fn declared(&self, name: &str) -> Option<&String> {
        self.environment.iter().rfind(|(declared, _)| declared == name).map(|(_, value)| value)
    }
}

pub fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or("write a number of seconds, such as 60 or 0.5")
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((name, value)) if !name.is_empty() => Ok((name.to_owned(), value.to_owned())),
        _ => Err("write NAME=VALUE"),
    }
}
