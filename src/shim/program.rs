//! The executable and its environment.

use std::{
    env,
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;

use crate::{
    framework::{self, STEERING_VARIABLES},
    journal::RUN_VARIABLE,
    model::{Entry, FrameworkKind},
    os::{self, IS_WINDOWS, Linked, Setting, same_variable},
    rocm::{self, Loading, Root},
};

pub(super) struct Program {
    launcher: Vec<OsString>,
    executable: PathBuf,
    /// What the entry and its variant set, each variable once.
    settings: Vec<Setting>,
    /// What CTest set for it.
    given: Vec<Setting>,
    root: Option<Root>,
}

impl Program {
    pub fn new(entry: &Entry, masks: &[Setting]) -> Result<Self> {
        let named = Path::new(&entry.command[0]);
        let variable = |name: &str| {
            let declared = entry.environment.iter().rfind(|(declared, _)| same_variable(declared, name));
            declared.map(|(_, value)| value.into()).or_else(|| env::var_os(name))
        };
        // One that is not found is reported when it fails to start, as an entry error.
        let executable = which::which_in(named, variable("PATH"), env::current_dir()?)
            .unwrap_or_else(|_| named.to_owned());

        // A variant without a root is the host's or NVIDIA's, and wants none from the environment.
        let implying = |name: &str| variable(name).filter(|_| entry.identity.variant.is_none());
        let loading = Loading::new(entry.rocm_path.as_deref(), &entry.libraries, &executable, implying)?;
        let is_test = || {
            let kind = framework::named_kind(entry).unwrap_or_else(|| framework::detect(&executable));
            matches!(kind, FrameworkKind::Gtest | FrameworkKind::Catch2 | FrameworkKind::Doctest)
        };
        let executable = loading.stage(&executable, entry.identity.variant.as_deref(), is_test)?;

        let mut settings = [&loading.settings, masks].concat();
        for (name, value) in &entry.environment {
            let replaced = settings.extract_if(.., |setting| same_variable(setting.name(), name)).next();
            let value = match replaced {
                // There DLLs are found by PATH, so ours stay at its start.
                Some(Setting::Prepend(_, ours)) if IS_WINDOWS => {
                    env::join_paths(ours.into_iter().chain(env::split_paths(value)))?
                }
                _ => value.into(),
            };
            settings.push(Setting::Set(name.clone(), value));
        }
        let given = entry
            .ctest_variables
            .iter()
            .filter_map(|name| Some(Setting::Set(name.clone(), env::var_os(name)?)));
        Ok(Self {
            launcher: entry.launcher.clone(),
            executable,
            settings,
            given: given.collect(),
            root: loading.root,
        })
    }

    pub fn root(&self) -> Option<&Root> {
        self.root.as_ref()
    }

    /// Whether [`Self::linked`] is worth its cost, and is about what really runs.
    pub fn may_link_runtime(&self) -> bool {
        self.launcher.is_empty() && (self.root.is_some() || rocm::needs_runtime(&self.executable))
    }

    pub fn linked(&self) -> Result<Linked> {
        Ok(os::loader::linked_by(&self.executable, &self.command(&[], &[])?))
    }

    pub fn executable(&self) -> &Path {
        &self.executable
    }

    fn words<'a>(&'a self, args: &'a [OsString]) -> impl Iterator<Item = &'a OsStr> {
        let launcher = self.launcher.iter().map(OsString::as_os_str);
        launcher.chain([self.executable.as_os_str()]).chain(args.iter().map(OsString::as_os_str))
    }

    pub fn command(&self, args: &[OsString], more: &[Setting]) -> Result<Command> {
        let mut words = self.words(args);
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words);
        // A test that runs hth itself must not write into this run.
        for name in STEERING_VARIABLES.into_iter().chain([RUN_VARIABLE]) {
            command.env_remove(name);
        }
        self.settings.iter().chain(more).try_for_each(|setting| setting.apply(&mut command))?;
        Ok(command)
    }

    pub fn ignored_variables(&self) -> impl Iterator<Item = String> {
        let inherited = STEERING_VARIABLES
            .into_iter()
            .filter(|name| env::var_os(name).is_some_and(|value| !value.is_empty()));
        let ignored =
            inherited.filter(|name| self.settings.iter().all(|setting| !same_variable(setting.name(), name)));
        ignored.map(|name| format!("the inherited {name} is ignored; select cases with --filter or --shard"))
    }

    pub fn shell_command(&self, args: &[OsString]) -> String {
        let settings = [&self.given[..], &self.settings].concat();
        os::shell_command(&env::current_dir().unwrap_or_default(), &settings, self.words(args))
    }
}
