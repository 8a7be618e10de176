//! Workflow commands that make GitHub Actions mark the failing line of a pull request.

use std::{
    env,
    io::{self, Write},
    path::{Path, PathBuf},
};

use indexmap::IndexMap;

use super::{escape::shortened, rows::Row, text::one_line};
use crate::model::{RunResults, Status};

/// GitHub shows this many errors of one step, and drops the rest without a word.
const MOST_SHOWN: usize = 10;

pub(super) fn write(out: &mut dyn Write, results: &RunResults) -> io::Result<()> {
    // Cases that fail at one line, as a parameterised test does, share one annotation.
    let mut places = IndexMap::<_, (Row, usize), foldhash::fast::RandomState>::default();
    for row in Row::all(results).filter(Row::needs_attention) {
        let place = match row.evidence.and_then(|evidence| evidence.file.as_deref().zip(evidence.line)) {
            Some((file, line)) => (false, file, line, ""),
            None => (true, row.entry.identity.name.as_str(), 0, row.headline()),
        };
        places.entry(place).or_insert((row, 0)).1 += 1;
    }
    places.sort_by_key(|(is_nowhere, ..), (row, _)| (!row.verdict.is_red(), *is_nowhere));

    let workspace = env::var_os("GITHUB_WORKSPACE").map_or_else(PathBuf::new, PathBuf::from);
    for (&(is_nowhere, file, line, _), (row, count)) in places.iter().take(MOST_SHOWN) {
        write!(out, "::error ")?;
        if !is_nowhere {
            write!(out, "file={},line={line},", property(&within(&workspace, file)))?;
        }
        let others = if *count > 1 { format!(" and {} more", count - 1) } else { String::new() };
        let name = shortened(row.name, 200);
        let title = format!("{}: {name} [{}]{others}", row.verdict, row.entry.identity.name);
        let message = row.evidence.map_or("", |evidence| &evidence.message);
        let message = if message.is_empty() { &title } else { message };
        writeln!(out, "title={}::{}", property(&title), data(&shortened(message, 4000)))?;
    }
    if places.len() > MOST_SHOWN {
        writeln!(out, "::notice::{} more places are not green: see the summary", places.len() - MOST_SHOWN)?;
    }
    if places.is_empty() && results.status() != Status::Green {
        writeln!(out, "::error::{}", super::headline(results.status()))?;
    }
    Ok(())
}

/// The compiler's path belongs to the machine that built. Its longest ending that exists in the
/// checkout is the repository's name for the file.
fn within(workspace: &Path, file: &str) -> String {
    let parts: Vec<_> = file.split(['/', '\\']).filter(|part| !["", "."].contains(part)).collect();
    let first = parts.iter().rposition(|part| *part == ".." || part.ends_with(':')).map_or(0, |at| at + 1);
    let mut endings = (first..parts.len()).map(|start| parts[start..].join("/"));
    endings.find(|ending| workspace.join(ending).is_file()).unwrap_or_else(|| file.to_owned())
}

fn data(text: &str) -> String {
    text.lines().map(|line| one_line(line).replace('%', "%25")).collect::<Vec<_>>().join("%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
