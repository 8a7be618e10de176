//! lit as the other way to the same entries.

use std::process::Command;

use crate::support::{Project, run, tool, verdicts};

const DECLARATIONS: &str = r#"
hip_test_add("passes [100%]" COMMAND sh -c "echo loud; test \"$INHERITED\" = yes" COMPONENT good)
hip_test_add(fails COMMAND false GROUPS bad)
hip_test_add(skips COMMAND echo HIP_SKIP_THIS_TEST GROUPS idle)
hip_test_add(needs_fixture COMMAND rm made COMPONENT good PROPERTIES FIXTURES_REQUIRED file)
add_test(NAME make COMMAND touch made)
set_tests_properties(make PROPERTIES FIXTURES_SETUP file)
"#;

#[test]
fn alone_it_gives_the_verdicts_of_ctest_and_one_summary() {
    let project = Project::new("NONE", DECLARATIONS);
    project.configure(&[]).exits(0);
    run(project.ctest_command().env("INHERITED", "yes")).exits(8);
    let by_ctest = verdicts(&project.build);

    let lit = |filter: &str| {
        let mut lit = Command::new(tool("python/bin/lit"));
        run(lit.args(["--filter", filter]).arg(project.build.join("hth/lit")).env("INHERITED", "yes"))
    };
    let all = lit(".");
    all.exits(1).says("PASS: p :: passes [100%]").says("FAIL: p :: fails").says("UNSUPPORTED: p :: skips");
    assert_eq!(all.stdout.matches("Detailed Test Summary:").count(), 1);
    assert_eq!(verdicts(&project.build), by_ctest);
    lit("skips").exits(3).says("Nothing is proven");
}

#[test]
fn the_check_targets_can_use_it() {
    let project = Project::new("NONE", DECLARATIONS).using("cmake-newest", "Ninja Multi-Config");
    project.configure(&["-DHTH_TEST_RUNNER=make"]).exits(1).says("set it to ctest or lit");
    project
        .configure(&["-DHTH_TEST_RUNNER=lit", "-DHTH_LIT_EXECUTABLE=/no/lit"])
        .exits(1)
        .says("/no/lit is missing");
    project.configure(&[&format!("-DHTH_LIT_EXECUTABLE={}", tool("python/bin/lit").display())]).exits(0);
    let build = |target| run(project.build_command(target).env("INHERITED", "yes"));
    build("good-check").exits(0).says("Total Discovered Tests: 2").says("Total Tests: 2\n  Passed: 2");
    build("good-check-verbose").exits(0).says("loud\n");
    assert_ne!(build("bad").says("Failed: 1").status, 0);
    assert_ne!(build("idle").says("Skipped: 1").status, 0);
}

const UNSTARTED: &str = r#"
hip_test_add(passes COMMAND true)
hip_test_add(off COMMAND false PROPERTIES DISABLED TRUE)
hip_test_add(homeless COMMAND true WORKING_DIRECTORY absent)
hip_test_add(needs_file COMMAND true PROPERTIES REQUIRED_FILES absent.txt)
hip_test_add(needs_fixture COMMAND true PROPERTIES FIXTURES_REQUIRED broken)
add_test(NAME set_up COMMAND false)
set_tests_properties(set_up PROPERTIES FIXTURES_SETUP broken)
"#;

#[test]
fn entries_that_cannot_start_are_in_the_summary() {
    for cmake in ["cmake-oldest", "cmake-newest"] {
        let project = Project::new("NONE", UNSTARTED).using(cmake, "Ninja");
        project.configure(&[]).exits(0);
        let lit = |filter: &str| {
            run(Command::new(tool("python/bin/lit"))
                .args(["--filter", filter])
                .arg(project.build.join("hth/lit")))
        };
        assert_ne!(lit(".").says("Failed test dependencies: set_up").status, 0);
        let expected = [
            "homeless: blocked",
            "needs_file: blocked",
            "needs_fixture: blocked",
            "off: disabled",
            "passes: passed",
            "set_up: failed",
        ];
        assert_eq!(verdicts(&project.build), expected);
        lit("passes|off").exits(0).says("UNSUPPORTED: p :: off");
        let by_lit = verdicts(&project.build);
        run(crate::support::hth().args(["run", "-R", "passes|off", "-B"]).arg(&project.build)).exits(0);
        assert_eq!(verdicts(&project.build), by_lit);
    }
}
