//! `hip_test_add`.

use std::{num::NonZeroU16, path::PathBuf};

use anyhow::{Result, ensure};

use super::{
    Arguments, Call, Gates, RunOptions,
    Takes::{self, Many, One},
};
use crate::model::FrameworkKind;

const KEYWORDS: &[(&str, Takes)] = &[
    ("COMMAND", Many),
    ("ARGS", Many),
    ("COMPONENT", One),
    ("SCOPE", One),
    ("ENGINE", One),
    ("GROUPS", Many),
    ("FRAMEWORK", One),
    ("WORKING_DIRECTORY", One),
    ("SHARDS", One),
    ("VARIANTS", Many),
    ("CATEGORIES", One),
    ("DEPENDS", Many),
    ("PROPERTIES", Many),
];

#[derive(Clone, Debug)]
pub struct AddedTest {
    pub call: Call,
    pub name: String,
    /// Empty when `name` is the executable target to run.
    pub command: Vec<String>,
    pub args: Vec<String>,
    pub component: Option<String>,
    pub scope: Option<String>,
    pub engine: Option<String>,
    pub groups: Vec<String>,
    pub framework: Option<FrameworkKind>,
    pub working_directory: Option<String>,
    pub shards: Option<NonZeroU16>,
    pub variants: Vec<String>,
    pub gates: Gates,
    pub categories: Option<PathBuf>,
    pub depends: Vec<String>,
    /// CTest properties, passed through.
    pub properties: Vec<(String, String)>,
    pub run: RunOptions,
}

impl AddedTest {
    pub fn parse(call: &Call) -> Result<Self> {
        let (name, arguments) =
            Arguments::named(call, "a name", &[KEYWORDS, Gates::KEYWORDS, RunOptions::KEYWORDS].concat())?;
        let command = arguments.words("COMMAND");
        let has_program = command.first().is_some_and(|program| !program.is_empty());
        ensure!(has_program || !arguments.has("COMMAND"), "COMMAND needs a program");
        let properties = arguments.words("PROPERTIES");
        let (pairs, odd) = properties.as_chunks();
        ensure!(odd.is_empty(), "PROPERTIES takes pairs of a name and a value; quote a value that is a list");
        Ok(Self {
            call: call.clone(),
            name,
            command,
            args: arguments.words("ARGS"),
            component: arguments.text("COMPONENT"),
            scope: arguments.text("SCOPE"),
            engine: arguments.text("ENGINE"),
            groups: arguments.list("GROUPS"),
            framework: arguments.choice("FRAMEWORK")?,
            working_directory: arguments.text("WORKING_DIRECTORY"),
            shards: arguments.number("SHARDS", "a whole number from 1 to 65535")?,
            variants: arguments.list("VARIANTS"),
            gates: Gates::parse(call, &arguments)?,
            categories: arguments.path("CATEGORIES"),
            depends: arguments.list("DEPENDS"),
            properties: pairs.iter().map(|[name, value]| (name.clone(), value.clone())).collect(),
            run: RunOptions::parse(&arguments)?,
        })
    }
}
