//! What GoogleTest's console adds to its stream. A custom main may print none of it.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use crate::framework::{
    SkipMarker,
    log::{self, Tail},
    skip_marker::{Convention, Scanner},
};
use crate::model::Verdict;

pub(super) const RUN: &str = "[ RUN      ] ";
pub(super) const FAILED: &str = "[  FAILED  ] ";
pub(super) const SKIPPED: &str = "[  SKIPPED ] ";

/// What follows `mark`, which is not at the start of its line after output without a newline.
pub(super) fn after<'a>(line: &'a [u8], mark: &str) -> Option<&'a [u8]> {
    let start = memchr::memchr_iter(b'[', line).find(|&at| line[at..].starts_with(mark.as_bytes()))?;
    Some(&line[start + mark.len()..])
}

/// The case that a closing line names: `Suite.Name, where GetParam() = 4 (0 ms)`.
pub(super) fn closed_case(line: &[u8], mark: &str) -> Option<String> {
    let rest = String::from_utf8_lossy(after(line, mark)?);
    let timed = || rest.rsplit_once(" (").filter(|(_, time)| time.ends_with(" ms)"));
    Some(rest.split_once(", where ").or_else(timed).map_or(&*rest, |(name, _)| name).to_owned())
}

/// Reads on through the log for the lines that close cases.
pub(super) struct Closings {
    log: PathBuf,
    position: u64,
}

impl Closings {
    pub fn new(log: &Path) -> Self {
        Self { log: log.to_owned(), position: 0 }
    }

    /// Whether the console calls a case failed or skipped. Ask in the order that cases ran, and once
    /// the next has started.
    pub fn verdict(&mut self, name: &str) -> io::Result<Option<Verdict>> {
        const LONGEST_LINE: u64 = 1 << 16;
        let mut log = BufReader::new(File::open(&self.log)?);
        log.seek(SeekFrom::Start(self.position))?;
        let mut line = Vec::new();
        while log.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)? > 0 {
            self.position += line.len() as u64;
            for (mark, verdict) in [(FAILED, Verdict::Failed), (SKIPPED, Verdict::Skipped)] {
                if closed_case(line.trim_ascii_end(), mark).is_some_and(|closed| closed == name) {
                    return Ok(Some(verdict));
                }
            }
            line.clear();
        }
        Ok(None)
    }
}

pub(super) fn output_of(log: &Path, name: &str) -> io::Result<Option<String>> {
    let (mut output, mut inside) = (None, false);
    log::for_each_line(log, |line| {
        if after(line, RUN) == Some(name.as_bytes()) {
            (output, inside) = (Some(Tail::default()), true);
        } else if let (true, Some(output)) = (inside, &mut output) {
            inside = closed_case(line, FAILED).is_none_or(|closed| closed != name);
            let mark_length =
                after(line, FAILED).filter(|_| !inside).map_or(0, |rest| rest.len() + FAILED.len());
            output.push(&line[..line.len() - mark_length]);
            output.push(b"\n");
        }
    })?;
    Ok(output.map(|output| output.text()))
}

pub(super) struct Overview {
    /// The number of cases that the closing lines say ran, unless they mention disabled ones.
    pub cases_in_all: Option<usize>,
    pub skip_markers: Vec<SkipMarker>,
    pub failed_to_stream: bool,
}

pub(super) fn overview(log: &Path) -> io::Result<Overview> {
    let mut overview = Overview { cases_in_all: None, skip_markers: Vec::new(), failed_to_stream: false };
    let mut scanner = Scanner::new(Convention::Token);
    let (mut running, mut marked) = (Vec::new(), false);
    log::for_each_line(log, |line| {
        if let Some(reason) = scanner.line(line)
            && !std::mem::replace(&mut marked, true)
        {
            let case = (!running.is_empty()).then(|| String::from_utf8_lossy(&running).into_owned());
            overview.skip_markers.push(SkipMarker { case, reason });
        }
        if let Some(name) = after(line, RUN) {
            name.clone_into(&mut running);
            marked = false;
        } else if let Some(totals) = line.strip_prefix(b"[==========] ") {
            overview.cases_in_all =
                String::from_utf8_lossy(totals).split(' ').next().and_then(|count| count.parse().ok());
        } else if line.starts_with(b"  YOU HAVE ") {
            overview.cases_in_all = None;
        } else if let Some(warning) = after(line, "[WARNING] ") {
            overview.failed_to_stream |= memchr::memmem::find(warning, b"failed to stream to").is_some();
        }
    })?;
    Ok(overview)
}
