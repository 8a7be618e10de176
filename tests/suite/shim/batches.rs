//! How many processes an entry costs.

use std::{collections::HashSet, path::PathBuf, process::Command};

use crate::support::{
    conformance::{Bench, FRAMEWORKS},
    repository, run, shared_build,
};

/// Cases that each note their process, and then run `command`.
fn noting(count: usize, command: &str) -> Vec<String> {
    (0..count).map(|index| format!("S.Case{index:02}=echo $PPID >> processes; {command}")).collect()
}

fn processes(bench: &Bench) -> usize {
    bench.lines("processes").into_iter().collect::<HashSet<_>>().len()
}

fn count(bench: &Bench, verdict: &str) -> usize {
    bench.verdicts().iter().filter(|line| line.ends_with(verdict)).count()
}

#[test]
fn green_cases_share_one_process_unless_isolated() {
    for framework in FRAMEWORKS {
        for (flags, expected) in [(&[][..], 1), (&["--isolation", "case"], 5)] {
            let bench = Bench::new();
            run(&mut bench.script(framework, &noting(5, "true"), flags)).exits(0);
            assert_eq!((processes(&bench), bench.lines("processes").len()), (expected, 5), "{framework}");
        }
    }
}

#[test]
fn when_every_case_fails_each_costs_one_process() {
    let bench = Bench::new();
    run(&mut bench.script("gtest", &noting(20, "false"), &[])).exits(1);
    assert_eq!((processes(&bench), count(&bench, "failed")), (20, 20));
}

#[test]
fn cases_never_overlap_by_default() {
    let mut cases = noting(6, "mkdir lock || echo $PPID >> overlaps; sleep 0.02; rmdir lock");
    cases[2] += "; false";
    let bench = Bench::new();
    run(&mut bench.script("gtest", &cases, &[])).exits(1);
    assert_eq!((bench.lines("overlaps").len(), count(&bench, "passed")), (0, 5));
}

#[test]
fn slow_cases_are_spread_over_the_jobs_with_or_without_history() {
    // Each waits for the other, and so passes only if they run at once.
    let meet = |me, other| format!("S.{me}=touch {me}; until [ -e {other} ]; do sleep 0.05; done; sleep 1.3");
    let bench = Bench::new();
    for _ in 0..2 {
        run(&mut bench.script(
            "gtest",
            &[meet("A", "B"), meet("B", "A")],
            &["--jobs", "2", "--timeout", "20"],
        ))
        .exits(0);
        assert_eq!(bench.verdicts(), ["S.A: passed", "S.B: passed"]);
        ["A", "B"].into_iter().for_each(|file| std::fs::remove_file(bench.path(file)).unwrap());
    }
    assert!(bench.path("results/history/conformance_gtest.json").exists());
}

fn workload(name: &str, libraries: &[&str]) -> PathBuf {
    let build = shared_build("load", |build| {
        if !build.join(name).exists() {
            let source = repository().join(format!("benches/workloads/{name}.cc"));
            run(Command::new("c++").current_dir(build).arg(source).args(libraries).args(["-o", name]))
                .exits(0);
        }
    });
    build.join(name)
}

fn load(bench: &Bench, flags: &[&str], cases: usize, poison: usize) -> Command {
    let mut command = bench.exec(flags);
    command.arg(workload("load_gtest", &["-lgtest_main", "-lgtest"])).env("LOAD_LOG", bench.path("load.log"));
    command.env("LOAD_CASES", cases.to_string()).env("LOAD_POISON", poison.to_string());
    command
}

#[test]
fn a_device_fault_among_thousands_costs_its_own_case_and_two_start_ups() {
    for (flags, start_ups) in [(&[][..], 3), (&["--filter=-*4999"], 3)] {
        let bench = Bench::new();
        run(&mut load(&bench, flags, 5000, 1234)).exits(1);
        let total = if flags.is_empty() { 5000 } else { 4999 };
        assert_eq!((count(&bench, "failed"), count(&bench, "passed")), (1, total - 1));
        let log = bench.lines("load.log");
        assert_eq!(
            (log.iter().filter(|line| *line == "start").count(), log.len()),
            (start_ups, start_ups + total + 1)
        );
    }
}

#[test]
fn the_entrys_own_filter_still_holds_after_a_fault() {
    let bench = Bench::new();
    run(load(&bench, &[], 3000, 20).arg("--gtest_filter=-*7")).exits(1);
    assert_eq!((count(&bench, "failed"), count(&bench, "passed")), (1, 2699));
    assert!(!bench.lines("load.log").iter().any(|line| line.ends_with('7')));
}

#[test]
fn a_catch2_selection_of_any_size_is_one_process_and_a_fault_adds_two() {
    for (poison, status, expected_start_ups) in [("-1", 0, 1), ("20", 1, 3)] {
        let bench = Bench::new();
        let mut command = bench.exec(&["--filter=-Absent"]);
        command.arg(workload("load_catch2", &["-lCatch2WithMain"])).arg("[load]~*_0007*");
        command.envs([("LOAD_CASES", "2000"), ("LOAD_POISON", poison)]);
        run(command.env("LOAD_LOG", bench.path("load.log"))).exits(status);
        let (start_ups, cases): (Vec<_>, Vec<_>) =
            bench.lines("load.log").into_iter().partition(|line| line == "start");
        assert_eq!((start_ups.len(), count(&bench, "passed")), (expected_start_ups, 1900 - status as usize));
        assert!(!cases.iter().any(|case| (700..800).contains(&case.parse().unwrap())));
        assert!(status == 1 || cases.len() == 1900);
    }
}
