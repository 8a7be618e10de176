//! A stop that reaches a test before it reaches us, as Slurm's does, is not that test's fault.

use std::{
    fs,
    process::{Command, Stdio},
};

use crate::support::{
    HTH,
    conformance::{Bench, FRAMEWORKS, eventually},
    hth, python_path, run, verdicts,
};

/// Writes its own process ID and its parent's.
const WAITS: &str = "echo $$ $PPID > ids.tmp; mv ids.tmp ids; exec sleep 300";

/// Once the test waits, signals the `victim`th ID in `ids` and then, a moment later, the command.
fn stop(bench: &Bench, command: &mut Command, signal: &str, victim: usize) -> Option<i32> {
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    eventually("the test waits", || bench.path("ids").exists());
    let victim = bench.lines("ids")[0].split(' ').nth(victim).unwrap().to_owned();
    let script = format!("kill -{signal} {victim}; sleep 0.05; kill -{signal} {}", child.id());
    run(Command::new("sh").args(["-c", &script]));
    child.wait().unwrap().code()
}

#[test]
fn a_case_is_not_blamed_in_any_framework() {
    for framework in FRAMEWORKS {
        for (signal, status) in [("TERM", Some(1)), ("HUP", Some(1)), ("KILL", None)] {
            let bench = Bench::new();
            let cases = ["S.Red=false".to_owned(), "S.Green=true".to_owned(), format!("S.Waits={WAITS}")];
            let ended = stop(&bench, &mut bench.script(framework, &cases, &[]), signal, 1);
            assert_eq!(ended, status, "{framework} {signal}");
            let expected = ["S.Green: passed", "S.Red: failed", "S.Waits: not-run"];
            assert_eq!(bench.verdicts(), expected, "{framework} {signal}");
        }
    }
}

#[test]
fn nor_is_a_command_behind_a_shell_or_a_case_of_pytest() {
    let bench = Bench::new();
    bench.write("waits.sh", WAITS);
    let mut wrapped = bench.exec(&["--name", "plain"]);
    assert_eq!(stop(&bench, wrapped.args(["sh", "-c", "sh waits.sh; exit $?"]), "TERM", 0), Some(3));

    fs::remove_file(bench.path("ids")).unwrap();
    bench.write("test_it.py", "import subprocess\ndef test_waits(): subprocess.run(['sh', 'waits.sh'])\n");
    let mut pytest = bench.exec(&[]);
    assert_eq!(stop(&bench, pytest.arg("pytest").env("PATH", python_path()), "TERM", 1), Some(3));
    assert_eq!(bench.verdicts(), ["test_it.py::test_waits: not-run"]);
}

#[test]
fn nor_is_a_test_that_ctest_judges() {
    for signal in ["INT", "TERM", "HUP"] {
        let bench = Bench::new();
        bench.write("CTestTestfile.cmake", &format!("add_test(waits sh -c [[{WAITS}]])"));
        assert_eq!(stop(&bench, hth().args(["run", "-B"]).arg(bench.path("")), signal, 0), Some(3));
        assert_eq!(verdicts(&bench.path("")), ["waits: not-run"], "{signal}");
    }
}

#[test]
fn a_case_that_alone_gets_the_signal_has_crashed() {
    let bench = Bench::new();
    let entry = format!("add_test(shimmed {HTH} exec --name shimmed -- sh -c [[kill $$]])");
    bench.write("CTestTestfile.cmake", &format!("add_test(plain sh -c [[kill $$]])\n{entry}"));
    run(hth().args(["run", "-j2", "-B"]).arg(bench.path(""))).exits(1);
    assert_eq!(verdicts(&bench.path("")), ["plain: crashed", "shimmed: crashed"]);
}
