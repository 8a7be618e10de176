use std::{path::Path, process::Command};

use anyhow::Result;

use super::{Artifacts, Tree, file_api};

/// Where the generator lists the targets of each of our entries, relative to the build's root.
pub const NEEDS_FILE: &str = "hth/needs.json";

/// The commands that bring a build tree up to date.
pub struct Builder<'a> {
    tree: &'a Tree,
    root: &'a Path,
}

impl<'a> Builder<'a> {
    /// An installed tree has nothing to build.
    pub fn new(tree: &'a Tree) -> Option<Self> {
        Some(Self { tree, root: tree.build_root.as_deref()? })
    }

    /// Makes the test files and the description of the targets current, if they are not.
    pub fn regenerate(&self) -> Result<Option<Command>> {
        if file_api::codemodel_file(self.root).is_none() {
            file_api::ask(self.root)?;
            let mut command = Command::new(self.tree.program("cmake"));
            command.arg(self.root);
            return Ok(Some(command));
        }
        let target = match (self.generator(), &self.tree.config) {
            ("Ninja", _) => "build.ninja".to_owned(),
            ("Ninja Multi-Config", Some(config)) => format!("build-{config}.ninja"),
            (generator, _) if generator.ends_with("Makefiles") => "cmake_check_build_system".to_owned(),
            _ => return Ok(None),
        };
        Ok(Some(self.build(&[&target], 1)))
    }

    pub fn artifacts(&self) -> Result<Artifacts> {
        Artifacts::read(self.root, self.tree.config.as_deref())
    }

    /// The target that a plain build makes.
    pub fn default_target(&self) -> &'static str {
        if self.tree.is_multi_config() && !self.generator().starts_with("Ninja") {
            "ALL_BUILD"
        } else {
            "all"
        }
    }

    pub fn build(&self, targets: &[&str], jobs: usize) -> Command {
        let mut command = Command::new(self.tree.program("cmake"));
        command.arg("--build").arg(self.root);
        command.args(self.tree.config.iter().flat_map(|config| ["--config", config]));
        command.arg(format!("-j{jobs}")).arg("--target").args(targets);
        command
    }

    fn generator(&self) -> &str {
        self.tree.cached("CMAKE_GENERATOR").unwrap_or_default()
    }
}
