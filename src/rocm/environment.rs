//! The variables that make an executable load one installation's libraries.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use object::{
    Endianness, ReadCache, elf,
    read::elf::{Dyn, FileHeader},
};

use crate::os::{IS_WINDOWS, Setting};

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
    let mut libraries = own_search_path(executable).unwrap_or_default();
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

/// The `RUNPATH` of an ELF executable.
fn own_search_path(executable: &Path) -> Option<Vec<PathBuf>> {
    let text = dynamic_strings(executable, |entry, endian| entry.tag(endian) == elf::DT_RUNPATH)?.pop()?;
    let origin = fs::canonicalize(executable).ok()?.parent()?.display().to_string();
    let text = text.replace("${ORIGIN}", &origin).replace("$ORIGIN", &origin);
    Some(text.split(':').filter(|directory| !directory.is_empty()).map(PathBuf::from).collect())
}

/// Whether an ELF executable names the HIP runtime itself.
pub fn needs_runtime(executable: &Path) -> bool {
    let needed = dynamic_strings(executable, |entry, endian| entry.tag(endian) == elf::DT_NEEDED);
    needed.into_iter().flatten().any(|name| super::is_hip_runtime(name.as_ref()))
}

fn dynamic_strings(
    executable: &Path,
    is_wanted: fn(&elf::Dyn64<Endianness>, Endianness) -> bool,
) -> Option<Vec<String>> {
    let data = &ReadCache::new(File::open(executable).ok()?);
    let header = elf::FileHeader64::<Endianness>::parse(data).ok()?;
    let endian = header.endian().ok()?;
    let sections = header.sections(endian, data).ok()?;
    let (entries, strings) = sections.dynamic(endian, data).ok()??;
    let strings = sections.strings(endian, data, strings).ok()?;
    let wanted = entries.iter().filter(|entry| is_wanted(entry, endian));
    wanted
        .map(|entry| Some(String::from_utf8_lossy(entry.string(endian, strings).ok()?).into_owned()))
        .collect()
}
