//! ROCm installations, their versions, GPU architectures, loader environment and DLL staging.

pub mod devices;
pub mod discover;
mod environment;
mod installation;
mod loading;
mod root;
mod runtime;
mod staging;
pub mod topology;

pub use environment::needs_runtime;
pub use installation::{Installation, glob_under};
pub use loading::{Loading, loader_environment};
pub use root::Root;
pub use runtime::{Origin, is_hip_runtime, origin_of};
pub use staging::Staging;
