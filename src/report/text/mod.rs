//! The console report: details first, then the block that LLVM's HIP bots print.

mod block;
mod details;
mod variants;

use std::{
    borrow::Cow,
    io::{self, Write},
};

use super::changes::Changes;
use crate::model::{EntryResult, RunResults, Status, Verdict};

pub fn write(out: &mut dyn Write, results: &RunResults) -> io::Result<()> {
    write_against(out, results, None)
}

pub(super) fn write_against(
    out: &mut dyn Write,
    results: &RunResults,
    changes: Option<&Changes>,
) -> io::Result<()> {
    details::write(out, &results.entries)?;
    super::runtimes::write(out, &results.entries)?;
    super::engines::write(out, results)?;
    variants::write(out, results)?;
    changes.iter().try_for_each(|changes| changes.write_text(out))?;
    if results.only_fixtures_passed() && results.status() == Status::Unproven {
        writeln!(out, "note: only fixtures passed, which proves nothing")?;
    }
    block::write(out, results)
}

/// One entry among many, whose run prints the block at its end.
pub fn write_entry(out: &mut dyn Write, entry: &EntryResult) -> io::Result<()> {
    details::write(out, std::slice::from_ref(entry))?;
    super::runtimes::write(out, std::slice::from_ref(entry))?;
    let counts = entry.counts();
    write!(out, "{}: {} in all", one_line(&entry.identity.name), counts.total())?;
    for verdict in Verdict::ALL.into_iter().filter(|&verdict| counts[verdict] > 0) {
        write!(out, ", {} {verdict}", counts[verdict])?;
    }
    writeln!(out)
}

/// Escapes control characters, so that a name or output can neither fake a line nor drive the
/// terminal.
pub fn one_line(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| c.is_control() && c != '\t';
    if !text.contains(is_unsafe) {
        return text.into();
    }
    text.chars().map(|c| if is_unsafe(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}
