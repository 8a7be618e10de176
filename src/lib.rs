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

pub mod cli;
