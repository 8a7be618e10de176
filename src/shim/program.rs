//! The executable and its environment.

use std::{
    env,
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;

use crate::{framework::STEERING_VARIABLES, journal::RUN_VARIABLE, model::Entry, os::Setting, rocm};

pub(super) struct Program {
    launcher: Vec<OsString>,
    executable: PathBuf,
    /// What the entry and its variant set, each variable once.
    settings: Vec<Setting>,
}

impl Program {
    pub fn new(entry: &Entry) -> Result<Self> {
        let named = Path::new(&entry.command[0]);
        let search_path = entry.declared("PATH").map(OsString::from).or_else(|| env::var_os("PATH"));
        // One that is not found is reported when it fails to start, as an entry error.
        let executable =
            which::which_in(named, search_path, env::current_dir()?).unwrap_or_else(|_| named.to_owned());

        let mut settings = match &entry.rocm_path {
            Some(root) => rocm::loader_environment(root, &executable)?,
            None => Vec::new(),
        };
        for (name, value) in &entry.environment {
            settings.retain(|setting| setting.name() != name);
            settings.push(Setting::Set(name.clone(), value.into()));
        }
        Ok(Self { launcher: entry.launcher.clone(), executable, settings })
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
        let ignored = inherited.filter(|name| self.settings.iter().all(|setting| setting.name() != *name));
        ignored.map(|name| format!("the inherited {name} is ignored; select cases with --filter or --shard"))
    }

    /// A shell command for a person. It names only what we set: the inherited environment may hold
    /// secrets.
    pub fn shell_command(&self, args: &[OsString]) -> String {
        let mut words = vec!["cd".to_owned(), quote(env::current_dir().unwrap_or_default()), "&&".to_owned()];
        for setting in &self.settings {
            words.extend(match setting {
                Setting::Set(name, value) => Some(format!("{name}={}", quote(value))),
                Setting::Prepend(name, directories) => {
                    let directories = env::join_paths(directories).unwrap_or_default();
                    Some(format!("{name}={}${{{name}:+:${name}}}", quote(directories)))
                }
                Setting::Remove(_) => None,
            });
        }
        words.extend(self.words(args).map(quote));
        words.join(" ")
    }
}

fn quote(word: impl AsRef<OsStr>) -> String {
    let word = word.as_ref().to_string_lossy();
    shlex::Quoter::new().allow_nul(true).quote(&word).unwrap_or_default().into_owned()
}
