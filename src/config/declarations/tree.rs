//! `hip_test_catch_tree`.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{
    Arguments, Call, RunOptions,
    Takes::{self, Many, Nothing},
    run_options::seconds,
};

/// `_hth_parse_libraries` in `detail_tree.cmake` must know each of these.
const KEYWORDS: &[(&str, Takes)] = &[
    ("EXCLUDE_FROM_ALL", Nothing),
    ("LIBRARIES", Many),
    ("INCLUDE_DIRECTORIES", Many),
    ("COMPILE_OPTIONS", Many),
    ("LINK_OPTIONS", Many),
];

/// A directory of sources that are built for every variant.
#[derive(Clone, Debug)]
pub struct Tree {
    pub call: Call,
    pub root: PathBuf,
    pub is_in_all: bool,
    pub include_directories: Vec<PathBuf>,
    pub compile_options: Vec<String>,
    pub link_options: Vec<String>,
    pub run: RunOptions,
}

impl Tree {
    pub fn parse(call: &Call) -> Result<Self> {
        let (root, arguments) =
            Arguments::named(call, "a directory", &[KEYWORDS, RunOptions::KEYWORDS].concat())?;
        let root = call.path(&root);
        ensure!(
            root.is_dir(),
            "{} is not a directory; give the tree's path, absolute or from this CMakeLists.txt",
            root.display()
        );
        let mut run = RunOptions::parse(&arguments)?;
        if let (None, Some(text)) = (run.timeout, call.variable("HIP_CATCH_TEST_TIMEOUT")) {
            run.timeout = Some(seconds("HIP_CATCH_TEST_TIMEOUT", text)?);
        }
        Ok(Self {
            call: call.clone(),
            root,
            is_in_all: !arguments.has("EXCLUDE_FROM_ALL"),
            include_directories: arguments.paths("INCLUDE_DIRECTORIES"),
            compile_options: arguments.list("COMPILE_OPTIONS"),
            link_options: arguments.list("LINK_OPTIONS"),
            run,
        })
    }
}
