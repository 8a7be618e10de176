//! The summary block. Bots parse it, so its layout is fixed.

use std::io::{self, Write};

use super::one_line;
use crate::model::{RunResults, Verdict};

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

/// An entry error stands in the block as one more test, so that the counts add up and a bot that
/// reads only them sees it.
fn rows(results: &RunResults, verdict: Verdict) -> impl Iterator<Item = (&str, &str)> {
    let cases = results.cases().filter(move |(_, case)| case.verdict == verdict);
    let errors = results
        .errors()
        .filter(move |(_, error)| verdict == if error.unproven { Verdict::NotRun } else { Verdict::Crashed });
    let errors =
        errors.map(|(entry, error)| (error.evidence.message.lines().next().unwrap_or_default(), entry));
    let rows = cases.map(|(entry, case)| (case.name.as_str(), entry)).chain(errors);
    rows.map(|(name, entry)| (name, entry.identity.name.as_str()))
}

pub(super) fn write(out: &mut dyn Write, results: &RunResults) -> io::Result<()> {
    let counts = Verdict::ALL.map(|verdict| (verdict, rows(results, verdict).count()));
    let suites = results.entries.chunk_by(|a, b| a.identity.name == b.identity.name).count();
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
        for (name, entry) in rows(results, verdict) {
            writeln!(out, "  - {} [{}]", one_line(name), one_line(entry))?;
        }
    }
    writeln!(out, "{RULE}")
}
