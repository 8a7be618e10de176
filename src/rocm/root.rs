//! Which installation an entry runs against.

use std::{
    ffi::OsString,
    path::{self, Path, PathBuf},
};

use anyhow::{Result, ensure};

/// Files that only an installation has, relative to its `bin`.
const LANDMARKS: [&str; 5] =
    ["hipconfig.exe", "hipcc.exe", ".hipVersion", "../include/hip/hip_runtime.h", "../.info/version"];

#[derive(Clone, Debug, PartialEq)]
pub struct Root {
    pub path: PathBuf,
    /// On Windows its DLLs are here.
    pub bin: PathBuf,
}

impl Root {
    /// By `--rocm-path` and `--rocm-bin`.
    pub fn named(path: Option<&Path>, bin: Option<&Path>) -> Result<Option<Self>> {
        let checked = |flag, directory: &Path| {
            ensure!(directory.is_dir(), "{flag} {} is not a directory", directory.display());
            Ok(path::absolute(directory)?)
        };
        let path = path.map(|path| checked("--rocm-path", path)).transpose()?;
        Ok(match bin.map(|bin| checked("--rocm-bin", bin)).transpose()? {
            Some(bin) => {
                Some(Self { path: path.unwrap_or_else(|| bin.parent().unwrap_or(&bin).into()), bin })
            }
            None => path.map(Self::at),
        })
    }

    /// On Windows, when none is named: the one whose `bin` is `directory`, the Python environment's,
    /// or the one in the usual variables.
    pub fn implied(directory: &Path, variable: impl Fn(&str) -> Option<OsString>) -> Option<Self> {
        let value = |name: &&str| variable(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let own = directory.parent().filter(|_| is_installation_bin(directory));
        let pythons = ["VIRTUAL_ENV", "CONDA_PREFIX"].iter().filter_map(value);
        let wheels = pythons.map(|python| python.join("Lib/site-packages/_rocm_sdk_devel"));
        let usual = ["ROCM_PATH", "ROCM_HOME", "HIP_PATH"].iter().filter_map(value);
        let found = own
            .map(PathBuf::from)
            .into_iter()
            .chain(wheels)
            .chain(usual)
            .find(|root| root.join("bin").is_dir());
        path::absolute(found?).ok().map(Self::at)
    }

    fn at(path: PathBuf) -> Self {
        Self { bin: path.join("bin"), path }
    }
}

/// The DLLs in such a directory are originals, which staging must not replace.
pub(super) fn is_installation_bin(directory: &Path) -> bool {
    directory.file_name().is_some_and(|name| name.eq_ignore_ascii_case("bin"))
        && LANDMARKS.iter().any(|landmark| directory.join(landmark).exists())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn the_python_environment_beats_the_variables_and_the_executables_own_beats_both() {
        let scratch = tempfile::tempdir().unwrap();
        let at = |path: &str| scratch.path().join(path);
        let wheel = "venv/Lib/site-packages/_rocm_sdk_devel";
        for root in [wheel, "sdk", "own"] {
            fs::create_dir_all(at(root).join("bin")).unwrap();
        }
        let implied = |variables: &[(&str, &str)]| {
            let variable =
                |name: &str| variables.iter().find(|set| set.0 == name).map(|set| at(set.1).into());
            Root::implied(&at("own/bin"), variable).map(|root| root.path)
        };
        assert_eq!(implied(&[("VIRTUAL_ENV", "plain")]), None);
        assert_eq!(implied(&[("ROCM_PATH", "removed"), ("HIP_PATH", "sdk")]), Some(at("sdk")));
        assert_eq!(implied(&[("ROCM_PATH", "sdk"), ("VIRTUAL_ENV", "venv")]), Some(at(wheel)));
        fs::write(at("own/bin/hipconfig.exe"), "").unwrap();
        assert_eq!(implied(&[("VIRTUAL_ENV", "venv")]), Some(at("own")));
    }
}
