//! Build and check targets. Both select entries by label, so a check builds exactly what it runs.

use std::collections::HashMap;

use anyhow::Result;
use indexmap::IndexSet;

use super::{Plan, PlannedEntry};
use crate::config::declarations::Declarations;

/// The label that tells our entries from a project's other tests.
pub const EVERY_ENTRY: &str = "hth";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Build,
    Check,
    CheckVerbosely,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Goal {
    pub action: Action,
    /// It takes the entries that have all of these.
    pub labels: Vec<String>,
}

pub struct ResolvedGoal<'a> {
    pub name: &'a str,
    pub goal: &'a Goal,
    pub entries: Vec<&'a PlannedEntry>,
}

impl ResolvedGoal<'_> {
    pub fn needs(&self) -> IndexSet<&String> {
        self.entries.iter().flat_map(|entry| entry.needs.iter().chain(&entry.fixture_needs)).collect()
    }
}

impl Plan {
    /// Adding the same goal again does nothing. A target that the project already has is extended.
    pub fn add_goal(&mut self, name: &str, action: Action, labels: &[&str]) -> Result<()> {
        let goal = Goal { action, labels: labels.iter().map(|&label| label.into()).collect() };
        if self.goals.get(name) != Some(&goal) {
            self.claim_target(name, &format!("the group {}", labels.join(" for ")))?;
            self.goals.insert(name.into(), goal);
        }
        Ok(())
    }

    pub(in crate::generate) fn add_top_goals(&mut self, declarations: &Declarations) -> Result<()> {
        if self.project_has_target("check") {
            if self.entries.is_empty() {
                return self.add_goal("hip-tests-all", Action::Build, &[EVERY_ENTRY]);
            }
        } else if declarations.directories.iter().any(|directory| directory.has_foreign_tests) {
            self.notes.push(
                "`check` runs the declared entries; ctest and `hth run` also run those of add_test".into(),
            );
        }
        // llvm-test-suite's own `check` finds our tests through lit.
        let is_covered = declarations.llvm_test_suite.is_some() && self.project_has_target("check");
        let check = if is_covered { Action::Build } else { Action::Check };
        for (name, action) in [("hip-tests-all", Action::Build), ("check", check)] {
            // GROUPS may name one of these: it holds everything anyway.
            self.target_owners.remove(name);
            self.add_goal(name, action, &[EVERY_ENTRY])?;
        }
        Ok(())
    }

    pub fn resolve_goals(&self) -> Vec<ResolvedGoal<'_>> {
        let mut by_label: HashMap<&str, Vec<&PlannedEntry>> = HashMap::new();
        for entry in &self.entries {
            for label in &entry.labels {
                by_label.entry(label).or_default().push(entry);
            }
        }
        let resolve = |goal: &Goal| {
            let holders =
                goal.labels.iter().map(|label| by_label.get(label.as_str()).map_or(&[][..], Vec::as_slice));
            let mut entries = holders.min_by_key(|entries| entries.len()).unwrap_or_default().to_vec();
            entries.retain(|entry| goal.labels.iter().all(|label| entry.labels.contains(label)));
            entries
        };
        self.goals.iter().map(|(name, goal)| ResolvedGoal { name, goal, entries: resolve(goal) }).collect()
    }
}
