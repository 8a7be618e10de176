//! The drop-ins for llvm-test-suite, in a project of its shape, and the faults of the module they replace.

use std::{fs, process::Command};

use crate::support::{Project, run, tool, verdicts};

const HIP_DIRECTORY: &str = r#"
set(HIP_TEST_SUITE_LIT_BINARY ${LIT})
initialize_catch_tests()
function(create_hip_test variant)
  set(VariantCPPFLAGS --rocm-path=/usr --offload-arch=gfx90a)
  set(VariantLibs ${CATCH_MAIN})
  if(ENABLE_HIP_CATCH_TESTS)
    integrate_catch_tests(${variant} /usr)
  endif()
endfunction()
create_hip_test(hip-1.0)
create_hip_test(hip-2.0)
add_custom_target(hip-tests-all)
add_custom_target(check)
file(COPY lit.site.cfg.py lit.local.cfg stand_in.py foreign.test DESTINATION "${CMAKE_BINARY_DIR}")
"#;

/// Like llvm-test-suite's format, it measures the first word of the last RUN line.
const FORMAT: &str = r#"
import os, lit.formats, lit.Test
class Format(lit.formats.FileBasedTest):
    def execute(self, test, lit_config):
        line = [line for line in open(test.getSourcePath()) if line.startswith("RUN: ")][-1]
        executable = line[5:].strip().replace("%S", os.path.dirname(test.getSourcePath()))
        result = lit.Test.Result(lit.Test.PASS, "")
        result.addMetric("size", lit.Test.toMetricValue(os.path.getsize(executable)))
        return result
"#;

const SITE: &str = r#"
import os, sys
sys.path.insert(0, os.path.dirname(__file__))
import stand_in
config.name, config.suffixes, config.test_format = "test-suite", [".test"], stand_in.Format()
config.test_modules, config.remote_host, config.run_under = ["run", "codesize"], "", ""
"#;

const GENERIC_TARGET: &str = r#"#include <catch.hpp>
#ifdef NO_GENERIC_TARGET_ONLY_TEST
TEST_CASE("In a companion") {}
#else
TEST_CASE("Starts companions") {
  REQUIRE(std::system("./hipSquareGenericTargetOnly && ./hipSquareGenericTargetOnlyCompressed") == 0);
}
#endif"#;

const MISBEHAVES: &str = r#"#include <catch.hpp>
#include <csignal>
#include <iostream>
TEST_CASE("Says failed") { std::cout << "0 allocations failed\n"; }
TEST_CASE("Exits early") { std::exit(0); }
TEST_CASE("Skips") { std::cout << "HIP_SKIP_THIS_TEST" << std::endl; }
TEST_CASE("Is killed") { std::raise(SIGKILL); }
TEST_CASE("Hangs") { for (volatile bool on = true; on;); }"#;

#[test]
fn the_two_calls_keep_the_names_and_lose_the_faults() {
    let project = Project::new("CXX", HIP_DIRECTORY);
    project.with_ready_catch_main("catch").write("stand_in.py", FORMAT).write("lit.site.cfg.py", SITE);
    project
        .write("lit.local.cfg", "config.traditional_output = True\n")
        .write("foreign.test", "RUN: /bin/true\n");
    project.write("catch/unit/compiler/hipSquareGenericTarget.cc", GENERIC_TARGET);
    project.write("catch/unit/bad/misbehaves.cc", MISBEHAVES).write("catch/stress/long/unused.cc", "#error");
    let lit = tool("python/bin/lit");
    project.configure(&["-DCMAKE_CXX_COMPILER=clang++-19", &format!("-DLIT={}", lit.display())]).exits(0);
    project.build("check").exits(0);
    assert!(project.entries(&[]).is_empty());

    project
        .configure(&[
            "-DENABLE_HIP_CATCH_TESTS=ON",
            "-DHIP_CATCH_TEST_TIMEOUT=1",
            "-DHIP_GENERIC_TARGETS=gfx1030",
        ])
        .exits(0);
    project
        .build("check-hip-catch-unit-hip-1.0")
        .exits(1)
        .says("FAIL: test-suite :: catch_unit_bad_misbehaves-hip-1.0.test");
    let expected = [
        "Exits early: crashed",
        "Hangs: timed-out",
        "Is killed: crashed",
        "Says failed: passed",
        "Skips: skipped",
        "Starts companions: passed",
    ];
    assert_eq!(verdicts(&project.build), expected);
    let companion = fs::read(project.build.join("catch_tests/hip-1.0/hipSquareGenericTargetOnly")).unwrap();
    assert!(memchr::memmem::find(&companion, b"gfx90a").is_none());
    project.build("help").says("hipSquareGenericTargetOnlyCompressed-hip-2.0:");

    let name = "catch_unit_compiler_hipSquareGenericTarget-hip-1.0";
    let size = fs::metadata(project.build.join("catch_tests").join(name)).unwrap().len();
    let tests = [format!("{name}.test"), "foreign.test".into()];
    run(Command::new(lit).args(tests).current_dir(&project.build))
        .exits(0)
        .says(&format!("size: {size}"))
        .says("Passed: 2");

    project.configure(&["-DCATCH_TEST_SUBDIRS=compiler"]).exits(0);
    assert!(!project.build.join("catch_unit_bad_misbehaves-hip-1.0.test").exists());
}

#[test]
fn a_missing_runtime_library_is_red() {
    let project = Project::new(
        "CXX",
        "hip_test_variant(host HOST)\nadd_library(runtime SHARED runtime.cc)\nhip_test_catch_tree(catch LIBRARIES runtime ${CATCH_MAIN})",
    );
    project.with_ready_catch_main("catch").write("runtime.cc", "int start() { return 0; }");
    project.write("catch/unit/a/a.cc", &format!("int start();\n{}", super::catch_case("Starts", "start()")));
    project.configure(&[]).exits(0);
    project.build("check").exits(0);
    fs::remove_file(project.build.join("libruntime.so")).unwrap();
    project.ctest(&[]).exits(8).says("libruntime.so").says("Passed: 0");
}
