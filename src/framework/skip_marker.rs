//! Catch2 v2 cannot skip, so HIP's tests print a marker and return.

use std::{io, path::Path, sync::LazyLock};

use memchr::memmem::Finder;

use super::log;

#[derive(Debug, PartialEq)]
pub struct SkipMarker {
    /// The case that printed it, where the output shows that.
    pub case: Option<String>,
    pub reason: String,
}

/// Which lines mark a skip.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Convention {
    /// hip-tests' `HIP_SKIP_THIS_TEST`.
    Token,
    /// Also "is skipped" in any letter case, as LLVM's Catch tests have it. Elsewhere those words
    /// are ordinary output.
    TokenOrSentence,
}

/// Follows output line by line, since hip-tests give the reason on the line before the token.
pub(super) struct Scanner {
    convention: Convention,
    reason: String,
}

impl Scanner {
    pub fn new(convention: Convention) -> Self {
        Self { convention, reason: String::new() }
    }

    /// The reason, if this line marks a skip.
    pub fn line(&mut self, line: &[u8]) -> Option<String> {
        static TOKEN: LazyLock<Finder> = LazyLock::new(|| Finder::new("HIP_SKIP_THIS_TEST"));
        static SENTENCE: LazyLock<Finder> = LazyLock::new(|| Finder::new("is skipped"));
        let marks = TOKEN.find(line).is_some()
            || self.convention == Convention::TokenOrSentence
                && SENTENCE.find(&line.to_ascii_lowercase()).is_some();
        if (marks && self.reason.is_empty()) || line.starts_with(b"Skipping test. Reason:") {
            self.reason.clear();
            log::extend_message(&mut self.reason, String::from_utf8_lossy(line).trim());
        }
        marks.then(|| std::mem::take(&mut self.reason))
    }
}

/// The markers in a log that does not show where one case ends and the next starts.
pub(super) fn in_log(path: &Path, convention: Convention) -> io::Result<Vec<SkipMarker>> {
    /// Their number only guides how finely cases are split to find the owners.
    const MOST_KEPT: usize = 1000;
    let (mut scanner, mut markers) = (Scanner::new(convention), Vec::new());
    log::for_each_line(path, |line| {
        if markers.len() < MOST_KEPT {
            markers.extend(scanner.line(line).map(|reason| SkipMarker { case: None, reason }));
        }
    })?;
    Ok(markers)
}

/// The markers that may be ordinary output. The token never is, wherever it is printed.
pub(super) fn sentences_in_log(path: &Path) -> io::Result<Vec<SkipMarker>> {
    let tokens = in_log(path, Convention::Token)?;
    let mut markers = in_log(path, Convention::TokenOrSentence)?;
    markers.retain(|marker| !tokens.contains(marker));
    Ok(markers)
}
