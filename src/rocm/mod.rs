//! ROCm installations, their versions, GPU architectures and loader environment.

pub mod discover;
mod environment;
mod installation;
pub mod topology;

pub use environment::loader_environment;
pub use installation::{Installation, glob_under};
