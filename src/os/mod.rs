//! Processes, signals and locks, behind one seam.

mod environment;
mod exit;
#[cfg_attr(unix, path = "unix.rs")]
mod platform;

pub use environment::Setting;
pub use exit::Exit;
pub use platform::{Child, Supervisor};
