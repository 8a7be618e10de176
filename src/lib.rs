//! The test layer for HIP/ROCm projects. `docs/architecture.md` shows the pipeline.
//!
//! Each module imports only from those listed before it.

pub mod model;

pub mod os;

pub mod rocm;

pub mod config;

pub mod buildtree;

pub mod framework;

pub mod journal;

pub mod generate;

pub mod shim;

pub mod report;

pub mod driver;

pub mod lint;

pub mod cli;

/// Property tests give the same result on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
