use std::{fmt, process::ExitCode};

use serde::{Deserialize, Serialize};

/// How one case ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Passed,
    Failed,
    Skipped,
    Crashed,
    TimedOut,
    /// Red after other cases in one process, and not red alone.
    Flaky,
    ExpectedFailure,
    Disabled,
    /// Something that the case needs is missing.
    Blocked,
    NotRun,
}

impl Verdict {
    pub const ALL: [Self; 10] = [
        Self::Passed,
        Self::Failed,
        Self::Skipped,
        Self::Crashed,
        Self::TimedOut,
        Self::Flaky,
        Self::ExpectedFailure,
        Self::Disabled,
        Self::Blocked,
        Self::NotRun,
    ];

    pub fn is_red(self) -> bool {
        matches!(self, Self::Failed | Self::Crashed | Self::TimedOut | Self::Flaky)
    }

    pub fn is_unproven(self) -> bool {
        matches!(self, Self::Blocked | Self::NotRun)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// The exit statuses of `hth`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// At least one case passed and nothing is red.
    Green = 0,
    Red = 1,
    BadUsage = 2,
    /// No case selected, none passed, something blocked, or results missing.
    Unproven = 3,
    /// For one entry only: nothing passed, and nothing was meant to.
    Skipped = 77,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}
