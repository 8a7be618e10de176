//! Lists, selects and follows the cases of each test framework.

mod catch2;
mod command;
mod detect;
mod doctest;
mod empty_run;
mod gtest;
pub mod log;
mod outcome_marker;
mod prefixes;
mod reference;
mod skip_marker;
mod wrapper;
mod xml;
mod xml_report;

use std::{
    ffi::{OsStr, OsString},
    fs::File,
    io,
    path::{Path, PathBuf},
    rc::Rc,
};

use anyhow::Result;

use self::wrapper::Wrapped;
pub use self::{
    detect::framework as detect,
    empty_run::{opens_help, says_none_passed},
    skip_marker::SkipMarker,
};
use crate::{
    model::{CaseResult, Entry, Evidence, FrameworkKind},
    os::{self, Exit, Setting},
};

/// Inherited variables by which a framework would run other cases than we ask for, or report them
/// elsewhere. GoogleTest and Catch2 also obey Bazel's.
pub const STEERING_VARIABLES: [&str; 20] = [
    "BAZEL_TEST",
    "GTEST_ALSO_RUN_DISABLED_TESTS",
    "GTEST_BREAK_ON_FAILURE",
    "GTEST_BRIEF",
    "GTEST_FAIL_FAST",
    "GTEST_FILTER",
    "GTEST_FLAGFILE",
    "GTEST_LIST_TESTS",
    "GTEST_OUTPUT",
    "GTEST_REPEAT",
    "GTEST_SHARD_INDEX",
    "GTEST_SHARD_STATUS_FILE",
    "GTEST_SHUFFLE",
    "GTEST_STREAM_RESULT_TO",
    "GTEST_THROW_ON_FAILURE",
    "GTEST_TOTAL_SHARDS",
    "TESTBRIDGE_TEST_ONLY",
    "TEST_SHARD_INDEX",
    "TEST_TOTAL_SHARDS",
    "XML_OUTPUT_FILE",
];

/// The framework that the entry names, or else the one that its executable contains.
pub fn for_entry(entry: &Entry, executable: &Path) -> Result<Box<dyn Framework>> {
    let detected = || detect(wrapper::behind_environment(&entry.command).unwrap_or(executable));
    let (kind, args) = (named_kind(entry).unwrap_or_else(detected), &entry.command[1..]);
    let split_args = || {
        let (lead, own) = args.split_at(wrapper::own_arguments(executable, args, kind));
        (lead.to_vec(), own.to_vec())
    };
    Ok(match kind {
        FrameworkKind::Gtest => Box::new(gtest::Gtest::new(entry)),
        FrameworkKind::Catch2 => {
            let (lead, own) = split_args();
            let executable = lead.last().map_or(executable, Path::new);
            let inner = catch2::Catch2::new(own, &entry.expectations, executable)?;
            Box::new(Wrapped { lead, inner })
        }
        FrameworkKind::Doctest => {
            let (lead, own) = split_args();
            Box::new(Wrapped { lead, inner: doctest::Doctest::new(own) })
        }
        // pytest and lit list and run in one process, so the shim follows them by itself.
        FrameworkKind::Command | FrameworkKind::Pytest | FrameworkKind::Lit => {
            Box::new(command::PlainCommand::new(entry)?)
        }
    })
}

/// The framework, where the entry's flags or the name of its program say.
pub fn named_kind(entry: &Entry) -> Option<FrameworkKind> {
    if entry.expectations.reference_output.is_some() || !entry.conditions.outcomes.is_empty() {
        return Some(FrameworkKind::Command);
    }
    entry.framework.or_else(|| python_runner(&entry.command))
}

/// pytest or lit, if that is what the command starts.
pub fn python_runner(command: &[impl AsRef<OsStr>]) -> Option<FrameworkKind> {
    let program = match command {
        [_, flag, module, ..] if flag.as_ref() == "-m" && module.as_ref() == "pytest" => module,
        words => words.first()?,
    };
    match Path::new(program).file_stem().and_then(|name| name.to_str()) {
        Some("pytest" | "pytest-3") => Some(FrameworkKind::Pytest),
        Some("lit" | "llvm-lit") => Some(FrameworkKind::Lit),
        _ => None,
    }
}

pub trait Framework {
    /// The cases in the order they run, or `None` if the executable gave no listing.
    fn list(&mut self, files: &Files, run: &mut RunToEnd) -> Result<Option<Vec<ListedCase>>>;

    /// Whether even a run of all the cases must wait for `list`.
    fn needs_listing(&self) -> bool {
        false
    }

    /// The lines of a listing's log that read like skip markers, and so are no case's own.
    fn banner(&self, _files: &Files) -> io::Result<Vec<SkipMarker>> {
        Ok(Vec::new())
    }

    /// Lets a listing process be stopped once it has said enough. `None` while that is not known.
    fn listing_is_ready(&self) -> fn(&Files) -> Option<bool> {
        |_| Some(false)
    }

    /// Whether `main` can enable the disabled cases, unknown to the listing.
    fn may_run_disabled(&self) -> bool {
        false
    }

    /// Prepares a process that runs the selected cases, or with `None` all of them.
    fn launch(&self, selection: Option<Selection>, files: &Files) -> Result<Launch>;

    /// Whether the entry asks the framework for a report file, which each process writes anew.
    fn writes_own_report(&self) -> bool {
        false
    }

    /// The arguments with which a person runs the selected cases.
    fn args_to_reproduce(&self, selection: Selection) -> Vec<OsString>;

    /// How many of the first selected cases one process can be given at a fair cost; at least 1.
    fn capacity(&self, selection: Selection) -> usize {
        selection.positions.len()
    }
}

/// Runs the executable with these arguments, and its output in [`Files::log`].
pub type RunToEnd<'a> = dyn FnMut(Vec<OsString>) -> Result<Exit> + 'a;

#[derive(Clone, Debug, PartialEq)]
pub struct ListedCase {
    pub name: Rc<str>,
    /// The framework will not run it.
    pub disabled: bool,
}

#[derive(Clone, Copy)]
pub struct Selection<'a> {
    pub listing: &'a [ListedCase],
    /// Into `listing`, ascending.
    pub positions: &'a [usize],
    /// How often a case that cannot be told from the selected one has got in its way.
    pub attempt: u32,
}

impl<'a> Selection<'a> {
    fn names(self) -> impl Iterator<Item = &'a str> {
        self.positions.iter().map(|&position| &*self.listing[position].name)
    }

    /// How many of the first cases are `cheap` to select together, to within a factor of two.
    fn longest_start(self, cheap: impl Fn(Self) -> bool) -> usize {
        let mut lengths = std::iter::successors(Some(self.positions.len()), |length| Some(length / 2));
        lengths
            .find(|&length| length <= 1 || cheap(Self { positions: &self.positions[..length], ..self }))
            .unwrap_or(1)
    }
}

/// The files of one process. Only the log outlives it.
pub struct Files {
    pub log: PathBuf,
}

impl Files {
    /// For the names that select cases.
    pub fn selection(&self) -> PathBuf {
        os::path_for_argument(self.log.with_extension("select"))
    }

    /// For the framework's structured output.
    pub fn report(&self) -> PathBuf {
        os::path_for_argument(self.log.with_extension("xml"))
    }
}

impl Drop for Files {
    fn drop(&mut self) {
        for file in [self.selection(), self.report()] {
            let _ = std::fs::remove_file(file); // most processes have only one of them
        }
    }
}

pub struct Launch {
    /// All the arguments, the entry's own included.
    pub args: Vec<OsString>,
    pub environment: Vec<Setting>,
    pub follower: Box<dyn Follower>,
    /// The selection is by name, so every case of a selected name runs.
    pub runs_namesakes: bool,
}

/// Reads one process's structured output as it comes.
pub trait Follower {
    /// Takes in some of what has arrived, without waiting. False if nothing had.
    fn poll(&mut self, events: &mut Vec<Event>) -> io::Result<bool>;

    /// The process has ended, and `poll` has found nothing more. `exit` is `None` if we killed it.
    fn finish(&mut self, exit: Option<Exit>, events: &mut Vec<Event>) -> Result<Ending>;

    /// The tail of one case's output, if it can be told from that of the other cases.
    fn output_of(&self, _name: &str) -> io::Result<Option<String>> {
        Ok(None)
    }

    /// Adds the output that the framework kept from the log.
    fn add_captured_output(&mut self, _log: &mut File) -> io::Result<()> {
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Started(String),
    /// The case started last has come back, with its verdict still to follow.
    Returned,
    /// What the console says of a case. It counts only if the shim is killed before `Ended`.
    Presumed(CaseResult),
    Ended(CaseResult),
}

#[derive(Debug, Default)]
pub struct Ending {
    /// The framework reached the end of its run.
    pub complete: bool,
    /// No case, not even a disabled one, went unreported: a listing would add nothing.
    pub reported_everything: bool,
    /// The framework itself gives a failing exit status for a run like this.
    pub explains_status: bool,
    /// A failure outside any case.
    pub fault: Option<Evidence>,
    /// A set-up did not succeed, so the cases whose names start with this cannot run.
    pub broken_prefix: Option<String>,
    /// Why every case was skipped before any started.
    pub all_skipped: Option<String>,
    pub skip_markers: Vec<SkipMarker>,
    /// It ended among its cases, and nothing shows in which.
    pub untraced: bool,
    /// A case cut the channel by which we follow, so the next process is followed another way.
    pub lost_track: bool,
    /// It ended in or just after one of several cases, and only its console shows which.
    pub traced_by_console: bool,
    /// It went on to its end, while its console stopped in a case.
    pub console_fell_silent: bool,
}

fn option_with_path(option: &str, path: &Path) -> OsString {
    OsString::from_iter([option.as_ref(), path.as_os_str()])
}

fn words<const N: usize>(words: [&str; N]) -> impl Iterator<Item = OsString> {
    words.into_iter().map(OsString::from)
}
