//! One ROCm installation: its version, and where its parts are.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

const RUNTIMES: &[&str] =
    &["lib/libamdhip64.so", "lib64/libamdhip64.so", "lib/*-linux-gnu/libamdhip64.so", "lib/amdhip64.lib"];
const DEVICE_LIBRARIES: &[&str] = &[
    "amdgcn/bitcode",
    "lib/amdgcn/bitcode",
    "lib/llvm/amdgcn/bitcode",
    "lib64/amdgcn/bitcode",
    "lib/*-linux-gnu/amdgcn/bitcode",
];
const COMPILERS: &[&str] = &["llvm/bin/clang++", "lib/llvm/bin/clang++", "bin/amdclang++", "bin/hipcc"];

#[derive(Clone, Debug, PartialEq)]
pub struct Installation {
    pub root: PathBuf,
}

impl Installation {
    /// Any directory with HIP's headers, which is all that the NVIDIA platform needs.
    pub fn at(root: &Path) -> Result<Self> {
        let cure = "name the root of a ROCm installation, such as /opt/rocm";
        ensure!(root.is_dir(), "{} is not a directory; {cure}", root.display());
        ensure!(
            root.join("include/hip/hip_runtime.h").is_file(),
            "there is no HIP in {}: include/hip/hip_runtime.h is missing; {cure}",
            root.display()
        );
        Ok(Self { root: root.into() })
    }

    /// The library that an AMD executable links.
    pub fn runtime(&self) -> Result<PathBuf> {
        self.first(RUNTIMES).with_context(|| {
            let root = self.root.display();
            format!("{root} has HIP's headers, but lib/libamdhip64.so is missing; install its HIP runtime")
        })
    }

    /// `None` leaves the search to the compiler, which may carry its own.
    pub fn device_libraries(&self) -> Option<PathBuf> {
        self.first(DEVICE_LIBRARIES)
    }

    pub fn compiler(&self) -> Option<PathBuf> {
        COMPILERS.iter().find_map(|compiler| which::which(self.root.join(compiler)).ok())
    }

    /// The number in a name like `rocm-7.2.0`, as LLVM's bots have it; else what the files say.
    pub fn version(&self) -> Option<String> {
        let named = |path: &Path| dotted_number(path.file_name()?.to_str()?.strip_prefix("rocm-")?);
        let read = |file| fs::read_to_string(self.root.join(file)).ok();
        let from_header = || {
            let text = read("include/hip/hip_version.h")?;
            let parts = ["MAJOR", "MINOR"].map(|part| {
                let (_, rest) = text.split_once(&format!("HIP_VERSION_{part} "))?;
                rest.split_whitespace().next()
            });
            dotted_number(&format!("{}.{}", parts[0]?, parts[1]?))
        };
        named(&self.root)
            .or_else(|| dotted_number(read(".info/version")?.trim().split('-').next()?))
            .or_else(|| named(&self.root.canonicalize().ok()?))
            .or_else(from_header)
    }

    fn first(&self, patterns: &[&str]) -> Option<PathBuf> {
        patterns.iter().flat_map(|pattern| glob_under(&self.root, pattern)).find(|path| path.exists())
    }
}

/// The paths under `directory` that match, sorted. The directory's own name is not a pattern.
pub fn glob_under(directory: &Path, pattern: &str) -> Vec<PathBuf> {
    // On Windows a second slash after the root would start a server's name.
    let directory = dunce::simplified(directory).to_string_lossy();
    let directory = glob::Pattern::escape(directory.trim_end_matches(std::path::is_separator));
    let pattern = format!("{directory}/{pattern}");
    let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    glob::glob_with(&pattern, options).into_iter().flatten().flatten().collect()
}

fn dotted_number(text: &str) -> Option<String> {
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    text.split('.').all(is_number).then(|| text.to_owned())
}
