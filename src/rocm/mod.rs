//! ROCm installations, their versions, GPU architectures and loader environment.

pub mod discover;
mod installation;
pub mod topology;

pub use installation::{Installation, glob_under};
