//! One file per output format.

mod engines;
mod json;
pub mod text;

use std::io::{self, BufWriter, Write};

use clap::ValueEnum;

use crate::model::RunResults;

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// Writes a report to standard output.
pub fn print(format: Format, results: &RunResults) -> io::Result<()> {
    to_stdout(|out| match format {
        Format::Text => text::write(out, results),
        Format::Json => json::write(out, results),
    })
}

/// A reader that stops early, such as `head`, must not change the exit status.
pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}
