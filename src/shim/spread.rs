//! How many processes repay their start-up, and how many cases each should take.

use std::time::Duration;

use super::catalog::Catalog;
use crate::journal::History;

/// What is assumed of an entry that has no history: a device context, and a small kernel.
const GUESSED_START_UP: f64 = History::USUAL_START_UP;
const GUESSED_CASE: f64 = 0.001;
/// The cases that a process runs while the next one starts, if each takes 10 ms. Guessing them slow
/// keeps the split near even, where a wrong guess costs least.
const HEAD_START_CASES: usize = 20;

pub(super) enum Spread {
    Guessed,
    /// The guess was far too low, so start-up no longer matters.
    Even,
    Measured {
        start_up: f64,
        cases: Vec<f64>,
    },
}

impl Spread {
    pub fn measured(history: &History, catalog: &Catalog) -> Self {
        let cases = (0..catalog.listing.len()).map(|position| history.seconds_of(catalog.name(position)));
        Self::Measured { start_up: history.start_up, cases: cases.collect() }
    }

    /// How many of the first `cases` go to the next process, when `slots` may start now.
    pub fn share(&self, cases: &[usize], slots: usize) -> usize {
        let count = cases.len();
        match self {
            _ if slots <= 1 => count,
            Self::Even => count.div_ceil(slots),
            Self::Guessed => {
                let (processes, _) = best(count as f64 * GUESSED_CASE, GUESSED_START_UP, slots);
                count.div_ceil(processes) + (processes - 1) * HEAD_START_CASES / 2
            }
            Self::Measured { start_up, cases: seconds } => {
                let work = cases.iter().map(|&case| seconds[case]).sum();
                let (processes, finish) = best(work, *start_up, slots.min(count));
                let mut left = finish - start_up;
                let fits = |case: &&usize| {
                    left -= seconds[**case];
                    left >= -seconds[**case] / 2.0
                };
                if processes == 1 { count } else { cases.iter().take_while(fits).count() }
            }
        }
    }

    /// Whether a process has outlived the guess by so much that starting its cases afresh, on the
    /// idle slots too, is quicker. Little is lost, since the guess is short.
    pub fn was_misjudged(&self, elapsed: Duration, done: usize, of: usize) -> bool {
        let expected = GUESSED_START_UP + of as f64 * GUESSED_CASE;
        matches!(self, Self::Guessed)
            && of > 1
            && 3 * done < of
            && elapsed.as_secs_f64() > (1.5 * expected).max(0.5)
    }
}

/// The best number of processes, and when they finish. Drivers start contexts one at a time, so
/// the `n`th process is ready after `n` start-ups.
fn best(work: f64, start_up: f64, most: usize) -> (usize, f64) {
    let finish = |processes: usize| work / processes as f64 + start_up * (processes + 1) as f64 / 2.0;
    let repays = |&processes: &usize| finish(processes - 1) - finish(processes) > 0.1 * start_up;
    let processes = (2..=most).take_while(repays).last().unwrap_or(1);
    (processes, finish(processes))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn positions(count: usize) -> Vec<usize> {
        (0..count).collect()
    }

    #[test]
    fn a_process_must_repay_its_start_up() {
        assert_eq!(Spread::Guessed.share(&positions(50), 8), 50);
        assert_eq!(Spread::Guessed.share(&positions(80_000), 8), 10_070);
        assert_eq!(Spread::Measured { start_up: 2.0, cases: vec![0.1; 10] }.share(&positions(10), 4), 10);
    }

    #[test]
    fn measured_work_is_balanced() {
        let cases = [vec![10.0; 2], vec![1.0; 20]].concat();
        assert_eq!(Spread::Measured { start_up: 0.01, cases }.share(&positions(22), 2), 2);
    }
}
