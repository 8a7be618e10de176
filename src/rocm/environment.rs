//! The variables that make an executable load one installation's libraries.

use std::path::Path;

use crate::os::{IS_WINDOWS, Setting, elf::Dynamic};

/// All but `PATH`. hiprtc finds its headers by `ROCM_PATH`.
pub(super) fn root_variables(root: &Path, executable: &Path) -> Vec<Setting> {
    let mut settings = ["ROCM_PATH", "HIP_PATH"].map(|name| Setting::Set(name.into(), root.into())).to_vec();
    if IS_WINDOWS {
        return settings;
    }
    let multiarch = format!("lib/{}-linux-gnu", std::env::consts::ARCH);
    let mut runtime: Vec<_> = ["lib", "lib64", &multiarch].map(|directory| root.join(directory)).into();
    // A distribution's directories hold everything else too, and need no help to be found.
    let is_distribution = root == Path::new("/usr");
    runtime.retain(|directory| if is_distribution { holds_hip(directory) } else { directory.is_dir() });

    // LD_LIBRARY_PATH beats an executable's own search path. Without this, the installation's
    // hipDNN or rocBLAS would be tested instead of the one just built.
    let mut libraries = Dynamic::of(executable).runpath;
    libraries.retain(|directory| !holds_hip(directory));
    libraries.extend(runtime);

    if !libraries.is_empty() {
        settings.push(Setting::Prepend("LD_LIBRARY_PATH".into(), libraries));
    }
    settings
}

fn holds_hip(directory: &Path) -> bool {
    let names = ["libamdhip64.so", "libamdhip64.so.5", "libamdhip64.so.6", "libamdhip64.so.7"];
    names.iter().any(|name| directory.join(name).exists())
}

/// Whether an ELF executable names the HIP runtime itself.
pub fn needs_runtime(executable: &Path) -> bool {
    Dynamic::of(executable).needed.iter().any(|name| super::is_hip_runtime(name.as_ref()))
}
