//! JUnit XML within `junit-10.xsd`, the schema of Jenkins' xUnit plugin and of pytest.

use std::io::{self, Write};

use askama::Template;

use super::{escape::filters, rows::Row};
use crate::model::{Counts, EntryResult, RunResults, Status, Verdict};

#[derive(Template)]
#[template(path = "report/junit.xml", escape = "none")]
struct Document<'a> {
    totals: Totals,
    suites: Vec<Suite<'a>>,
    /// No row is red, yet the run is not green. JUnit has no word for that, so it gets a row.
    nothing_passed: bool,
}

/// One entry, with all its shards.
struct Suite<'a> {
    parts: &'a [EntryResult],
    totals: Totals,
}

struct Totals {
    tests: usize,
    failures: usize,
    errors: usize,
    skipped: usize,
    seconds: f64,
}

/// What is unproven is an error: as `skipped`, every reader of JUnit would show it green.
fn element(verdict: Verdict) -> Option<&'static str> {
    match verdict {
        Verdict::Passed => None,
        Verdict::Failed | Verdict::Flaky => Some("failure"),
        Verdict::Crashed | Verdict::TimedOut | Verdict::Blocked | Verdict::NotRun => Some("error"),
        Verdict::Skipped | Verdict::Disabled | Verdict::ExpectedFailure => Some("skipped"),
    }
}

impl Totals {
    fn of(entries: &[EntryResult]) -> Self {
        let counts: Counts = Row::counts(entries);
        let count = |name| counts.sum(|verdict| element(verdict) == Some(name));
        Self {
            tests: counts.total(),
            failures: count("failure"),
            errors: count("error"),
            skipped: count("skipped"),
            seconds: entries.iter().fold(0.0, |sum, entry| sum + entry.seconds.max(0.0)),
        }
    }
}

impl<'a> Suite<'a> {
    fn name(&self) -> &'a str {
        &self.parts[0].identity.name
    }

    fn rows(&self) -> impl Iterator<Item = (Row<'a>, Option<&'static str>)> {
        self.parts.iter().flat_map(Row::of_entry).map(|row| (row, element(row.verdict)))
    }

    fn timestamp(&self) -> Option<String> {
        let started = self.parts.iter().map(|part| part.started as i64).filter(|&time| time > 0).min()?;
        Some(jiff::Timestamp::from_second(started).ok()?.strftime("%Y-%m-%dT%H:%M:%S").to_string())
    }

    fn properties(&self) -> Vec<(&'static str, &'a str)> {
        let identity = &self.parts[0].identity;
        let excluded = self.parts.iter().map(|part| part.excluded.as_deref()).min().flatten();
        let known = [
            ("variant", identity.variant.as_deref()),
            ("component", identity.component.as_deref()),
            ("scope", identity.scope.as_deref()),
            ("engine", identity.engine.as_deref()),
            ("excluded", excluded),
        ];
        let notes = self.parts.iter().flat_map(|part| &part.notes).map(|note| ("note", note.as_str()));
        known.into_iter().filter_map(|(name, value)| Some((name, value?))).chain(notes).collect()
    }
}

pub(super) fn write(out: &mut dyn Write, results: &RunResults) -> io::Result<()> {
    let mut totals = Totals::of(&results.entries);
    let nothing_passed = totals.failures + totals.errors == 0 && results.status() != Status::Green;
    totals.tests += usize::from(nothing_passed);
    totals.errors += usize::from(nothing_passed);
    let suites = results.by_entry().map(|parts| Suite { parts, totals: Totals::of(parts) }).collect();
    Document { totals, suites, nothing_passed }.write_into(out)
}
