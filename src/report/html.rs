//! One page that needs nothing else. The cases are data, in columns, and its script draws only
//! those in view.

use std::io::{self, Write};

use askama::Template;
use serde::Serialize;
use serde_json::ser::Formatter;

use super::{changes::Changes, rows::Row};
use crate::model::{EntryResult, RunResults, Shard, Span, Verdict};

#[derive(Template)]
#[template(path = "report/page.html", escape = "none")]
struct Page {
    headline: &'static str,
    status: u8,
}

#[derive(Serialize)]
struct Data<'a> {
    verdicts: [VerdictKind; Verdict::ALL.len()],
    entries: Vec<Entry<'a>>,
    changes: Option<Vec<ChangeList<'a>>>,
}

#[derive(Serialize)]
struct VerdictKind {
    name: Verdict,
    tone: &'static str,
}

#[derive(Serialize)]
struct Entry<'a> {
    name: &'a str,
    /// The groups above the entry, then its name in every variant.
    path: Vec<String>,
    variant: Option<&'a str>,
    shard: Option<Shard>,
    spans: Vec<Span>,
    remarks: Vec<String>,
    names: Vec<&'a str>,
    /// A digit for each name.
    verdicts: String,
    microseconds: Vec<u64>,
    /// By position among the names.
    explanations: Vec<(usize, String)>,
}

#[derive(Serialize)]
struct ChangeList<'a> {
    title: &'static str,
    cases: Vec<(&'a str, &'a str, String)>,
}

impl<'a> Entry<'a> {
    fn new(entry: &'a EntryResult) -> Self {
        let (identity, rows) = (&entry.identity, || Row::of_entry(entry));
        let excluded = entry.excluded.iter().map(|reason| format!("excluded: {reason}"));
        let explained = rows().enumerate().filter(|(_, row)| row.evidence.is_some());
        Self {
            name: &identity.name,
            path: super::place(identity).map(Into::into).chain([identity.name_without_variant()]).collect(),
            variant: identity.variant.as_deref(),
            shard: entry.shard,
            spans: entry.spans(),
            remarks: excluded.chain(entry.notes.iter().cloned()).collect(),
            names: rows().map(|row| row.name).collect(),
            verdicts: rows().map(|row| char::from(b'0' + row.verdict as u8)).collect(),
            microseconds: rows().map(|row| (row.seconds * 1e6).round() as u64).collect(),
            explanations: explained.map(|(at, row)| (at, row.explanation().to_string())).collect(),
        }
    }
}

fn tone(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Passed => "green",
        _ if verdict.is_red() => "red",
        _ if verdict.is_unproven() => "amber",
        _ => "grey",
    }
}

/// JSON without `<`, so that no text can end the element that holds it.
struct InScript;

impl Formatter for InScript {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, text: &str) -> io::Result<()> {
        let mut pieces = text.split('<');
        out.write_all(pieces.next().unwrap_or_default().as_bytes())?;
        pieces.try_for_each(|piece| write!(out, "\\u003c{piece}"))
    }
}

pub(super) fn write(out: &mut dyn Write, results: &RunResults, changes: Option<&Changes>) -> io::Result<()> {
    let lists = changes.map(|changes| {
        changes.by_kind().map(|(kind, changes)| ChangeList {
            title: kind.title(),
            cases: changes.iter().map(|change| (change.name, change.entry, change.description())).collect(),
        })
    });
    let data = Data {
        verdicts: Verdict::ALL.map(|name| VerdictKind { name, tone: tone(name) }),
        entries: results.entries.iter().map(Entry::new).collect(),
        changes: lists.map(Iterator::collect),
    };
    let status = results.status();
    let page = Page { headline: super::headline(status), status: status as u8 }.render()?;
    // The data may be far larger than the rest, so it goes straight to the output.
    let (before, after) = page.split_once("@DATA@").unwrap_or((&page, ""));
    out.write_all(before.as_bytes())?;
    data.serialize(&mut serde_json::Serializer::with_formatter(&mut *out, InScript))?;
    out.write_all(after.as_bytes())
}
