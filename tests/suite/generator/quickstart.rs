//! `examples/quickstart`, as a newcomer runs it.

use std::fs;

use crate::support::{Project, verdicts};

/// No case that needs a GPU passes without one.
fn runs_without_a_gpu(project: &Project) {
    let mut check = project.build_command("check-hip-catch-unit");
    crate::support::run(check.env("HIP_VISIBLE_DEVICES", "-1")).exits(0);
    let expected = [
        "Unit_Grid_CoversEveryItem: passed",
        "Unit_Grid_StartsEveryThread: skipped",
        "Unit_Saxpy_Kernel: skipped",
        "Unit_Saxpy_OneElementOnTheHost: passed",
    ];
    assert_eq!(verdicts(&project.build), expected);
}

#[test]
fn falls_back_to_the_host_and_says_so() {
    let project = Project::example("quickstart");
    project.configure(&["-DHTH_SYSTEM_ROCM=OFF"]).exits(0).says("falling back to the host variant");
    runs_without_a_gpu(&project);
    project.build("engine_tests").exits(0);
    project.ctest(&["-L", "PAIRWISE_ENGINE"]).exits(0).says("Test Suites: 1\n  Total Tests: 3\n  Passed: 3");
}

#[test]
fn builds_for_gfx90a_with_the_distributions_hip() {
    let project = Project::example("quickstart");
    project.configure(&["-DROCM_PATH=/usr", "-DGPU_TARGETS=gfx90a"]).exits(0).says("is /usr, for gfx90a");
    runs_without_a_gpu(&project);
    let name = &project.entries(&["-R", "saxpy"])[0];
    let executable = fs::read(project.build.join("catch_tests").join(name)).unwrap();
    assert!(memchr::memmem::find(&executable, b"amdgcn-amd-amdhsa--gfx90a").is_some());
}
