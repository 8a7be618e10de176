//! Follows GoogleTest without its result stream, which Windows lacks: the console shows which case
//! is running, and the final report gives the verdicts.

use std::{ffi::OsString, fs::File, io, path::PathBuf};

use anyhow::Result;

use super::{
    busy_file::BusyFile, console, final_report::FinalReport, lines::Lines, own_report, transcript::Transcript,
};
use crate::{
    framework::{Ending, Event, Files, Follower, Selection, option_with_path},
    model::Evidence,
    os::Exit,
};

pub(super) struct Streamless {
    log: PathBuf,
    report: PathBuf,
    /// Where the entry itself wants that report.
    own_report: Option<PathBuf>,
    busy_file: BusyFile,
    output: Option<File>,
    lines: Lines,
    transcript: Transcript,
    is_alone: bool,
    /// The one case selected, until it is announced without the console's help.
    only_case: Option<String>,
    is_unaided: bool,
    report_seen: bool,
}

impl Streamless {
    pub fn new(
        files: &Files,
        busy_file: BusyFile,
        selection: Option<Selection>,
        own_report: Option<PathBuf>,
    ) -> Self {
        let alone = selection.filter(|selection| selection.positions.len() == 1);
        Self {
            log: files.log.clone(),
            report: files.report(),
            own_report,
            busy_file,
            output: None,
            lines: Lines::default(),
            transcript: Transcript::new(alone.is_some()),
            is_alone: alone.is_some(),
            only_case: alone.and_then(|selection| selection.names().next().map(Into::into)),
            is_unaided: false,
            report_seen: false,
        }
    }

    /// A case that runs alone may be suspected of printing its own closing line. It would not know
    /// to leave the time out.
    pub fn flags(&self) -> impl Iterator<Item = OsString> {
        let untimed = self.is_alone.then(|| "--gtest_print_time=0".into());
        [option_with_path("--gtest_output=xml:", &self.report)].into_iter().chain(untimed)
    }
}

impl Follower for Streamless {
    fn poll(&mut self, events: &mut Vec<Event>) -> io::Result<bool> {
        let output = match &mut self.output {
            Some(output) => output,
            absent => absent.insert(File::open(&self.log)?),
        };
        let grew = self.lines.read_some(output, |line| {
            self.transcript.line(line.strip_suffix(b"\r").unwrap_or(line), events);
            Ok(())
        })?;
        if self.transcript.has_spoken && std::mem::take(&mut self.is_unaided) {
            events.insert(0, Event::Returned);
        }
        if grew || self.report_seen {
            return Ok(grew);
        }
        if self.report.exists() {
            self.report_seen = true;
            events.push(Event::Returned);
        } else if let Some(name) =
            self.only_case.take_if(|_| !self.transcript.has_spoken && self.busy_file.exists())
        {
            self.is_unaided = true;
            events.push(Event::Started(name));
        }
        Ok(false)
    }

    fn finish(&mut self, exit: Option<Exit>, events: &mut Vec<Event>) -> Result<Ending> {
        let ends_at_case = self.transcript.ends_at_case();
        let mut ending = match FinalReport::read(self.report.clone())? {
            Some(report) => Ending {
                console_fell_silent: ends_at_case,
                ..report.conclude(&self.transcript.broken_suites, exit == Some(Exit::SUCCESS), events)
            },
            None => {
                let broken_prefix = self.transcript.suite_in_set_up().map(|suite| format!("{suite}."));
                events.extend(self.transcript.take_finished().into_iter().map(Event::Ended));
                let untraced = !self.is_alone && !self.transcript.has_spoken && self.busy_file.exists();
                let traced_by_console = !self.is_alone && ends_at_case;
                Ending { broken_prefix, untraced, traced_by_console, ..Ending::default() }
            }
        };
        if let Some(destination) = self.own_report.as_ref().filter(|_| ending.complete)
            && let Err(error) = own_report::deliver(&self.report, destination)
        {
            ending
                .fault
                .get_or_insert(Evidence::saying(format!("cannot write {}: {error}", destination.display())));
        }
        Ok(Ending { skip_markers: console::overview(&self.log)?.skip_markers, ..ending })
    }

    fn output_of(&self, name: &str) -> io::Result<Option<String>> {
        console::output_of(&self.log, name)
    }
}
