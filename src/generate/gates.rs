//! Entries that depend on the configuration: a census per architecture, and those left out by
//! `ARCHS` or `REQUIRES`.

use std::collections::HashSet;

use anyhow::{Result, anyhow, ensure};
use askama::Template;

use super::{
    plan::{Plan, PlannedEntry},
    quote::filters,
    variants::Variant,
};
use crate::{
    config::declarations::{AddedTest, Declarations},
    model::Arch,
    rocm::topology,
};

const ARCH_PLACEHOLDER: &str = "{ARCH}";
/// The first that is set counts. `add.cmake` records them.
const ARCH_VARIABLES: [&str; 4] =
    ["GPU_TARGETS", "AMDGPU_ARCHS", "AMDGPU_TARGETS", "CMAKE_HIP_ARCHITECTURES"];

/// The architectures that an entry is built for; none when nothing says.
fn configured(test: &AddedTest, entry: &PlannedEntry, variants: &[Variant]) -> Result<Vec<Arch>> {
    let variant = variants.iter().find(|variant| Some(&variant.name) == entry.identity.variant.as_ref());
    let of_variant =
        variant.map(|variant| [&variant.declared.archs[..], &variant.declared.cuda_archs].concat());
    let names = match variant {
        Some(variant) if of_variant.is_some_and(|archs| !archs.is_empty()) => variant.archs.join(";"),
        _ => ARCH_VARIABLES.iter().find_map(|name| test.call.variable(name)).unwrap_or_default().to_owned(),
    };
    let mut archs =
        Arch::list(&names.replace("native", "")).map_err(|error| anyhow!("in the GPU targets, {error}"))?;
    if names.contains("native") && !test.gates.is_census {
        archs.extend(topology::machine_archs()?);
    }
    Ok(archs)
}

pub fn apply(test: &AddedTest, mut entry: PlannedEntry, variants: &[Variant]) -> Result<Vec<PlannedEntry>> {
    let gates = &test.gates;
    entry.flags.extend(gates.outcomes.iter().map(|marker| format!("--outcome={marker}")));
    if gates.is_probe {
        entry.flags.push("--probe".into());
        entry.labels.insert("probe".into());
    }
    let needs_archs = gates.is_census || !gates.archs.is_empty();
    let archs = if needs_archs { configured(test, &entry, variants)? } else { Vec::new() };
    let mut entries = if gates.is_census { census(&entry, archs)? } else { vec![(entry, archs)] };
    for (entry, archs) in &mut entries {
        let is_wanted =
            |arch| gates.archs.is_empty() || gates.archs.iter().any(|family| family.contains(arch));
        if let Some(option) = &gates.switched_off_by {
            entry.exclude(format!("{option} is off"));
        } else if !archs.is_empty() && !archs.iter().any(is_wanted) {
            entry.exclude(format!(
                "needs {}, and the build is for {}",
                Arch::join(&gates.archs, " or "),
                Arch::join(archs, ", ")
            ));
        } else if !gates.is_census {
            // One build may serve several kinds of machine.
            entry.flags.extend(gates.archs.iter().map(|arch| format!("--only-on={arch}")));
        }
    }
    Ok(entries.into_iter().map(|(entry, _)| entry).collect())
}

fn census(entry: &PlannedEntry, archs: Vec<Arch>) -> Result<Vec<(PlannedEntry, Vec<Arch>)>> {
    ensure!(!archs.is_empty(), "CENSUS makes an entry per configured architecture; set GPU_TARGETS");
    let mut by_name = indexmap::IndexMap::<_, Vec<_>>::new();
    for arch in archs {
        by_name.entry(arch.name().to_owned()).or_default().push(arch);
    }
    let for_one = |(name, archs): (String, Vec<Arch>)| {
        let mut entry = entry.clone();
        if !entry.identity.name.contains(ARCH_PLACEHOLDER) {
            entry.identity.name += &format!("-{name}");
        }
        let words = entry.command.iter_mut().chain(&mut entry.flags).chain(entry.properties.values_mut());
        for word in words.chain([&mut entry.identity.name, &mut entry.working_directory]) {
            *word = word.replace(ARCH_PLACEHOLDER, &name);
        }
        entry.labels.extend(["census".into(), "host".into(), name]);
        (entry, archs)
    };
    Ok(by_name.into_iter().map(for_one).collect())
}

#[derive(Template)]
#[template(path = "unbuilt.cmake", escape = "none")]
struct Unbuilt {
    targets: Vec<String>,
}

/// Takes out of `all` the test executables that no entry runs.
pub fn leave_unbuilt(declarations: &Declarations, plan: &mut Plan) -> Result<()> {
    let needed: HashSet<_> = plan.entries.iter().flat_map(|entry| &entry.needs).collect();
    let own_targets = declarations.tests.iter().filter(|test| test.command.is_empty()).map(|test| &test.name);
    let targets: Vec<_> =
        own_targets.filter(|name| plan.project_has_target(name) && !needed.contains(name)).cloned().collect();
    if !targets.is_empty() {
        plan.sections.push(Unbuilt { targets }.render()?);
    }
    let excluded =
        plan.entries.iter().filter_map(|entry| Some((&entry.identity.name, entry.flag("excluded")?)));
    let mut by_reason = indexmap::IndexMap::<_, Vec<&str>>::new();
    for (name, reason) in excluded {
        by_reason.entry(reason).or_default().push(name);
    }
    for (reason, names) in by_reason {
        let more = if names.len() > 1 { format!(" and {} more", names.len() - 1) } else { String::new() };
        plan.notes.push(format!("excluded {}{more}: {reason}", names[0]));
    }
    Ok(())
}
