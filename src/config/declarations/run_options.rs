//! The keywords that every declaration of entries takes.

use std::{path::PathBuf, time::Duration};

use anyhow::{Result, anyhow, bail};

use super::{
    Arguments,
    Takes::{self, Many, One},
    choice_name,
};
use crate::model::{GpuNeed, Isolation, parse_seconds};

#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    pub labels: Vec<String>,
    /// `NAME=VALUE` words.
    pub environment: Vec<String>,
    /// For each case.
    pub timeout: Option<Duration>,
    pub isolation: Option<Isolation>,
    pub gpus: Option<GpuNeed>,
    /// A Catch2 test spec.
    pub tags: Option<String>,
    pub disabled_lists: Vec<PathBuf>,
    pub known_failures: Vec<PathBuf>,
}

impl RunOptions {
    pub const KEYWORDS: &[(&str, Takes)] = &[
        ("LABELS", Many),
        ("ENVIRONMENT", Many),
        ("TIMEOUT", One),
        ("ISOLATION", One),
        ("GPUS", One),
        ("TAGS", One),
        ("DISABLED_TESTS", Many),
        ("KNOWN_FAILURES", Many),
    ];

    pub fn parse(arguments: &Arguments) -> Result<Self> {
        let files = |keyword| {
            let files = arguments.paths(keyword);
            match files.iter().find(|file| !file.is_file()) {
                Some(missing) => bail!("{keyword} names {}, which is missing", missing.display()),
                None => Ok(files),
            }
        };
        Ok(Self {
            tags: arguments.text("TAGS"),
            disabled_lists: files("DISABLED_TESTS")?,
            known_failures: files("KNOWN_FAILURES")?,
            labels: arguments.list("LABELS"),
            gpus: arguments.number("GPUS", GpuNeed::FORMS)?,
            environment: arguments.environment()?,
            timeout: arguments.text("TIMEOUT").map(|text| seconds("TIMEOUT", &text)).transpose()?,
            isolation: arguments.choice("ISOLATION")?,
        })
    }

    /// The same as flags of `hth exec`.
    pub fn flags(&self) -> Vec<String> {
        let timeout = self.timeout.map(|timeout| format!("--timeout={}", timeout.as_secs_f64()));
        let isolation = self.isolation.map(|isolation| format!("--isolation={}", choice_name(&isolation)));
        let environment = self.environment.iter().map(|assignment| format!("--env={assignment}"));
        let tags = self.tags.iter().map(|spec| format!("--tags={spec}"));
        let disabled = self.disabled_lists.iter().map(|file| format!("--disabled-list={}", file.display()));
        let known = self.known_failures.iter().map(|file| format!("--known-failures={}", file.display()));
        timeout
            .into_iter()
            .chain(isolation)
            .chain(self.gpus.filter(|need| need.count > 0).map(|need| format!("--gpus={need}")))
            .chain(environment)
            .chain(tags)
            .chain(disabled)
            .chain(known)
            .collect()
    }
}

pub fn seconds(setting: &str, text: &str) -> Result<Duration> {
    parse_seconds(text).map_err(|cure| anyhow!("{setting} is {text}; {cure}"))
}
