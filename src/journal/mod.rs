//! Results and timing history on disk. `docs/results.md` describes the layout.

mod files;
mod gather;
mod history;
mod manifest;
mod merge;
mod prune;
mod read;
mod record;
mod rounds;
mod run_dir;
mod twin;
mod write;

pub use files::{read_json, replace_file, replace_json};
pub use gather::{gather, gather_baseline};
pub use history::History;
pub use manifest::Manifest;
pub use merge::merge;
pub use read::{read_entry, read_last, read_run};
pub use record::FORMAT;
pub use run_dir::{RUN_VARIABLE, RunDir, TREE_RESULTS};
pub use twin::{INSTALLED_ROOT, Twin, tree_results};
pub use write::Journal;
