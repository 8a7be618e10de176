use std::{fs, process::Stdio, thread, time::Duration};

use super::{Machine, eventually};
use crate::support::verdicts;

fn with_faults() -> Machine {
    let machine = Machine::new();
    machine.put("faults.exe", "bin");
    machine
}

fn wait_until_still(machine: &Machine) {
    let beats = || fs::metadata(machine.at("beats")).unwrap().len();
    eventually("the beats stop", || {
        let before = beats();
        thread::sleep(Duration::from_millis(500));
        beats() == before
    });
    assert!(beats() < 1000, "the grandchild ran to its own end");
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn an_exception_has_a_name() {
    let machine = with_faults();
    machine.exec(&["--", "bin/faults", "null"]).exits(1).says("0xC0000005 (STATUS_ACCESS_VIOLATION)");
    assert_eq!(verdicts(&machine.at("results")), ["faults: crashed"]);
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn a_timeout_ends_the_whole_tree() {
    let machine = with_faults();
    machine.exec(&["--timeout=2", "--", "bin/faults.exe", "grandchild", "beats"]).exits(1).says("TIMED-OUT");
    wait_until_still(&machine);
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn the_tree_ends_when_the_shim_is_killed() {
    let machine = with_faults();
    let mut shim = machine.exec_command(&["--", "bin/faults.exe", "grandchild", "beats"]);
    let mut shim = shim.stdout(Stdio::null()).spawn().unwrap();
    eventually("the grandchild runs", || machine.at("beats").exists());
    shim.kill().and_then(|()| shim.wait()).unwrap();
    wait_until_still(&machine);
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn a_dialog_of_the_c_runtime_is_a_crash() {
    let machine = with_faults();
    machine
        .exec(&["--timeout=20", "--", "bin/faults.exe", "dialog"])
        .exits(1)
        .says("CRASHED")
        .says("error dialog");
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn a_missing_dll_is_named_with_the_dll_that_imports_it() {
    let machine = Machine::new();
    machine.put("uses_engine.exe", "bin");
    machine.put("engine.dll", "engines");
    machine.put("kernels.dll", "kernels");
    let missing =
        |dll: &str, importer: &str| format!("{dll} is missing; {} imports it", machine.path(importer));
    let listing = machine.exec(&["--framework=gtest", "--filter=A*", "--", "bin/uses_engine.exe"]);
    listing.exits(1).says("STATUS_DLL_NOT_FOUND").says(&missing("engine.dll", "bin/uses_engine.exe"));
    let running = machine.exec(&["--extra-bin=engines", "--", "bin/uses_engine.exe"]);
    running.exits(1).says(&missing("kernels.dll", "engines/engine.dll"));
    machine
        .exec(&["--extra-bin=engines", "--extra-bin", &machine.path("kernels"), "--", "bin/uses_engine.exe"])
        .exits(0);
}
