//! Which cases share a process, and when a verdict is final. Pure: it starts nothing.

#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use foldhash::HashSet;

use crate::model::Isolation;

/// Each attempt tries another order, in which a stranger comes first half the time.
const MOST_ATTEMPTS: u32 = 12;

#[derive(Clone, Debug, PartialEq)]
pub struct Batch {
    /// Ascending.
    pub cases: Vec<usize>,
    pub purpose: Purpose,
    pub attempt: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Purpose {
    Run,
    /// One case that was red after these.
    Confirm(Vec<usize>),
    /// One case whose red verdict is final, run again for its own output.
    Illustrate,
}

/// What a batch's process showed.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// Not red, in the order they ran.
    pub finished: Vec<usize>,
    pub red: Option<RedCase>,
    /// Those of `finished` that may have printed one of this many skip markers.
    pub doubted: (Vec<usize>, usize),
    /// Cases that no process could run, since their set-up is broken.
    pub hopeless: Vec<usize>,
    /// A case outside the batch was red, and ended the process.
    pub obstructed: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct RedCase {
    pub case: usize,
    pub first: bool,
    pub mixed: bool,
}

/// A final verdict.
#[derive(Clone, Debug, PartialEq)]
pub enum Settled {
    /// The last one that a process gave.
    AsReported,
    Flaky {
        before: Vec<usize>,
    },
    NotRun,
}

pub struct Policy {
    waiting: VecDeque<Batch>,
    isolation: Isolation,
    /// The last process was red at its first case. While that goes on, naming more cases than one
    /// only costs time.
    failing_at_once: bool,
}

impl Batch {
    pub fn run(cases: Vec<usize>) -> Self {
        Self { cases, purpose: Purpose::Run, attempt: 0 }
    }

    fn alone(case: usize, purpose: Purpose) -> Self {
        Self { cases: vec![case], purpose, attempt: 0 }
    }
}

impl Policy {
    pub fn new(isolation: Isolation) -> Self {
        Self { waiting: VecDeque::new(), isolation, failing_at_once: false }
    }

    pub fn add(&mut self, cases: Vec<usize>) {
        if !cases.is_empty() {
            self.waiting.push_back(Batch::run(cases));
        }
    }

    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }

    /// `share` says how many of the given cases the process should take.
    pub fn next(&mut self, share: impl FnOnce(&[usize]) -> usize) -> Option<Batch> {
        let mut batch = self.waiting.pop_front()?;
        let alone = self.isolation == Isolation::Case || self.failing_at_once || batch.cases.len() == 1;
        let size = if alone { 1 } else { share(&batch.cases).clamp(1, batch.cases.len()) };
        if size < batch.cases.len() {
            let taken = batch.cases[..size].to_vec();
            batch.cases.drain(..size);
            self.waiting.push_front(Batch::run(std::mem::replace(&mut batch.cases, taken)));
        }
        Some(batch)
    }

    pub fn close(&mut self, batch: Batch, report: Report) -> Vec<(usize, Settled)> {
        let stalled = report.finished.is_empty() && report.red.is_none() && report.hopeless.is_empty();
        if stalled && report.obstructed && batch.cases.len() == 1 && batch.attempt < MOST_ATTEMPTS {
            self.waiting.push_front(Batch { attempt: batch.attempt + 1, ..batch });
            return Vec::new();
        }
        match batch.purpose {
            Purpose::Illustrate => Vec::new(),
            Purpose::Confirm(before) if !report.finished.is_empty() => {
                vec![(batch.cases[0], Settled::Flaky { before })]
            }
            Purpose::Confirm(_) => vec![(batch.cases[0], Settled::AsReported)],
            Purpose::Run if stalled => self.close_stalled(batch.cases, report.obstructed),
            Purpose::Run => self.close_run(batch.cases, report),
        }
    }

    fn close_stalled(&mut self, mut cases: Vec<usize>, obstructed: bool) -> Vec<(usize, Settled)> {
        if let [case] = cases[..] {
            return vec![(case, Settled::NotRun)];
        }
        let rest = cases.split_off(if obstructed { 1 } else { cases.len() });
        cases.into_iter().for_each(|case| self.add(vec![case]));
        self.add(rest);
        Vec::new()
    }

    fn close_run(&mut self, mut cases: Vec<usize>, report: Report) -> Vec<(usize, Settled)> {
        let alone = cases.len() == 1;
        let (mut doubted, markers) = if alone { Default::default() } else { report.doubted };
        doubted.sort_unstable();
        let certain = report.finished.iter().filter(|case| doubted.binary_search(case).is_err());
        let mut settled: Vec<_> = certain.map(|&case| (case, Settled::AsReported)).collect();
        settled.extend(report.hopeless.iter().map(|&case| (case, Settled::NotRun)));

        let red = report.red.map(|red| red.case);
        let accounted_for: HashSet<_> =
            report.finished.iter().chain(&report.hopeless).copied().chain(red).collect();
        cases.retain(|case| !accounted_for.contains(case));
        self.failing_at_once = report.red.is_some_and(|red| red.first);
        self.add(cases);
        for part in doubted.chunks(doubted.len().div_ceil(2 * markers.max(1)).max(1)) {
            self.add(part.to_vec());
        }
        match report.red {
            Some(red) if red.first || alone => {
                settled.push((red.case, Settled::AsReported));
                if red.mixed && !alone {
                    self.waiting.push_back(Batch::alone(red.case, Purpose::Illustrate));
                }
            }
            Some(red) => self.waiting.push_back(Batch::alone(red.case, Purpose::Confirm(report.finished))),
            None => {}
        }
        settled
    }
}
