use std::path::PathBuf;

use clap::Args;

/// What an entry's cases are expected to do, when that is not simply to pass.
#[derive(Clone, Debug, Default, Args)]
pub struct Expectations {
    /// Leave out the cases that this file lists; may be repeated
    #[arg(long = "disabled-list", value_name = "FILE")]
    pub disabled_lists: Vec<PathBuf>,
    /// Expect the cases that this file lists to fail; may be repeated
    #[arg(long, value_name = "FILE")]
    pub known_failures: Vec<PathBuf>,
    /// An architecture for the conditions in those lists, used where no GPU is found; may be repeated
    #[arg(long, value_name = "ARCH")]
    pub built_for: Vec<String>,
    /// Run the Catch2 cases that match this test spec, if there are any
    #[arg(long, value_name = "SPEC")]
    pub tags: Option<String>,
    /// The Catch2 test spec of the entry's category.
    #[arg(skip)]
    pub category_spec: Option<String>,
    /// Judge a plain program by this file of its output and its `exit N` line
    #[arg(long, value_name = "FILE")]
    pub reference_output: Option<PathBuf>,
}
