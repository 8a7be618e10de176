//! The variables that hide GPUs. A new value replaces the inherited one, so it must be chosen from
//! it, or a test lands on another job's GPU.

use std::env;

use serde::Serialize;

use super::Vendor;
use crate::{os::Setting, rocm::topology::Gpu};

const ROCR: &str = "ROCR_VISIBLE_DEVICES";
const HIP: &str = "HIP_VISIBLE_DEVICES";
const CUDA: &str = "CUDA_VISIBLE_DEVICES";
const OPENCL: &str = "GPU_DEVICE_ORDINAL";

#[derive(Serialize)]
pub struct Masks {
    rocr: Option<String>,
    hip: Option<String>,
    pub(super) cuda: Option<String>,
}

impl Masks {
    pub fn inherited() -> Self {
        Self::new(|name| env::var(name).ok())
    }

    pub fn new(variable: impl Fn(&str) -> Option<String>) -> Self {
        Self { rocr: variable(ROCR), hip: variable(HIP), cuda: variable(CUDA) }
    }

    /// Whether a variable is one of the masks.
    pub fn includes(name: &str) -> bool {
        [ROCR, HIP, CUDA, OPENCL].contains(&name)
    }

    /// Slurm names a job's GPUs in both variables. HIP would count the second within the first,
    /// and find no GPU at all in `1` within `1`.
    fn is_said_twice(&self) -> bool {
        self.hip.is_none() && self.rocr.is_some() && self.rocr == self.cuda
    }

    /// The mask that HIP applies on AMD GPUs, within the runtime's.
    fn inner(&self) -> Option<&str> {
        self.hip.as_deref().or(self.cuda.as_deref().filter(|_| !self.is_said_twice()))
    }

    /// Those of `gpus` that HIP would use, each with its index on the machine.
    pub fn amd_gpus(&self, gpus: Vec<Gpu>) -> Vec<(usize, Gpu)> {
        let is_named = |(_, gpu): &(usize, Gpu), item: &str| {
            gpu.uuid.as_ref().is_some_and(|uuid| uuid.eq_ignore_ascii_case(item))
        };
        let all = gpus.into_iter().enumerate().collect();
        masked(masked(all, self.rocr.as_deref(), is_named), self.inner(), is_named)
    }

    /// What the machine calls the GPU that a program would number `index`; `None` if the masks
    /// show fewer.
    pub fn machine_id(&self, vendor: Option<Vendor>, index: usize) -> Option<String> {
        if vendor == Some(Vendor::Nvidia) {
            return item(self.cuda.as_deref(), index);
        }
        let within_runtime = item(self.inner(), index)?;
        match within_runtime.parse() {
            Ok(index) => item(self.rocr.as_deref(), index),
            Err(_) => Some(within_runtime),
        }
    }

    /// The machine IDs of all that the masks show; none if there is no mask.
    pub fn machine_ids(&self) -> Vec<String> {
        let Some(widest) =
            [&self.rocr, &self.hip, &self.cuda].into_iter().flatten().map(|mask| items(mask).count()).max()
        else {
            return Vec::new();
        };
        let vendor = Vendor::of_machine();
        (0..widest).map_while(|index| self.machine_id(vendor, index)).collect()
    }

    /// Shows a program only the GPUs with these machine IDs, numbered from 0.
    pub fn narrowed(&self, vendor: Option<Vendor>, ids: &[String]) -> Vec<Setting> {
        let set = |name: &str, value: &str| Setting::Set(name.into(), value.into());
        let chosen = ids.join(",");
        match vendor {
            Some(Vendor::Nvidia) => vec![set(CUDA, &chosen)],
            // As on Windows, where only HIP's own mask exists.
            None if self.rocr.is_none() => vec![set(HIP, &chosen), set(CUDA, &chosen)],
            // The runtime's mask also binds OpenMP and OpenCL. The others count within it.
            _ => {
                let all: Vec<_> = (0..ids.len()).map(|index| index.to_string()).collect();
                let inner = [HIP, CUDA, OPENCL].map(|name| set(name, &all.join(",")));
                [set(ROCR, &chosen)].into_iter().chain(inner).collect()
            }
        }
    }

    /// Makes the inherited masks mean to HIP what their author meant.
    pub fn repairs(&self) -> Vec<Setting> {
        if !self.is_said_twice() || Vendor::of_machine() != Some(Vendor::Amd) {
            return Vec::new();
        }
        self.narrowed(Some(Vendor::Amd), &self.machine_ids())
    }
}

/// A runtime stops reading a mask at its first bad item.
fn items(mask: &str) -> impl Iterator<Item = &str> {
    mask.split(',').map(str::trim).take_while(|item| !item.is_empty() && !item.starts_with('-'))
}

fn item(mask: Option<&str>, index: usize) -> Option<String> {
    mask.map_or(Some(index.to_string()), |mask| items(mask).nth(index).map(Into::into))
}

/// The devices that `mask` names, by index or as `is_named` says, each once.
pub(super) fn masked<T>(devices: Vec<T>, mask: Option<&str>, is_named: impl Fn(&T, &str) -> bool) -> Vec<T> {
    let Some(mask) = mask else { return devices };
    let mut left: Vec<_> = devices.into_iter().map(Some).collect();
    let take = |item: &str| {
        let named = || left.iter().position(|device| device.as_ref().is_some_and(|it| is_named(it, item)));
        let index = item.parse().ok().or_else(named)?;
        left.get_mut(index)?.take()
    };
    items(mask).map_while(take).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masks(variables: &[(&str, &str)]) -> Masks {
        Masks::new(|name| variables.iter().find(|(key, _)| *key == name).map(|(_, value)| value.to_string()))
    }

    fn ids(vendor: Vendor, variables: &[(&str, &str)]) -> Vec<String> {
        (0..3).map_while(|index| masks(variables).machine_id(Some(vendor), index)).collect()
    }

    #[test]
    fn an_index_counts_within_the_inherited_masks() {
        assert_eq!(ids(Vendor::Amd, &[]), ["0", "1", "2"]);
        assert_eq!(ids(Vendor::Amd, &[(ROCR, "2, GPU-ff")]), ["2", "GPU-ff"]);
        assert_eq!(ids(Vendor::Amd, &[(ROCR, "2,5,7"), (HIP, "2,0"), (CUDA, "1")]), ["7", "2"]);
        assert_eq!(ids(Vendor::Amd, &[(CUDA, "3,-1,4")]), ["3"]);
        assert!(ids(Vendor::Amd, &[(ROCR, "")]).is_empty());
        assert_eq!(ids(Vendor::Nvidia, &[(ROCR, "1"), (HIP, "1"), (CUDA, "6,4")]), ["6", "4"]);
    }

    #[test]
    fn slurms_two_masks_are_one() {
        assert_eq!(ids(Vendor::Amd, &[(ROCR, "1"), (CUDA, "1")]), ["1"]);
    }
}
