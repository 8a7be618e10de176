//! How much of what was selected each engine passed: hipDNN's `TEST COVERAGE SUMMARY`.

use std::{
    collections::BTreeMap,
    io::{self, Write},
};

use serde::Serialize;

use super::text::one_line;
use crate::model::{RunResults, Verdict};

#[derive(Default, Serialize)]
pub(super) struct Coverage {
    selected: usize,
    passed: usize,
    skipped: usize,
    failed: usize,
}

pub(super) fn coverage(results: &RunResults) -> BTreeMap<&str, Coverage> {
    let mut engines = BTreeMap::<_, Coverage>::new();
    for entry in results.entries.iter().filter(|entry| entry.excluded.is_none() || !entry.cases.is_empty()) {
        let Some(engine) = &entry.identity.engine else { continue };
        let (coverage, counts) = (engines.entry(engine.as_str()).or_default(), entry.counts());
        coverage.selected += counts.total() - counts[Verdict::Disabled];
        coverage.passed += counts[Verdict::Passed];
        coverage.skipped += counts[Verdict::Skipped];
        coverage.failed += entry.cases.iter().filter(|case| case.verdict.is_red()).count();
    }
    engines
}

/// The heading and the three lines after it are hipDNN's own, for the scripts that read them.
pub(super) fn write(out: &mut dyn Write, results: &RunResults) -> io::Result<()> {
    for (engine, Coverage { selected, passed, skipped, failed }) in coverage(results) {
        let share = 100.0 * passed as f64 / selected.max(1) as f64;
        writeln!(out, "\nEngine: {}\n==== TEST COVERAGE SUMMARY ====", one_line(engine))?;
        writeln!(out, "Passed:  {passed} / {selected} ({share:.1}%)\nSkipped: {skipped}\nFailed:  {failed}")?;
    }
    Ok(())
}
