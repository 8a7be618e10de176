//! When an entry runs, which of its cases do, and what it must show to pass.

use std::{fmt, path::PathBuf, str::FromStr};

use clap::{Args, ValueEnum};
use serde::{Deserialize, Serialize};

use super::{Arch, FrameworkKind};

#[derive(Clone, Debug, Default, Args)]
pub struct Conditions {
    /// Run nothing, and report the entry as left out for this reason
    #[arg(long, value_name = "REASON", allow_hyphen_values = true)]
    pub excluded: Option<String>,
    /// With --excluded, count the entry as one disabled case
    #[arg(long, requires = "excluded", hide = true)]
    pub as_disabled: bool,
    /// Run nothing, and report the entry as blocked for this reason
    #[arg(long, value_name = "REASON", hide = true)]
    pub blocked: Option<String>,
    /// Leave the entry out on a GPU of any other architecture or family; may be repeated
    #[arg(long, value_name = "ARCH")]
    pub only_on: Vec<Arch>,
    /// A test_categories.yaml
    #[arg(long, value_name = "FILE")]
    pub categories: Option<PathBuf>,
    /// Run the cases of this category, less those that the file excludes on this machine
    #[arg(long, value_name = "NAME", requires = "categories")]
    pub category: Option<String>,
    /// The dialect of the category file [default: the framework's, else judged from the file]
    #[arg(long, value_name = "D", requires = "categories")]
    pub dialect: Option<Dialect>,
    /// Other executables use the category file too, so this one may have no case in the category
    #[arg(long, requires = "categories")]
    pub shared_categories: bool,
    /// The entry is red unless a case passes and none is skipped
    #[arg(long)]
    pub probe: bool,
    /// Name the entry in the report if it takes longer than a group allows; may be repeated
    #[arg(long = "budget", value_name = "GROUP=S")]
    pub budgets: Vec<Budget>,
    /// Text by which a command says it is complete, timing-only, incomplete or blocked; may be repeated
    #[arg(long = "outcome", value_name = "KIND=TEXT")]
    pub outcomes: Vec<OutcomeMarker>,
}

/// A category file does not name its dialect, and `.*` is everything in one and nothing in another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    /// Wildcards over the names of cases
    Gtest,
    /// Tags of cases
    Catch2,
    /// Regular expressions over the names of entries
    Ctest,
    /// Paths and markers
    Pytest,
}

impl Dialect {
    pub fn of(framework: FrameworkKind) -> Self {
        match framework {
            FrameworkKind::Gtest | FrameworkKind::Doctest | FrameworkKind::Lit => Self::Gtest,
            FrameworkKind::Catch2 => Self::Catch2,
            FrameworkKind::Pytest => Self::Pytest,
            FrameworkKind::Command => Self::Ctest,
        }
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// The time that a group allows each of its entries.
#[derive(Clone, Debug)]
pub struct Budget {
    pub group: String,
    pub seconds: f64,
}

impl FromStr for Budget {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.rsplit_once('=').and_then(|(group, seconds)| Some((group, seconds.parse().ok()?)));
        match parts {
            Some((group, seconds)) if seconds >= 0.0 => Ok(Self { group: group.into(), seconds }),
            _ => Err("write GROUP=SECONDS, such as smoke=30"),
        }
    }
}

/// Of several outcomes in one output, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Outcome {
    Complete,
    TimingOnly,
    Blocked,
    Incomplete,
}

#[derive(Clone, Debug)]
pub struct OutcomeMarker {
    pub outcome: Outcome,
    pub text: String,
}

impl OutcomeMarker {
    pub const MOST_BYTES: usize = 60;
}

impl FromStr for OutcomeMarker {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let fits = |marker: &str| (1..=Self::MOST_BYTES).contains(&marker.len()) && !marker.contains('\n');
        let parts = text.split_once('=').filter(|(_, marker)| fits(marker));
        let marker = parts.and_then(|(kind, marker)| {
            Some(Self { outcome: Outcome::from_str(kind, true).ok()?, text: marker.into() })
        });
        marker.ok_or_else(|| {
            format!(
                "write KIND=TEXT, where KIND is complete, timing-only, incomplete or blocked, and TEXT has 1 to \
                 {} bytes on one line",
                Self::MOST_BYTES
            )
        })
    }
}
