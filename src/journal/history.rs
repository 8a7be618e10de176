use std::{collections::BTreeMap, fs, path::PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{FORMAT, RunDir, replace_json};
use crate::model::{CaseResult, safe_label};

/// Cases below this are remembered only by their mean, which keeps the file small.
const SLOW_SECONDS: f64 = 0.01;
/// The first case of a process often pays for the device context. Beyond this, it is just slow.
const MOST_START_UP_IN_A_CASE: f64 = 0.5;

/// How long an entry's processes and cases took. It guides batching, and never a verdict.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct History {
    format: u32,
    pub start_up: f64,
    usual_case: f64,
    slow_cases: BTreeMap<String, f64>,
    #[serde(skip)]
    path: PathBuf,
    #[serde(skip)]
    learnt: Learnt,
}

#[derive(Default)]
struct Learnt {
    start_up: Option<f64>,
    usual_seconds: f64,
    usual_cases: usize,
}

impl History {
    /// A device context, where nothing better is known.
    pub const USUAL_START_UP: f64 = 0.2;

    /// Empty if there is none, or it is unreadable.
    pub fn load(run: &RunDir, entry: &str) -> Self {
        let path = run.results().join("history").join(format!("{:.120}.json", safe_label(entry)));
        let stored = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Self { path, ..stored.unwrap_or_default() }
    }

    pub fn is_empty(&self) -> bool {
        self.format == 0
    }

    pub fn seconds_of(&self, case: &str) -> f64 {
        self.slow_cases.get(case).copied().unwrap_or(self.usual_case)
    }

    /// Takes in the cases of one process, and its whole time if it ran to its end.
    pub fn learn(&mut self, cases: &[CaseResult], process_seconds: Option<f64>) {
        let Some((first, rest)) = cases.split_first() else { return };
        let rest_seconds: f64 = rest.iter().map(|case| case.seconds).sum();
        let in_first = match rest.len() {
            0 => first.seconds.min(Self::USUAL_START_UP),
            count => (first.seconds - rest_seconds / count as f64).clamp(0.0, MOST_START_UP_IN_A_CASE),
        };
        if let Some(whole) = process_seconds {
            // GoogleTest rounds each time down to a millisecond, so most of what is missing is
            // start-up only when the cases are few.
            let missing = (whole - first.seconds - rest_seconds).max(0.0);
            let rounding = missing.min(0.001 * cases.len() as f64);
            let start_up = in_first + missing - rounding;
            self.learnt.start_up = Some(self.learnt.start_up.map_or(start_up, |least| least.min(start_up)));
            self.learnt.usual_seconds += rounding;
        }
        for (case, seconds) in [(first, first.seconds - in_first)]
            .into_iter()
            .chain(rest.iter().map(|case| (case, case.seconds)))
        {
            if seconds >= SLOW_SECONDS {
                self.slow_cases.insert(case.name.clone(), seconds);
            } else {
                self.slow_cases.remove(&case.name);
                self.learnt.usual_seconds += seconds;
                self.learnt.usual_cases += 1;
            }
        }
    }

    pub fn save(mut self) -> Result<()> {
        let Some(start_up) = self.learnt.start_up else { return Ok(()) };
        (self.format, self.start_up) = (FORMAT, start_up);
        self.usual_case = self.learnt.usual_seconds / self.learnt.usual_cases.max(1) as f64;
        replace_json(&self.path, &self)
    }
}
