//! All that is done before a test starts, so that it loads its installation's libraries.

use std::{
    ffi::OsString,
    path::{self, Path, PathBuf},
    process::Command,
};

use anyhow::{Result, ensure};

use super::{Root, Staging, environment::root_variables, is_hip_runtime, root::is_installation_bin};
use crate::{
    model::Libraries,
    os::{IS_WINDOWS, Linked, Setting, loader},
};

pub struct Loading {
    pub root: Option<Root>,
    pub settings: Vec<Setting>,
    libraries: Libraries,
}

/// The variables that make `executable` load the libraries of the installation at `root`.
pub fn loader_environment(root: &Path, executable: &Path) -> Result<Vec<Setting>> {
    Ok(Loading::new(Some(root), &Libraries::default(), executable, |_| None)?.settings)
}

impl Loading {
    /// On Windows, the variables that `variable` gives may imply a root.
    pub fn new(
        rocm_path: Option<&Path>,
        libraries: &Libraries,
        executable: &Path,
        variable: impl Fn(&str) -> Option<OsString>,
    ) -> Result<Self> {
        for directory in &libraries.extra_bin {
            ensure!(directory.is_dir(), "--extra-bin {} is not a directory", directory.display());
        }
        let directory = path::absolute(executable).ok().and_then(|path| Some(path.parent()?.to_owned()));
        let root = Root::named(rocm_path, libraries.rocm_bin.as_deref())?
            .or_else(|| Root::implied(directory.as_ref().filter(|_| IS_WINDOWS)?, variable));
        let libraries = libraries.clone().absolute()?;

        let mut settings = root.as_ref().map_or_else(Vec::new, |root| root_variables(&root.path, executable));
        let mut path = Vec::new();
        if IS_WINDOWS {
            // An executable that runs apart finds its former neighbours in its own directory.
            let runs_apart = |directory: &PathBuf| libraries.stage_apart && !is_installation_bin(directory);
            let own =
                directory.filter(|own| root.is_some() && libraries.build_bin.is_none() || runs_apart(own));
            path.extend(own.into_iter().chain(libraries.build_bin.clone()));
        }
        path.extend(root.iter().map(|root| root.bin.clone()).filter(|bin| bin != Path::new("/usr/bin")));
        path.extend_from_slice(&libraries.extra_bin);
        path.dedup();
        settings.extend((!path.is_empty()).then(|| Setting::Prepend("PATH".into(), path)));
        Ok(Self { root, settings, libraries })
    }

    /// Puts the DLLs beside the executable, and returns the one to run. To keep them out of the
    /// directories of Python and other tools, it must link the runtime, or be known as a test.
    pub fn stage(
        &self,
        executable: &Path,
        variant: Option<&str>,
        is_test: impl FnOnce() -> bool,
    ) -> Result<PathBuf> {
        let is_wanted = IS_WINDOWS && !self.libraries.no_stage_shadowed_dlls && executable.is_file();
        let (Some(root), Some(directory)) = (self.root.as_ref().filter(|_| is_wanted), executable.parent())
        else {
            return Ok(executable.into());
        };
        let staging = |directory| Staging::new(&root.bin, &self.libraries.shadowed_dll, directory);
        let deserves_dlls = || is_test() || self.links_runtime(executable);
        let beside = staging(directory)?;
        if !self.libraries.stage_apart && beside.is_done() || beside.is_in_place() {
            return Ok(executable.into());
        }
        if self.libraries.stage_apart || is_installation_bin(directory) {
            let directory = Staging::directory_apart(directory, variant);
            let mut apart = staging(&directory)?;
            apart.add_executable(executable)?;
            if apart.is_done() || deserves_dlls() && apart.run().map(|_| true)? {
                return Ok(directory.join(executable.file_name().unwrap_or_default()));
            }
        } else if deserves_dlls() {
            // A read-only tree is no obstacle where nothing shadows the installation.
            beside.run().or_else(|error| if beside.is_needless() { Ok(Vec::new()) } else { Err(error) })?;
        }
        Ok(executable.into())
    }

    /// What the loader would link on Windows, were `more` on `PATH` too.
    pub fn linked(&self, executable: &Path, more: Vec<PathBuf>) -> Option<Linked> {
        let ours = self.settings.iter().find_map(|setting| match setting {
            Setting::Prepend(name, directories) if name == "PATH" => Some(directories.clone()),
            _ => None,
        });
        let mut command = Command::new(executable);
        Setting::Prepend("PATH".into(), [ours.unwrap_or_default(), more].concat())
            .apply(&mut command)
            .ok()?;
        Some(loader::linked_by(executable, &command))
    }

    fn links_runtime(&self, executable: &Path) -> bool {
        let linked = self.linked(executable, Vec::new()).unwrap_or_default();
        linked.found.iter().any(|library| is_hip_runtime(library))
    }
}
