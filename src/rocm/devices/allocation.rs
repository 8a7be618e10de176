//! The GPUs that CTest has given to this test.

use std::env;

use anyhow::{Context, Result};

use super::{Masks, Vendor, is_gpu_type};
use crate::os::Setting;

pub struct Allocation {
    /// What the machine calls them.
    pub ids: Vec<String>,
    /// The masks, and CTest's variables with each ID changed to the GPU's index within those masks:
    /// rocPRIM's tests read it, and select that device themselves.
    pub settings: Vec<Setting>,
}

impl Allocation {
    pub fn inherited() -> Result<Option<Self>> {
        Self::new(|name| env::var(name).ok(), Vendor::of_machine)
    }

    fn new(
        variable: impl Fn(&str) -> Option<String>,
        vendor: impl Fn() -> Option<Vendor>,
    ) -> Result<Option<Self>> {
        let mut lists = Vec::new();
        let groups = variable("CTEST_RESOURCE_GROUP_COUNT").and_then(|count| count.parse().ok());
        for group in (0..groups.unwrap_or(0)).map(|index: usize| format!("CTEST_RESOURCE_GROUP_{index}")) {
            let Some(types) = variable(&group) else { break };
            let names = types.split(',').filter(|name| is_gpu_type(name));
            let names = names.map(|name| format!("{group}_{}", name.to_uppercase()));
            lists.extend(names.filter_map(|name| Some((variable(&name)?, name))));
        }
        if lists.is_empty() {
            return Ok(None);
        }

        let (masks, vendor) = (Masks::new(&variable), vendor());
        let (mut ids, mut settings) = (indexmap::IndexSet::new(), Vec::new());
        for (list, name) in lists {
            let mut renumbered = Vec::new();
            for item in list.split(';') {
                let parts = item.strip_prefix("id:").and_then(|item| item.split_once(','));
                let known = parts
                    .and_then(|(index, slots)| Some((masks.machine_id(vendor, index.parse().ok()?)?, slots)));
                let (id, slots) = known.with_context(|| {
                    format!(
                        "CTest gave this entry `{item}`, which is not the index of a GPU within the inherited \
                         masks; `hth gpus --resource-file` prints a resource file that fits"
                    )
                })?;
                renumbered.push(format!("id:{},{slots}", ids.insert_full(id).0));
            }
            settings.push(Setting::Set(name, renumbered.join(";").into()));
        }
        let ids = Vec::from_iter(ids);
        settings.extend(masks.narrowed(vendor, &ids));
        Ok(Some(Self { ids, settings }))
    }
}
