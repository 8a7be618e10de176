use std::{
    collections::BTreeMap,
    io::{self, Write},
};

use serde::Serialize;

use super::{
    changes::Changes,
    engines::{self, Coverage},
};
use crate::{
    journal::FORMAT,
    model::{Evidence, Identity, RunResults, Runtime, Shard, Verdict},
};

#[derive(Serialize)]
struct Report<'a> {
    format: u32,
    status: u8,
    entries: Vec<Entry<'a>>,
    cases: Vec<Case<'a>>,
    errors: Vec<Error<'a>>,
    engines: BTreeMap<&'a str, Coverage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<&'a Changes<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    #[serde(flatten)]
    identity: &'a Identity,
    shard: Option<Shard>,
    status: u8,
    started: f64,
    seconds: f64,
    gpus: &'a [String],
    excluded: &'a Option<String>,
    notes: &'a [String],
    runtimes: &'a [Runtime],
}

#[derive(Serialize)]
struct Case<'a> {
    entry: &'a str,
    name: &'a str,
    verdict: Verdict,
    seconds: f64,
    #[serde(flatten)]
    evidence: Option<&'a Evidence>,
}

#[derive(Serialize)]
struct Error<'a> {
    entry: &'a str,
    unproven: bool,
    #[serde(flatten)]
    evidence: &'a Evidence,
}

pub(super) fn write(out: &mut dyn Write, results: &RunResults, changes: Option<&Changes>) -> io::Result<()> {
    let entries = results.entries.iter().map(|entry| Entry {
        identity: &entry.identity,
        shard: entry.shard,
        status: entry.status() as u8,
        started: entry.started,
        seconds: entry.seconds,
        gpus: &entry.gpus,
        excluded: &entry.excluded,
        notes: &entry.notes,
        runtimes: &entry.runtimes,
    });
    let cases = results.cases().map(|(entry, case)| Case {
        entry: &entry.identity.name,
        name: &case.name,
        verdict: case.verdict,
        seconds: case.seconds,
        evidence: case.evidence.as_deref(),
    });
    let errors = results.errors().map(|(entry, error)| Error {
        entry: &entry.identity.name,
        unproven: error.unproven,
        evidence: &error.evidence,
    });
    let report = Report {
        format: FORMAT,
        status: results.status() as u8,
        entries: entries.collect(),
        cases: cases.collect(),
        errors: errors.collect(),
        engines: engines::coverage(results),
        changes,
    };
    serde_json::to_writer(&mut *out, &report)?;
    writeln!(out)
}
