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
