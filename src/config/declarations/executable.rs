//! `hip_test_executable`.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail, ensure};

use super::{
    Arguments, Call,
    Takes::{self, Many, Nothing, One},
};
use crate::model::Arch;

pub(super) const KEYWORDS: &[(&str, Takes)] = &[
    ("SOURCES", Many),
    ("COMPILE_OPTIONS", Many),
    ("LINK_OPTIONS", Many),
    ("LIBRARIES", Many),
    ("DEPENDS", Many),
    ("WORKING_DIRECTORY", One),
    ("PLATFORMS", Many),
    ("ARCHS", Many),
    ("COMPANION_OF", One),
    ("OWN_MAIN", Nothing),
];

/// Some sources of an executable in a tree, with their options and conditions. Calls with one name
/// in one directory make one executable.
#[derive(Clone, Debug, Default)]
pub struct ExecutablePart {
    pub call: Call,
    pub name: String,
    pub sources: Vec<PathBuf>,
    pub compile_options: Vec<String>,
    pub link_options: Vec<String>,
    pub depends: Vec<String>,
    /// Where the entry runs, and its companions are.
    pub working_directory: Option<PathBuf>,
    /// Of amd, nvidia and host; empty is all.
    pub platforms: Vec<String>,
    /// Of linux and windows; empty is both.
    pub systems: Vec<String>,
    pub archs: Vec<Arch>,
    /// The executable that starts this one, which is then no entry itself.
    pub companion_of: Option<String>,
    /// It is linked without the sources that the tree shares.
    pub has_own_main: bool,
}

impl ExecutablePart {
    pub fn parse(call: &Call) -> Result<Self> {
        let (name, arguments) = Arguments::named(call, "a name", KEYWORDS)?;
        let sources = arguments.files("SOURCES")?;
        ensure!(!sources.is_empty(), "SOURCES needs at least one file");
        let (mut platforms, mut systems) = (Vec::new(), Vec::new());
        for word in arguments.list("PLATFORMS").iter().map(|word| word.to_lowercase()) {
            match word.as_str() {
                "amd" | "nvidia" | "host" => platforms.push(word),
                "linux" | "windows" => systems.push(word),
                _ => bail!("PLATFORMS holds {word}; choose among amd, nvidia, host, linux, windows"),
            }
        }
        Ok(Self {
            call: call.clone(),
            name,
            sources,
            compile_options: arguments.list("COMPILE_OPTIONS"),
            link_options: arguments.list("LINK_OPTIONS"),
            depends: arguments.list("DEPENDS"),
            working_directory: arguments.text("WORKING_DIRECTORY").map(|directory| {
                if directory.starts_with("$<") {
                    directory.into()
                } else {
                    call.binary_directory.join(directory)
                }
            }),
            platforms,
            systems,
            archs: Arch::list(&arguments.list("ARCHS").join(";"))
                .map_err(|error| anyhow!("in ARCHS: {error}"))?,
            companion_of: arguments.text("COMPANION_OF"),
            has_own_main: arguments.has("OWN_MAIN"),
        })
    }
}
