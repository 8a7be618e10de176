//! Commands that work on a whole tree, project or machine: `run`, `list`, `targets`, `doctor`, `init`.

mod build;
mod catalog;
mod chains;
mod conclusion;
mod console;
mod doctor;
mod exception;
mod explorer;
mod failures;
mod fold;
mod follow;
mod history;
mod init;
mod interruptible;
mod list;
mod options;
mod per_case;
mod plan;
mod rerun;
mod resources;
mod run;
mod scheduler;
mod selection;
mod session;
mod shards;
mod slurm;
mod spread;
mod targets;
mod therock;

pub use conclusion::record_fault;
pub use doctor::doctor;
pub use explorer::split_entries;
pub use init::init;
pub use list::{Detail, list};
pub use options::RunOptions;
pub use run::run;
pub use selection::{Place, Selection, TreeOptions};
pub use targets::targets;

/// Where the loader looks for libraries.
const LIBRARY_PATH: &str = if crate::os::IS_WINDOWS { "PATH" } else { "LD_LIBRARY_PATH" };
