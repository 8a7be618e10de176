//! How a project that does not use our declarations names its components and scopes.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use indexmap::IndexMap;
use serde::Deserialize;

use super::read_text;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    pub components: IndexMap<String, ProfileComponent>,
    /// The labels that put an entry in each scope.
    #[serde(default)]
    pub scopes: IndexMap<String, Vec<String>>,
    /// The scope whose command lines `hth targets` prints.
    pub command_scope: Option<String>,
    /// The option of a test's command that pins it to an engine.
    pub engine_option: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProfileComponent {
    /// Its check targets are `<prefix>[-<scope>]-check`.
    pub prefix: String,
    /// A binary directory in which they may stand without the prefix.
    pub fallback: Option<PathBuf>,
}

impl Profile {
    /// Reads a profile; without a file, hipDNN's.
    pub fn load(file: Option<&Path>) -> Result<Self> {
        let Some(file) = file else { return Ok(serde_saphyr::from_str(include_str!("hipdnn.yaml"))?) };
        serde_saphyr::from_str(&read_text(file)?)
            .with_context(|| format!("{} is not a profile", file.display()))
    }
}
