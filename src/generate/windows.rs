//! What a tree for Windows needs: a directory for each variant, and `stage_shadowed_rocm_dlls`.

use std::collections::HashSet;

use anyhow::Result;
use askama::Template;
use indexmap::{IndexMap, IndexSet};

use super::{
    plan::{Plan, PlannedEntry},
    quote::{filters, slashed},
};
use crate::rocm::Staging;

const TARGET: &str = "stage_shadowed_rocm_dlls";

#[derive(Template)]
#[template(path = "staging.cmake", escape = "none")]
struct StagingTarget {
    /// The project may have a target of the name already.
    extends: bool,
    commands: Vec<Vec<String>>,
}

pub fn plan(plan: &mut Plan) -> Result<()> {
    let project = plan.project.clone();
    if project.variable("CMAKE_SYSTEM_NAME") != Some("Windows") {
        return Ok(());
    }
    let is_on =
        project.variable("HTH_STAGE_SHADOWED_DLLS").is_none() || project.is_on("HTH_STAGE_SHADOWED_DLLS");
    let more_dlls: Vec<_> =
        project.list("HTH_SHADOWED_DLLS").iter().map(|dll| format!("--shadowed-dll={dll}")).collect();
    separate_variants(plan);

    let mut directories = IndexMap::<_, IndexSet<_>>::new();
    for entry in plan.entries.iter_mut().filter(|entry| entry.flag("excluded").is_none()) {
        entry.flags.push(format!("--build-bin={}", slashed(project.binary_directory.join("bin"))));
        entry
            .flags
            .extend(more_dlls.iter().cloned().chain((!is_on).then(|| "--no-stage-shadowed-dlls".into())));
        if let Some(root) = root_flag(entry).filter(|_| is_on) {
            directories.entry(root).or_default().extend(staging_directory(entry));
        }
    }
    let command = |(root, directories): (Option<String>, IndexSet<String>)| {
        // Hundreds of targets share a few directories, and a command has only so much room.
        let directories = format!("$<REMOVE_DUPLICATES:{}>", Vec::from_iter(directories).join(";"));
        let start = [slashed(&plan.shim), "stage".into()];
        start.into_iter().chain(root).chain(more_dlls.clone()).chain([directories]).collect()
    };
    let commands =
        directories.into_iter().filter(|(_, directories)| !directories.is_empty()).map(command).collect();
    plan.claim_target(TARGET, "DLL staging")?;
    plan.sections.push(StagingTarget { extends: plan.project_has_target(TARGET), commands }.render()?);
    Ok(())
}

/// We choose where the trees' executables go. The project's own stay, and a copy runs elsewhere.
fn separate_variants(plan: &mut Plan) {
    let variants: IndexMap<_, _> = plan
        .entries
        .iter()
        .filter_map(|entry| Some((&entry.identity.name, entry.identity.variant.as_ref()?)))
        .collect();
    let mut in_trees = HashSet::new();
    for suite in &mut plan.suites {
        let names = suite.executables.iter().map(|executable| &executable.name);
        if let Some(variant) = names.clone().find_map(|name| variants.get(name)) {
            suite.output_directory += &format!("/{variant}");
        }
        in_trees.extend(names.cloned());
    }
    let added = plan.entries.iter_mut().filter(|entry| entry.flag("excluded").is_none());
    let mut added: Vec<_> = added.filter(|entry| !in_trees.contains(&entry.identity.name)).collect();
    let roots: HashSet<_> = added.iter().filter_map(|entry| root_flag(entry)).collect();
    added.retain(|entry| roots.len() > 1 && entry.flag("rocm-path").is_some());
    added.into_iter().for_each(|entry| entry.flags.push("--stage-apart".into()));
}

/// `None` for a variant without ROCm; `Some(None)` leaves the choice to the environment.
fn root_flag(entry: &PlannedEntry) -> Option<Option<String>> {
    let flag = entry.flag("rocm-path").map(|root| format!("--rocm-path={root}"));
    (flag.is_some() || entry.identity.variant.is_none()).then_some(flag)
}

/// Only for an executable that the project builds: the directory of an imported one is not its own.
fn staging_directory(entry: &PlannedEntry) -> Option<String> {
    let target = entry.command.first()?.strip_prefix("$<TARGET_FILE:")?.strip_suffix('>')?;
    let own =
        entry.needs.iter().any(|need| need == target).then(|| format!("$<TARGET_FILE_DIR:{target}>"))?;
    Some(match entry.flags.iter().any(|flag| flag == "--stage-apart") {
        true => slashed(Staging::directory_apart(own.as_ref(), entry.identity.variant.as_deref())),
        false => own,
    })
}
