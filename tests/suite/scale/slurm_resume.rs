//! What `--resume` keeps, and what it runs again.

use std::process::Stdio;

use super::{
    cluster::{Cluster, ending},
    *,
};
use crate::support::conformance::{eventually, executable};

/// Says that it has come, and waits while the gate exists.
const HOLD: &str = r#"echo >>"$GATE.reached"; while [ -e "$GATE" ]; do sleep 0.02; done"#;

fn held(cluster: &Cluster, count: usize) {
    eventually("all are held", || cluster.scratch.lines("gate.reached").len() >= count);
}

#[test]
fn a_pass_that_came_with_the_stop_is_not_kept() {
    // As if `graceful` had got the signal first: the task gets it just after that has ended.
    let cluster = Cluster::start(
        r#"add_test(broken sh -c [[echo broken >>"$LOG"; false]])
           add_test(graceful sh -c [[test -e again && exit 1; sleep 3; touch hurt]])
           add_test(slow sh -c [[test -e again && exit; until test -e hurt; do sleep 0.02; done
                                 sleep 0.05; kill $SLURM_TASK_PID; sleep 300]])"#,
    );
    run(&mut cluster.hth_run(&["--slurm=1", "-j4"])).exits(1).says("shard 1/1 is incomplete");
    cluster.scratch.write("tree/again", "");
    run(&mut cluster.hth_run(&["--resume"])).exits(1);
    assert_eq!(verdicts(&cluster.tree), ["broken: failed", "graceful: failed", "slow: passed"]);
    assert_eq!(cluster.scratch.lines("log"), ["broken"]);
}

#[test]
fn chains_and_clean_ups_run_again_whole_and_red_cases_stay_red() {
    let cluster = Cluster::start(&format!(
        r#"add_test(done sh -c [[echo done >>"$LOG"]])
           add_test(fresh sh -c "rm -rf made; mkdir made")
           add_test(produce touch made/file)
           add_test(consume sh -c [=[{HOLD}; test -e made/file]=])
           set_tests_properties(fresh PROPERTIES FIXTURES_SETUP F)
           set_tests_properties(produce consume PROPERTIES FIXTURES_REQUIRED F)
           set_tests_properties(consume PROPERTIES DEPENDS produce)
           add_test(twin false)
           add_test(twin sh hold.sh)
           add_test(user true)
           add_test(check sh -c [=[{HOLD}; false]=])
           set_tests_properties(user PROPERTIES FIXTURES_REQUIRED G)
           set_tests_properties(check PROPERTIES FIXTURES_CLEANUP G)
           add_test(suite "{}")
           set(script "S.Once=! mkdir once\nS.Waits=sh hold.sh")
           set_tests_properties(suite PROPERTIES ENVIRONMENT "CONFORMANCE_SCENARIO=scripted;CONFORMANCE_SCRIPT=${{script}}")
           set_tests_properties(done produce consume user suite twin PROPERTIES LABELS full)
           set_tests_properties(done PROPERTIES LABELS quick)"#,
        executable("gtest").display()
    ));
    cluster.scratch.write("tree/hold.sh", HOLD);
    cluster.scratch.write("gate", "");
    let mut submit = cluster.hth_run(&["--slurm=1", "-j5"]);
    let submitter = submit.env("TEST_TYPE", "full").stdout(Stdio::piped()).spawn().unwrap();
    held(&cluster, 4);
    cluster.cancel();
    ending(submitter).exits(1);

    fs::remove_file(cluster.scratch.path("gate")).unwrap();
    run(cluster.hth_run(&["--resume"]).env("TEST_TYPE", "quick"))
        .exits(1)
        .says("failed before the run was resumed");
    assert_eq!(
        verdicts(&cluster.tree).join(", "),
        "S.Once: flaky, S.Waits: passed, check: failed, consume: passed, done: passed, fresh: passed, produce: passed, twin: failed, twin: passed, user: passed"
    );
    assert_eq!(cluster.scratch.lines("log"), ["done"]);
}

#[test]
fn a_task_that_is_killed_in_a_later_round_is_incomplete() {
    let cluster = Cluster::start(
        r#"add_test(t sh -c [[echo >>"$LOG"; test $(wc -l <"$LOG") != 2 || kill -KILL $SLURM_TASK_PID]])"#,
    );
    run(&mut cluster.hth_run(&["--slurm=1", "--repeat=3"])).exits(3).says("shard 1/1 is incomplete");
    run(&mut cluster.hth_run(&["--resume"])).exits(0).says("Total Tests: 1\n");
    assert_eq!(cluster.scratch.lines("log").len(), 5);
}

#[test]
fn a_failure_in_an_early_round_survives() {
    let cluster = Cluster::start(
        r#"add_test(t sh -c [[echo >>"$LOG"; case $(wc -l <"$LOG") in 1) sleep 0.1; false;; 2) sleep 1; kill $SLURM_TASK_PID;; esac]])"#,
    );
    run(&mut cluster.hth_run(&["--slurm=1", "--repeat=3"])).exits(1).says("incomplete");
    run(&mut cluster.hth_run(&["--resume"])).exits(1);
    assert_eq!(verdicts(&cluster.tree), ["t: flaky"]);
}

#[test]
fn two_resumes_at_once_run_a_missing_batch_once() {
    let cluster = Cluster::start(
        "foreach(n 1 2 0 3)\nadd_test(t${n} @CASES@ --gtest_filter=Suite.case${n})\nendforeach()
         set_tests_properties(t0 t3 PROPERTIES LABELS apart)",
    );
    let submitter = cluster.start_gated(&["--slurm=1", "--fold", "-j2"]);
    eventually("the first batch ends", || cluster.scratch.lines("log").len() == 2);
    cluster.cancel();
    ending(submitter).exits(3);

    fs::remove_file(cluster.scratch.path("gate")).unwrap();
    let resumes = [(); 2].map(|()| cluster.hth_run(&["--resume"]).stdout(Stdio::piped()).spawn().unwrap());
    for resume in resumes {
        ending(resume).exits(0).says("Test Suites: 2").says("Passed: 4");
    }
    assert_eq!(cluster.scratch.lines("log"), each_once(4));
}
