use std::{
    path::Path,
    process::{Command, Stdio},
};

use super::{Machine, eventually, hth_exe, windows_path};
use crate::support::{run, summary, verdicts};

const TEST: &str = "bin/conformance_gtest.exe";
const SCENARIO: [(&str, &str); 2] = [("CONFORMANCE_SCENARIO", "stops_half_way"), ("CONFORMANCE_STATE", ".")];

fn machine() -> Machine {
    let machine = Machine::new();
    machine.put("conformance_gtest.exe", "bin");
    machine.put("faults.exe", "bin");
    machine
}

/// Wine turns SIGINT into Ctrl-C.
fn signal_half_way(machine: &Machine, command: &mut Command, signal: &str) -> Option<i32> {
    let mut hth = command.envs(SCENARIO).stdout(Stdio::null()).spawn().unwrap();
    let journals = format!("{}/results/runs/*/*.jsonl", machine.root.display());
    let names_slow_case = |journal: &Path| std::fs::read_to_string(journal).unwrap().contains("Late.Hangs");
    eventually("the slow case is journalled", || {
        glob::glob(&journals).unwrap().flatten().any(|journal| names_slow_case(&journal))
    });
    run(Command::new("kill").args([signal, &hth.id().to_string()])).exits(0);
    hth.wait().unwrap().code()
}

fn assert_keeps_finished_cases_and_no_process(machine: &Machine, error: &str) {
    let mut judged = verdicts(&machine.at("results"));
    judged.retain(|line| !line.ends_with(": not-run"));
    assert_eq!(judged, ["Early.Passes: passed", "Early.Skips: skipped"]);
    let errors = summary(&machine.at("results"))["errors"].to_string();
    assert!(errors.contains(error), "{errors}");

    // A running executable cannot be written. Left alone, its case would hang for a minute.
    let is_free = || run(machine.wine("bin/faults.exe").args(["write", TEST])).status == 0;
    assert!((0..20).any(|_| is_free()), "the test process is still there");
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn a_killed_shim_has_journalled_the_finished_gtest_cases() {
    let machine = machine();
    signal_half_way(&machine, &mut machine.exec_command(&["--", TEST]), "-KILL");
    assert_keeps_finished_cases_and_no_process(&machine, "it had reached Late.Hangs");
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn ctrl_c_stops_the_shim() {
    let machine = machine();
    assert_eq!(signal_half_way(&machine, &mut machine.exec_command(&["--", TEST]), "-INT"), Some(3));
    assert_keeps_finished_cases_and_no_process(&machine, "interrupted by Ctrl-C");
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn ctrl_c_stops_a_run_with_ctest_and_its_shims() {
    let machine = machine();
    machine.write("CTestTestfile.cmake", format!("add_test(t {TEST})\n"));
    let mut command = machine.tool_command("hth", &["run", "--cases", "--results=results"]);
    assert_eq!(signal_half_way(&machine, &mut command, "-INT"), Some(3));
    assert_keeps_finished_cases_and_no_process(&machine, "the run was stopped by Ctrl-C");
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn ctrl_break_is_no_crash_of_the_running_case() {
    let machine = machine();
    let mut console = machine.wine("bin/faults.exe");
    console.args(["break", "seen", "--", &windows_path(&hth_exe()), "exec", "--results=results", "--", TEST]);
    run(console.envs(SCENARIO)).exits(3);
    assert_keeps_finished_cases_and_no_process(&machine, "interrupted by Ctrl-C or Ctrl-Break");
}
