//! Declarations become a [`Plan`], and templates turn the plan into files.

mod added;
mod categories;
pub mod compile;
pub mod ctest_files;
mod engines;
mod files;
mod gates;
mod gpus;
mod groups;
pub mod install;
mod links;
mod lit;
pub mod modules;
pub mod plan;
pub mod quote;
mod targets_file;
mod tree;
pub mod variants;
mod windows;

use anyhow::{Context, Result};
pub use files::write_if_changed;
pub use plan::Plan;

use crate::config::declarations::Declarations;

/// Each step adds to the plan, and sees what the earlier ones added.
pub fn plan(declarations: &Declarations) -> Result<Plan> {
    let mut plan = Plan::new(declarations);
    variants::plan(declarations, &mut plan)?;
    tree::plan(declarations, &mut plan)?;
    let categories = categories::CategoryFiles::read(declarations, &mut plan)?;
    for test in &declarations.tests {
        added::plan(test, declarations, &categories, &mut plan).with_context(|| test.call.to_string())?;
    }
    engines::check(declarations, &mut plan)?;
    gates::leave_unbuilt(declarations, &mut plan)?;
    for group in &declarations.groups {
        groups::plan(group, &mut plan).with_context(|| group.call.to_string())?;
    }
    install::plan(declarations, &mut plan)?;
    windows::plan(&mut plan)?;
    links::plan(declarations, &mut plan)?;
    plan.add_top_goals(declarations)?;
    Ok(plan)
}

/// Leaves alone each file whose content is right, so that configuring again rebuilds nothing.
pub fn write(declarations: &Declarations, plan: &Plan) -> Result<()> {
    files::copy_shim(&plan.shim)?;
    for (path, text) in &plan.files {
        write_if_changed(path, text)?;
    }
    ctest_files::write(declarations, plan)?;
    lit::write(declarations, plan)?;
    targets_file::write(plan, lit::runner(declarations, plan)?.as_ref())
}
