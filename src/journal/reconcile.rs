//! Completes a run of plain CTest with what no shim could know.

use std::collections::HashSet;

use anyhow::Result;

use super::{Journal, Manifest, RunDir, read_run};
use crate::model::{CaseResult, Identity, RunResults, Status, Verdict};

/// Joins the rounds of `ctest --repeat`, and journals each of CTest's `failures` that no journal
/// explains: a test of `add_test`, or an entry that CTest did not start.
pub fn reconcile(run: &RunDir, failures: &[String]) -> Result<RunResults> {
    let results = read_run(run)?;
    let rounds = results.by_entry().map(<[_]>::len).max().unwrap_or_default();
    let is_repeated =
        rounds > 1 && results.by_entry().all(|parts| parts.iter().all(|part| part.shard == parts[0].shard));
    if is_repeated {
        Manifest { rounds, ..Manifest::read(run)? }.write(run)?;
    }
    let bad = results.entries.iter().filter(|entry| matches!(entry.status(), Status::Red | Status::Unproven));
    let explained: HashSet<_> = bad.map(|entry| &entry.identity.name).collect();
    let unexplained: Vec<_> = failures.iter().filter(|name| !explained.contains(name)).collect();
    for &name in &unexplained {
        let mut journal =
            Journal::create(run, &Identity { name: name.clone(), ..Identity::default() }, None)?;
        let reason = "CTest counts it as failed; Testing/Temporary/LastTest.log has its output";
        journal.case(&CaseResult::because(name, Verdict::Failed, reason))?;
        journal.finish()?;
    }
    if is_repeated || !unexplained.is_empty() { read_run(run) } else { Ok(results) }
}
