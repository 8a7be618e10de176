//! `<build>/hth/targets.cmake`, which the top-level directory includes at its end.

use anyhow::Result;
use askama::Template;
use indexmap::{IndexMap, IndexSet};

use super::{
    lit::LitRunner,
    plan::{Action, EVERY_ENTRY, Plan, ResolvedGoal},
    quote::{anchored, filters, slashed},
    write_if_changed,
};
use crate::buildtree::NEEDS_FILE;

#[derive(Template)]
#[template(path = "targets.cmake", escape = "none")]
struct Targets<'a> {
    plan: &'a Plan,
    shim: String,
    goals: Vec<GoalTarget<'a>>,
}

struct GoalTarget<'a> {
    name: String,
    /// The project's own target of the goal's name.
    extends: Option<&'a str>,
    /// Empty for a build target.
    command: Vec<String>,
    needs: Vec<String>,
}

pub fn write(plan: &Plan, lit: Option<&LitRunner>) -> Result<()> {
    let goals = plan.resolve_goals().iter().map(|goal| goal_target(goal, plan, lit)).collect();
    let needs: IndexMap<_, _> =
        plan.entries.iter().map(|entry| (&entry.identity.name, &entry.needs)).collect();
    write_if_changed(&plan.project.binary_directory.join(NEEDS_FILE), &serde_json::to_string(&needs)?)?;
    write_if_changed(
        &plan.directory().join("targets.cmake"),
        &Targets { plan, shim: slashed(&plan.shim), goals }.render()?,
    )
}

fn goal_target<'a>(resolved: &ResolvedGoal<'a>, plan: &Plan, lit: Option<&LitRunner>) -> GoalTarget<'a> {
    let extends = plan.project_has_target(resolved.name).then_some(resolved.name);
    // CMake pays for each edge, and an executable is in many goals, so they share those of its verifier.
    let shared_target = |target: &String| match (plan.verifiers.get(target), resolved.goal.action) {
        (None, _) => target.clone(),
        (Some(verifier), Action::Build) => verifier.clone(),
        (Some(verifier), _) => format!("{verifier}.build"),
    };
    let needs: IndexSet<_> = resolved.needs().into_iter().map(shared_target).collect();
    let command = match (resolved.goal.action, lit) {
        (Action::Build, _) => Vec::new(),
        (_, Some(lit)) => lit.command(resolved.goal, plan),
        (_, None) => check_command(resolved, plan),
    };
    GoalTarget {
        name: if extends.is_some() { format!("hth-{}", resolved.name) } else { resolved.name.into() },
        extends,
        command,
        needs: needs.into_iter().collect(),
    }
}

fn check_command(resolved: &ResolvedGoal, plan: &Plan) -> Vec<String> {
    let tree = slashed(&plan.project.binary_directory);
    let mut command = vec![slashed(&plan.shim), "run".into(), "-B".into(), tree];
    command.extend(["--no-build", "--keep-going"].map(String::from));
    if plan.is_multi_config() {
        command.extend(["-C", "$<CONFIG>"].map(String::from));
    }
    // A test of `add_test` may have the same labels, and would run without being built.
    let labels: IndexSet<_> = resolved.goal.labels.iter().map(String::as_str).chain([EVERY_ENTRY]).collect();
    command.extend(labels.into_iter().flat_map(|label| ["-L".into(), anchored(label)]));
    if resolved.goal.action == Action::CheckVerbosely {
        command.push("--verbose".into());
    }
    command
}
