//! What is asked of an entry as a whole: where it runs, that it ran, and how long it took.

use std::time::Duration;

use anyhow::Result;

use crate::{
    journal::{self, Journal},
    model::{Arch, Conditions, EntryError, Evidence, Verdict},
    rocm::topology,
};

/// Why the entry must not run here. Where no GPU is known, its own cases decide.
pub(super) fn exclusion(conditions: &Conditions) -> Result<Option<String>> {
    let wanted = &conditions.only_on;
    if conditions.excluded.is_some() || wanted.is_empty() {
        return Ok(conditions.excluded.clone());
    }
    let present = topology::machine_archs()?;
    let fits =
        present.is_empty() || present.iter().any(|arch| wanted.iter().any(|family| family.overlaps(arch)));
    Ok((!fits).then(|| {
        format!("needs {}, and this machine has {}", Arch::join(wanted, " or "), Arch::join(&present, ", "))
    }))
}

pub(super) fn review(conditions: &Conditions, took: Duration, journal: &mut Journal) -> Result<()> {
    let seconds = took.as_secs_f64();
    for budget in conditions.budgets.iter().filter(|budget| seconds > budget.seconds) {
        journal.note(format!(
            "over budget: took {seconds:.2} s, and {} allows {} s",
            budget.group, budget.seconds
        ))?;
    }
    if conditions.probe {
        journal.flush()?;
        let so_far = journal::read_entry(journal.path())?;
        let idle = |verdict| matches!(verdict, Verdict::Skipped | Verdict::Disabled | Verdict::Blocked);
        if let Some(case) = so_far.cases.iter().find(|case| idle(case.verdict)) {
            let message = format!("a probe must run, and {} is {}", case.name, case.verdict);
            journal.error(EntryError::red(Evidence::saying(message)))?;
        }
    }
    Ok(())
}
