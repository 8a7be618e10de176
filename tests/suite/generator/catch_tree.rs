//! `hip_test_catch_tree`, on the host variant.

use super::catch_case;
use crate::support::{Project, run, tool, verdicts};

const TREE: &str = "hip_test_variant(host HOST)\nhip_test_catch_tree(catch LIBRARIES ${CATCH_MAIN})";

fn lives_a_day(cmake: &str, generator: &'static str) {
    let project = Project::new("CXX", TREE).using(cmake, generator);
    project.with_ready_catch_main("catch").write("catch/include/shared.hh", "int shared_by_all();");
    project.write("catch/unit/a/fails.cc", &catch_case("Fails", "REQUIRE(1 == 2)"));
    let passes = "#include <catch2/catch.hpp>\n#include <shared.hh>\nTEST_CASE(\"Passes\") { REQUIRE(shared_by_all() == 7); }";
    project.write("catch/unit/b/passes.test.cc", passes);
    project.configure(&["-DHIP_CATCH_TEST_TIMEOUT=1"]).exits(0);
    project.ctest(&["-L", "^hip-catch-unit-b$"]).exits(8).says("catch_unit_b_passes-host");

    project.build("check-hip-catch-unit-b-host").exits(0);
    assert_eq!(verdicts(&project.build), ["Passes: passed"]);
    assert_eq!(crate::support::summary(&project.build)["entries"][0]["group"], "catch/unit/b");
    let both = project.build("check-hip-catch-unit");
    assert_ne!(both.status, 0);
    assert_eq!(both.stdout.matches("Detailed Test Summary:").count(), 1);
    let block = both.stdout.split("========================================").nth(1).unwrap();
    insta::allow_duplicates! {
        insta::assert_snapshot!(block.trim(), @"
        Detailed Test Summary:
          Test Suites: 2
          Total Tests: 2
          Passed: 1
          Failed: 1

        Failed Tests:
          - Fails [catch_unit_a_fails-host]
        ");
    }

    project.configure(&[]).exits(0);
    project.build("hip-tests-catch").exits(0).omits("Building").omits("Linking");

    project.write("catch/stress/c/hangs.cc", &catch_case("Hangs", "for (volatile bool on = true; on;)"));
    project.build("all").exits(0);
    assert_ne!(project.build("check-hip-catch-stress").status, 0);
    assert_eq!(verdicts(&project.build), ["Hangs: timed-out"]);
}

#[test]
fn with_the_oldest_cmake_and_makefiles() {
    lives_a_day("cmake-oldest", "Unix Makefiles");
}

#[test]
fn with_the_newest_cmake_and_makefiles() {
    lives_a_day("cmake-newest", "Unix Makefiles");
}

#[test]
fn with_the_oldest_cmake_and_ninja() {
    lives_a_day("cmake-oldest", "Ninja");
}

#[test]
fn with_the_newest_cmake_and_ninja_multi_config() {
    lives_a_day("cmake-newest", "Ninja Multi-Config");
}

#[test]
fn options_choose_the_sources_and_every_level_has_its_targets() {
    let project =
        Project::new("CXX", "add_subdirectory(sub)\nhip_test_variant(a HOST)\nhip_test_variant(b-1.0 HOST)");
    project.write("sub/CMakeLists.txt", "hip_test_catch_tree(\"catch [1]\")");
    for file in ["unit/memory/copy", "unit/graph/add", "stress/memory/leak", "external/lib/no_test"] {
        project.write(&format!("sub/catch [1]/{file}.cc"), "");
    }
    project.configure(&[]).exits(0);
    assert_eq!(project.entries(&[]).len(), 6);
    let targets = project.build("help");
    for level in ["", "-unit", "-unit-memory"] {
        for variant in ["", "-a", "-b-1.0"] {
            targets
                .says(&format!("\nhip-tests-catch{level}{variant}:"))
                .says(&format!("\ncheck-hip-catch{level}{variant}:"));
        }
    }
    project.configure(&["-DCATCH_TEST_CATEGORIES=unit", "-DCATCH_TEST_SUBDIRS=memory"]).exits(0);
    assert_eq!(project.entries(&[]), ["catch_unit_memory_copy-a", "catch_unit_memory_copy-b-1.0"]);
    project.write("sub/catch [1]/unit/memory/new.cc", "").build("build.ninja").exits(0);
    assert_eq!(project.entries(&["-L", "^a$"]), ["catch_unit_memory_copy-a", "catch_unit_memory_new-a"]);
    project.configure(&["-DENABLE_HIP_CATCH_TESTS=OFF"]).exits(0);
    project.build("help").omits("check-hip-catch");
}

#[test]
fn conda_catch2_v3_builds_sources_written_for_v2() {
    let project = Project::new("CXX", "hip_test_variant(host HOST)\nhip_test_catch_tree(catch)");
    project.write("catch/unit/a/old.cc", &catch_case("Old", "REQUIRE(CATCH_VERSION_MAJOR == Approx(3))"));
    let prefix = tool("frameworks").display().to_string();
    // conda-forge's Catch2 needs the libstdc++ beside it.
    project
        .configure(&[
            &format!("-DCMAKE_PREFIX_PATH={prefix}"),
            &format!("-DCMAKE_EXE_LINKER_FLAGS=-L{prefix}/lib -Wl,-rpath,{prefix}/lib"),
        ])
        .exits(0);
    project.build("check").exits(0).says("Passed: 1");
}

#[test]
fn catch2_is_fetched_when_it_is_not_installed() {
    let project = Project::new("CXX", TREE);
    project.with_ready_catch_main("catch").write("catch/unit/a/a.cc", &catch_case("A", "REQUIRE(FETCHED)"));
    project.write(
        "fetched/CMakeLists.txt",
        "add_library(Catch2 INTERFACE)\nadd_library(Catch2::Catch2 ALIAS Catch2)\ntarget_compile_definitions(Catch2 INTERFACE FETCHED=1)",
    );
    let mut configure = project.configure_command();
    configure.arg(format!("-DFETCHCONTENT_SOURCE_DIR_CATCH2={}", project.source.join("fetched").display()));
    run(configure.arg("-DCMAKE_DISABLE_FIND_PACKAGE_Catch2=ON")).exits(0).says("fetching v2.13.10");
    project.build("check").exits(0).says("Passed: 1");
}
