//! `hip_test_catch_tree` and `hip_test_simple_tree`.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{
    Arguments, Call, RunOptions,
    Takes::{self, Many, Nothing},
    run_options::seconds,
};

const KEYWORDS: &[(&str, Takes)] = &[
    ("EXCLUDE_FROM_ALL", Nothing),
    ("EXPLICIT", Nothing),
    ("LIBRARIES", Many),
    ("DEPENDS", Many),
    ("SHARED_SOURCES", Many),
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
    /// It holds only what `hip_test_executable` declares.
    pub is_explicit: bool,
    /// Compiled once for each variant, and linked into every executable.
    pub shared_sources: Vec<PathBuf>,
    pub include_directories: Vec<PathBuf>,
    pub compile_options: Vec<String>,
    pub link_options: Vec<String>,
    pub depends: Vec<String>,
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
        run.tags = call.variable("CATCH_TEST_TAGS").map(Into::into).or(run.tags);
        Ok(Self {
            call: call.clone(),
            root,
            is_in_all: !arguments.has("EXCLUDE_FROM_ALL"),
            is_explicit: arguments.has("EXPLICIT"),
            shared_sources: arguments.files("SHARED_SOURCES")?,
            include_directories: arguments.paths("INCLUDE_DIRECTORIES"),
            compile_options: arguments.list("COMPILE_OPTIONS"),
            link_options: arguments.list("LINK_OPTIONS"),
            depends: arguments.list("DEPENDS"),
            run,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// CMake itself must tell where LIBRARIES ends.
    #[test]
    fn cmake_knows_every_keyword() {
        let module = include_str!("../../../cmake/HipTestHierarchy/detail_tree.cmake");
        for (keyword, _) in [KEYWORDS, RunOptions::KEYWORDS, super::super::executable::KEYWORDS].concat() {
            assert!(module.split_whitespace().any(|word| word.trim_matches(')') == keyword), "{keyword}");
        }
    }
}
