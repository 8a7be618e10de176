use std::process::Command;

use super::{Machine, built};
use crate::support::{run, summary};

#[test]
#[ignore = "needs scripts/test-windows"]
fn a_selection_may_be_longer_than_a_command_line() {
    let machine = Machine::new();
    // doctest ignores an option that it does not know, and its names must leave room for this one.
    let long_option = format!("--own={}", "x".repeat(12_000));
    for (framework, args) in [("gtest", None), ("catch2", None), ("doctest", Some(&long_option))] {
        let mut command = machine.exec_command(&["--filter=*Odd", "--"]);
        command.arg(built(&format!("programs/conformance_{framework}.exe"))).args(args);
        run(command.env("CONFORMANCE_SCENARIO", "names_beyond_the_command_line"))
            .exits(0)
            .says("Total Tests: 200\n  Passed: 200\n");
    }
}

/// PowerShell runs on the host, so it is given Wine's drive, and Wine to start the executable.
#[test]
#[ignore = "needs scripts/test-windows"]
fn powershell_repeats_a_failure_with_the_command_from_the_report() {
    let machine = Machine::new();
    let directory = "it's [a] $dir `x";
    for (framework, failure) in [
        ("gtest", "1 FAILED TEST"),
        ("catch2", "test cases: 1 | 1 failed"),
        ("doctest", "test cases: 1 | 0 passed | 1 failed"),
    ] {
        let name = format!("conformance_{framework}.exe");
        machine.put(&name, directory);
        let mut command = machine.exec_command(&[
            "--env=CONFORMANCE_SCENARIO=name_in_shell_syntax",
            "--",
            &format!("./{name}"),
        ]);
        run(command.current_dir(machine.at(directory))).exits(1);
        let report = summary(&machine.at(directory).join("results"));
        let cases = report["cases"].as_array().unwrap();
        let pasted = cases.iter().find_map(|case| case["reproduce"].as_str()).unwrap();

        let script =
            format!("New-PSDrive Z FileSystem / >$null; {}", pasted.replacen("; & ", "; & wine ", 1));
        machine.write("pasted.ps1", script);
        let mut powershell = Command::new(built("powershell/bin/pwsh"));
        powershell.args(["-NoProfile", "-File"]).arg(machine.at("pasted.ps1"));
        powershell.envs([
            ("POWERSHELL_TELEMETRY_OPTOUT", "1"),
            ("POWERSHELL_UPDATECHECK", "Off"),
            ("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1"),
        ]);
        run(&mut powershell).says(failure);
    }
}
