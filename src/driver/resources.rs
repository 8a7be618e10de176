//! The resource file for a foreign tree whose tests ask CTest for GPUs, as rocPRIM's do. Without a
//! file CTest ignores the request, and starts them all on the first GPU.

use std::path::PathBuf;

use anyhow::Result;

use super::catalog::Listed;
use crate::{
    journal::{self, RunDir},
    rocm::devices,
};

/// `None` if the entries need no GPU, or other resources too, which only the project can describe.
pub fn file_for<'a>(entries: impl Iterator<Item = &'a Listed>, run: &RunDir) -> Result<Option<PathBuf>> {
    let foreign = entries.filter(|entry| !entry.is_ours || entry.test.option("--gpus").is_none());
    let groups =
        foreign.filter_map(|entry| entry.test.properties.get("RESOURCE_GROUPS")?.as_array()).flatten();
    let needs = groups.filter_map(|group| group["requirements"].as_array()).flatten();
    let types: Vec<_> = needs.filter_map(|need| need[".type"].as_str()).collect();
    if types.is_empty() || !types.into_iter().all(devices::is_gpu_type) {
        return Ok(None);
    }
    let gpus = devices::visible();
    let path = run.path().join("gpus.json");
    // Where discovery finds none at all, as on Windows, the tests may know better.
    (!gpus.is_empty() || !devices::present().is_empty())
        .then(|| journal::replace_json(&path, &devices::resource_file(&gpus, 1)).map(|()| path.clone()))
        .transpose()
}
