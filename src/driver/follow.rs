//! Follows one run of CTest: logs its output, and journals its verdicts as they come.

use std::{
    collections::{HashMap, HashSet, hash_map},
    fs::File,
    io::{self, BufRead, BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use super::{
    console::Console,
    exception::{self, LoadingFor},
};
use crate::{
    buildtree::{Line, Outcome, Test, Tree, exception_code, names_stop},
    framework::{self, log::Tail},
    generate::quote::anchored,
    journal::{Journal, RunDir},
    model::{
        CaseResult, EntryError, Evidence, FrameworkKind, Identity, Verdict, safe_label, sanitizer_report,
    },
    os::{self, Supervisor},
};

/// What stands behind one of CTest's numbers.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub name: &'a str,
    pub identity: &'a Identity,
    /// The test whose verdict is CTest's. `None` if it runs through the shim.
    pub foreign: Option<&'a Test>,
}

pub fn log_file(component: Option<&str>) -> PathBuf {
    component.map_or("output.log".into(), |name| format!("output-{:.120}.log", safe_label(name))).into()
}

#[derive(Default)]
struct Running {
    name: String,
    /// CTest prints the command and the environment first.
    is_past_preamble: bool,
    output: Tail,
    /// What CTest itself said about it, such as why it cannot start.
    remark: String,
    sanitizer: Option<String>,
    /// By every closing line of a framework so far.
    none_passed: Option<bool>,
    printed_help: bool,
}

pub struct Follower<'a> {
    run: &'a RunDir,
    console: &'a Console,
    tree: &'a Tree,
    subjects: &'a [Subject<'a>],
    loading_for: LoadingFor<'a>,
    supervisor: &'a Supervisor,
    running: HashMap<usize, Running>,
    last_started: usize,
    logs: HashMap<Option<&'a str>, BufWriter<File>>,
    pub seen: Seen,
}

#[derive(Default)]
pub struct Seen {
    pub ended: HashSet<usize>,
    /// The numbers of the tests that are red, or that CTest could not start.
    pub red: HashSet<usize>,
    /// Shims that exited with a failure, whose journals must explain it.
    pub failed_shims: Vec<(Identity, Evidence)>,
    /// What CTest said outside any test.
    pub remarks: Tail,
}

impl<'a> Follower<'a> {
    pub fn new(
        run: &'a RunDir,
        console: &'a Console,
        tree: &'a Tree,
        subjects: &'a [Subject<'a>],
        loading_for: LoadingFor<'a>,
        supervisor: &'a Supervisor,
    ) -> Self {
        let (running, logs, seen) = Default::default();
        Self { run, console, tree, subjects, loading_for, supervisor, running, last_started: 0, logs, seen }
    }

    pub fn follow(&mut self, output: impl BufRead) -> Result<()> {
        for line in output.split(b'\n') {
            let line = line.context("cannot read CTest's output")?;
            let line = String::from_utf8_lossy(&line);
            self.take(line.trim_end_matches('\r'))?;
        }
        self.logs.values_mut().try_for_each(Write::flush).with_context(|| self.cannot_log())
    }

    fn take(&mut self, line: &str) -> Result<()> {
        let number = match Line::parse(line) {
            Line::Start { number, name } => {
                self.running.insert(number, Running { name: name.to_owned(), ..Running::default() });
                self.last_started = number;
                self.console.show(name);
                number
            }
            Line::Output { number, text } => {
                self.running.entry(number).and_modify(|running| running.add_output(text));
                number
            }
            Line::End(ending) => {
                let running = self.running.remove(&ending.number).unwrap_or_default();
                // CTest numbers tests that its list leaves out, so the name must agree.
                if let Some(subject) =
                    self.subject(ending.number).filter(|subject| subject.name == running.name)
                    && let Some((outcome, detail)) = ending.outcome(subject.name)
                {
                    self.seen.ended.insert(ending.number);
                    if self.record(subject, outcome, detail, ending.seconds().unwrap_or_default(), running)? {
                        self.seen.red.insert(ending.number);
                    }
                }
                self.console.ended(ending.total, self.seen.red.len());
                ending.number
            }
            Line::Other if line.is_empty() || line.strip_prefix("test ").is_some_and(is_number) => {
                return Ok(());
            }
            Line::Other => {
                self.seen.remarks.push_line(line);
                self.running.entry(self.last_started).and_modify(|running| running.add_remark(line));
                self.last_started
            }
        };
        self.console.echo(line);
        self.log(number, line).with_context(|| self.cannot_log())
    }

    fn subject(&self, number: usize) -> Option<Subject<'a>> {
        self.subjects.get(number.checked_sub(1)?).copied()
    }

    fn log(&mut self, number: usize, line: &str) -> io::Result<()> {
        let component = self.subject(number).and_then(|subject| subject.identity.component.as_deref());
        let log = match self.logs.entry(component) {
            hash_map::Entry::Occupied(open) => open.into_mut(),
            hash_map::Entry::Vacant(absent) => {
                let path = self.run.path().join(log_file(component));
                absent.insert(BufWriter::new(File::options().create(true).append(true).open(path)?))
            }
        };
        writeln!(log, "{line}")
    }

    fn cannot_log(&self) -> String {
        format!("cannot write a log in {}", self.run.path().display())
    }

    /// Gives whether the test is red or blocked.
    fn record(
        &mut self,
        subject: Subject,
        outcome: Outcome,
        detail: &str,
        seconds: f64,
        ran: Running,
    ) -> Result<bool> {
        if outcome == Outcome::Exception && names_stop(detail) {
            self.supervisor.await_interruption();
        }
        let is_cut_off = matches!(outcome, Outcome::Exception | Outcome::Failed)
            && self.supervisor.interruption().is_some();
        let explained =
            exception_code(detail).map(|code| exception::explain(code, subject.foreign, self.loading_for));
        let detail = explained.as_deref().unwrap_or(detail);
        let sanitizer =
            ran.sanitizer.filter(|_| subject.foreign.is_some_and(|test| !expects_sanitizer(test)));
        let (verdict, message) = match (judge(outcome, detail, &ran.remark), sanitizer) {
            ((verdict, _), Some(report)) => {
                (if verdict.is_red() { verdict } else { Verdict::Failed }, report)
            }
            ((Verdict::Passed, _), None)
                if ran.printed_help
                    && ran.none_passed.is_none()
                    && subject.foreign.is_some_and(is_plain_suite) =>
            {
                (Verdict::NotRun, "it printed its help and ran no case; check its --gtest_ flags".into())
            }
            ((Verdict::Passed, _), None)
                if ran.none_passed == Some(true) && subject.foreign.is_some_and(is_plain_suite) =>
            {
                (Verdict::Skipped, "it exited with 0, but says that none of its cases passed".into())
            }
            (judged, None) => judged,
        };
        let is_bad = verdict.is_red() || verdict.is_unproven();
        let reason = (!message.is_empty()).then(|| Evidence::saying(&message));
        let evidence = is_bad.then(|| Evidence {
            output: ran.output.text(),
            log: Some(log_file(subject.identity.component.as_deref())),
            reproduce: Some(self.reproduce(subject.name)),
            ..Evidence::saying(message)
        });
        if subject.foreign.is_none() {
            match outcome {
                Outcome::Passed | Outcome::Skipped => return Ok(false),
                // The shim's own journal says how far it got.
                _ if is_cut_off => return Ok(true),
                Outcome::Failed => {
                    self.seen
                        .failed_shims
                        .extend(evidence.map(|evidence| (subject.identity.clone(), evidence)));
                    return Ok(true);
                }
                _ => {}
            }
        }
        let mut journal = Journal::create(self.run, subject.identity, None)?;
        if outcome == Outcome::Disabled {
            journal.excluded("disabled in CTest".into())?;
        }
        match (subject.foreign, evidence) {
            (None, Some(evidence)) => journal.error(EntryError { unproven: !verdict.is_red(), evidence })?,
            (_, evidence) => {
                let evidence = evidence.or(reason);
                let name = subject.name.to_owned();
                let result = CaseResult { name, verdict, seconds, evidence: evidence.map(Box::new) };
                journal.case(&if is_cut_off { result.cut_off() } else { result })?;
            }
        }
        journal.finish().map(|_| is_bad)
    }

    fn reproduce(&self, name: &str) -> String {
        let (tree, name) = (self.tree.directory.to_string_lossy(), anchored(name));
        let config = self.tree.config.iter().flat_map(|config| ["-C", config]);
        let words = ["-B", &tree].into_iter().chain(config).chain(["--verbose", "-R", &name]);
        format!("hth run {}", os::shell_words(words.map(AsRef::as_ref)))
    }
}

impl Running {
    fn add_remark(&mut self, line: &str) {
        // This one alone takes several lines.
        if self.remark.starts_with("Insufficient resources") {
            self.remark.extend(["\n", line]);
        } else {
            self.remark = line.to_owned();
        }
    }

    fn add_output(&mut self, text: &str) {
        if self.is_past_preamble {
            self.output.push_line(text);
            self.sanitizer = self.sanitizer.take().or_else(|| sanitizer_report(text).map(str::to_owned));
            self.printed_help |= framework::opens_help(text);
            if let Some(none_passed) = framework::says_none_passed(text) {
                *self.none_passed.get_or_insert(true) &= none_passed;
            }
        }
        self.is_past_preamble |= text.starts_with("Test timeout ");
    }
}

fn is_number(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn judge(outcome: Outcome, detail: &str, remark: &str) -> (Verdict, String) {
    let (verdict, message) = match outcome {
        Outcome::Passed => (Verdict::Passed, ""),
        Outcome::Skipped => (Verdict::Skipped, ""),
        Outcome::Disabled => (Verdict::Disabled, ""),
        Outcome::Failed if detail.is_empty() => (Verdict::Failed, "CTest failed it for its exit status"),
        Outcome::Failed => (Verdict::Failed, detail),
        Outcome::Timeout => (Verdict::TimedOut, "CTest ended it at its time limit"),
        Outcome::Exception => (Verdict::Crashed, detail),
        Outcome::NotRun if remark.starts_with("Unable to find executable") => (Verdict::Crashed, remark),
        Outcome::NotRun => (Verdict::Blocked, remark),
    };
    (verdict, message.to_owned())
}

/// A framework's executable that is meant to pass cases. A script may check more than it prints.
fn is_plain_suite(test: &Test) -> bool {
    let is_suite = |program: &String| framework::detect(Path::new(program)) != FrameworkKind::Command;
    !test.has("WILL_FAIL")
        && !test.command.iter().any(|word| word == "--help" || word == "-h")
        && !test.has("PASS_REGULAR_EXPRESSION")
        && test.command.first().is_some_and(is_suite)
}

/// A test of the sanitizer itself, or one that is meant to fail.
fn expects_sanitizer(test: &Test) -> bool {
    let names_report = |pattern: &str| pattern.contains("Sanitizer") || pattern.contains("runtime error");
    test.has("WILL_FAIL") || test.list("PASS_REGULAR_EXPRESSION").any(names_report)
}
