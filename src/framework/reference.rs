//! Judges a program by a file of its expected output, as llvm-test-suite does.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::Result;
use imara_diff::{Algorithm, BasicLineDiffPrinter, Diff, InternedInput};

use super::log;
use crate::{config::read_text, model::Evidence, os::Exit};

#[derive(Clone)]
pub(super) struct Reference {
    path: PathBuf,
    /// Ends with the `exit N` line.
    expected: String,
    /// The file has no `exit N` line, and so means 0.
    exit_is_implied: bool,
}

impl Reference {
    pub fn read(path: &Path) -> Result<Self> {
        let mut expected = read_text(path)?.replace("\r\n", "\n").trim_end().to_owned();
        let exit_is_implied =
            expected.rsplit_once("exit ").is_none_or(|(_, status)| status.parse::<i32>().is_err());
        expected += if exit_is_implied { "\nexit 0\n" } else { "\n" };
        Ok(Self { path: path.to_owned(), expected, exit_is_implied })
    }

    /// The difference, if there is one.
    pub fn compare(&self, output: &Path, exit: Exit) -> io::Result<Option<Evidence>> {
        // Output beyond this differs for certain.
        let limit = 2 * self.expected.len() as u64 + (1 << 16);
        let mut bytes = Vec::new();
        let is_cut = File::open(output)?.take(limit).read_to_end(&mut bytes)? as u64 == limit;
        let mut actual = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
        if self.exit_is_implied && !is_cut {
            actual = format!("{}\n", actual.trim_end());
        }
        actual += &match exit {
            Exit::Status(status) => format!("exit {status}\n"),
            Exit::Fault(signal) => format!("exit {}\n", signal.wrapping_add(128)),
        };
        if actual == self.expected {
            return Ok(None);
        }
        let input = InternedInput::new(self.expected.as_str(), actual.as_str());
        let (diff, printer) =
            (Diff::compute(Algorithm::Histogram, &input), BasicLineDiffPrinter(&input.interner));
        let mut message = String::from("the output differs from the reference (-expected, +actual)\n");
        log::extend_message(
            &mut message,
            &diff.unified_diff(&printer, Default::default(), &input).to_string(),
        );
        let line = self
            .expected
            .lines()
            .zip(actual.lines())
            .take_while(|(expected, actual)| expected == actual)
            .count()
            + 1;
        Ok(Some(Evidence {
            file: Some(self.path.display().to_string()),
            line: line.try_into().ok(),
            ..Evidence::saying(message)
        }))
    }
}
