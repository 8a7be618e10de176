//! Where ROCm installations are looked for.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{Installation, Root, glob_under};
use crate::os::IS_WINDOWS;

/// The installations in llvm-test-suite's externals directory. Its guide also passes a ROCm root.
pub fn in_externals(directory: &Path) -> Result<Vec<PathBuf>> {
    let mut roots = [glob_under(directory, "hip/rocm-*"), glob_under(directory, "rocm-*")].concat();
    roots.retain(|root| root.is_dir());
    if roots.is_empty() && Installation::at(directory).is_ok() {
        roots.push(directory.into());
    }
    ensure!(
        !roots.is_empty(),
        "{} is no ROCm installation, and holds none; link each one as hip/rocm-<version> in it",
        directory.display()
    );
    Ok(roots)
}

/// AMD's packages and the distribution's, where they include HIP. `machine` is the file system's root.
/// Windows has no such places, and its installers set a variable.
pub fn on_system(machine: &Path) -> Vec<PathBuf> {
    let mut roots = if IS_WINDOWS {
        Vec::from_iter(Root::implied(machine, |name| std::env::var_os(name)).map(|root| root.path))
    } else {
        [glob_under(machine, "opt/rocm-*"), vec![machine.join("opt/rocm"), machine.join("usr")]].concat()
    };
    roots.retain(|root| Installation::at(root).is_ok_and(|found| found.runtime().is_ok()));
    roots
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;

    use super::*;

    fn install(root: &Path, files: &[(&str, &str)]) {
        for (file, text) in [("include/hip/hip_runtime.h", "")].iter().chain(files) {
            fs::create_dir_all(root.join(file).parent().unwrap()).unwrap();
            fs::write(root.join(file), text).unwrap();
        }
    }

    #[test]
    fn the_system_search_takes_whole_installations_and_reads_their_versions() {
        let machine = tempfile::Builder::new().prefix("a [b] ").tempdir().unwrap();
        let at = |root| machine.path().join(root);
        let runtime = ("lib/libamdhip64.so", "");
        install(&at("opt/rocm-7.2.0"), &[runtime]);
        install(&at("opt/rocm-6.0.0"), &[]);
        install(&at("opt/rocm"), &[runtime, (".info/version", "6.4.1-83\r\n")]);
        let header = "#define HIP_VERSION_MAJOR 5\n#define HIP_VERSION_MINOR 7\n";
        install(
            &at("usr"),
            &[("lib/x86_64-linux-gnu/libamdhip64.so", ""), ("include/hip/hip_version.h", header)],
        );
        let version = |root: &PathBuf| Installation::at(root).unwrap().version().unwrap();
        assert_eq!(
            on_system(machine.path()).iter().map(version).collect::<Vec<_>>(),
            ["7.2.0", "6.4.1", "5.7"]
        );
    }
}
