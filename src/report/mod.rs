//! One file per output format.

mod annotations;
mod changes;
mod engines;
mod escape;
mod html;
mod json;
mod junit;
mod markdown;
mod rows;
mod runtimes;
pub mod text;

use std::io::{self, BufWriter, Write};

use clap::ValueEnum;

use self::changes::Changes;
use crate::model::{Identity, RunResults, Status};

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Format {
    /// For the console
    Text,
    /// For scripts
    Json,
    /// JUnit XML, with a row for each case
    Junit,
    /// For a CI job's summary
    Markdown,
    /// GitHub Actions' marks at the failing lines
    Annotations,
    /// One page that needs nothing else
    Html,
}

/// Writes a report to standard output.
pub fn print(format: Format, results: &RunResults) -> io::Result<()> {
    print_against(None, format, results)
}

/// Like [`print`], with what has changed since `baseline` in the formats that have room for it.
pub fn print_against(baseline: Option<&RunResults>, format: Format, results: &RunResults) -> io::Result<()> {
    let changes = baseline.map(|baseline| Changes::between(baseline, results));
    let changes = changes.as_ref();
    to_stdout(|out| match format {
        Format::Text => text::write_against(out, results, changes),
        Format::Json => json::write(out, results, changes),
        Format::Junit => junit::write(out, results),
        Format::Markdown => markdown::write(out, results, changes),
        Format::Annotations => annotations::write(out, results),
        Format::Html => html::write(out, results, changes),
    })
}

pub fn to_json(results: &RunResults) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    json::write(&mut bytes, results, None).map(|()| bytes)
}

/// The groups above an entry, outermost first.
fn place(identity: &Identity) -> impl Iterator<Item = &str> {
    let groups = identity.group.iter().flat_map(|path| path.split('/'));
    identity.component.iter().chain(&identity.scope).map(String::as_str).chain(groups)
}

fn headline(status: Status) -> &'static str {
    match status {
        Status::Green => "Tests passed",
        Status::Red => "Tests failed",
        _ => "Nothing is proven",
    }
}

/// A reader that stops early, such as `head`, must not change the exit status.
pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}
