//! `hip_test_variant` and `hip_test_discover_variants`.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use super::{
    Arguments, Call,
    Takes::{self, Many, Nothing, One},
};

const KEYWORDS: &[(&str, Takes)] = &[
    ("ROCM_PATH", One),
    ("HOST", Nothing),
    ("CUDA_ARCH", Many),
    ("COMPILER", One),
    ("ARCHS", Many),
    ("COMPILE_OPTIONS", Many),
    ("LINK_OPTIONS", Many),
    ("LIBRARIES", Many),
    ("ENVIRONMENT", Many),
];

#[derive(Clone, Debug, Default)]
pub struct DeclaredVariant {
    pub call: Call,
    pub name: String,
    pub rocm_path: Option<PathBuf>,
    /// Not empty on the NVIDIA platform.
    pub cuda_archs: Vec<String>,
    pub archs: Vec<String>,
    pub compiler: Option<String>,
    pub compile_options: Vec<String>,
    pub link_options: Vec<String>,
    pub libraries: Vec<String>,
    pub environment: Vec<String>,
}

impl DeclaredVariant {
    pub fn parse(call: &Call) -> Result<Self> {
        let (name, arguments) = Arguments::named(call, "a name, such as hip-7.2.0", KEYWORDS)?;
        let (rocm_path, cuda_archs) = (arguments.path("ROCM_PATH"), arguments.list("CUDA_ARCH"));
        ensure!(
            arguments.has("HOST") == (rocm_path.is_none() && cuda_archs.is_empty()),
            "give either HOST, or ROCM_PATH <directory>, or CUDA_ARCH <architecture>"
        );
        Ok(Self {
            call: call.clone(),
            name,
            rocm_path,
            cuda_archs,
            archs: arguments.list("ARCHS"),
            compiler: arguments.text("COMPILER"),
            compile_options: arguments.list("COMPILE_OPTIONS"),
            link_options: arguments.list("LINK_OPTIONS"),
            libraries: arguments.list("LIBRARIES"),
            environment: arguments.environment()?,
        })
    }
}

#[derive(Clone, Debug)]
pub struct Discovery {
    pub call: Call,
    pub falls_back_to_host: bool,
}

impl Discovery {
    pub fn parse(call: &Call) -> Result<Self> {
        let arguments = Arguments::parse(call, &call.arguments, &[("FALLBACK", One)])?;
        let falls_back_to_host = match arguments.text("FALLBACK").as_deref() {
            None => false,
            Some("HOST") => true,
            Some(other) => bail!("FALLBACK is {other}; the only fallback is HOST"),
        };
        Ok(Self { call: call.clone(), falls_back_to_host })
    }
}
