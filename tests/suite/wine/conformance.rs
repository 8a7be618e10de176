use std::process::Command;

use super::{Machine, built, hth_exe};
use crate::support::{repository, run, verdicts};

fn score(truth: &str, framework: &str) {
    let mut scorer = Command::new("python3");
    scorer.arg(repository().join("tests/conformance/score.py")).args([
        "--emulator",
        "wine",
        "--only",
        framework,
    ]);
    scorer
        .arg("--truth")
        .arg(repository().join(truth))
        .arg("--hth")
        .arg(hth_exe())
        .arg("--build")
        .arg(built("programs"));
    run(&mut scorer).exits(0).says("right, 0 false green");
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn gtest() {
    score("tests/conformance/truth.json", "gtest");
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn gtest_where_only_the_stream_would_tell() {
    score("tests/windows/truth.json", "gtest");
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn catch2() {
    score("tests/conformance/truth.json", "catch2");
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn doctest() {
    score("tests/conformance/truth.json", "doctest");
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn names_and_results_may_be_outside_the_code_page() {
    let machine = Machine::new();
    for framework in ["gtest", "catch2", "doctest"] {
        let results = format!("Größe 行列/{framework}");
        let mut command = machine.wine(hth_exe());
        command.args(["exec", "--results", &results, "--filter=-*Größe", "--"]);
        command
            .arg(built(&format!("programs/conformance_{framework}.exe")))
            .env("CONFORMANCE_SCENARIO", "names_non_ascii");
        run(&mut command).exits(1).says("Name.行列");
        assert_eq!(
            verdicts(&machine.at(&results)),
            ["First.Aborts: crashed", "Name.行列: failed"],
            "{framework}"
        );
    }
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn a_gtest_failure_has_its_place_message_and_command() {
    let machine = Machine::new();
    machine.put("conformance_gtest.exe", "bin");
    let ran = machine.exec(&["--env=CONFORMANCE_SCENARIO=pass_and_fail", "--", "bin/conformance_gtest.exe"]);
    ran.exits(1).says("gtest_adapter.cc:7\n  Value of: condition\n").says("  | Expected: true\n");
    ran.says("${env:CONFORMANCE_SCENARIO}='pass_and_fail'; & '").says("'--gtest_filter=Plain.Fails'");
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn a_gtest_entry_gets_the_xml_report_that_it_asks_for() {
    let machine = Machine::new();
    machine.put("conformance_gtest.exe", "bin");
    let exec = |output: &str| {
        let flag = format!("--gtest_output={output}");
        machine.exec(&["--env=CONFORMANCE_SCENARIO=all_pass", "--", "bin/conformance_gtest.exe", &flag])
    };
    for (output, file) in
        [("xml", "test_detail.xml"), ("xml:a/b.xml", "a/b.xml"), (r"xml:c\", "c/conformance_gtest.xml")]
    {
        exec(output).exits(0);
        assert_eq!(std::fs::read_to_string(machine.at(file)).unwrap().matches("<testcase ").count(), 2);
    }
    exec("xml:bin").exits(1).says("cannot write bin").says("Passed: 2");
}
