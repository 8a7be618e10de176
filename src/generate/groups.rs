//! `hip_test_group`: time budgets, and the least number of entries.

use anyhow::{Result, ensure};

use super::Plan;
use crate::config::declarations::Group;

pub fn plan(group: &Group, plan: &mut Plan) -> Result<()> {
    let name = &group.name;
    let mut members: Vec<_> = plan.entries.iter_mut().filter(|entry| entry.labels.contains(name)).collect();
    if let Some(minimum) = group.minimum {
        let running = members.iter().filter(|entry| entry.flag("excluded").is_none());
        let count =
            running.filter(|entry| entry.flag("shard").is_none_or(|shard| shard.starts_with("1/"))).count();
        ensure!(
            count >= minimum,
            "{name} must have at least {minimum} entries that run, and has {count}; restore the others, or lower MINIMUM"
        );
    } else {
        ensure!(
            !members.is_empty(),
            "no entry is in {name}; name it in the GROUPS of one, or write MINIMUM 0"
        );
    }
    for entry in &mut members {
        entry.flags.extend(group.budget.map(|budget| format!("--budget={name}={}", budget.as_secs_f64())));
    }
    Ok(())
}
