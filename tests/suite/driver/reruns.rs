//! What `--failed` and `--changed` must not leave out, and what `hth summary` shows after a failed attempt.

use std::{fs, process::Command};

use super::{configured, hth_run};
use crate::support::{Project, hth, run, tool, verdicts};

#[test]
fn failed_keeps_what_it_has_not_run_again() {
    let entry = |name| format!("hip_test_add({name} COMMAND test -e {name}-mended COMPONENT {name})\n");
    for first in [&[][..], &["--keep-going"]] {
        for second in [&["--failed"][..], &["--failed", "--component", "a"], &["--failed", "--filter=a"]] {
            let project = configured(Project::new("NONE", &(entry("a") + &entry("z"))));
            hth_run(&project, first).exits(1);
            hth_run(&project, second).exits(1);
            fs::write(project.build.join("a-mended"), "").unwrap();
            hth_run(&project, &["--failed"]).exits(1);
            assert_eq!(verdicts(&project.build), ["a: passed", "z: failed"], "{first:?} {second:?}");
        }
    }
}

#[test]
fn failed_takes_up_a_ctest_that_was_killed() {
    let project = Project::new(
        "NONE",
        "hip_test_add(first COMMAND true)
         hip_test_add(kills COMMAND sh ${CMAKE_SOURCE_DIR}/kill.sh)
         hip_test_add(last COMMAND false)",
    );
    project.write("kill.sh", "read -r _ _ _ ctest _ < /proc/$PPID/stat; kill -KILL $ctest; false");
    let project = configured(project);
    project.ctest(&[]).exits(-1);
    project.write("kill.sh", "");
    hth_run(&project, &["--failed"]).exits(1);
    assert_eq!(verdicts(&project.build), ["kills: passed", "last: failed"]);
}

#[test]
fn a_changed_or_failed_fixture_runs_with_the_entries_that_it_serves() {
    let project = Project::new(
        "NONE",
        "hip_test_add(setup COMMAND /bin/sh ${CMAKE_SOURCE_DIR}/setup.sh PROPERTIES FIXTURES_SETUP A)
         hip_test_add(middle COMMAND /bin/true PROPERTIES FIXTURES_REQUIRED A FIXTURES_SETUP B)
         hip_test_add(use COMMAND /bin/true COMPONENT c PROPERTIES FIXTURES_REQUIRED B)
         hip_test_add(tidy COMMAND /bin/test ! -e leak PROPERTIES FIXTURES_CLEANUP B)",
    );
    project.write("setup.sh", "");
    let project = configured(project);
    hth_run(&project, &["--component=c"]).exits(0);
    hth_run(&project, &["--component=c", "--changed"]).exits(3);
    project.write("setup.sh", "touch leak");
    for arguments in [&["--component=c", "--changed"][..], &["--failed"]] {
        hth_run(&project, arguments).exits(1);
        assert!(verdicts(&project.build).contains(&"use: passed".into()), "{arguments:?}");
    }
}

#[test]
fn a_failed_attempt_hides_the_green_run_before_it() {
    let project = configured(Project::new("NONE", "hip_test_add(t COMMAND true)"));
    let summary = || run(hth().arg("summary").arg(&project.build));
    for arguments in
        [&["--rocm-path=/absent"][..], &["--shard=1/2", "--timings=absent"], &["--component=absent"]]
    {
        hth_run(&project, &[]).exits(0);
        hth_run(&project, arguments).exits(2);
        summary().exits(3).says("absent");
    }
    project.ctest(&[]).exits(0);
    assert_ne!(project.ctest(&["-L", "absent"]).status, 0);
    summary().exits(3).says("No test was selected");
}

#[test]
fn lit_records_a_failed_fixture_of_add_test() {
    let project = configured(Project::new(
        "NONE",
        "add_test(tidy false)
         set_tests_properties(tidy PROPERTIES FIXTURES_CLEANUP F)
         hip_test_add(use COMMAND true PROPERTIES FIXTURES_REQUIRED F)",
    ));
    run(Command::new(tool("python/bin/lit")).arg(project.build.join("hth/lit"))).exits(1);
    assert_eq!(verdicts(&project.build), ["tidy: failed", "use: passed"]);
}
