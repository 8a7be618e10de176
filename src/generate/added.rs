//! `hip_test_add`: entries for a target or command that the project already has.

use anyhow::{Context, Result, bail, ensure};

use super::{
    categories::{self, CategoryFiles},
    gates,
    plan::{Action, Plan, PlannedEntry},
    quote::slashed,
    variants::Variant,
};
use crate::{
    config::declarations::{AddedTest, Declarations, choice_name},
    model::{Shard, safe_label},
};

/// These would overrule the shim's verdict, or the labels that the check targets select by.
const GUARDED_PROPERTIES: &[&str] = &[
    "LABELS",
    "WORKING_DIRECTORY",
    "SKIP_RETURN_CODE",
    "WILL_FAIL",
    "PASS_REGULAR_EXPRESSION",
    "FAIL_REGULAR_EXPRESSION",
    "SKIP_REGULAR_EXPRESSION",
];

pub fn plan(
    test: &AddedTest,
    declarations: &Declarations,
    categories: &CategoryFiles,
    plan: &mut Plan,
) -> Result<()> {
    let mut entry = entry(test, declarations)?;
    place(test, &mut entry, plan)?;
    // Each step below turns entries into entries, so a derived one keeps all that its source has.
    let mut entries = categories.apply(test, entry, plan)?;
    entries = each(entries, |entry| for_variants(test, entry, &plan.variants))?;
    entries = each(entries, |entry| gates::apply(test, entry, &plan.variants))?;
    if entries.iter().any(|entry| entry.flag("excluded").is_none()) {
        check_targets(test, declarations)?;
    }
    entries = entries.into_iter().flat_map(|entry| shards(test, entry)).collect();
    categories::order(&mut entries);
    entries.into_iter().try_for_each(|entry| plan.add_entry(entry, &test.call))
}

fn each(
    entries: Vec<PlannedEntry>,
    step: impl Fn(PlannedEntry) -> Result<Vec<PlannedEntry>>,
) -> Result<Vec<PlannedEntry>> {
    Ok(entries.into_iter().map(step).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// The targets of an excluded entry need not exist.
fn check_targets(test: &AddedTest, declarations: &Declarations) -> Result<()> {
    let name = &test.name;
    ensure!(
        !test.command.is_empty() || declarations.targets.contains_key(name),
        "there is no target named {name}; define it with add_executable, or give a COMMAND to run"
    );
    for name in &test.depends {
        ensure!(
            declarations.targets.contains_key(name),
            "DEPENDS names {name}, which is not a target; to run after an entry, write PROPERTIES DEPENDS {name}"
        );
    }
    Ok(())
}

fn entry(test: &AddedTest, declarations: &Declarations) -> Result<PlannedEntry> {
    let directory = test.call.binary_directory.clone();
    let working_directory = match test.working_directory.as_deref() {
        Some(expression) if expression.starts_with("$<") => expression.into(),
        Some(path) => slashed(directory.join(path)),
        None => slashed(&directory),
    };
    let mut entry = PlannedEntry { directory, working_directory, ..PlannedEntry::default() };
    entry.identity.name = test.name.clone();
    entry.command = if test.command.is_empty() { vec![test.name.clone()] } else { test.command.clone() };
    entry.flags.extend(test.framework.map(|framework| format!("--framework={}", choice_name(&framework))));

    let program = entry.command[0].clone();
    match declarations.targets.get(&program) {
        Some(target) if target.is_executable => {
            entry.command[0] = format!("$<TARGET_FILE:{program}>");
            entry.flags.extend(target.launcher.iter().map(|word| {
                let is_target = declarations.targets.get(word).is_some_and(|target| target.is_executable);
                if is_target {
                    format!("--launcher=$<TARGET_FILE:{word}>")
                } else {
                    format!("--launcher={word}")
                }
            }));
        }
        Some(_) if test.command.is_empty() => {
            bail!("the target {program} is not an executable; give a COMMAND to run")
        }
        _ => {}
    }
    entry.command.extend(test.args.clone());

    let words = entry.command.iter().chain(&entry.flags).chain(&test.run.environment);
    let named: Vec<_> = words.flat_map(|word| targets_in(word)).map(str::to_owned).collect();
    named.iter().for_each(|name| entry.need(name, declarations));
    test.depends.iter().for_each(|name| entry.depend_on(name, declarations));

    for (name, value) in &test.properties {
        ensure!(
            name != "RESOURCE_GROUPS" || test.run.gpus.is_none(),
            "GPUS sets RESOURCE_GROUPS, so PROPERTIES cannot; give one of the two"
        );
        ensure!(
            !GUARDED_PROPERTIES.contains(&name.as_str()),
            "PROPERTIES cannot set {name}: the verdict is the shim's, and LABELS and WORKING_DIRECTORY are keywords"
        );
        entry.properties.insert(name.clone(), value.clone());
    }
    Ok(entry)
}

/// The targets that a word names through `$<TARGET_FILE:…>` and its kin.
fn targets_in(word: &str) -> impl Iterator<Item = &str> {
    let names =
        word.split("$<TARGET_FILE").skip(1).filter_map(|rest| rest.split_once(':')?.1.split_once('>'));
    names.map(|(name, _)| name).filter(|name| !name.contains('$'))
}

/// Labels the entry, and adds the goals that run it.
fn place(test: &AddedTest, entry: &mut PlannedEntry, plan: &mut Plan) -> Result<()> {
    let mut component_labels = Vec::from_iter(test.component.clone());
    if let (Some(component), Some(scope)) = (&test.component, &test.scope) {
        component_labels.push(format!("{component}-{scope}"));
    }
    for label in &component_labels {
        plan.add_goal(&format!("{label}-check"), Action::Check, &[label])?;
        plan.add_goal(&format!("{label}-check-verbose"), Action::CheckVerbosely, &[label])?;
    }
    for group in &test.groups {
        ensure!(*group != test.name, "the group {group} has the name of its own test; rename one");
        plan.add_goal(group, Action::Check, &[group])?;
    }
    entry.labels.extend(component_labels.into_iter().chain(test.scope.clone()).chain(test.groups.clone()));
    entry.labels.extend(test.engine.as_deref().map(safe_label).into_iter().chain(test.run.labels.clone()));
    entry.labels.extend(scope_labels(test.scope.as_deref()).iter().map(|&label| label.into()));
    let identity = &mut entry.identity;
    (identity.component, identity.scope) = (test.component.clone(), test.scope.clone());
    identity.engine = test.engine.clone();
    Ok(())
}

/// The labels that the CI of ROCm's libraries selects by.
fn scope_labels(scope: Option<&str>) -> &'static [&'static str] {
    match scope {
        Some("unit") => &["unit_test"],
        Some("integration") => &["integration_test"],
        Some("external-integration") => &["integration_test", "external_integration_test", "slow"],
        _ => &[],
    }
}

/// The project builds the executable once, so it belongs to a variant only where that is plain.
fn for_variants(test: &AddedTest, entry: PlannedEntry, variants: &[Variant]) -> Result<Vec<PlannedEntry>> {
    let find = |name: &String| {
        variants.iter().find(|variant| variant.name == *name).map(Some).with_context(|| {
            let known: Vec<_> = variants.iter().map(|variant| variant.name.as_str()).collect();
            format!("VARIANTS names {name}, which is not declared; the variants are [{}]", known.join(", "))
        })
    };
    let chosen = match (&test.variants[..], variants) {
        ([], [only]) => vec![Some(only)],
        ([], _) => vec![None],
        (names, _) => names.iter().map(find).collect::<Result<_>>()?,
    };
    let for_one = |variant: &Option<&Variant>| {
        let mut entry = entry.clone();
        if let Some(variant) = variant {
            entry.set_variant(variant);
            if chosen.len() > 1 {
                entry.identity.name += &format!("-{}", variant.name);
            }
        }
        entry.flags.extend(test.run.flags());
        entry
    };
    Ok(chosen.iter().map(for_one).collect())
}

fn shards(test: &AddedTest, entry: PlannedEntry) -> Vec<PlannedEntry> {
    let total = usize::from(test.shards.map_or(1, u16::from));
    if total == 1 || entry.flag("excluded").is_some() {
        return vec![entry];
    }
    let shard = |index| {
        let (mut shard, part) = (entry.clone(), Shard { index, total });
        shard.identity.name = part.name_in(&entry.identity.name);
        shard.flags.push(format!("--shard={part}"));
        shard
    };
    (1..=total).map(shard).collect()
}
