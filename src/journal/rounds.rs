//! Joins the rounds of `hth run --repeat`.

use indexmap::IndexMap;

use crate::model::{CaseResult, EntryResult, Verdict};

/// `entries` are sorted by name, then by time. Each ends up once, and so does each of its cases.
pub(super) fn join(entries: Vec<EntryResult>) -> Vec<EntryResult> {
    let mut joined: Vec<EntryResult> = Vec::new();
    for round in entries {
        match joined.last_mut().filter(|first| first.identity.name == round.identity.name) {
            Some(first) => {
                if first.rounds.is_empty() {
                    first.rounds = first.spans();
                }
                first.rounds.extend(round.spans());
                first.seconds += round.seconds;
                first.cases.extend(round.cases);
                first.logs.extend(round.logs);
                let is_new =
                    |message: &String| first.errors.iter().all(|old| old.evidence.message != *message);
                let errors: Vec<_> =
                    round.errors.into_iter().filter(|it| is_new(&it.evidence.message)).collect();
                first.errors.extend(errors);
            }
            None => joined.push(round),
        }
    }
    for entry in &mut joined {
        let mut by_name = IndexMap::<_, Vec<_>>::new();
        for case in entry.cases.drain(..) {
            by_name.entry(case.name.clone()).or_default().push(case);
        }
        entry.cases = by_name.into_values().filter_map(judge).collect();
    }
    joined
}

fn judge(rounds: Vec<CaseResult>) -> Option<CaseResult> {
    let (total, red) = (rounds.len(), rounds.iter().filter(|case| case.verdict.is_red()).count());
    let has_passed = rounds.iter().any(|case| case.verdict == Verdict::Passed);
    let gravity =
        |case: &CaseResult| (case.verdict.is_red(), case.verdict.is_unproven(), case.evidence.is_some());
    let mut gravest = rounds.into_iter().rev().max_by_key(gravity)?;
    if red > 0 && has_passed {
        let evidence = gravest.evidence.get_or_insert_default();
        evidence.message = format!("{} in {red} of {total} rounds\n{}", gravest.verdict, evidence.message);
        gravest.verdict = Verdict::Flaky;
    }
    Some(gravest)
}
