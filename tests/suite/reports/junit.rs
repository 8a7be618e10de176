use std::{path::PathBuf, process::Command};

use super::*;
use crate::support::tool;

fn validated(results: &Results, status: i32) -> PathBuf {
    let file = results.file("junit.xml", &results.report("junit").exits(status).stdout);
    let schema = tool("junit-schema/junit-10.xsd");
    run(Command::new("xmllint").args(["--noout", "--nonet", "--schema"]).arg(schema).arg(&file)).exits(0);
    file
}

fn query(file: &Path, xpath: &str) -> String {
    let mut command = Command::new("xmllint");
    run(command.args(["--xpath", &format!("string({xpath})")]).arg(file)).exits(0).stdout.trim_end().into()
}

#[test]
fn has_a_row_for_each_case_and_each_entry_error() {
    let results = Results::of_every_kind();
    let file = validated(&results, 1);
    assert_eq!(query(&file, "count(//testcase)"), "12");
    assert_eq!(query(&file, "/testsuites/@tests"), "12");
    for (element, attribute, count) in [("failure", "failures", "3"), ("error", "errors", "5")] {
        assert_eq!(query(&file, &format!("count(//{element})")), count);
        assert_eq!(query(&file, &format!("/testsuites/@{attribute}")), count);
    }
    assert_eq!(query(&file, "//testsuite[@name='kinds']/@skipped"), "3");
    assert_eq!(query(&file, "//testcase[@name='is passed']/@time"), "0.250");
    assert_eq!(query(&file, "//testcase[@name='is blocked']/error/@type"), "blocked");
    assert_eq!(query(&file, "//testcase[@classname='loader']/error/@message"), "libamdhip64.so.6 is missing");
}

#[test]
fn keeps_names_and_output_as_text() {
    let results = Results::of_every_kind();
    let file = validated(&results, 1);
    for attribute in ["@name", "@classname", "failure/@message"] {
        assert_eq!(query(&file, &format!("//testcase[@time='1.500']/{attribute}")), HOSTILE);
    }
    let body = query(&file, "//testcase[@time='1.500']/failure");
    assert!(body.starts_with("at /build/machine/src/gemm.cc:12\n"), "{body}");
    assert!(body.ends_with(&format!("| \\u{{1b}}[31mred\\u{{0}}\n| ```\n| {HOSTILE}")), "{body}");
}

#[test]
fn a_run_in_which_nothing_passed_is_not_green() {
    let results = Results::new();
    results.entry(named("no gpu"), [case("kernel", Verdict::Skipped, 0.0)]);
    assert_eq!(query(&validated(&results, 3), "/testsuites/@errors"), "1");
    results.entry(named("host"), [case("parser", Verdict::Passed, 0.0)]);
    assert_eq!(query(&validated(&results, 0), "/testsuites/@errors"), "0");
}
