//! Follows the XML reporter of Catch2, and that of doctest, which began as a copy of it.
//!
//! The report has a file of its own, so that no output of a case can imitate or break it.

use std::{
    fs::File,
    io::{self, BufWriter, Seek, Write},
    path::PathBuf,
};

use anyhow::Result;

use super::{
    Ending, Event, Files, Follower,
    log::{self, Tail},
    skip_marker::{self, Convention, Scanner},
    xml::{GrowingXml, Node, Tag},
};
use crate::{
    model::{CaseResult, Evidence, Verdict},
    os::Exit,
};

/// Catch2 v3's exit statuses for a run with no case, and for one with only skips.
const NOTHING_PASSED: [Exit; 2] = [Exit::Status(2), Exit::Status(4)];

pub(super) struct XmlReport {
    xml: GrowingXml,
    log: PathBuf,
    reader: Reader,
}

struct Reader {
    convention: Convention,
    case: Option<Case>,
    /// Catch2 keeps `std::cout` out of the log. It waits here until the log has been searched.
    captured: Captured,
    complete: bool,
    any_left_out: bool,
    any_passed: bool,
}

struct Case {
    name: String,
    may_fail: bool,
    success: Option<bool>,
    crashed: bool,
    seconds: f64,
    failure: Option<Evidence>,
    skip: Option<Evidence>,
    /// The `INFO` messages since the last assertion.
    context: String,
    output: Tail,
    markers: Scanner,
    /// Where text goes, and the element whose end closes that place.
    sink: Option<(Sink, String)>,
}

#[derive(Clone, Copy)]
enum Sink {
    Failure,
    Skip,
    Context,
    Output,
    Nowhere,
}

struct Captured {
    directory: PathBuf,
    file: Option<BufWriter<File>>,
    error: Option<io::Error>,
}

impl XmlReport {
    pub fn new(files: &Files, convention: Convention) -> Self {
        let directory = files.log.parent().unwrap_or(&files.log).to_owned();
        let captured = Captured { directory, file: None, error: None };
        let reader = Reader {
            convention,
            case: None,
            captured,
            complete: false,
            any_left_out: false,
            any_passed: false,
        };
        Self { xml: GrowingXml::new(files.report()), log: files.log.clone(), reader }
    }
}

impl Follower for XmlReport {
    fn poll(&mut self, events: &mut Vec<Event>) -> io::Result<bool> {
        let grew = self.xml.read_some(|node| self.reader.take(node, events))?;
        self.reader.captured.error.take().map_or(Ok(grew), Err)
    }

    fn finish(&mut self, exit: Option<Exit>, _: &mut Vec<Event>) -> Result<Ending> {
        let reader = &mut self.reader;
        let skip_markers = skip_marker::in_log(&self.log, reader.convention)?;
        Ok(Ending {
            complete: reader.complete,
            reported_everything: !reader.any_left_out,
            explains_status: !reader.any_passed && exit.is_some_and(|exit| NOTHING_PASSED.contains(&exit)),
            skip_markers,
            ..Ending::default()
        })
    }

    fn add_captured_output(&mut self, log: &mut File) -> io::Result<()> {
        if let Some(captured) = self.reader.captured.file.take() {
            let mut captured = captured.into_inner()?;
            captured.rewind()?;
            io::copy(&mut captured, log)?;
        }
        Ok(())
    }
}

impl Reader {
    fn take(&mut self, node: Node, events: &mut Vec<Event>) {
        match (node, &mut self.case) {
            (Node::Open(tag), None) if tag.name == "TestCase" && tag.is("skipped", "true") => {
                self.any_left_out = true
            }
            (Node::Open(tag), None) if tag.name == "TestCase" => {
                let case = Case::new(&tag, self.convention);
                events.push(Event::Started(case.name.clone()));
                self.case = Some(case);
            }
            (Node::Close("Catch" | "Catch2TestRun" | "doctest"), None) => self.complete = true,
            // An exit in mid-case closes its element too, but without a result.
            (Node::Close("TestCase"), Some(case)) if case.success.is_some() => {
                let result = self.case.take().map(Case::into_result);
                self.any_passed |= result.as_ref().is_some_and(|result| result.verdict == Verdict::Passed);
                events.extend([Event::Returned].into_iter().chain(result.map(Event::Ended)));
            }
            (Node::Open(tag), Some(case)) => {
                if matches!(tag.name, "StdOut" | "StdErr") {
                    self.captured.write(&format!("\n--- {} of {}\n", tag.name, case.name));
                }
                case.open(&tag);
            }
            (Node::Close(name), Some(case)) => drop(case.sink.take_if(|(_, element)| element == name)),
            (Node::Text(text), Some(case)) => {
                if let Some((Sink::Output, _)) = case.sink {
                    self.captured.write(text);
                }
                case.text(text);
            }
            (_, None) => {}
        }
    }
}

impl Case {
    fn new(tag: &Tag, convention: Convention) -> Self {
        let tags = tag.get("tags").unwrap_or_default().to_ascii_lowercase();
        Self {
            name: tag.get("name").unwrap_or_default().trim().to_owned(),
            // In doctest, a failed assertion in a successful case can only be an expected one.
            may_fail: convention == Convention::Token
                || tags.contains("[!mayfail]")
                || tags.contains("[!shouldfail]"),
            success: None,
            crashed: false,
            seconds: 0.0,
            failure: None,
            skip: None,
            context: String::new(),
            output: Tail::default(),
            markers: Scanner::new(convention),
            sink: None,
        }
    }

    fn open(&mut self, tag: &Tag) {
        let number = |key| tag.get(key).and_then(|text| text.parse().ok());
        let kind = tag.get("type").unwrap_or_default();
        self.crashed |=
            tag.name == "FatalErrorCondition" || tag.name == "Exception" && tag.is("crash", "true");
        if let Some((sink, _)) = self.sink {
            if let (Sink::Failure, Some(failure)) = (sink, &mut self.failure) {
                failure.message += match tag.name {
                    "Original" => " ",
                    "Expanded" => "\nwith expansion: ",
                    "Text" => "",
                    _ => "\n",
                };
            }
            return;
        }
        let sink = match tag.name {
            "OverallResult" | "OverallResultsAsserts" => {
                self.success = Some(tag.is("success", "true") || tag.is("test_case_success", "true"));
                self.seconds = number("durationInSeconds").or_else(|| number("duration")).unwrap_or(0.0);
                return;
            }
            "Expression" if tag.is("success", "true") || kind.starts_with("WARN") => Sink::Nowhere,
            "Message" if !kind.contains("ERROR") => Sink::Nowhere,
            "Expression" | "Message" | "Failure" | "Exception" | "FatalErrorCondition"
                if self.failure.is_none() =>
            {
                let prefix = if tag.name == "Expression" { &*kind } else { "" };
                self.failure = Some(located(tag, format!("{}{prefix}", self.context)));
                Sink::Failure
            }
            "Skip" => {
                self.skip = Some(located(tag, String::new()));
                Sink::Skip
            }
            "Info" => Sink::Context,
            "StdOut" | "StdErr" => Sink::Output,
            _ => return,
        };
        self.sink = Some((sink, tag.name.to_owned()));
    }

    fn text(&mut self, text: &str) {
        match (self.sink.as_ref().map(|(sink, _)| *sink), &mut self.failure, &mut self.skip) {
            (Some(Sink::Failure), Some(evidence), _) | (Some(Sink::Skip), _, Some(evidence)) => {
                log::extend_message(&mut evidence.message, text.trim());
            }
            (Some(Sink::Context), ..) if !text.trim().is_empty() => {
                log::extend_message(&mut self.context, &format!("{}\n", text.trim()))
            }
            (Some(Sink::Output), _, skip) => {
                self.output.push(text.as_bytes());
                if skip.is_none() {
                    *skip = text
                        .lines()
                        .find_map(|line| self.markers.line(line.as_bytes()))
                        .map(Evidence::saying);
                }
            }
            _ => {}
        }
    }

    fn into_result(self) -> CaseResult {
        let (verdict, evidence) = match (self.success, self.failure, self.skip) {
            (_, failure, _) if self.crashed => (Verdict::Crashed, failure),
            (Some(true), Some(failure), _) if self.may_fail => (Verdict::ExpectedFailure, Some(failure)),
            (Some(true), _, Some(skip)) => (Verdict::Skipped, Some(skip)),
            (Some(true), _, None) => (Verdict::Passed, None),
            (_, failure, _) => {
                let unexplained =
                    || Evidence::saying("no assertion failed, but the case is marked to fail or has a limit");
                (Verdict::Failed, Some(failure.unwrap_or_else(unexplained)))
            }
        };
        let output = if verdict.is_red() { self.output.text() } else { String::new() };
        let evidence = evidence.map(|evidence| Box::new(Evidence { output, ..evidence }));
        CaseResult { name: self.name, verdict, seconds: self.seconds, evidence }
    }
}

fn located(tag: &Tag, message: String) -> Evidence {
    let (file, line) =
        (tag.get("filename").map(Into::into), tag.get("line").and_then(|line| line.parse().ok()));
    Evidence { file, line, ..Evidence::saying(message) }
}

impl Captured {
    fn write(&mut self, text: &str) {
        let mut write = || {
            let file = match &mut self.file {
                Some(file) => file,
                absent => absent.insert(BufWriter::new(tempfile::tempfile_in(&self.directory)?)),
            };
            file.write_all(text.as_bytes())
        };
        if let Err(error) = write() {
            self.error = Some(error);
        }
    }
}
