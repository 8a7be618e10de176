//! The summary block. Bots parse it, so its layout is fixed.

use std::io::{self, Write};

use super::one_line;
use crate::{
    model::{RunResults, Verdict},
    report::rows::Row,
};

const RULE: &str = "========================================";

fn title(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Passed => "Passed",
        Verdict::Failed => "Failed",
        Verdict::Skipped => "Skipped",
        Verdict::Crashed => "Crashed/Error",
        Verdict::TimedOut => "Timed Out",
        Verdict::Flaky => "Flaky",
        Verdict::ExpectedFailure => "Expected Failure",
        Verdict::Disabled => "Disabled",
        Verdict::Blocked => "Blocked",
        Verdict::NotRun => "Not Run",
    }
}

pub(super) fn write(out: &mut dyn Write, results: &RunResults) -> io::Result<()> {
    let counts = Row::counts(&results.entries);
    let counts = Verdict::ALL.map(|verdict| (verdict, counts[verdict]));
    let suites = results.by_entry().count();
    writeln!(out, "\n{RULE}\nDetailed Test Summary:")?;
    writeln!(out, "  Test Suites: {suites}")?;
    writeln!(out, "  Total Tests: {}", counts.iter().map(|(_, count)| count).sum::<usize>())?;
    for (verdict, count) in counts {
        if count > 0 || matches!(verdict, Verdict::Passed | Verdict::Failed) {
            writeln!(out, "  {}: {count}", title(verdict))?;
        }
    }
    for (verdict, _) in counts.into_iter().filter(|&(verdict, count)| verdict != Verdict::Passed && count > 0)
    {
        writeln!(out, "\n{} Tests:", title(verdict))?;
        for row in Row::all(results).filter(|row| row.verdict == verdict) {
            writeln!(out, "  - {} [{}]", one_line(row.name), one_line(&row.entry.identity.name))?;
        }
    }
    writeln!(out, "{RULE}")
}
