//! The project's words as types: entries, cases, verdicts, and the rules for names. No I/O.

mod arch;
mod conditions;
pub mod deal;
mod entry;
mod expectations;
mod filter;
mod gpu_need;
mod libraries;
mod names;

mod pick;
mod quoting;
mod results;
mod sanitizer;
mod shard;
mod verdict;

pub use arch::Arch;
pub use conditions::{Budget, Conditions, Dialect, Outcome, OutcomeMarker};
pub use entry::{Entry, FrameworkKind, Identity, Isolation, parse_seconds};
pub use expectations::Expectations;
pub use filter::Filter;
pub use gpu_need::GpuNeed;
pub use libraries::{Libraries, Runtime};
pub use names::{normal, safe_label, short_digest};
pub use pick::Pick;
pub use quoting::cmake_quoted;
pub use results::{CaseResult, Counts, EntryError, EntryResult, Evidence, RunResults, Span};
pub use sanitizer::sanitizer_report;
pub use shard::{Part, Portion, RunShard, Shard, fingerprint};
pub use verdict::{Status, Verdict};
