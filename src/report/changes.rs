//! What differs from a baseline run. It informs, and never changes the exit status.

use std::io::{self, Write};

use foldhash::HashMap;
use serde::Serialize;

use super::{rows::Row, text::one_line};
use crate::model::{EntryResult, Identity, RunResults, Verdict};

/// A case is slower when it passes both limits: below the second, the clock's noise decides.
const SLOWER_FACTOR: f64 = 1.5;
const SLOWER_SECONDS: f64 = 0.1;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Kind {
    NewlyFailing,
    NewlySkipped,
    Vanished,
    Slower,
    Fixed,
}

impl Kind {
    pub fn title(self) -> &'static str {
        match self {
            Self::NewlyFailing => "Newly failing",
            Self::NewlySkipped => "Newly skipped",
            Self::Vanished => "Vanished",
            Self::Slower => "Slower",
            Self::Fixed => "Fixed",
        }
    }

    fn of(before: Option<Outcome>, now: Outcome) -> Option<Self> {
        let was_red = before.is_some_and(|before| before.verdict.is_red());
        if now.verdict.is_red() {
            return (!was_red).then_some(Self::NewlyFailing);
        }
        let before = before?;
        match (before.verdict, now.verdict) {
            (Verdict::Passed, Verdict::Passed) => {
                let limit = (before.seconds * SLOWER_FACTOR).max(before.seconds + SLOWER_SECONDS);
                (now.seconds >= limit).then_some(Self::Slower)
            }
            (_, Verdict::Passed) => was_red.then_some(Self::Fixed),
            (_, Verdict::ExpectedFailure) if was_red => None,
            (verdict, _) => (was_red || verdict == Verdict::Passed).then_some(Self::NewlySkipped),
        }
    }
}

#[derive(Clone, Copy, Serialize)]
pub(super) struct Outcome {
    verdict: Verdict,
    seconds: f64,
}

#[derive(Serialize)]
pub(super) struct Change<'a> {
    pub change: Kind,
    pub entry: &'a str,
    pub name: &'a str,
    before: Option<Outcome>,
    now: Option<Outcome>,
}

impl<'a> Change<'a> {
    fn to(&Found { identity, name, outcome }: &Found<'a>, before: Option<Outcome>) -> Option<Self> {
        Some(Self {
            change: Kind::of(before, outcome)?,
            entry: &identity.name,
            name,
            before,
            now: Some(outcome),
        })
    }

    pub fn description(&self) -> String {
        let word = |outcome: Option<Outcome>| match outcome {
            Some(outcome) if self.change == Kind::Slower => format!("{:.2} s", outcome.seconds),
            Some(outcome) => outcome.verdict.to_string(),
            None => "absent".to_owned(),
        };
        format!("{} -> {}", word(self.before), word(self.now))
    }

    fn lost_seconds(&self) -> f64 {
        let times = self.before.zip(self.now).filter(|_| self.change == Kind::Slower);
        times.map_or(0.0, |(before, now)| now.seconds - before.seconds)
    }
}

/// Sorted by kind; the slower cases by the time they lost.
#[derive(Serialize)]
pub(super) struct Changes<'a>(Vec<Change<'a>>);

impl<'a> Changes<'a> {
    pub fn between(baseline: &'a RunResults, results: &'a RunResults) -> Self {
        let mut pairs = indexmap::IndexMap::<&str, [&[EntryResult]; 2]>::new();
        for (side, run) in [(1, results), (0, baseline)] {
            for parts in run.by_entry() {
                pairs.entry(&parts[0].identity.name).or_default()[side] = parts;
            }
        }
        let mut comparison = Comparison::default();
        pairs.into_values().for_each(|[before, now]| comparison.add(before, now));
        let mut changes = comparison.finish();
        changes.sort_by(|a, b| a.change.cmp(&b.change).then(b.lost_seconds().total_cmp(&a.lost_seconds())));
        Self(changes)
    }

    pub fn by_kind(&self) -> impl Iterator<Item = (Kind, &[Change<'a>])> {
        self.0.chunk_by(|a, b| a.change == b.change).map(|changes| (changes[0].change, changes))
    }

    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.0.is_empty() {
            writeln!(out, "\nNothing has changed since the baseline.")?;
        }
        for (kind, changes) in self.by_kind() {
            writeln!(out, "\n{} since the baseline: {}", kind.title(), changes.len())?;
            for change in changes {
                let (name, entry) = (one_line(change.name), one_line(change.entry));
                writeln!(out, "  * {name} [{entry}]: {}", change.description())?;
            }
        }
        Ok(())
    }
}

/// A row of one side.
struct Found<'a> {
    identity: &'a Identity,
    name: &'a str,
    outcome: Outcome,
}

impl<'a> Found<'a> {
    fn place(&self) -> (&'a str, &'a Option<String>, &'a Option<String>, &'a Option<String>) {
        (self.name, &self.identity.variant, &self.identity.component, &self.identity.engine)
    }
}

#[derive(Default)]
struct Comparison<'a> {
    changes: Vec<Change<'a>>,
    gone: Vec<Found<'a>>,
    new: Vec<Found<'a>>,
}

impl<'a> Comparison<'a> {
    /// Both are the parts of one entry.
    fn add(&mut self, before: &'a [EntryResult], now: &'a [EntryResult]) {
        let Some(EntryResult { identity, .. }) = now.first().or(before.first()) else { return };
        let rows = |parts: &'a [EntryResult]| parts.iter().flat_map(Row::of_entry);
        let outcome = |row: &Row| Outcome { verdict: row.verdict, seconds: row.seconds };
        let found = |row: Row<'a>| Found { identity, name: row.name, outcome: outcome(&row) };
        let mut known = HashMap::default();
        known.reserve(before.iter().map(|part| part.cases.len()).sum());
        known.extend(rows(before).map(|row| (row.name, (outcome(&row), false))));
        let mut met = 0;
        for row in rows(now) {
            match known.get_mut(row.name) {
                Some((before, is_met)) => {
                    met += usize::from(!std::mem::replace(is_met, true));
                    self.changes.extend(Change::to(&found(row), Some(*before)));
                }
                None => self.new.push(found(row)),
            }
        }
        if met < known.len() {
            self.gone.extend(rows(before).filter(|row| !row.is_entry_error && !known[row.name].1).map(found));
        }
    }

    /// A case that left one entry and came to another has moved, as folding and overlapping tiers make it.
    fn finish(mut self) -> Vec<Change<'a>> {
        let mut origins = HashMap::<_, Vec<_>>::default();
        for (at, found) in self.gone.iter().enumerate().rev() {
            origins.entry(found.place()).or_default().push(at);
        }
        let mut gone: Vec<_> = self.gone.into_iter().map(Some).collect();
        for found in &self.new {
            let origin = origins.get_mut(&found.place()).and_then(|places| gone[places.pop()?].take());
            self.changes.extend(Change::to(found, origin.map(|origin| origin.outcome)));
        }
        self.changes.extend(gone.into_iter().flatten().map(|Found { identity, name, outcome }| Change {
            change: Kind::Vanished,
            entry: &identity.name,
            name,
            before: Some(outcome),
            now: None,
        }));
        self.changes
    }
}
