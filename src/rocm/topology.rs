//! The AMD GPUs of this machine, read from the kernel's files: starting the runtime to ask would
//! cost 200 ms.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, anyhow};

use super::devices::Masks;
use crate::model::Arch;

/// Names a copy of the kernel's `topology/nodes` directory, to stand in for another machine.
pub const TOPOLOGY_VARIABLE: &str = "HTH_KFD_TOPOLOGY";
const FAMILIES_VARIABLE: &str = "AMDGPU_FAMILIES";
const KERNEL_NODES: &str = "/sys/class/kfd/kfd/topology/nodes";

#[derive(Clone, Debug, PartialEq)]
pub struct Gpu {
    pub arch: Arch,
    /// As `ROCR_VISIBLE_DEVICES` spells it. Not every GPU has one.
    pub uuid: Option<String>,
    /// The number in `/dev/dri/renderD<number>`.
    pub render_minor: u64,
}

/// The GPUs that this process may open, in the runtime's order, before any device mask.
pub fn gpus() -> Vec<Gpu> {
    if let Some(nodes) = env::var_os(TOPOLOGY_VARIABLE) {
        return read_nodes(Path::new(&nodes));
    }
    // A container sees the whole topology, but only its own devices.
    let mut gpus = read_nodes(Path::new(KERNEL_NODES));
    gpus.retain(|gpu| Path::new(&format!("/dev/dri/renderD{}", gpu.render_minor)).exists());
    gpus
}

/// The architectures that a test started from this process would run on; none without a GPU.
pub fn machine_archs() -> Result<Vec<Arch>> {
    archs(gpus(), |name| env::var(name).ok())
}

fn archs(gpus: Vec<Gpu>, variable: impl Fn(&str) -> Option<String>) -> Result<Vec<Arch>> {
    let visible = Masks::new(&variable).amd_gpus(gpus);
    let pretended = variable("HSA_OVERRIDE_GFX_VERSION").and_then(|version| dotted_version(&version));
    let mut archs: Vec<_> =
        visible.into_iter().map(|(_, gpu)| pretended.clone().unwrap_or(gpu.arch)).collect();

    let families = Arch::list(&variable(FAMILIES_VARIABLE).unwrap_or_default())
        .map_err(|error| anyhow!("{FAMILIES_VARIABLE}: {error}"))?;
    if !families.is_empty() {
        // The hardware says which member of a named family this is.
        archs.retain(|arch| families.iter().any(|family| family.contains(arch)));
        if archs.is_empty() {
            archs = families;
        }
    }
    archs.sort();
    archs.dedup();
    Ok(archs)
}

fn dotted_version(text: &str) -> Option<Arch> {
    let numbers: Vec<u64> = text.split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?;
    let [major, minor, stepping] = numbers.try_into().ok()?;
    Some(Arch::from_version(major, minor, stepping))
}

/// CPUs are nodes too, and the node of a GPU that a cgroup withholds cannot be read.
pub fn read_nodes(directory: &Path) -> Vec<Gpu> {
    let numbered = |node: fs::DirEntry| Some((node.file_name().to_str()?.parse().ok()?, node.path()));
    let mut nodes: Vec<(u32, PathBuf)> =
        fs::read_dir(directory).into_iter().flatten().flatten().filter_map(numbered).collect();
    nodes.sort();
    nodes.iter().filter_map(|(_, node)| gpu(&fs::read_to_string(node.join("properties")).ok()?)).collect()
}

fn gpu(properties: &str) -> Option<Gpu> {
    let number = |key: &str| {
        let value = properties.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(' '))?;
        value.trim().parse::<u64>().ok().filter(|&number| number != 0)
    };
    let version = number("gfx_target_version")?;
    Some(Gpu {
        arch: Arch::from_version(version / 10_000, version / 100 % 100, version % 100),
        uuid: number("unique_id").map(|id| format!("GPU-{id:016x}")),
        render_minor: number("drm_render_minor").unwrap_or_default(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn machine() -> Vec<Gpu> {
        let directory = tempfile::tempdir().unwrap();
        for (node, version, id) in [(0, 0, 0), (10, 110501, 0), (2, 90010, 255), (3, 90402, 0)] {
            let node = directory.path().join(node.to_string());
            fs::create_dir(&node).unwrap();
            let properties = format!("simd_count 4\ngfx_target_version {version}\nunique_id {id}\n");
            fs::write(node.join("properties"), properties).unwrap();
        }
        fs::create_dir(directory.path().join("4")).unwrap();
        read_nodes(directory.path())
    }

    fn archs_with(variables: &[(&str, &str)]) -> Result<String> {
        let variable =
            |name: &str| variables.iter().find(|(key, _)| *key == name).map(|(_, value)| value.to_string());
        Ok(archs(machine(), variable)?.iter().map(Arch::to_string).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn reads_gpus_in_node_order() {
        let names: Vec<_> = machine().iter().map(|gpu| gpu.arch.to_string()).collect();
        assert_eq!(names, ["gfx90a", "gfx942", "gfx1151"]);
        assert_eq!(read_nodes(Path::new("no such directory")), []);
    }

    #[test]
    fn hips_mask_counts_within_the_runtimes() {
        let masks = [("ROCR_VISIBLE_DEVICES", "2,GPU-00000000000000ff"), ("HIP_VISIBLE_DEVICES", "1")];
        assert_eq!(archs_with(&masks).unwrap(), "gfx90a");
        assert_eq!(archs_with(&[("HIP_VISIBLE_DEVICES", "1,-1,0")]).unwrap(), "gfx942");
    }

    #[test]
    fn overrides_beat_the_hardware() {
        assert_eq!(archs_with(&[("HSA_OVERRIDE_GFX_VERSION", "11.0.0")]).unwrap(), "gfx1100");
        assert_eq!(archs_with(&[("AMDGPU_FAMILIES", "gfx94X-dcgpu")]).unwrap(), "gfx942");
        assert_eq!(archs_with(&[("AMDGPU_FAMILIES", "gfx120X-all")]).unwrap(), "gfx120X-all");
        let error = archs_with(&[("AMDGPU_FAMILIES", "mi300")]).unwrap_err();
        assert!(error.to_string().starts_with("AMDGPU_FAMILIES: `mi300` is not"));
    }
}
