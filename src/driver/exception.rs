//! On Windows CTest gives most exceptions only as a number, and a missing DLL is one of them.

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::Result;

use crate::{
    buildtree::Test,
    os::{Exit, exception, same_variable},
    rocm::Loading,
};

pub type LoadingFor<'a> = &'a dyn Fn(&Path) -> Result<Loading>;

/// `test` is given if it ran without the shim.
pub fn explain(code: i32, test: Option<&Test>, loading_for: LoadingFor) -> String {
    let missing = || {
        let test = test.filter(|_| exception::is_loader_fault(Exit::Fault(code)))?;
        let executable = Path::new(test.command.first()?);
        let linked = loading_for(executable).ok()?.linked(executable, own_search_path(test))?;
        Some(linked.complaints().collect::<Vec<_>>())
    };
    [vec![format!("it was ended by {}", exception::name(code))], missing().unwrap_or_default()]
        .concat()
        .join("\n")
}

fn own_search_path(test: &Test) -> Vec<PathBuf> {
    let values = |property| {
        let settings = test.list(property).filter_map(|setting| setting.split_once('='));
        settings.filter(|(name, _)| same_variable(name, "PATH")).map(|(_, value)| value)
    };
    let modified = values("ENVIRONMENT_MODIFICATION").filter_map(|step| Some(step.split_once(':')?.1));
    values("ENVIRONMENT")
        .chain(modified)
        .flat_map(env::split_paths)
        .chain([test.directory().into()])
        .collect()
}
