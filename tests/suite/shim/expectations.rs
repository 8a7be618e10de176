//! Engines, disabled lists, known failures and reference output.

use crate::support::{conformance::Bench, hth, run};

#[test]
fn an_engine_must_pass_a_case() {
    let bench = Bench::new();
    let pinned = ["--engine", "MIOPEN_ENGINE"];
    run(&mut bench.scenario("gtest", "pass_and_skip", &pinned)).exits(0);
    for scenario in ["all_skipped", "environment_skips", "no_cases"] {
        run(&mut bench.scenario("gtest", scenario, &pinned))
            .exits(1)
            .says("no case passed on the engine MIOPEN_ENGINE");
    }
}

#[test]
fn disabled_cases_do_not_run() {
    let bench = Bench::new();
    bench.write("list", "\u{feff}{\"DisabledTests\": [\r\n#if defined gfx90a\r\n\"S.Bad*\",\r\n#else\r\n\"*\"\r\n#endif\r\n]}");
    let cases = ["S.Bad=touch ran; false", "S.Good=true"];
    let flags = |arch| ["--disabled-list=list", "--engine=E", "--built-for", arch];
    run(&mut bench.script("catch2", &cases, &flags("gfx90a:xnack+"))).exits(0);
    assert_eq!(bench.verdicts(), ["S.Bad: disabled", "S.Good: passed"]);
    run(&mut bench.script("catch2", &cases, &flags("gfx942"))).exits(77).says("on a disabled list");
    assert!(!bench.path("ran").exists());
}

#[test]
fn a_missing_or_broken_list_is_an_error_that_the_summary_keeps() {
    let bench = Bench::new();
    bench.write("broken", "S.A\n#endif\n");
    for (list, message) in [("absent", "cannot read absent"), ("broken", "broken:2: #endif has no #if")] {
        run(&mut bench.script("gtest", &["S.A=true"], &["--disabled-list", list])).exits(2).says(message);
        run(hth().arg("summary").arg(bench.path("results"))).exits(1).says(message);
    }
}

#[test]
fn a_known_failure_is_expected_and_its_pass_is_red() {
    let bench = Bench::new();
    bench.write("known", "S.Crashes\n#if defined hip-7\nS.Fixed\n#endif\n");
    let cases = ["S.Fixed=true", "S.Crashes=kill -SEGV $PPID", "S.Last=true"];
    run(&mut bench.script("gtest", &cases, &["--known-failures=known", "--variant=hip-6"])).exits(0);
    assert_eq!(bench.verdicts(), ["S.Crashes: expected-failure", "S.Fixed: passed", "S.Last: passed"]);
    run(&mut bench.script("gtest", &cases, &["--known-failures=known", "--variant=hip-7"]))
        .exits(1)
        .says("remove it from known:3");
}

#[test]
fn reference_output_covers_both_streams_and_the_exit_status() {
    let bench = Bench::new();
    for (reference, script, status, says) in [
        ("a\nb\nexit 0\n", "echo a; echo b >&2", 0, "Passed: 1"),
        ("\u{feff}a\r\nexit 3\r\n\r\n", "echo a; exit 3", 0, "Passed: 1"),
        ("aexit 0", "printf a", 0, "Passed: 1"),
        ("a\n", "echo a", 0, "Passed: 1"),
        ("a\n", "echo a; exit 1", 1, "-exit 0\n  +exit 1"),
        ("a\nb\nexit 0\n", "echo a; echo c", 1, "-b\n  +c"),
        ("a\nexit 0\n", "echo a; kill -SEGV $$", 1, "+exit 139"),
        ("y\nexit 0\n", "yes | head -c 9000000", 1, "Failed: 1"),
    ] {
        bench.write("expected", reference);
        run(bench.exec(&["--reference-output=expected"]).args(["sh", "-c", script])).exits(status).says(says);
    }
}

#[test]
fn a_known_failure_hides_no_fault_at_the_end_of_a_process() {
    let bench = Bench::new();
    bench.write("known", "S.Known");
    // As a leak check would, the launcher fails a process after its last case if an earlier case leaked.
    let checker = r#"--launcher=rm -f leak; "$0" "$@" && test ! -e leak"#;
    let flags = ["--known-failures=known", "--launcher=sh", "--launcher=-c", checker];
    let cases = ["S.Leaks=touch leak", "S.Known=false", "S.Last=true"];
    run(&mut bench.script("gtest", &cases, &flags)).exits(1).says("after its last case");
}
