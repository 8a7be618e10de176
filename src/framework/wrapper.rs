//! A test executable behind another program, as in `cmake -E env A=1 EXE` or `mpirun -n 1 EXE`.

use std::{ffi::OsString, io, path::Path};

use anyhow::Result;

use super::{Files, Framework, Launch, ListedCase, RunToEnd, Selection, SkipMarker, detect};
use crate::model::FrameworkKind;

/// The word that `env` or `cmake -E env` starts. Other wrappers need not pass our arguments on.
pub(super) fn behind_environment(command: &[OsString]) -> Option<&Path> {
    let rest = match (Path::new(command.first()?).file_stem()?.to_str()?, &command[1..]) {
        ("env", rest) => rest,
        ("cmake", [flag, tool, rest @ ..]) if flag == "-E" && tool == "env" => rest,
        _ => return None,
    };
    let is_setting = |word: &str| word.contains('=') || ["--", "--modify"].contains(&word);
    rest.iter().find(|word| !is_setting(&word.to_string_lossy())).map(Path::new)
}

/// How many of `args` are the wrapper's: up to the test executable, or an interpreter's script.
pub(super) fn own_arguments(program: &Path, args: &[OsString], kind: FrameworkKind) -> usize {
    let is_file = |word: &OsString| Path::new(word).is_file();
    if !args.iter().any(is_file) || detect(program) == kind {
        return 0;
    }
    let executable = args.iter().position(|word| is_file(word) && detect(Path::new(word)) == kind);
    executable.map_or(usize::from(is_file(&args[0])), |at| at + 1)
}

/// Keeps the wrapper's arguments first, and away from a framework that would take them for its own.
pub(super) struct Wrapped<F> {
    pub lead: Vec<OsString>,
    pub inner: F,
}

impl<F: Framework> Framework for Wrapped<F> {
    fn list(&mut self, files: &Files, run: &mut RunToEnd) -> Result<Option<Vec<ListedCase>>> {
        self.inner.list(files, &mut |args| run([&self.lead[..], &args].concat()))
    }

    fn needs_listing(&self) -> bool {
        self.inner.needs_listing()
    }

    fn banner(&self, files: &Files) -> io::Result<Vec<SkipMarker>> {
        self.inner.banner(files)
    }

    fn launch(&self, selection: Option<Selection>, files: &Files) -> Result<Launch> {
        let launch = self.inner.launch(selection, files)?;
        Ok(Launch { args: [&self.lead[..], &launch.args].concat(), ..launch })
    }

    fn args_to_reproduce(&self, selection: Selection) -> Vec<OsString> {
        [&self.lead[..], &self.inner.args_to_reproduce(selection)].concat()
    }

    fn capacity(&self, selection: Selection) -> usize {
        self.inner.capacity(selection)
    }
}
