//! The compiler and flags of a variant.

use std::{
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, bail};

use crate::{
    config::declarations::Call,
    generate::{
        files::find_program,
        plan::Suite,
        quote::slashed,
        variants::{Platform, Variant},
    },
    rocm::Installation,
};

/// Device code that is linked across objects.
pub const RELOCATABLE: &str = "-fgpu-rdc";

/// The variant's compiler, or `None` for the project's own C++ compiler.
pub fn compiler(variant: &Variant, project: &Call) -> Result<Option<PathBuf>> {
    if let Some(name) = &variant.declared.compiler {
        let name = if name.contains('/') { slashed(variant.declared.call.path(name)) } else { name.clone() };
        let found = find_program(&name, project);
        return found.map(Some).with_context(|| format!("the COMPILER {name} is missing, or is no program"));
    }
    let configured = |name| find_program(project.variable(name)?, project);
    let (found, wanted) = match &variant.platform {
        Platform::Host => return Ok(None),
        Platform::Amd(_) if project.variable("CMAKE_CXX_COMPILER_ID") == Some("Clang") => return Ok(None),
        Platform::Amd(installation) => (
            configured("CMAKE_HIP_COMPILER")
                .or_else(|| installation.compiler())
                .or_else(|| find_program("clang++", project)),
            "clang++ or hipcc",
        ),
        Platform::Nvidia(_) => (
            configured("CMAKE_CUDA_COMPILER").or_else(|| {
                ["nvcc", "/usr/local/cuda/bin/nvcc"].iter().find_map(|name| find_program(name, project))
            }),
            "nvcc",
        ),
    };
    found.map(Some).with_context(|| {
        format!(
            "the variant {} has no compiler: {wanted} is missing; name one with COMPILER in \
             hip_test_variant, or configure with it",
            variant.name
        )
    })
}

/// Fails now for what would fail every compile. Where an installation has no device libraries of its
/// own, only the compiler knows whether it carries some.
pub fn check(variant: &Variant, project: &Call) -> Result<()> {
    let own = compiler(variant, project)?;
    let Platform::Amd(installation) = &variant.platform else { return Ok(()) };
    if installation.device_libraries().is_some() {
        return Ok(());
    }
    let compiler = own.or(project.variable("CMAKE_CXX_COMPILER").map(Into::into)).unwrap_or_default();
    let mut suite = Suite::default();
    add_flags(variant, &compiler, &mut suite)?;
    let dry_run = Command::new(&compiler)
        .args(suite.compile_options)
        .args(["-###", "-c", "-"])
        .stdin(Stdio::null())
        .output();
    let errors = dry_run.with_context(|| format!("cannot start {}", compiler.display()))?.stderr;
    if String::from_utf8_lossy(&errors).contains("cannot find ROCm device library") {
        bail!(
            "{} has no device libraries: amdgcn/bitcode is missing; install rocm-device-libs, or give the \
             variant COMPILE_OPTIONS --rocm-device-lib-path=<directory>",
            installation.root.display()
        );
    }
    Ok(())
}

pub fn add_flags(variant: &Variant, compiler: &Path, suite: &mut Suite) -> Result<()> {
    match &variant.platform {
        Platform::Host => suite.compile_options.push("-DHIP_TEST_HOST=1".into()),
        Platform::Amd(installation) => add_amd_flags(installation, &variant.archs, compiler, suite)?,
        Platform::Nvidia(installation) => {
            let forward = ["-forward-unknown-to-host-compiler"].map(String::from);
            let code =
                |arch: &String| format!("-gencode=arch={},code={arch}", arch.replace("sm_", "compute_"));
            let shared: Vec<_> = forward.into_iter().chain(variant.archs.iter().map(code)).collect();
            suite.compile_options.extend(["-x=cu", "-D__HIP_PLATFORM_NVIDIA__"].map(String::from));
            suite.compile_options.extend(shared.clone());
            suite.link_options.extend(shared);
            suite.system_include_directories.push(slashed(installation.root.join("include")));
        }
    }
    suite.compile_options.extend(variant.declared.compile_options.clone());
    suite.link_options.extend(variant.declared.link_options.clone());
    suite.libraries.extend(variant.declared.libraries.clone());
    Ok(())
}

fn add_amd_flags(
    installation: &Installation,
    archs: &[String],
    compiler: &Path,
    suite: &mut Suite,
) -> Result<()> {
    let root = format!("--rocm-path={}", slashed(&installation.root));
    let archs: Vec<_> = archs.iter().map(|arch| format!("--offload-arch={arch}")).collect();
    suite.compile_options.extend(["-xhip".into(), root.clone()]);
    suite.device_link_options = [vec![RELOCATABLE.into(), "--hip-link".into(), root], archs.clone()].concat();
    let device_libraries = installation.device_libraries();
    suite
        .compile_options
        .extend(device_libraries.map(|path| format!("--rocm-device-lib-path={}", slashed(path))));
    suite.compile_options.extend(archs.clone());
    // With --rocm-path alone, clang prefers the distribution's headers and runtime.
    suite.system_include_directories.push(slashed(installation.root.join("include")));
    let runtime = installation.runtime()?;
    // As flags: given the library's path, CMake would read the file again for every executable.
    let directory = slashed(runtime.parent().unwrap_or(&runtime));
    suite.link_options.push(format!("-L{directory}"));
    suite.libraries.push("-lamdhip64".into());
    if runtime.extension().is_some_and(|extension| extension == "so")
        && installation.root != Path::new("/usr")
    {
        suite.link_options.push(format!("LINKER:-rpath,{directory}"));
    }
    // Without architectures, hipcc asks the machine for them, even to link.
    if compiler.file_name().is_some_and(|name| name.to_string_lossy().contains("hipcc")) {
        suite.link_options.extend(archs);
    }
    Ok(())
}
