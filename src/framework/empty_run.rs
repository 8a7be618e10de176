//! The lines by which a framework, about to exit with 0, says that no case passed.

pub(super) const GTEST_HELP: &str = "This program contains tests written using";

/// `Some(true)` for such a line, and `Some(false)` for a closing line with passes.
pub fn says_none_passed(line: &str) -> Option<bool> {
    if let Some(count) = line.strip_prefix("[  PASSED  ] ") {
        Some(count.starts_with("0 "))
    } else if let Some(counts) = line.strip_prefix("[doctest] test cases:") {
        Some(counts.split('|').any(|count| count.trim() == "0 passed"))
    } else if line.starts_with("All tests passed (") {
        Some(false)
    } else {
        (line == "No tests ran").then_some(true)
    }
}

/// GoogleTest answers a flag that it does not know with its help, and exits with 0.
pub fn opens_help(line: &str) -> bool {
    line.starts_with(GTEST_HELP)
}
