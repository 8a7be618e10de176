//! Processes, signals, files and the dynamic loader, behind one seam.

pub mod elf;
mod environment;
mod exit;
pub mod scratch;
mod shell;
mod stop;

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

#[cfg_attr(unix, path = "unix/files.rs")]
#[cfg_attr(windows, path = "windows/files.rs")]
mod files;

#[cfg_attr(unix, path = "unix/loader.rs")]
#[cfg_attr(windows, path = "windows/loader.rs")]
pub mod loader;

#[cfg(windows)]
#[path = "windows/dialog.rs"]
mod dialog;

#[path = "windows/exception.rs"]
pub mod exception;

use std::path::PathBuf;

pub use environment::{Setting, same_variable};
pub use exit::Exit;
pub use files::{change_stamp, path_for_argument};
pub use platform::{Child, Supervisor};
pub use shell::{shell_command, shell_words, split_words};
pub use stop::STOP_DELAY;

pub const IS_WINDOWS: bool = cfg!(windows);

/// The libraries that an executable needs in order to start, directly or through others.
#[derive(Debug, Default)]
pub struct Linked {
    pub found: Vec<PathBuf>,
    /// Each name, and the file that imports it.
    pub missing: Vec<(String, PathBuf)>,
}

impl Linked {
    /// A message for each missing library.
    pub fn complaints(&self) -> impl Iterator<Item = String> {
        let cure = "name its directory with --extra-bin, or ROCm's with --rocm-path";
        self.missing.iter().map(move |(name, importer)| {
            format!("{name} is missing; {} imports it\n{cure}", importer.display())
        })
    }
}
