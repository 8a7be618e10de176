use std::path::{self, PathBuf};

use clap::Args;
use serde::{Deserialize, Serialize};

/// Where tests find their libraries, beyond the ROCm root.
#[derive(Clone, Debug, Default, PartialEq, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Libraries {
    /// ROCm's bin directory; its parent is the installation, unless that is named too
    #[arg(long, value_name = "DIR")]
    pub rocm_bin: Option<PathBuf>,
    /// A directory to put on PATH after ROCm's; may be repeated
    #[arg(long, value_name = "DIR")]
    pub extra_bin: Vec<PathBuf>,
    /// Windows: the first directory on PATH [default: the tree's bin, or the executable's directory]
    #[arg(long, value_name = "DIR")]
    pub build_bin: Option<PathBuf>,
    /// Windows: more of ROCm's DLLs to put beside the executable, such as rocblas*; may be repeated
    #[arg(long, value_name = "PATTERN")]
    pub shadowed_dll: Vec<String>,
    /// Windows: put no DLLs beside the executable
    #[arg(long)]
    pub no_stage_shadowed_dlls: bool,
    /// Windows: run a copy of the executable in a directory of its variant's own
    #[arg(long, hide = true)]
    pub stage_apart: bool,
}

impl Libraries {
    /// For shims, which start in other directories.
    pub fn absolute(mut self) -> std::io::Result<Self> {
        for directory in self.rocm_bin.iter_mut().chain(&mut self.extra_bin).chain(&mut self.build_bin) {
            *directory = path::absolute(&directory)?;
        }
        Ok(self)
    }

    /// Adds what a whole run asks for. An entry that `has_root` keeps to that installation.
    pub fn add(&mut self, run: &Self, has_root: bool) {
        self.rocm_bin = self.rocm_bin.take().or_else(|| run.rocm_bin.clone().filter(|_| !has_root));
        self.build_bin = self.build_bin.take().or_else(|| run.build_bin.clone());
        self.extra_bin.extend_from_slice(&run.extra_bin);
        self.shadowed_dll.extend_from_slice(&run.shadowed_dll);
        self.no_stage_shadowed_dlls |= run.no_stage_shadowed_dlls;
    }
}

/// A HIP runtime that an entry's processes loaded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Runtime {
    pub path: PathBuf,
    /// The installation's file, if `path` is a copy of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub copy_of: Option<PathBuf>,
    /// It was seen in a process. Otherwise they ended too soon, and it is the loader's choice.
    pub seen: bool,
}
