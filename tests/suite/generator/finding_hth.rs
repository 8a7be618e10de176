use std::{fs, os::unix::fs::symlink, process::Command};

use crate::support::{HTH, Project, hth, repository, run};

const ONE_ENTRY: &str = "hip_test_add(only COMMAND ${CMAKE_COMMAND} -E true)";

#[test]
fn written_modules_find_the_program_that_wrote_them_and_the_tree_outlives_it() {
    let project = Project::new("NONE", ONE_ENTRY);
    let (program, modules) = (project.source.join("hth-renamed"), project.source.join("modules"));
    run(Command::new("cp").arg(HTH).arg(&program)).exits(0);
    run(Command::new(&program).arg("modules").arg(&modules)).exits(0);
    project.configure(&["-UHTH_EXECUTABLE", &format!("-DCMAKE_MODULE_PATH={}", modules.display())]).exits(0);
    fs::remove_file(program).unwrap();
    project.ctest(&[]).exits(0).says("Passed: 1");
}

#[test]
fn an_installed_package_is_found_by_its_prefix() {
    let project = Project::new("NONE", "");
    let lists =
        "cmake_minimum_required(VERSION 3.22)\nproject(p NONE)\nfind_package(HipTestHierarchy REQUIRED)";
    project.write("CMakeLists.txt", &format!("{lists}\n{ONE_ENTRY}")).write("prefix/bin/.keep", "");
    let (prefix, modules) =
        (project.source.join("prefix"), project.source.join("prefix/share/cmake/HipTestHierarchy"));
    run(hth().arg("modules").arg(&modules)).exits(0);
    fs::remove_file(modules.join("HipTestHierarchy/detail_written_from.cmake")).unwrap();
    symlink(HTH, prefix.join("bin/hth")).unwrap();
    let prefix_path = format!("-DCMAKE_PREFIX_PATH={}", prefix.display());
    project.configure(&["-UHTH_EXECUTABLE", "-UCMAKE_MODULE_PATH", &prefix_path]).exits(0);
    assert_eq!(project.entries(&[]), ["only"]);
}

#[test]
fn without_hth_and_cargo_the_error_gives_the_cures() {
    let project = Project::new("NONE", ONE_ENTRY);
    let ninja = which::which("ninja").unwrap();
    let nowhere = [
        "-UHTH_EXECUTABLE",
        "-DCMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH=OFF",
        "-DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF",
    ];
    let mut command = project.configure_command();
    command
        .args(nowhere)
        .arg(format!("-DCMAKE_MAKE_PROGRAM={}", ninja.display()))
        .env("HOME", &project.source);
    run(&mut command).exits(1).says("cannot find its program, hth").says("CMakeLists.txt:3 (include)");
    project.configure(&["-DHTH_EXECUTABLE=/no/such/hth"]).exits(1).says("HTH_EXECUTABLE is /no/such/hth");
}

#[test]
fn a_checkout_builds_hth_with_cargo() {
    let project = Project::new("NONE", ONE_ENTRY);
    // A real release build would take minutes; this one puts the program where cargo would.
    let cargo =
        format!("#!/bin/sh\nfor out; do :; done\nmkdir -p \"$out/release\" && cp '{HTH}' \"$out/release\"");
    project.write("bin/cargo", &cargo);
    run(Command::new("chmod").arg("+x").arg(project.source.join("bin/cargo"))).exits(0);
    let mut command = project.configure_command();
    let path = format!("{}:/usr/bin:/bin", project.source.join("bin").display());
    run(command.arg("-UHTH_EXECUTABLE").env("PATH", path).env_remove("CARGO_TARGET_DIR"))
        .exits(0)
        .says("Building hth with cargo");
    project.ctest(&[]).exits(0).says("Passed: 1");
}

#[test]
fn modules_of_another_version_are_refused() {
    let project = Project::new("NONE", "set_property(GLOBAL PROPERTY _HTH_VERSION 0.0.1)");
    project.configure(&[]).exits(1).says("the CMake modules are version 0.0.1 and hth is");
    let module = fs::read_to_string(repository().join("cmake/HipTestHierarchy.cmake")).unwrap();
    assert!(module.contains(concat!("_HTH_VERSION ", env!("CARGO_PKG_VERSION"), ")")));
}
