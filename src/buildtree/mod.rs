//! Asks CTest and CMake about an existing tree.

mod build;
mod ctest;
mod file_api;
mod large;
mod open_log;
mod output;
mod process;
mod test;
mod tree;

pub use build::{Builder, NEEDS_FILE};
pub use ctest::{AddedTest, DerivedTree, Originals, tests_of};
pub use file_api::Artifacts;
pub use open_log::{failures_in_open_log, last_failures, tests_in_open_log};
pub use output::{Ending, Line, Outcome, exception_code, names_stop};
pub use process::{CANNOT_START, merged_output, start};
pub use test::{Test, settings};
pub use tree::{TEST_FILE, Target, Tree};
