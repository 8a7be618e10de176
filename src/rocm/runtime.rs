//! Tells a HIP runtime from other libraries, and an installation's from another's.

use std::path::{Path, PathBuf};

use super::{Root, glob_under, staging::is_copy_of};

pub fn is_hip_runtime(library: &Path) -> bool {
    let name = library.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    name.starts_with("libamdhip64.so") || name.starts_with("amdhip64") && name.ends_with(".dll")
}

/// How a loaded runtime stands to an installation.
pub enum Origin {
    Own,
    CopyOf(PathBuf),
    Foreign,
}

/// A path under the root proves nothing: `/usr` holds other installations, and the files of a
/// wheel or a Spack view are links out of it.
pub fn origin_of(runtime: &Path, root: &Root) -> Origin {
    let beside = root.bin.join(runtime.file_name().unwrap_or_default());
    let libraries =
        ["lib", "lib64", "lib/*-linux-gnu", "hip/lib"].into_iter().filter(|_| !crate::os::IS_WINDOWS);
    let libraries =
        libraries.flat_map(|directory| glob_under(&root.path, &format!("{directory}/libamdhip64.so*")));
    let own: Vec<_> = libraries.chain(beside.exists().then_some(beside)).collect();
    let real = runtime.canonicalize().ok();
    if real.is_some() && own.iter().any(|file| file.canonicalize().ok() == real) {
        return Origin::Own;
    }
    own.into_iter().find(|file| is_copy_of(runtime, file)).map_or(Origin::Foreign, Origin::CopyOf)
}
