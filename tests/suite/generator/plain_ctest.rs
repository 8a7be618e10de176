//! `ctest` alone prints the summary, and is not green when nothing is proven.

use crate::support::{Project, run, verdicts};

const DECLARATIONS: &str = r#"
hip_test_add(passes COMMAND true LABELS good)
hip_test_add(fails COMMAND false)
hip_test_add(skips COMMAND echo HIP_SKIP_THIS_TEST)
add_test(NAME foreign COMMAND true)
add_subdirectory(outer)
file(WRITE "${CMAKE_BINARY_DIR}/CTestCustom.cmake" "set(CTEST_CUSTOM_TESTS_IGNORE ignored)")
hip_test_add(ignored COMMAND false)
"#;

fn check(cmake: &str) {
    let project = Project::new("NONE", DECLARATIONS).using(cmake, "Ninja");
    project.write("outer/CMakeLists.txt", "add_subdirectory(inner)");
    project.write("outer/inner/CMakeLists.txt", "hip_test_add(deep COMMAND true)");
    project.configure(&[]).exits(0).says("`check` runs the declared entries");
    project.configure(&[]).exits(0);

    let all = project.ctest(&["-j2"]);
    assert_eq!(all.exits(8).stdout.matches("Detailed Test Summary:").count(), 1);
    assert_eq!(
        verdicts(&project.build),
        ["deep: passed", "fails: failed", "passes: passed", "skips: skipped"]
    );
    project.ctest(&["-L", "good"]).exits(0).says("Total Tests: 1\n  Passed: 1");
    run(project.ctest_command().current_dir(project.build.join("outer"))).exits(0).says("Passed: 1");

    assert_eq!(project.entries(&["-L", "good"]), ["passes"]);
    assert_eq!(project.entries(&["-L", "typo"]), [""; 0]);
    project.ctest(&["-N"]).exits(0).omits("Summary");
    project.ctest(&["--print-labels"]).exits(0).omits("Summary");

    project.ctest(&["-L", "typo"]).exits(8).says("No test was selected");
    project.ctest(&["-L", "typo", "--no-tests=ignore"]).exits(0);
    project.ctest(&["-R", "skips"]).exits(8).says("Skipped: 1").says("Nothing is proven");
    project.ctest(&["-R", "skips|foreign"]).exits(0);
    project.ctest(&["-R", "foreign"]).exits(0).omits("Detailed Test Summary");
}

#[test]
fn with_the_oldest_cmake() {
    check("cmake-oldest");
}

#[test]
fn with_the_newest_cmake() {
    check("cmake-newest");
}
