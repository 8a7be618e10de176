//! The GPUs that a test started from this process could use, of either vendor, and how to give it
//! only some of them.

mod allocation;
mod masks;
mod nvidia;
mod resource_file;

use std::env;

pub use allocation::Allocation;
pub use masks::Masks;
pub use resource_file::{ANY_GPU, is_gpu_type, resource_file};

use super::topology;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    Amd,
    Nvidia,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Device {
    /// Its index on the machine, or its UUID.
    pub id: String,
    /// The architecture of an AMD GPU, the product name of an NVIDIA one.
    pub model: String,
}

impl Vendor {
    pub fn name(self) -> &'static str {
        match self {
            Self::Amd => "AMD",
            Self::Nvidia => "NVIDIA",
        }
    }

    /// Starts no process. On a machine with both, `HIP_PLATFORM=nvidia` chooses as it does for HIP.
    pub fn of_machine() -> Option<Self> {
        let wants_nvidia = env::var("HIP_PLATFORM").is_ok_and(|platform| platform == "nvidia");
        if !wants_nvidia && !topology::gpus().is_empty() {
            return Some(Self::Amd);
        }
        nvidia::is_installed().then_some(Self::Nvidia)
    }
}

/// The GPUs within the inherited masks, in the order that a program would number them.
pub fn visible() -> Vec<Device> {
    within(&Masks::inherited())
}

/// Those that masks hide too.
pub fn present() -> Vec<Device> {
    within(&Masks::new(|_| None))
}

fn within(masks: &Masks) -> Vec<Device> {
    match Vendor::of_machine() {
        Some(Vendor::Amd) => {
            let device = |(index, gpu): (usize, topology::Gpu)| Device {
                id: index.to_string(),
                model: gpu.arch.to_string(),
            };
            masks.amd_gpus(topology::gpus()).into_iter().map(device).collect()
        }
        Some(Vendor::Nvidia) => nvidia::visible(masks),
        None => Vec::new(),
    }
}
