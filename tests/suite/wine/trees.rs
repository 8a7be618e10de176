//! Trees that the real `cmake.exe`, `ninja.exe` and `ctest.exe` configure, build and run.

use std::{fs, process::Command};

use super::{Machine, RUNTIME, built, hth_exe, windows_path};
use crate::support::{Project, Ran, repository, run, verdicts};

/// There is no Windows compiler here, so an executable is "linked" by copying a ready one.
const HEAD: &str = r#"cmake_minimum_required(VERSION 3.22)
project(p NONE)
include(HipTestHierarchy)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
set(CMAKE_READY_LINK_EXECUTABLE "<CMAKE_COMMAND> -E copy <OBJECTS> <TARGET>")
function(add_ready name)
  set_source_files_properties(${name}.exe PROPERTIES EXTERNAL_OBJECT ON)
  add_executable(${name} ${name}.exe)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE READY)
endfunction()
add_ready(expects_runtime)
"#;

impl Machine {
    pub(super) fn tool_command(&self, name: &str, args: &[&str]) -> Command {
        let tools =
            ["cmake/cmake/data/bin", "cmake/bin", "python"].map(|directory| windows_path(&built(directory)));
        let program = if name == "hth" { hth_exe() } else { format!("{name}.exe").into() };
        let mut command = self.wine(program);
        command.args(args).env("WINEPATH", tools.join(";"));
        command
    }

    fn tool(&self, name: &str, args: &[&str]) -> Ran {
        run(&mut self.tool_command(name, args))
    }

    fn configure(&self, declarations: &str) {
        self.put("expects_runtime.exe", "source");
        self.write("source/CMakeLists.txt", format!("{HEAD}{declarations}\n").replace('\n', "\r\n"));
        let define =
            |name, path: &std::path::Path| format!("-D{name}={}", windows_path(path).replace('\\', "/"));
        let (modules, hth) =
            (define("CMAKE_MODULE_PATH", &repository().join("cmake")), define("HTH_EXECUTABLE", &hth_exe()));
        self.tool("cmake", &["-GNinja", "-S", "source", "-B", "build", &modules, &hth]).exits(0);
    }

    fn unstage(&self, directory: &str) {
        fs::remove_file(self.at(directory).join(RUNTIME)).unwrap();
    }
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn every_door_stages_the_dlls() {
    let machine = Machine::new();
    machine.install_rocm("rocm", 700);
    machine.put("conformance_gtest.exe", "source");
    machine.configure(
        "set(HTH_SHADOWED_DLLS rocblas*)
        hip_test_variant(hip ROCM_PATH ../rocm)
        add_ready(conformance_gtest)
        hip_test_add(expects_runtime ARGS 700)
        hip_test_add(conformance_gtest ENVIRONMENT CONFORMANCE_SCENARIO=all_pass)
        hip_test_install(DESTINATION tests)",
    );
    let green = ["Plain.First: passed", "Plain.Second: passed", "expects_runtime: passed"];
    machine.tool("ninja", &["-C", "build", "stage_shadowed_rocm_dlls"]).exits(0);
    assert_eq!(machine.dlls_in("build/bin"), ["AMD_COMGR0700.dll", RUNTIME, "rocblas.dll"]);

    let doors: [(&str, &[&str]); 4] = [
        ("ninja", &["-C", "build", "check"]),
        ("ctest", &["--test-dir", "build", "-j2"]),
        ("python", &["-c", "import lit.main; lit.main.main()", "-j2", "build/hth/lit"]),
        ("hth", &["run", "-B", "build"]),
    ];
    for (door, args) in doors {
        machine.unstage("build/bin");
        machine.tool(door, args).exits(0).says("Passed: 3").says("HIP runtime: a copy of");
        assert_eq!(verdicts(&machine.at("build")), green, "{door}");
    }
    machine.unstage("build/bin");
    machine
        .tool("hth", &["run", "-B", "build", "--no-build", "--no-stage-shadowed-dlls"])
        .exits(1)
        .says("is not that of");

    machine.tool("cmake", &["--install", "build", "--prefix", "prefix"]).exits(0);
    fs::remove_dir_all(machine.at("build")).unwrap();
    fs::rename(machine.at("prefix"), machine.at("moved")).unwrap();
    machine.tool("ctest", &["--test-dir", "moved/tests"]).exits(0).says("Passed: 3");
    machine.tool("hth", &["run", "-B", "moved/tests"]).exits(0).says("Passed: 3");
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn one_executable_runs_against_two_variants_at_once() {
    let machine = Machine::new();
    machine.install_rocm("monday", 700);
    machine.install_rocm("tuesday", 701);
    machine.configure(
        "hip_test_variant(monday ROCM_PATH ../monday)
        hip_test_variant(tuesday ROCM_PATH ../tuesday)
        hip_test_add(expects_runtime ARGS 701 VARIANTS monday tuesday)",
    );
    machine.tool("ninja", &["-C", "build"]).exits(0);
    assert!(machine.dlls_in("build/bin").is_empty() && machine.dlls_in("build/bin/hth-monday").len() == 2);
    machine.tool("ctest", &["--test-dir", "build", "-j2"]).says("Failed: 1").omits("is not that of");
    assert_eq!(
        verdicts(&machine.at("build")),
        ["expects_runtime-monday: failed", "expects_runtime-tuesday: passed"]
    );
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn a_tree_that_has_never_heard_of_us_gets_the_dlls_and_the_path() {
    let machine = Machine::new();
    machine.install_rocm("rocm", 700);
    machine.put("uses_engine.exe", "build/tests");
    machine.put("expects_runtime.exe", "build/tests");
    machine.put("engine.dll", "build/bin");
    machine.put("kernels.dll", "more");
    let tests = "add_test(runtime tests/expects_runtime.exe 700)\nadd_test(engine tests/uses_engine.exe)\n";
    machine.write("build/CTestTestfile.cmake", tests);
    machine
        .tool("hth", &["run", "-B", "build", "--rocm-bin", "rocm/bin", "--extra-bin", "more"])
        .exits(0)
        .says("Passed: 2");
}

/// Cross-compiled, since only that gives a tree a compiler.
#[test]
#[ignore = "needs scripts/test-windows"]
fn each_variant_of_a_tree_has_its_own_directory() {
    let project = Project::new(
        "CXX",
        "hip_test_variant(one HOST)\nhip_test_variant(two HOST)\nhip_test_simple_tree(simple)",
    );
    project.write("simple/hello.hip", "int main() {}\n");
    project
        .configure(&["-DCMAKE_SYSTEM_NAME=Windows", "-DCMAKE_CXX_COMPILER=x86_64-w64-mingw32-g++-posix"])
        .exits(0);
    project.build("hip-tests-all").exits(0);
    for variant in ["one", "two"] {
        assert!(project.build.join(format!("simple_tests/{variant}/hello-{variant}.exe")).exists());
    }
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn backslashes_stay_in_a_launcher_and_in_the_command_that_repeats_an_entry() {
    let machine = Machine::new();
    machine.put("faults.exe", "build");
    machine.write("build/CTestTestfile.cmake", "add_test(a.b faults.exe nothing)\n");
    machine.tool("hth", &["run", "-B", "build"]).exits(0);
    let ran = machine.tool("hth", &["run", "-B", "build", r"--launcher=build\faults.exe null"]);
    ran.exits(1).says(&format!(r"hth run '-B' '{}' '--verbose' '-R' '^a\.b$'", machine.path("build")));
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn an_entry_that_ctest_judges_has_its_exception_and_its_missing_dll_named() {
    let machine = Machine::new();
    machine.put("uses_engine.exe", "build/tests");
    machine.put("engine.dll", "engines");
    let engines = machine.path("engines");
    let tests = format!(
        "add_test(t tests/uses_engine.exe)
        set_tests_properties(t PROPERTIES ENVIRONMENT_MODIFICATION [[Path=path_list_prepend:{engines}]])"
    );
    machine.write("build/CTestTestfile.cmake", tests);
    let ran = machine.tool("hth", &["run", "-B", "build"]);
    ran.exits(1).says("STATUS_DLL_NOT_FOUND").omits("CTest itself").omits("engine.dll is missing");
    ran.says(&format!(r"kernels.dll is missing; {engines}\engine.dll imports it"));
    assert_eq!(verdicts(&machine.at("build")), ["t: crashed"]);
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn discovery_falls_back_on_a_machine_without_rocm() {
    let machine = Machine::new();
    machine.configure("hip_test_discover_variants(FALLBACK HOST)\nhip_test_add(expects_runtime ARGS 600)");
    machine.tool("ninja", &["-C", "build", "check"]).exits(0).says("Passed: 1");
}
