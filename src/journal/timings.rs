//! How long an earlier run took, which all the shards of a run share so that they agree on a plan.

use std::{collections::BTreeMap, fs, path::Path};

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::model::{Shard, Verdict, deal, fingerprint};

/// The environment's name for a split, such as a commit. Shards with different ones do not merge.
pub const SPLIT_VARIABLE: &str = "HTH_SHARD_ID";

/// Keeps the sums of any file within 64 bits.
const LONGEST_SECONDS: f64 = 1e6;

#[derive(Default)]
pub struct Timings {
    pub entries: BTreeMap<String, EntryTimings>,
    pub fingerprint: u64,
}

/// In microseconds.
#[derive(Default)]
pub struct EntryTimings {
    /// Sorted by name.
    pub cases: Vec<(String, u64)>,
    /// What each process costs beyond its cases.
    pub start_up: u64,
}

/// The fields that we need of `hth summary --format json`.
#[derive(Deserialize)]
struct Report {
    cases: Vec<Case>,
    #[serde(default)]
    entries: Vec<Entry>,
}

#[derive(Deserialize)]
struct Case {
    entry: String,
    name: String,
    verdict: Option<Verdict>,
    seconds: f64,
}

#[derive(Deserialize)]
struct Entry {
    name: String,
    seconds: f64,
}

fn microseconds(seconds: f64) -> u64 {
    (seconds.min(LONGEST_SECONDS) * 1e6) as u64
}

impl Timings {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let report: Report = serde_json::from_slice(json).with_context(|| {
            format!(
                "{} holds no timings; write it with `hth summary --format json`, in UTF-8",
                path.display()
            )
        })?;
        let mut entries = BTreeMap::<String, EntryTimings>::new();
        for case in report.cases.into_iter().filter(|case| case.verdict != Some(Verdict::Disabled)) {
            // GoogleTest rounds down to a millisecond, but no case is free.
            let cost = microseconds(case.seconds).max(10);
            entries.entry(case.entry).or_default().cases.push((case.name, cost));
        }
        let mut processes = BTreeMap::<_, (u64, u64)>::new();
        for entry in report.entries {
            let (time, count) = processes.entry(entry.name).or_default();
            (*time, *count) = (*time + microseconds(entry.seconds), *count + 1);
        }
        let mut sum = 0u64;
        for (name, timings) in &mut entries {
            timings.settle(processes.get(name).copied().unwrap_or((0, 1)));
            let terms = timings.cases.iter().map(|(case, cost)| fingerprint(case).wrapping_mul(*cost));
            sum = terms.fold(sum, u64::wrapping_add);
        }
        Ok(Self { entries, fingerprint: sum })
    }

    /// Finds an entry by its own name, or by that of one of its `SHARDS`.
    pub fn of(&self, entry: &str, shard: Option<Shard>) -> Option<&EntryTimings> {
        self.entries.get(Shard::whole_name(shard, entry))
    }
}

impl EntryTimings {
    /// Of the time that no case accounts for, the cases' rounding explains a millisecond each.
    fn settle(&mut self, (time, processes): (u64, u64)) {
        self.cases.sort();
        self.cases.dedup_by(|a, b| a.0 == b.0);
        let missing = time.saturating_sub(self.work());
        let rounding = (missing / self.cases.len() as u64).min(1000);
        self.cases.iter_mut().for_each(|(_, cost)| *cost += rounding);
        self.start_up = time.saturating_sub(self.work()) / processes;
    }

    pub fn work(&self) -> u64 {
        self.cases.iter().map(|(_, cost)| cost).sum()
    }

    /// The first name and the cost of each piece.
    pub fn cut(&self, limit: u64) -> (Vec<&str>, Vec<u64>) {
        let costs: Vec<_> = self.cases.iter().map(|&(_, cost)| cost).collect();
        deal::cut(&costs, limit).into_iter().map(|(range, cost)| (&*self.cases[range.start].0, cost)).unzip()
    }
}
