//! Asks the shim for an executable's cases, without running any.

use std::{
    env,
    path::PathBuf,
    process::{Command, Stdio},
};

use anyhow::{Result, bail, ensure};

use crate::{
    buildtree::Test,
    config::categories::CategoryFile,
    journal::{self, Manifest, RUN_VARIABLE, RunDir},
    model::{CaseResult, Dialect},
};

/// The flags of `hth exec` that say how to start an executable, rather than which cases to run.
const KEPT_FLAGS: [&str; 6] =
    ["--framework=", "--env=", "--launcher=", "--rocm-path=", "--rocm-bin=", "--extra-bin="];

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Suite {
    pub directory: PathBuf,
    flags: Vec<String>,
    command: Vec<String>,
}

impl Suite {
    pub fn of_entry(test: &Test) -> Self {
        let mut parts = test.command.splitn(2, |word| word == "--");
        let own = parts.next().unwrap_or_default().iter();
        let kept = own.filter(|word| KEPT_FLAGS.iter().any(|flag| word.starts_with(flag))).cloned();
        let flags =
            test.list("ENVIRONMENT").map(|assignment| format!("--env={assignment}")).chain(kept).collect();
        Self { directory: test.directory().into(), flags, command: parts.next().unwrap_or_default().to_vec() }
    }

    pub fn of_command(command: &[String]) -> Self {
        Self { directory: ".".into(), flags: Vec::new(), command: command.to_vec() }
    }

    pub fn cases(&self, file: Option<&CategoryFile>, arguments: &[String]) -> Result<Vec<CaseResult>> {
        // The shim would take a missing executable for a plain command, with one case.
        let program = self.command.first().map_or("", String::as_str);
        ensure!(
            !program.contains('/') || self.directory.join(program).exists(),
            "{program} is missing; is it built?"
        );
        let results = tempfile::tempdir()?;
        let run = RunDir::create(results.path())?;
        Manifest { list_only: true, ..Manifest::default() }.write(&run)?;
        let mut shim = Command::new(env::current_exe()?);
        let environment = file.iter().flat_map(|file| &file.environment);
        shim.arg("exec").args(environment.map(|(name, value)| format!("--env={name}={value}")));
        if file.is_some_and(|file| file.dialect == Dialect::Pytest)
            && !self.flags.iter().any(|flag| flag.starts_with("--framework="))
        {
            shim.arg("--framework=pytest");
        }
        shim.args(&self.flags).arg("--").args(&self.command).args(arguments);
        shim.current_dir(&self.directory).env(RUN_VARIABLE, run.path()).stdout(Stdio::null()).status()?;
        let entry = journal::read_run(&run)?.entries.pop().unwrap_or_default();
        // An empty selection is an answer; anything else would make every pattern look idle.
        match entry.errors.iter().find(|error| !error.unproven || error.evidence.log.is_some()) {
            Some(error) => bail!("{}: {}", self.command.join(" "), error.evidence.message),
            None => Ok(entry.cases),
        }
    }
}
