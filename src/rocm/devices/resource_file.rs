//! CTest's resource file, with the types and IDs that rocPRIM and rocThrust use.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::Device;

/// The type that every GPU has. An AMD GPU has its architecture as a type too.
pub const ANY_GPU: &str = "gpus";

pub fn is_gpu_type(name: &str) -> bool {
    name == ANY_GPU || name.starts_with("gfx")
}

/// An ID is the index that a program would use, so the file is right within the masks it was made in.
pub fn resource_file(devices: &[Device], slots: u8) -> Value {
    let mut types = BTreeMap::from([(ANY_GPU, Vec::new())]);
    for (index, device) in devices.iter().enumerate() {
        for name in [ANY_GPU, &device.model].into_iter().filter(|name| is_gpu_type(name)) {
            types.entry(name).or_default().push(json!({"id": index.to_string(), "slots": slots}));
        }
    }
    json!({"version": {"major": 1, "minor": 0}, "local": [types]})
}
