use std::{borrow::Cow, path::PathBuf};

use serde::{Deserialize, Serialize};

use crate::model::{CaseResult, EntryError, Identity, Portion, Runtime, Shard, Verdict};

/// The version of journals, history files and the JSON report.
pub const FORMAT: u32 = 1;

pub(super) const EXTENSION: &str = "jsonl";

/// One line of a journal.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Record<'a> {
    Start {
        format: u32,
        identity: Identity,
        shard: Option<Shard>,
        started: f64,
    },
    /// Cases that are `not-run` until a later record says more.
    Listed(Vec<Cow<'a, str>>),
    /// Replaces any earlier record of the same case.
    Case(Cow<'a, CaseResult>),
    /// Counts only in a journal without an end, for a case that has no other verdict.
    Presumed(Cow<'a, CaseResult>),
    /// Written once a case is slow, so that a killed run can name it.
    Running(Cow<'a, str>),
    Log(PathBuf),
    Error(EntryError),
    Note(String),
    Runtime(Runtime),
    Gpus(Vec<String>),
    /// Adds to any earlier one.
    Portion(Portion),
    /// A GPU has died, so the cases with this verdict are `blocked`.
    Block(Verdict),
    Excluded(String),
    End {
        seconds: f64,
    },
}
