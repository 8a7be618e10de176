use std::{env, ffi::OsString, path::PathBuf, process::Command};

/// One change to the environment of a test process.
#[derive(Clone, Debug, PartialEq)]
pub enum Setting {
    Set(String, OsString),
    /// Directories to search before those of the inherited value.
    Prepend(String, Vec<PathBuf>),
    Remove(String),
}

impl Setting {
    pub fn name(&self) -> &str {
        let (Self::Set(name, _) | Self::Prepend(name, _) | Self::Remove(name)) = self;
        name
    }

    pub fn apply(&self, command: &mut Command) -> Result<(), env::JoinPathsError> {
        match self {
            Self::Set(name, value) => command.env(name, value),
            Self::Remove(name) => command.env_remove(name),
            Self::Prepend(name, directories) => {
                let inherited = env::var_os(name).filter(|value| !value.is_empty());
                let inherited = inherited.iter().flat_map(env::split_paths);
                command.env(name, env::join_paths(directories.iter().cloned().chain(inherited))?)
            }
        };
        Ok(())
    }
}

/// On Windows the names of variables ignore case.
pub fn same_variable(a: &str, b: &str) -> bool {
    if super::IS_WINDOWS { a.eq_ignore_ascii_case(b) } else { a == b }
}
