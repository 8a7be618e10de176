use super::Discovered;
use crate::support::run;

#[test]
fn folded_verdicts_equal_ctests_under_the_same_names() {
    let tree = Discovered::new();
    let troubled =
        |more: &[&str]| run(tree.command(&["-E", "^s[.]"]).args(more).env("CRASH", "1").env("SLOW", "1"));
    troubled(&[]).exits(1);
    let by_ctest = tree.verdicts();
    for expected in [
        "c.with, a comma: passed",
        "d.fails: failed",
        "g.Env.Arrives: passed",
        "g.Inverted.Fails: passed",
        "g.Plain.Later: disabled",
        "g.Plain.Skips: skipped",
        "g.Trouble.Crashes: crashed",
        "g.Trouble.IsSlow: timed-out",
        "tidy: passed",
    ] {
        assert!(by_ctest.iter().any(|line| line == expected), "{expected} in {by_ctest:#?}");
    }
    troubled(&["--fold"]).exits(1).says("[gtest_cases (folded)]").omits("ran again");
    assert_eq!(tree.verdicts(), by_ctest);
}

#[test]
fn each_framework_folds_into_one_process() {
    let tree = Discovered::new();
    for (names, cases) in [("Sizes", 4), ("^c[.](plain|with)", 3), ("^d[.](plain|with)", 3)] {
        tree.run(&["-R", names]).exits(0);
        assert_eq!(tree.processes(), cases);
        tree.run(&["-R", names, "--fold"]).exits(0);
        assert_eq!((tree.processes(), tree.verdicts().len()), (1, cases), "{names}");
    }
}

#[test]
fn a_case_that_fails_only_after_another_passes_and_is_isolated_next_time() {
    let tree = Discovered::new();
    let arguments = ["--fold", "-R", "Order|Sizes"];
    tree.run(&arguments).exits(0).says("g.Order.NeedsFreshState").says("fails after g.Order.Spoils");
    let first = tree.verdicts();
    assert!(first.contains(&"g.Order.NeedsFreshState: passed".into()));
    tree.run(&arguments).exits(0).omits("fails after");
    assert_eq!((tree.verdicts(), tree.processes()), (first, 1));
}

#[test]
fn a_fault_at_exit_goes_to_the_case_that_ctest_would_blame() {
    let tree = Discovered::new();
    run(tree.command(&["--fold", "-R", "Trouble"]).env("FAIL_AT_EXIT", "1"))
        .exits(1)
        .says("a process per case");
    assert_eq!(
        tree.verdicts(),
        ["g.Trouble.Crashes: passed", "g.Trouble.FailsAtExit: failed", "g.Trouble.IsSlow: passed"]
    );
}

#[test]
fn a_filter_selects_discovered_cases_and_the_cases_of_a_whole_executable() {
    let tree = Discovered::new();
    for more in [&[][..], &["--fold"]] {
        let ran = run(tree.command(&["--filter", "Plain.*:plain:Typo*-*.Fails:*DISABLED*"]).args(more));
        ran.exits(0).says("the pattern Typo* selects no case");
        let expected = ["Plain.Passes: passed", "Plain.Skips: skipped", "c.plain: passed", "d.plain: passed"];
        assert_eq!(
            tree.verdicts(),
            [&expected[..], &["g.Plain.Passes: passed", "g.Plain.Skips: skipped"]].concat()
        );
    }
    tree.run(&["--filter", "Typo*"]).exits(3).says("--filter Typo* selects no case");
}

#[test]
fn a_folded_case_is_reproduced_with_ctests_variables_and_no_inherited_one() {
    let entry = |case: &str| {
        let executable = super::DISCOVERED.join("gtest_cases");
        format!(
            "add_test({case} {} --gtest_filter={case})\n\
             set_tests_properties({case} PROPERTIES ENVIRONMENT \"COLOUR=sky blue\" \
             ENVIRONMENT_MODIFICATION \"SHADE=set:pale;SECRET=string_append:!\")\n",
            executable.display()
        )
    };
    let project = super::configured(super::foreign("NONE", &(entry("Env.Arrives") + &entry("Plain.Passes"))));
    let ran = run(super::command("run", &project.build).arg("--fold").env("SECRET", "hunter2"));
    ran.exits(1).says("&& COLOUR='sky blue' SHADE=pale ").omits("hunter2");
}
