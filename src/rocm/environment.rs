//! The variables that make an executable load one installation's libraries.

use std::{
    fs::{self, File},
    path::{self, Path, PathBuf},
};

use anyhow::{Result, ensure};
use object::{
    Endianness, ReadCache, elf,
    read::elf::{Dyn, FileHeader},
};

use crate::os::Setting;

pub fn loader_environment(root: &Path, executable: &Path) -> Result<Vec<Setting>> {
    ensure!(root.is_dir(), "--rocm-path {} is not a directory", root.display());
    let root = path::absolute(root)?;
    let multiarch = format!("lib/{}-linux-gnu", std::env::consts::ARCH);
    let mut runtime: Vec<_> = ["lib", "lib64", &multiarch].map(|directory| root.join(directory)).into();
    // A distribution's directories hold everything else too, and need no help to be found.
    let is_distribution = root == Path::new("/usr");
    runtime.retain(|directory| if is_distribution { holds_hip(directory) } else { directory.is_dir() });

    // LD_LIBRARY_PATH beats an executable's own search path. Without this, the installation's
    // hipDNN or rocBLAS would be tested instead of the one just built.
    let mut libraries = own_search_path(executable).unwrap_or_default();
    libraries.retain(|directory| !holds_hip(directory));
    libraries.extend(runtime);

    let mut settings =
        ["ROCM_PATH", "HIP_PATH"].map(|name| Setting::Set(name.into(), root.clone().into())).to_vec();
    if !libraries.is_empty() {
        settings.push(Setting::Prepend("LD_LIBRARY_PATH".into(), libraries));
    }
    if !is_distribution {
        settings.push(Setting::Prepend("PATH".into(), vec![root.join("bin")]));
    }
    Ok(settings)
}

fn holds_hip(directory: &Path) -> bool {
    let names = ["libamdhip64.so", "libamdhip64.so.5", "libamdhip64.so.6", "libamdhip64.so.7"];
    names.iter().any(|name| directory.join(name).exists())
}

/// The `RUNPATH` of an ELF executable.
fn own_search_path(executable: &Path) -> Option<Vec<PathBuf>> {
    let data = &ReadCache::new(File::open(executable).ok()?);
    let header = elf::FileHeader64::<Endianness>::parse(data).ok()?;
    let endian = header.endian().ok()?;
    let sections = header.sections(endian, data).ok()?;
    let (entries, strings) = sections.dynamic(endian, data).ok()??;
    let entry = entries.iter().find(|entry| entry.tag(endian) == elf::DT_RUNPATH)?;
    let text = entry.string(endian, sections.strings(endian, data, strings).ok()?).ok()?;
    let origin = fs::canonicalize(executable).ok()?.parent()?.display().to_string();
    let text = String::from_utf8_lossy(text).replace("${ORIGIN}", &origin).replace("$ORIGIN", &origin);
    Some(text.split(':').filter(|directory| !directory.is_empty()).map(PathBuf::from).collect())
}
