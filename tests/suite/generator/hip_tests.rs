//! What hip-tests' trees need: source lists, conditions, and lists of cases.

use super::catch_case;
use crate::support::{Project, verdicts};

#[test]
fn an_explicit_tree_builds_what_is_listed_and_applies() {
    let project = Project::new(
        "CXX",
        "hip_test_variant(host HOST)\nhip_test_catch_tree(catch EXPLICIT LIBRARIES ${CATCH_MAIN})\nadd_subdirectory(catch/unit/memory)",
    );
    project.with_ready_catch_main("catch").write(
        "catch/unit/memory/CMakeLists.txt",
        "add_library(helper INTERFACE IMPORTED)
target_compile_definitions(helper INTERFACE HELPED=1)
hip_test_executable(MemoryTest SOURCES plain.cc LIBRARIES helper)
hip_test_executable(MemoryTest SOURCES special.cc COMPILE_OPTIONS -DSPECIAL=2 PLATFORMS host amd Linux)
hip_test_executable(MemoryTest SOURCES broken.cc PLATFORMS nvidia)
hip_test_executable(MemoryTest SOURCES broken.cc PLATFORMS windows)
hip_test_executable(OnlyMi300 SOURCES broken.cc ARCHS gfx94)",
    );
    let plain = "#ifdef SPECIAL\n#error options are per call\n#endif\n".to_owned()
        + &catch_case("Plain", "REQUIRE(HELPED)");
    project.write("catch/unit/memory/plain.cc", &plain);
    project.write("catch/unit/memory/special.cc", &catch_case("Special", "REQUIRE(SPECIAL == 2)"));
    project.write("catch/unit/memory/broken.cc", "#error").write("catch/unit/memory/unlisted.cc", "#error");
    project.configure(&[]).exits(0);
    assert_eq!(
        project.entries(&[]),
        ["catch_unit_memory_MemoryTest-host", "catch_unit_memory_OnlyMi300-host"]
    );
    project.build("check-hip-catch-unit-memory").exits(0).says("PLATFORMS or ARCHS leave out this variant");
    assert_eq!(verdicts(&project.build), ["Plain: passed", "Special: passed"]);
    project.configure(&["-DENABLE_HIP_CATCH_TESTS=OFF"]).exits(0);
}

const STARTS_A_COMPANION: &str = r#"#include <catch2/catch.hpp>
int kernel();
TEST_CASE("Finds its files") {
  REQUIRE(kernel() == CARRIED);
  REQUIRE(std::system("./helper_exe && test -f kernel.code") == 0);
}"#;

#[test]
fn a_tree_brings_its_own_catch2_kernels_helpers_and_data() {
    let declarations = "hip_test_variant(host HOST)
if(SECOND)
  hip_test_variant(second HOST)
endif()
add_library(Catch2::Catch2 INTERFACE IMPORTED)
target_include_directories(Catch2::Catch2 INTERFACE /missing)
hip_test_catch_tree(. EXPLICIT SHARED_SOURCES kernels/set.hip)
set(main ${CATCH_MAIN})
add_subdirectory(unit/a)";
    let project = Project::new("CXX", declarations).using("cmake-newest", "Ninja Multi-Config");
    project.with_ready_catch_main(".").write(
        "unit/a/CMakeLists.txt",
        "add_custom_target(code COMMAND touch kernel.code)
hip_test_executable(A SOURCES a.cc LIBRARIES ${main} DEPENDS code WORKING_DIRECTORY .)
hip_test_executable(helper_exe SOURCES helper.cc COMPANION_OF A OWN_MAIN)",
    );
    project.write("external/Catch2/catch.hpp", "#define CARRIED 5\n#include </usr/include/catch2/catch.hpp>");
    project.write("kernels/set.hip", "int kernel() { return 5; }").write("unit/a/a.cc", STARTS_A_COMPANION);
    project.write("unit/a/helper.cc", "int kernel() { return 0; }\nint main() { return kernel(); }");
    project.configure(&[]).exits(1).says("the companions of A for each configuration");
    project.configure(&["-DCMAKE_CONFIGURATION_TYPES=Debug"]).exits(0);
    project.build("check").exits(0);
    assert_eq!(verdicts(&project.build), ["Finds its files: passed"]);
    project.configure(&["-DSECOND=ON"]).exits(1).says("the companions of A for each variant");
}

#[test]
fn every_executable_follows_the_shared_sources() {
    for (cmake, generator) in [("cmake-oldest", "Unix Makefiles"), ("cmake-newest", "Ninja")] {
        let declarations =
            "hip_test_variant(host HOST)\nhip_test_simple_tree(. SHARED_SOURCES \"the status.hip\")";
        let project = Project::new("CXX", declarations).using(cmake, generator);
        project.write("a.hip", "int status();\nint main() { return status(); }");
        project.write("the status.hip", "int status() { return 0; }").configure(&[]).exits(0);
        project.build("check").exits(0).says("Total Tests: 1\n  Passed: 1");
        for (text, says) in [("int status() { return 1; }", "Failed: 1"), ("#error shared", "#error shared")]
        {
            project.write("the status.hip", text);
            assert_ne!(project.build("check").says(says).omits("Passed: 1").status, 0);
        }
        assert_ne!(project.build("a-host").status, 0);
    }
}

#[test]
fn relocatable_device_code_is_linked_across_sources() {
    let project = Project::new(
        "CXX",
        "hip_test_variant(v ROCM_PATH /usr COMPILER clang++-19 ARCHS gfx90a)\nhip_test_simple_tree(.)\n\
         hip_test_executable(a SOURCES a.hip b.hip COMPILE_OPTIONS -fgpu-rdc)",
    );
    let hip = |text: &str| format!("#include <hip/hip_runtime.h>\n{text}");
    project.write("a.hip", &hip("__device__ void far();\n__global__ void near() { far(); }\nint main() {}"));
    project.write("b.hip", &hip("__device__ void far() {}")).configure(&[]).exits(0);
    project.build("a-v").exits(0);
    let executable = std::fs::read(project.build.join("simple_tests/a-v")).unwrap();
    for mark in ["nearv.kd", "gfx90a"] {
        assert!(memchr::memmem::find(&executable, mark.as_bytes()).is_some(), "{mark}");
    }
}

#[test]
fn lists_and_tags_reach_the_shim() {
    let project = Project::new(
        "CXX",
        "hip_test_variant(host HOST)\nhip_test_catch_tree(catch LIBRARIES ${CATCH_MAIN} KNOWN_FAILURES known.txt)",
    );
    project.with_ready_catch_main("catch").write("known.txt", "Known\n");
    project.write("catch/hipTestMain/config/config_host_linux.json", r#"{"DisabledTests": ["Off*"]}"#);
    project.write("catch/hipTestMain/config/config_amd_linux", r#"{"DisabledTests": ["Quick"]}"#);
    let cases = r#"#include <catch.hpp>
TEST_CASE("Quick", "[smoke]") {}
TEST_CASE("Known") { FAIL(); }
TEST_CASE("Off_1") { FAIL(); }"#;
    project.write("catch/unit/a/a.cc", cases).configure(&[]).exits(0);
    project.build("check").exits(0);
    assert_eq!(verdicts(&project.build), ["Known: expected-failure", "Off_1: disabled", "Quick: passed"]);
    project.configure(&["-DCATCH_TEST_TAGS=[smoke]"]).exits(0);
    project.build("check").exits(0);
    assert_eq!(verdicts(&project.build), ["Quick: passed"]);
}

#[test]
fn mistakes_in_hip_test_executable_are_named() {
    let project = Project::new(
        "CXX",
        "hip_test_variant(host HOST)\nhip_test_simple_tree(simple)\nhip_test_executable(x ${WORDS})",
    );
    project.write("simple/a.hip", "").write("simple/b.hip", "").write("outside.cc", "");
    for (words, message) in [
        ("SOURCES;gone.cc", "gone.cc is missing"),
        ("SOURCES;outside.cc", "outside.cc, is in no tree"),
        ("SOURCES;simple/b.hip;PLATFORMS;intel", "PLATFORMS holds intel; choose among amd"),
        ("SOURCES;simple/b.hip;COMPANION_OF;c", "COMPANION_OF names c, which is no executable"),
    ] {
        project
            .configure(&[&format!("-DWORDS={words}")])
            .exits(1)
            .says("CMakeLists.txt:6: hip_test_executable(x)")
            .says(message);
    }
}
