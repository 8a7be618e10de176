//! Builds each example once, and uses it as its README says.

use std::{fs, process::Command};

use super::{install::Installed, lint::lint};
use crate::support::{HTH, Project, hth, python_path, repository, run, verdicts};

#[test]
fn superbuild() {
    let project = Project::example("superbuild");
    project.configure(&[]).exits(0);
    project.build("dnn-unit-check").exits(0).says("Passed: 2");
    project.build("dnn-integration-check-verbose").exits(0).says("[ RUN      ] Loader.FindsAnEngineById");
    project
        .build("blas-provider-quick-check")
        .exits(0)
        .says("Passed:  1 / 3 (33.3%)\nSkipped: 2\nFailed:  0");
    project
        .build("kernel-provider-external-integration-check")
        .exits(0)
        .says("Engine: ASM_ENGINE")
        .says("4 / 6");
    project.build("kernel-provider-asm-external-integration-check").exits(0).omits("KERNEL_ENGINE");
    project.build("kernel-probes").exits(0);
    assert_eq!(verdicts(&project.build), ["kernel-probe-gfx1100: passed", "kernel-probe-gfx1151: passed"]);
    project.build("all").exits(0);

    let census = ["census-gfx942", "census-gfx950", "pack-gfx942", "pack-gfx950"];
    assert_eq!(project.entries(&["-L", "census"]), census.map(|name| format!("kernel-provider-{name}")));
    assert_eq!(project.entries(&["-L", "unit_test"]).len(), 5);
    assert_eq!(project.entries(&["-L", "external_integration_test"]).len(), 4);
    project.ctest(&["-L", "BLAS_ENGINE"]).exits(0).says("Passed:  2 / 6 (33.3%)");
    project.ctest(&["--test-dir", "dnn"]).exits(0).says("Total Tests: 3\n");
    run(hth().args(["run", "--engine", "ASM_ENGINE", "-B"]).arg(&project.build))
        .exits(0)
        .says("Test Suites: 1\n");
    let no_device = run(project.ctest_command().args(["-L", "ASM_ENGINE"]).env("HIP_VISIBLE_DEVICES", "-1"));
    no_device.exits(8).says("no case passed on the engine ASM_ENGINE").says("Passed:  0 / 0 (0.0%)");
    lint(&project).exits(0);

    project.configure(&["-DKERNEL_MIN_PROBES=3"]).exits(1).says("at least 3 entries that run, and has 2");
    project.configure(&["-DKERNEL_MIN_PROBES=2", "-DBLAS_SWEEP_TIMING_ONLY=ON"]).exits(0);
    project.ctest(&["-R", "sweep"]).exits(8).says("timing only");
    project.configure(&["-DBLAS_SWEEP_TIMING_ONLY=OFF"]).exits(0);

    project.ctest(&[]).exits(0);
    let (labels, in_build) = (project.ctest(&["--print-labels"]).stdout, verdicts(&project.build));
    let installed = Installed::of(&project, "bin/dnn", &[]);
    installed.ctest(&["--print-labels"]).says(labels.split_once('\n').unwrap().1);
    installed.ctest(&[]).exits(0).says("Passed: 18\n");
    assert_eq!(installed.verdicts_when_writable(), in_build);
}

#[test]
fn tiers() {
    let project = Project::example("tiers");
    let built = || {
        let names = ["gemm_large", "gemm_mx", "gemm_wmma", "gemm_xdl", "reduce"].into_iter();
        names.filter(|name| project.build.join(format!("test_{name}")).exists()).collect::<Vec<_>>().join(" ")
    };
    project.configure(&["-DGPU_TARGETS=gfx90a:xnack+"]).exits(0).says("excluded test_gemm_mx: needs gfx95");
    project.build("regression").exits(0);
    assert_eq!(built(), "gemm_large");
    project
        .build("tile_gemm_tests")
        .exits(0)
        .says("needs gfx11 or gfx12, and the build is for gfx90a:xnack+");
    assert_eq!(built(), "gemm_large gemm_xdl");
    project.build("smoke").exits(0).says("Passed: 3").omits("over budget");
    project.build("all").exits(0);
    assert_eq!(built(), "gemm_large gemm_xdl reduce");

    project.configure(&["-DGPU_TARGETS=gfx950;gfx1151", "-DSMOKE_BUDGET=0"]).exits(0);
    let check = project.build("check");
    check.exits(0).says("Passed: 6").says("smoke allows 0 s [test_gemm_mx]").omits("s [test_gemm_large]");
}

#[test]
fn mixed() {
    // Presets build inside the source directory, so this works on a copy.
    let directory = tempfile::tempdir().unwrap();
    let source = directory.path().join("mixed");
    run(Command::new("cp").arg("-r").arg(repository().join("examples/mixed")).arg(&source)).exits(0);
    let tool = |name: &str, arguments: &[&str]| {
        let mut command = Command::new(name);
        run(command.args(arguments).current_dir(&source).env("PATH", python_path()))
    };
    let modules = format!("-DCMAKE_MODULE_PATH={}", repository().join("cmake").display());
    let configure =
        |preset| tool("cmake", &["--preset", preset, &modules, &format!("-DHTH_EXECUTABLE={HTH}")]);

    configure("default").exits(0);
    tool("cmake", &["--build", "--preset", "check"]).exits(0).says("excluded: MIXED_TOX_TESTS is off [tox]");
    let in_build = verdicts(&source.join("build/default"));
    insta::assert_snapshot!(in_build.join("\n"));
    tool("ctest", &["--preset", "precommit"]).exits(0).says("Total Tests: 5\n");

    configure("python-only").exits(0);
    let under_tox = tool("ctest", &["--preset", "python-only", "-R", "tox|assembly|host"]);
    under_tox.exits(0).says("Passed: 2\n").says("MIXED_HOST_LIBRARY is off").says("MIXED_LIT_TESTS is off");

    tool("cmake", &["--install", "build/default", "--prefix", "../prefix"]).exits(0);
    fs::remove_dir_all(&source).unwrap();
    let tests = directory.path().join("prefix/bin/mixed");
    run(Command::new("ctest").current_dir(&tests).env("PATH", python_path())).exits(0);
    assert_eq!(verdicts(&tests), in_build);
}
