//! The variables by which TheRock's CI says what to run. An option that is given beats them.

mod components;

use std::{
    collections::{BTreeSet, HashMap},
    env,
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use anyhow::{Result, anyhow};

use super::{
    catalog::{Catalog, Listed},
    options::RunOptions,
};
use crate::{
    model::{Arch, Shard},
    rocm::topology,
};

/// A test that obeyed these too would drop part of this shard's cases.
pub const SHARD_VARIABLES: [&str; 4] =
    ["SHARD_INDEX", "TOTAL_SHARDS", "GTEST_SHARD_INDEX", "GTEST_TOTAL_SHARDS"];

/// These decide what runs, as options do.
pub const CHOOSING_VARIABLES: [&str; 4] =
    ["THEROCK_BIN_DIR", "TEST_COMPONENT", "TEST_TYPE", "AMDGPU_FAMILIES"];

/// Marks the twin of an entry that leaves out what one architecture cannot run.
const TWIN_LABEL: &str = "ex_gpu_";

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// Turns the variables into options, and says which it used.
pub fn adopt(options: &mut RunOptions) -> Result<Vec<String>> {
    let mut used = Vec::new();
    let RunOptions { tree, selection, manner, spread, failed, changed } = options;
    let (bin, component) = (variable("THEROCK_BIN_DIR").map(PathBuf::from), variable("TEST_COMPONENT"));
    // A check target names its tree and its entries, and its variants name their ROCm.
    let is_spelt_out = tree.build_dir != Path::new(".") && !selection.labels.is_empty();
    let (bin, component) = if is_spelt_out { (None, None) } else { (bin, component) };
    let bin = bin.map(std::path::absolute).transpose()?;
    let root = bin.as_deref().map(|bin| bin.parent().unwrap_or(bin));
    let tier = variable("TEST_TYPE").map(|tier| tier.to_lowercase());
    let tier = tier.or(component.as_ref().map(|_| "quick".into()));
    match (bin.as_ref().zip(root), &component) {
        (Some((bin, root)), Some(component)) if tree.build_dir == Path::new(".") => {
            let component = component.to_lowercase();
            tree.build_dir =
                components::directory(bin, &component, selection.tier.as_deref().or(tier.as_deref()))?;
            manner.environment = components::environment(root, &component)?;
            used.push(format!("-B {}", tree.build_dir.display()));
            // TheRock's entries expect to have the GPU to themselves.
            manner.jobs.get_or_insert(NonZeroUsize::MIN);
            manner.keep_going = true;
        }
        (None, Some(component)) if selection.place.components.is_empty() => {
            selection.place.components.push(component.clone());
            used.push(format!("--component {component}"));
        }
        _ => {}
    }
    if let Some(root) = root.filter(|_| manner.rocm_path.is_none()) {
        used.push(format!("--rocm-path {}", manner.rocm_path.insert(root.into()).display()));
    }
    let is_chosen = selection.tier.is_some()
        || selection.place.scope.is_some()
        || !selection.labels.is_empty()
        || selection.name.is_some();
    if let Some(tier) = tier.filter(|_| !is_chosen) {
        used.push(format!("--tier {}", selection.tier.insert(tier)));
    }
    if selection.tier.is_some() {
        topology::machine_archs()?; // names a mistake in AMDGPU_FAMILIES
    }
    if let Some(shard) = shard()
        .transpose()
        .filter(|_| spread.shard.is_none() && !(spread.uses_slurm() || *failed || *changed))
    {
        used.push(format!("--shard {}", spread.shard.insert(shard?)));
    }
    used.extend(manner.environment.iter().map(|setting| format!("${}", setting.name())));
    Ok(used)
}

fn shard() -> Result<Option<Shard>> {
    let [index, total] = ["SHARD_INDEX", "TOTAL_SHARDS"].map(|name| variable(name).unwrap_or("1".into()));
    let shard: Shard = format!("{index}/{total}").parse().map_err(|_| {
        anyhow!("SHARD_INDEX is {index} and TOTAL_SHARDS is {total}; the index must be from 1 to the total")
    })?;
    Ok(Some(shard).filter(|shard| shard.total > 1))
}

pub fn is_in_tier(entry: &Listed, tier: &str) -> bool {
    let marks = ["_exclude", "_therock_ci_exclude"];
    let is_excluded = marks.iter().any(|mark| entry.has_label(&format!("{tier}{mark}")));
    let own_label = format!("{}-{tier}", entry.identity.component.as_deref().unwrap_or("tier"));
    (entry.has_label(tier) || entry.is_ours && entry.has_label(&own_label)) && !is_excluded
}

/// Of `<name>_suite` and its twins `<name>_<arch>_suite`, keeps the one that fits this machine most
/// closely. An entry without twins stays.
pub fn fitting_twins(catalog: &Catalog, positions: Vec<usize>) -> Vec<usize> {
    let machine = topology::machine_archs().unwrap_or_default();
    let mut best = HashMap::<String, (Arch, usize)>::new();
    let mut plain = Vec::new();
    for position in positions {
        let test = &catalog.entries[position].test;
        let labels: Vec<_> = test.labels().filter_map(|label| label.strip_prefix(TWIN_LABEL)).collect();
        plain.extend(labels.is_empty().then_some(position));
        for (label, arch) in labels.into_iter().filter_map(|label| Some((label, label.parse::<Arch>().ok()?)))
        {
            let name = test.name.replace(&format!("_{label}_suite"), "_suite");
            let is_closer = best.get(&name).is_none_or(|(other, _)| other.contains(&arch));
            if is_closer && machine.iter().any(|own| arch.overlaps(own)) {
                best.insert(name, (arch, position));
            }
        }
    }
    plain.retain(|&position| !best.contains_key(&catalog.entries[position].test.name));
    let twins = best.into_values().map(|(_, position)| position);
    plain.into_iter().chain(twins).collect::<BTreeSet<_>>().into_iter().collect()
}
