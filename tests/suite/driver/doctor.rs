use std::{fs, os::unix::fs::PermissionsExt};

use crate::support::{hth, run, tool};

#[test]
fn conda_rocm_is_probed_and_a_runtime_from_elsewhere_is_named() {
    let mut doctor = hth();
    doctor.arg("doctor").arg("--rocm-path").arg(tool("rocm-6.3.3"));
    let elsewhere = tempfile::tempdir().unwrap();
    fs::write(elsewhere.path().join("libamdhip64.so.5"), "").unwrap();
    let ran = run(doctor.env("CXX", "clang++-19").env("LD_LIBRARY_PATH", elsewhere.path()));
    ran.exits(0).says("ok       ROCm 6.3.3").says("compiles a kernel").says("cure: take that directory out");
}

#[test]
fn each_problem_comes_with_its_cure() {
    let bin = tempfile::tempdir().unwrap();
    fs::write(bin.path().join("cmake"), "#!/bin/sh\necho cmake version 3.16.3").unwrap();
    fs::set_permissions(bin.path().join("cmake"), fs::Permissions::from_mode(0o755)).unwrap();
    let mut doctor = hth();
    doctor.arg("doctor").env_clear().env("PATH", bin.path()).env("ROCM_PATH", bin.path());
    let ran = run(doctor.env("HTH_KFD_TOPOLOGY", bin.path()).env("GTEST_FILTER", "A.*"));
    ran.exits(1).says("cmake 3.16.3 is too old").says("ctest: not found").says("PROBLEM  C++ compiler");
    ran.says("there is no HIP in").says("cure: unset GTEST_FILTER");
    let count = |word| ran.stdout.lines().filter(|line| line.trim_start().starts_with(word)).count();
    assert_eq!(count("PROBLEM") + count("warning"), count("cure:"));
}
