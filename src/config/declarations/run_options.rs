//! The keywords that every declaration of entries takes.

use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::{
    Arguments,
    Takes::{self, Many, One},
    choice_name,
};
use crate::model::Isolation;

#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    pub labels: Vec<String>,
    /// `NAME=VALUE` words.
    pub environment: Vec<String>,
    /// For each case.
    pub timeout: Option<Duration>,
    pub isolation: Option<Isolation>,
}

impl RunOptions {
    pub const KEYWORDS: &[(&str, Takes)] =
        &[("LABELS", Many), ("ENVIRONMENT", Many), ("TIMEOUT", One), ("ISOLATION", One)];

    pub fn parse(arguments: &Arguments) -> Result<Self> {
        let labels = arguments.list("LABELS");
        for label in &labels {
            let is_balanced = label.matches('[').count() == label.matches(']').count();
            ensure!(
                is_balanced && !label.ends_with('\\'),
                "CTest would join the label {label} to the next; drop its lone bracket or last backslash"
            );
        }
        Ok(Self {
            labels,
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
        timeout.into_iter().chain(isolation).chain(environment).collect()
    }
}

pub fn seconds(setting: &str, text: &str) -> Result<Duration> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.with_context(|| format!("{setting} is {text}; write a number of seconds, such as 60 or 0.5"))
}
