//! Follows one run of pytest or lit, whose workers append events to a file.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use foldhash::HashMap;
use indexmap::IndexMap;
use serde::Deserialize;

use crate::model::{CaseResult, Verdict};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Line {
    Collected(Collected),
    Started { process: u32, name: String },
    Ended { result: CaseResult },
    Fault { message: String, output: String },
    Coverage { command: String, shortfall: Option<String> },
}

/// A worker waits to hear which of these cases to run.
#[derive(Deserialize)]
pub(super) struct Collected {
    pub names: Vec<String>,
    answer: PathBuf,
    #[serde(default)]
    pub root: Option<PathBuf>,
    #[serde(default)]
    pub inputs: Vec<String>,
}

impl Collected {
    /// Leaving out a case that only `runs_later` does not narrow the suite.
    pub fn answer(&self, is_wanted: impl Fn(&str) -> bool, runs_later: impl Fn(&str) -> bool) -> Result<()> {
        let kept = self.names.iter().enumerate().filter(|(_, name)| is_wanted(name) || runs_later(name));
        let positions: Vec<_> = kept.map(|(at, name)| (at, is_wanted(name))).collect();
        let draft = self.answer.with_extension("draft");
        fs::write(&draft, serde_json::to_vec(&positions)?)
            .and_then(|()| fs::rename(&draft, &self.answer))
            .with_context(|| format!("cannot write {}", self.answer.display()))
    }
}

pub(super) enum Event {
    Collected(Collected),
    Ended(Ended),
    Coverage { command: String, shortfall: Option<String> },
    Fault { message: String, output: String },
}

pub(super) struct Ended {
    pub result: CaseResult,
    /// The last cases before it in its process; kept only if it did not pass.
    pub ran_after: Vec<String>,
    /// One of the cases before it was red.
    pub is_tainted: bool,
    pub is_first: bool,
}

const MOST_NAMED: usize = 10;

#[derive(Default)]
struct Worker {
    ran: Vec<String>,
    had_red: bool,
}

struct Running {
    process: u32,
    since: Instant,
    is_reported_slow: bool,
}

pub(super) struct Follower {
    file: BufReader<File>,
    line: Vec<u8>,
    workers: HashMap<u32, Worker>,
    running: IndexMap<String, Running>,
    pub last_event: Instant,
}

impl Follower {
    pub fn create(path: &Path) -> Result<Self> {
        let file = File::create(path).and_then(|_| File::open(path));
        let file = BufReader::new(file.with_context(|| format!("cannot write {}", path.display()))?);
        Ok(Self {
            file,
            line: Vec::new(),
            workers: HashMap::default(),
            running: IndexMap::new(),
            last_event: Instant::now(),
        })
    }

    /// The next event that has arrived whole.
    pub fn next(&mut self) -> Result<Option<Event>> {
        loop {
            self.file.read_until(b'\n', &mut self.line)?;
            if !self.line.ends_with(b"\n") {
                return Ok(None);
            }
            self.last_event = Instant::now();
            return Ok(Some(match serde_json::from_slice(&std::mem::take(&mut self.line)) {
                Ok(Line::Started { process, name }) => {
                    self.running
                        .insert(name, Running { process, since: Instant::now(), is_reported_slow: false });
                    continue;
                }
                Ok(Line::Collected(collected)) => Event::Collected(collected),
                Ok(Line::Ended { result }) => Event::Ended(self.end(result)),
                Ok(Line::Fault { message, output }) => Event::Fault { message, output },
                Ok(Line::Coverage { command, shortfall }) => Event::Coverage { command, shortfall },
                Err(error) => {
                    Event::Fault { message: format!("cannot read an event: {error}"), output: String::new() }
                }
            }));
        }
    }

    pub fn end(&mut self, result: CaseResult) -> Ended {
        let Some(running) = self.running.swap_remove(&result.name) else {
            return Ended { result, ran_after: Vec::new(), is_tainted: false, is_first: true };
        };
        let worker = self.workers.entry(running.process).or_default();
        let named = if result.verdict == Verdict::Passed { 0 } else { MOST_NAMED };
        let ran_after = worker.ran[worker.ran.len().saturating_sub(named)..].to_vec();
        let is_tainted = worker.had_red;
        worker.had_red |= result.verdict.is_red();
        worker.ran.push(result.name.clone());
        Ended { result, ran_after, is_tainted, is_first: worker.ran.len() == 1 }
    }

    /// Each case that has started and not ended, and for how long.
    pub fn running(&self) -> Vec<(String, Duration)> {
        self.running.iter().map(|(name, running)| (name.clone(), running.since.elapsed())).collect()
    }

    /// The cases that have run for this long since the last call.
    pub fn newly_slow(&mut self, limit: Duration) -> impl Iterator<Item = &str> {
        let slow = self.running.iter_mut().filter(move |(_, running)| running.since.elapsed() > limit);
        slow.filter_map(|(name, running)| {
            (!std::mem::replace(&mut running.is_reported_slow, true)).then_some(&**name)
        })
    }
}
