use std::{
    fs::{self, File},
    process::Stdio,
};

use super::{Machine, RUNTIME, built, eventually, hth_exe};
use crate::support::run;

const TEST: &str = "build/bin/expects_runtime.exe";
const STAGED: [&str; 2] = ["AMD_COMGR0700.dll", RUNTIME];

fn machine() -> Machine {
    let machine = Machine::new();
    machine.install_rocm("rocm", 700);
    machine.put("expects_runtime.exe", "build/bin");
    machine
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn system32_wins_until_the_dlls_are_staged() {
    let machine = machine();
    let unstaged = machine.exec(&["--rocm-path=rocm", "--no-stage-shadowed-dlls", "--", TEST, "600"]);
    unstaged.exits(1).says("Passed: 1").says(&format!("32\\{RUNTIME} was loaded, which is not that of"));
    assert!(machine.dlls_in("build/bin").is_empty());

    machine.exec(&["--rocm-path=rocm", "--", TEST, "700"]).exits(0).says("HIP runtime: a copy of");
    assert_eq!(machine.dlls_in("build/bin"), STAGED);
    let runtime = &machine.runtimes("results")[0];
    assert_eq!(runtime["path"], machine.path(&format!("build/bin/{RUNTIME}")));
    assert_eq!(runtime["copy_of"], machine.path(&format!("rocm/bin/{RUNTIME}")));
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn a_runtime_loaded_by_hand_is_seen() {
    let machine = machine();
    machine.put("faults.exe", "tools");
    machine
        .exec(&["--rocm-path=rocm", "--", "tools/faults.exe", "load", RUNTIME])
        .exits(1)
        .says("is not that of");
    assert_eq!(machine.runtimes("results")[0]["seen"], true);
    assert!(machine.dlls_in("tools").is_empty(), "a program that does not link ROCm is taken for a tool");
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn no_stale_copy_stays() {
    let machine = machine();
    let stage = || {
        run(machine.wine(hth_exe()).args([
            "stage",
            "--rocm-path=rocm",
            "--shadowed-dll=RocBLAS",
            "build/bin",
        ]))
    };
    machine.put(&format!("runtime-600/{RUNTIME}"), "build/bin");
    stage().exits(0).says("version 7.0.0.0 replaces 6.0.0.0").says("rocblas.dll");
    assert_eq!(stage().exits(0).stdout, "");
    machine.write("rocm/bin/rocm_kpack.dll", "added later");
    stage().exits(0).says("rocm_kpack.dll");
    fs::remove_file(machine.at("rocm/bin/rocm_kpack.dll")).unwrap();
    stage().exits(0).says("removed");

    // Another nightly build, with the same version, size and time.
    let original = machine.at("rocm/bin").join(RUNTIME);
    let before = original.metadata().unwrap();
    machine.put(&format!("runtime-701/{RUNTIME}"), "rocm/bin");
    File::options().write(true).open(&original).unwrap().set_modified(before.modified().unwrap()).unwrap();
    assert_eq!(original.metadata().unwrap().len(), before.len());
    fs::remove_file(machine.at("rocm/bin/AMD_COMGR0700.dll")).unwrap();
    machine.write("rocm/bin/rocblas.dll", "newer");
    machine.exec(&["--rocm-path=rocm", "--", TEST, "701"]).exits(0);
    assert_eq!(machine.dlls_in("build/bin"), [RUNTIME, "rocblas.dll"]);
    assert_eq!(fs::read(machine.at("build/bin/rocblas.dll")).unwrap(), b"newer");

    machine.put(&format!("runtime-700/{RUNTIME}"), "build/bin");
    stage().exits(0).says("its content had changed");
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn a_loaded_dll_is_replaced_under_many_shims_at_once() {
    let machine = machine();
    machine.exec(&["--rocm-path=rocm", "--", TEST, "700"]).exits(0);
    let mut holder = machine.wine(TEST).args(["700", "holding"]).stdout(Stdio::null()).spawn().unwrap();
    eventually("the DLL is loaded", || machine.at("holding").exists());

    machine.install_rocm("rocm", 701);
    machine.write("rocm/bin/hiprtc0700.dll", vec![7; 20 << 20]);
    let start = |_| {
        machine.exec_command(&["--rocm-path=rocm", "--", TEST, "701"]).stdout(Stdio::piped()).spawn().unwrap()
    };
    for shim in (0..12).map(start).collect::<Vec<_>>() {
        let output = shim.wait_with_output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    }
    assert_eq!(machine.dlls_in("build/bin").iter().filter(|name| name.contains("scrap")).count(), 1);

    fs::remove_file(machine.at("holding")).unwrap();
    assert!(holder.wait().unwrap().success());
    machine.install_rocm("rocm", 700);
    machine.exec(&["--rocm-path=rocm", "--", TEST, "700"]).exits(0);
    assert_eq!(machine.dlls_in("build/bin"), [STAGED[0], RUNTIME, "hiprtc0700.dll"]);
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn another_installation_keeps_its_own_dlls() {
    let machine = machine();
    machine.install_rocm("nightly", 701);
    machine.put("expects_runtime.exe", "nightly/bin");
    let test = "nightly/bin/expects_runtime.exe";
    machine.exec(&["--rocm-path=rocm", "--", test, "700"]).exits(0);
    run(machine.exec_command(&["--", test, "701"]).env("HIP_PATH", machine.path("rocm"))).exits(0);
    run(machine.wine(hth_exe()).args(["stage", "--rocm-path=rocm", "nightly/bin"]))
        .exits(2)
        .says("left alone");
    let original = fs::read(built("programs/runtime-701").join(RUNTIME)).unwrap();
    assert!(fs::read(machine.at("nightly/bin").join(RUNTIME)).unwrap() == original);
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn the_root_and_the_path_follow_the_stated_order() {
    let machine = machine();
    let wheel = "venv/Lib/site-packages/_rocm_sdk_devel";
    machine.install_rocm(wheel, 701);
    machine.install_rocm("old sdk", 600);
    machine.write("more/file", "");
    let exec = |args: &[&str], venv: &str| {
        run(machine
            .exec_command(args)
            .env("Rocm_Path", machine.path("old sdk"))
            .env("VIRTUAL_ENV", machine.path(venv)))
    };
    exec(&["--", TEST, "600"], "plain").exits(0);
    exec(&["--", TEST, "701"], "venv").exits(0).says(&format!("ROCM_PATH={}\r\n", machine.path(wheel)));

    let forward = machine.path("rocm/bin").replace('\\', "/");
    let ran =
        exec(&["--rocm-bin", &forward, "--extra-bin=more", r"--env=path=C:\own", "--", TEST, "700"], "venv");
    let path = ["build/bin", "rocm/bin", "more"].map(|directory| machine.path(directory)).join(";");
    ran.exits(0).says(&format!("ROCM_PATH={}\r\nPATH={path};C:\\own\r\n", machine.path("rocm")));
    exec(&["--rocm-bin=gone", "--", TEST], "venv").exits(2).says("--rocm-bin gone is not a directory");
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn a_directory_that_takes_no_copies_matters_only_when_a_dll_is_shadowed() {
    let machine = machine();
    // Permissions would not stop root.
    fs::create_dir(machine.at("build/bin/.hth-staged.lock")).unwrap();
    machine.exec(&["--rocm-path=rocm", "--", TEST, "600"]).exits(2).says("cannot stage DLLs in");
    fs::remove_file(machine.at("rocm/bin").join(RUNTIME)).unwrap();
    machine.put("conformance_gtest.exe", "build/bin");
    let scenario = "--env=CONFORMANCE_SCENARIO=all_pass";
    machine.exec(&["--rocm-path=rocm", scenario, "--", "build/bin/conformance_gtest.exe"]).exits(0);
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn doctor_finds_the_installation_and_names_the_runtime_in_system32() {
    let machine = machine();
    let ran = run(machine.wine(hth_exe()).arg("doctor").env("HIP_PATH", machine.path("rocm")));
    ran.says(&format!("ok       ROCm of unknown version in {}", machine.path("rocm")));
    ran.says(&format!("{RUNTIME} beats every HIP runtime on PATH"));
}
