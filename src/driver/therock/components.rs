//! Where TheRock installs each component's tests, and what they need in their environment.

use std::{
    fs,
    path::{self, Path, PathBuf},
};

use anyhow::{Context, Result};

use crate::{buildtree::TEST_FILE, driver::LIBRARY_PATH, os::Setting};

/// `component` is the name of TheRock's job, in lower case.
pub(super) fn directory(bin: &Path, component: &str, tier: Option<&str>) -> Result<PathBuf> {
    let relative = match (component, tier) {
        ("hipblasltprovider", _) => "hipblaslt_plugin",
        ("hipdnn-integration-tests", _) => "hipdnn_integration_tests_ctest",
        ("hipdnn-samples", _) => "hipdnn_samples",
        ("hipkernelprovider", _) => "hip_kernel_provider",
        ("miopenprovider", _) => "miopen_plugin",
        ("rocprofiler-compute", _) => "../libexec/rocprofiler-compute",
        ("rocprofiler-systems", _) => "../share/rocprofiler-systems/tests",
        ("rocwmma", Some("quick")) => "rocwmma/regression",
        _ => component,
    };
    if bin.join(relative).join(TEST_FILE).is_file() {
        return Ok(bin.join(relative));
    }
    let listing =
        fs::read_dir(bin).with_context(|| format!("cannot read THEROCK_BIN_DIR, {}", bin.display()))?;
    let trees = listing.flatten().filter(|found| found.path().join(TEST_FILE).is_file());
    let mut names: Vec<_> = trees.map(|tree| tree.file_name().display().to_string()).collect();
    names.sort();
    let found = names.iter().find(|name| name.eq_ignore_ascii_case(relative));
    found.map(|name| bin.join(name)).with_context(|| {
        format!(
            "TEST_COMPONENT is {component}, but {} has no tests in {relative}; it has [{}]",
            bin.display(),
            names.join(", ")
        )
    })
}

/// Beyond what `--rocm-path` gives every test: the root's `bin` and `lib`.
pub(super) fn environment(root: &Path, component: &str) -> Result<Vec<Setting>> {
    let libraries = |base: &Path, directories: &[&str]| {
        Setting::Prepend(LIBRARY_PATH.into(), directories.iter().map(|name| base.join(name)).collect())
    };
    Ok(match component {
        "rocprofiler-systems" => {
            // Open MPI would look for its plugins where it was built.
            let prefixes = ["ROCPROFSYS_INSTALL_DIR", "OPAL_PREFIX", "PRTE_PREFIX", "PMIX_PREFIX"];
            let own = libraries(root, &["lib/rocprofiler-systems", "share/rocprofiler-systems/examples/lib"]);
            prefixes.map(|name| Setting::Set(name.into(), root.into())).into_iter().chain([own]).collect()
        }
        // Its libraries stay in the build tree of TheRock's checkout, where a job runs.
        "rocroller" => vec![libraries(
            &path::absolute("build")?,
            &[
                "core/clr/dist/lib",
                "core/clr/dist/lib/llvm/lib",
                "math-libs/BLAS/rocRoller/dist/lib",
                "math-libs/BLAS/rocRoller/dist/lib/host-math/lib",
            ],
        )],
        "rocshmem" => vec![libraries(root, &["lib/rocm_sysdeps/lib"])],
        _ => Vec::new(),
    })
}
