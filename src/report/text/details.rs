//! What a person needs to act on a red case.

use std::io::{self, Write};

use super::one_line;
use crate::{
    model::{CaseResult, EntryResult, Evidence, Verdict},
    report::rows::Explanation,
};

/// Beyond this many, red cases are only named; the JSON report has the rest.
const MOST_SHOWN: usize = 50;

pub(super) fn write(out: &mut dyn Write, entries: &[EntryResult]) -> io::Result<()> {
    let mut red_cases = 0;
    for entry in entries {
        let entry_name = one_line(&entry.identity.name);
        for note in &entry.notes {
            writeln!(out, "note: {} [{entry_name}]", one_line(note))?;
        }
        if let Some(reason) = &entry.excluded {
            writeln!(out, "excluded: {} [{entry_name}]", one_line(reason))?;
        }
        // Why one command did not count is news; why each of a thousand cases never started is not.
        let is_alone = entry.cases.len() == 1;
        let is_shown = |case: &&CaseResult| match case.verdict {
            Verdict::Blocked => case.evidence.is_some(),
            verdict => verdict.is_red() || is_alone && verdict.is_unproven(),
        };
        for case in entry.cases.iter().filter(is_shown) {
            red_cases += 1;
            if red_cases <= MOST_SHOWN {
                writeln!(
                    out,
                    "\n{}: {} [{entry_name}]",
                    case.verdict.to_string().to_uppercase(),
                    one_line(&case.name)
                )?;
                case.evidence.iter().try_for_each(|evidence| write_evidence(out, evidence))?;
            }
        }
        for error in &entry.errors {
            writeln!(out, "\n{}: [{entry_name}]", if error.unproven { "UNPROVEN" } else { "ERROR" })?;
            write_evidence(out, &error.evidence)?;
        }
    }
    if red_cases > MOST_SHOWN {
        writeln!(
            out,
            "\n{} more red cases: `hth summary --format json` has their details",
            red_cases - MOST_SHOWN
        )?;
    }
    Ok(())
}

fn write_evidence(out: &mut dyn Write, evidence: &Evidence) -> io::Result<()> {
    Explanation(Some(evidence)).to_string().lines().try_for_each(|line| writeln!(out, "  {line}"))
}
