//! NVIDIA GPUs, from `nvidia-smi -L`: the driver's files also show those withheld from a container.

use std::process::{Command, Stdio};

use super::{Device, Masks, masks::masked};

const LISTER: &str = "nvidia-smi";

pub(super) fn is_installed() -> bool {
    which::which(LISTER).is_ok()
}

/// Its exit status is no guide: with one GPU lost it fails, and still lists the others.
pub(super) fn visible(masks: &Masks) -> Vec<Device> {
    let listing = Command::new(LISTER).arg("-L").stdin(Stdio::null()).output();
    parse(
        &listing.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default(),
        masks,
    )
}

fn parse(listing: &str, masks: &Masks) -> Vec<Device> {
    let device = |line: &str| {
        let (_, described) = line.split_once(": ")?;
        let (model, uuid) = described.rsplit_once("(UUID: ")?;
        Some(Device { id: uuid.trim().strip_suffix(')')?.into(), model: model.trim().into() })
    };
    let (mut devices, instances): (Vec<_>, Vec<_>) =
        listing.lines().filter_map(device).partition(|device| device.id.starts_with("GPU-"));
    // A MIG instance has no index, so it counts only where the mask names it.
    if masks.cuda.as_ref().is_some_and(|mask| mask.contains("MIG-")) {
        devices.extend(instances);
    }
    masked(devices, masks.cuda.as_deref(), |device, item| device.id.starts_with(item))
}

#[cfg(test)]
mod tests {
    use super::*;

    const LISTING: &str = "GPU 0: NVIDIA H100 80GB HBM3 (UUID: GPU-aa11)\r\n\
        Unable to determine the device handle for gpu 0000:3B:00.0: Unknown Error\n\
        GPU 1: NVIDIA A100 (UUID: GPU-bb22)\n  MIG 1g.5gb      Device  0: (UUID: MIG-cc33)\n";

    fn ids(mask: Option<&str>) -> Vec<String> {
        let masks = Masks::new(|_| mask.map(Into::into));
        parse(LISTING, &masks).into_iter().map(|device| device.id).collect()
    }

    #[test]
    fn lists_the_gpus_within_the_mask() {
        assert_eq!(ids(None), ["GPU-aa11", "GPU-bb22"]);
        assert_eq!(ids(Some("1,GPU-aa,7")), ["GPU-bb22", "GPU-aa11"]);
        assert_eq!(ids(Some("MIG-cc33")), ["MIG-cc33"]);
        assert!(ids(Some("")).is_empty());
    }
}
