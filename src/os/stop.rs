//! Whoever stops a whole job signals its processes one by one, and Slurm starts with the deepest.
//! A test can so die of a stop that has not yet reached us.

use std::{
    thread,
    time::{Duration, Instant},
};

use super::{IS_WINDOWS, Supervisor};

/// How long a stop may take to get from a test to us.
pub const STOP_DELAY: Duration = Duration::from_secs(if IS_WINDOWS { 2 } else { 1 });

impl Supervisor {
    /// Gives a stop that may be on its way the time to arrive.
    pub fn await_interruption(&self) {
        let started = Instant::now();
        while self.interruption().is_none() && started.elapsed() < STOP_DELAY {
            thread::sleep(Duration::from_millis(2));
        }
    }
}
