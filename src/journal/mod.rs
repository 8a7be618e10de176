//! Results and timing history on disk. `docs/results.md` describes the layout.

mod census;
mod files;
mod gather;
mod history;
mod manifest;
mod merge;
mod prune;
mod read;
mod reconcile;
mod record;
mod rounds;
mod run_dir;
mod timings;
mod twin;
mod withdraw;
mod write;

pub use census::build_of;
pub use files::{read_json, replace_file, replace_json};
pub use gather::{gather, gather_baseline, task_results};
pub use history::History;
pub use manifest::{Manifest, OWN_ENTRY};
pub use merge::merge;
pub use read::{read_entry, read_last, read_run};
pub use reconcile::reconcile;
pub use record::FORMAT;
pub use run_dir::{RUN_VARIABLE, RunDir, TREE_RESULTS};
pub use timings::{EntryTimings, SPLIT_VARIABLE, Timings};
pub use twin::{INSTALLED_ROOT, Twin, tree_results};
pub use withdraw::{DEAD_GPU, GPU_COUNT, amend, withdraw};
pub use write::Journal;
