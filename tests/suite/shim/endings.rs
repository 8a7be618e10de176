//! Runs that hang, are stopped from outside, or cannot write.

use std::{
    fs,
    process::{Command, Stdio},
};

use crate::support::{
    HTH,
    conformance::{Bench, FRAMEWORKS, eventually, executable},
    hth, run, summary,
};

const HANGS: [&str; 3] = ["S.First=true", "S.Hangs=sleep 300 & echo $! $PPID >> pids; wait", "S.Last=true"];

fn all_have_ended(bench: &Bench) -> bool {
    let is_alive =
        |pid: &str| fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z"));
    let pids = bench.lines("pids").join(" ");
    !pids.is_empty() && !pids.split(' ').any(is_alive)
}

#[test]
fn a_timeout_ends_the_whole_process_tree() {
    let cases = ["S.Hangs=setsid sh -c 'sleep 300 & echo $$ $! >> pids; wait' & sleep 300", "S.Last=true"];
    let bench = Bench::new();
    run(&mut bench.script("gtest", &cases, &["--timeout", "1"])).exits(1).says("still running after 1 s");
    assert_eq!(bench.verdicts(), ["S.Hangs: timed-out", "S.Last: passed"]);
    assert!(all_have_ended(&bench));
}

#[test]
fn a_signal_keeps_what_has_finished_and_leaves_no_orphan() {
    for (framework, signal) in FRAMEWORKS.into_iter().zip(["-KILL", "-INT", "-TERM"]) {
        let bench = Bench::new();
        let mut shim = bench.script(framework, &HANGS, &[]).stdout(Stdio::null()).spawn().unwrap();
        let is_named =
            || run(hth().arg("summary").arg(bench.path("results"))).stdout.contains("reached S.Hangs");
        eventually("the hanging case is named", is_named);
        run(Command::new("sh").arg("-c").arg(format!("kill {signal} {}", shim.id()))).exits(0);
        assert_eq!(shim.wait().unwrap().code(), (signal != "-KILL").then_some(3));
        eventually("its processes end", || all_have_ended(&bench));
        assert!(bench.verdicts().contains(&"S.First: passed".to_owned()));
        run(hth().arg("summary").arg(bench.path("results"))).exits(3).says("S.Hangs");
    }
}

#[test]
fn ctests_own_timeout_keeps_what_has_finished() {
    let bench = Bench::new();
    let entry = format!("add_test(t {HTH} exec --results results -- {})", executable("gtest").display());
    bench.write("CTestTestfile.cmake", &entry);
    let mut ctest = Command::new("ctest");
    ctest.current_dir(bench.path("")).args(["--timeout", "3"]);
    run(ctest.env("CONFORMANCE_SCENARIO", "scripted").env("CONFORMANCE_SCRIPT", HANGS.join("\n")))
        .says("Timeout");
    eventually("its processes end", || all_have_ended(&bench));
    assert_eq!(bench.verdicts(), ["S.First: passed", "S.Hangs: not-run"]);
}

#[test]
fn results_that_cannot_be_written_are_not_a_pass() {
    // A limit on file size fails a write as a full disk does, and needs no privilege.
    let many: Vec<_> = (0..60).map(|index| format!("S.Case{index}=true")).collect();
    for script in [many.join("\n"), "S.Loud=yes | head -c 9000; true".to_owned()] {
        let bench = Bench::new();
        let mut shell = Command::new("sh");
        shell.current_dir(bench.path("")).args(["-c", "trap '' XFSZ; ulimit -f 4; exec \"$@\"", "sh"]);
        shell.args([HTH, "exec", "--results", "results", "--"]).arg(executable("gtest"));
        run(shell.env("CONFORMANCE_SCENARIO", "scripted").env("CONFORMANCE_SCRIPT", script))
            .exits(3)
            .says("cannot write");
        assert_eq!(summary(&bench.path("results"))["status"], 3);
    }
}

#[test]
fn two_runs_in_one_directory_do_not_mix() {
    let bench = Bench::new();
    let waits = "S.Slow=touch started; until [ -e go ]; do sleep 0.02; done; false";
    let mut slow = bench.script("gtest", &[waits], &[]).stdout(Stdio::null()).spawn().unwrap();
    eventually("the first run starts", || bench.path("started").exists());
    run(&mut bench.script("gtest", &["S.Quick=true"], &[])).exits(0).omits("S.Slow");
    bench.write("go", "");
    assert_eq!(slow.wait().unwrap().code(), Some(1));
    assert_eq!(bench.verdicts(), ["S.Quick: passed"]);
}

#[test]
fn a_plain_program_is_judged_by_its_exit_status_alone() {
    for (script, status, verdict) in [
        ("echo 0 FAILED", 0, "passed"),
        ("echo PASSED; exit 1", 1, "failed"),
        ("kill -KILL $$", 1, "crashed"),
        ("sleep 300", 1, "timed-out"),
        ("echo HIP_SKIP_THIS_TEST", 77, "skipped"),
        ("echo HIP_SKIP_THIS_TEST; exit 1", 1, "failed"),
    ] {
        let bench = Bench::new();
        run(bench.exec(&["--name", "plain", "--timeout", "1"]).args(["sh", "-c", script])).exits(status);
        assert_eq!(bench.verdicts(), [format!("plain: {verdict}")]);
    }
}

#[test]
fn an_executable_that_is_missing_or_quits_early_is_not_green() {
    let bench = Bench::new();
    run(bench.exec(&[]).arg("./unbuilt")).exits(1).says("cannot start ./unbuilt").says("Crashed/Error: 1");
    for flags in [&["--framework=gtest"][..], &["--framework=catch2", "--filter=*"]] {
        run(bench.exec(flags).args(["sh", "-c", "echo No HIP devices available"]))
            .exits(3)
            .says("No HIP devices");
    }
    run(bench.exec(&["--framework=catch2"]).args(["sh", "-c", "echo HIP_SKIP_THIS_TEST"])).exits(77);
}
