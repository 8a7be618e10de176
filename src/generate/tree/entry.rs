//! The entries and goals of a tree, for one variant.

use std::path::Path;

use anyhow::Result;

use super::{Layout, Program, watched};
use crate::{
    config::declarations::Tree,
    generate::{
        plan::{Action, Executable, Plan, PlannedEntry},
        quote::slashed,
        variants::Variant,
    },
};

/// What all of them have.
pub fn common(tree: &Tree, layout: &Layout, variant: &Variant, plan: &mut Plan) -> PlannedEntry {
    let mut entry = PlannedEntry { directory: tree.call.binary_directory.clone(), ..PlannedEntry::default() };
    entry.set_variant(variant);
    entry.labels.extend(tree.run.labels.clone());
    entry.flags.extend(tree.run.flags());
    if let Some(directory) = &layout.lists_directory {
        entry
            .flags
            .extend(disabled_lists(directory, variant, plan).map(|list| format!("--disabled-list={list}")));
    }
    let launchers =
        ["CMAKE_TEST_LAUNCHER", "CMAKE_CROSSCOMPILING_EMULATOR"].map(|name| plan.project.list(name));
    entry.flags.extend(launchers.concat().iter().map(|word| format!("--launcher={word}")));
    entry
}

/// hip-tests' `config_<platform>_<system>`, alone or followed by `_common` or an architecture.
fn disabled_lists(directory: &Path, variant: &Variant, plan: &mut Plan) -> impl Iterator<Item = String> {
    let system = plan.project.variable("CMAKE_SYSTEM_NAME").unwrap_or_default().to_lowercase();
    let base = format!("config_{}_{system}", variant.platform.name());
    let archs = variant.archs.iter().map(|arch| format!("_{}", arch.split(':').next().unwrap_or_default()));
    let endings: Vec<_> = ["".into(), "_common".into()].into_iter().chain(archs).collect();
    let applies = move |list: &std::path::PathBuf| {
        let name = list.file_name().unwrap_or_default().to_string_lossy();
        let ending = name.trim_end_matches(".json").strip_prefix(&base);
        ending.is_some_and(|ending| endings.iter().any(|known| known == ending))
    };
    watched(directory, "config_*", plan).into_iter().filter(applies).map(slashed)
}

/// A program without an executable is one whose conditions leave this variant out.
pub fn add(
    mut entry: PlannedEntry,
    program: &Program,
    executable: Option<&Executable>,
    layout: &Layout,
    variant: &Variant,
    tree: &Tree,
    plan: &mut Plan,
) -> Result<()> {
    let check = if layout.is_verbose { Action::CheckVerbosely } else { Action::Check };
    for group in layout.groups(program) {
        let label = format!("hip-{group}");
        let for_one = (format!("-{}", variant.name), &[&*label, &variant.name][..]);
        for (suffix, labels) in [(String::new(), &[&*label][..]), for_one] {
            plan.add_goal(&format!("hip-tests-{group}{suffix}"), Action::Build, labels)?;
            plan.add_goal(&format!("check-hip-{group}{suffix}"), check, labels)?;
        }
        entry.labels.insert(label);
    }
    let directories = program.directories.iter().map(String::as_str);
    entry.identity.group = Some([layout.kind].into_iter().chain(directories).collect::<Vec<_>>().join("/"));
    entry.identity.name = format!("{}-{}", program.name, variant.name);
    let Some(Executable { target, companions, .. }) = executable else {
        entry.exclude("its PLATFORMS or ARCHS leave out this variant".into());
        return plan.add_entry(entry, &tree.call);
    };
    entry.command = vec![format!("$<TARGET_FILE:{target}>")];
    entry.working_directory = match program.working_directory() {
        Some(directory) => slashed(directory),
        None => format!("$<TARGET_FILE_DIR:{}>", companions.first().unwrap_or(target)),
    };
    entry.needs.extend(companions.iter().chain([target]).cloned());
    entry.flags.extend(companions.iter().map(|companion| format!("--depends=$<TARGET_FILE:{companion}>")));
    entry.flags.extend(program.flags.clone());
    plan.add_entry(entry, &tree.call)
}
