//! A CI job's summary. GitHub drops one of more than 1 MiB, so every list here has a limit.

use std::{
    collections::BTreeMap,
    io::{self, Write},
};

use askama::Template;

use super::{changes::Changes, escape::filters, rows::Row};
use crate::model::{Counts, RunResults, Verdict};

const MOST_EXPLAINED: usize = 30;
const MOST_LISTED: usize = 100;
const SLOWEST: usize = 10;

#[derive(Template)]
#[template(path = "report/summary.md", escape = "none")]
struct Page<'a> {
    headline: &'static str,
    counts: Counts,
    /// The verdicts that occur: the columns of the table.
    verdicts: Vec<Verdict>,
    groups: BTreeMap<String, Counts>,
    changes: Option<&'a Changes<'a>>,
    explained: Vec<Row<'a>>,
    listed: Vec<Row<'a>>,
    unlisted: usize,
    skip_reasons: Vec<(&'a str, usize)>,
    slowest: Vec<Row<'a>>,
}

pub(super) fn write(out: &mut dyn Write, results: &RunResults, changes: Option<&Changes>) -> io::Result<()> {
    let counts = Row::counts(&results.entries);
    let mut explained: Vec<_> = Row::all(results).filter(Row::needs_attention).collect();
    // A fault of a whole entry explains its cases, and what is red matters more than what never ran.
    explained.sort_by_key(|row| (!row.is_entry_error, !row.verdict.is_red(), row.evidence.is_none()));
    let mut listed = explained.split_off(
        explained
            .iter()
            .take(MOST_EXPLAINED)
            .take_while(|row| row.verdict.is_red() || row.evidence.is_some())
            .count(),
    );
    let unlisted = listed.len().saturating_sub(MOST_LISTED);
    listed.truncate(MOST_LISTED);
    Page {
        headline: super::headline(results.status()),
        verdicts: Verdict::ALL.into_iter().filter(|&verdict| counts[verdict] > 0).collect(),
        groups: groups(results),
        skip_reasons: skip_reasons(results),
        slowest: slowest(results),
        counts,
        changes,
        explained,
        listed,
        unlisted,
    }
    .write_into(out)
}

/// The top two levels of the hierarchy, for each variant.
fn groups(results: &RunResults) -> BTreeMap<String, Counts> {
    let mut groups = BTreeMap::<_, Counts>::new();
    for entry in &results.entries {
        let identity = &entry.identity;
        let mut place: Vec<_> = super::place(identity).take(2).map(String::from).collect();
        if place.is_empty() {
            place.push(identity.name_without_variant());
        }
        let variant = identity.variant.as_ref().map(|variant| format!(" ({variant})"));
        let counts = groups.entry(place.join("/") + &variant.unwrap_or_default()).or_default();
        counts.extend(Row::of_entry(entry).map(|row| row.verdict));
    }
    groups
}

fn skip_reasons(results: &RunResults) -> Vec<(&str, usize)> {
    let mut reasons = foldhash::HashMap::<_, usize>::default();
    for row in Row::all(results).filter(|row| row.verdict == Verdict::Skipped) {
        let reason = Some(row.headline()).filter(|reason| !reason.is_empty());
        *reasons.entry(reason.unwrap_or("no reason given")).or_default() += 1;
    }
    let mut reasons = Vec::from_iter(reasons);
    reasons.sort_unstable_by_key(|&(reason, count)| (std::cmp::Reverse(count), reason));
    reasons
}

fn slowest(results: &RunResults) -> Vec<Row<'_>> {
    let mut slowest = Vec::<Row>::new();
    for row in Row::all(results).filter(|row| row.seconds >= 0.001) {
        slowest.insert(slowest.partition_point(|slower| slower.seconds >= row.seconds), row);
        slowest.truncate(SLOWEST);
    }
    slowest
}
