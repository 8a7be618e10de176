//! What a person is shown of a red case.

use std::{fs, process::Command};

use crate::support::{
    conformance::{Bench, FRAMEWORKS},
    hth, run,
};

#[test]
fn a_red_case_shows_its_own_failure_output_log_and_command() {
    let cases = [
        "S.RedFirst=echo one; false",
        "S.Green=echo two",
        "S.It's \"red\"=echo three $MODE; false",
        "S.Last=echo four",
    ];
    for framework in FRAMEWORKS {
        let bench = Bench::new();
        run(bench.script(framework, &cases, &["--env=MODE=a b"]).env("TOKEN", "hunter2"))
            .exits(1)
            .omits("hunter2");
        for (name, own) in [("S.RedFirst", "one"), ("S.It's \"red\"", "three a b")] {
            let case = bench.case(name);
            let text = |key: &str| case[key].as_str().unwrap_or_else(|| panic!("no {key} in {case}"));
            let printed = |output: &str| {
                ["one", "two", "three a b", "four"]
                    .map(|line| output.lines().any(|seen| seen == line) == (line == own))
            };
            assert!(text("message").contains("condition") && text("file").ends_with("_adapter.cc"), "{case}");
            assert_eq!(printed(text("output")), [true; 4], "{case}");
            assert!(fs::read_to_string(text("log")).unwrap().contains(own));
            let mut again = Command::new("sh");
            again
                .args(["-c", text("reproduce")])
                .env("CONFORMANCE_SCENARIO", "scripted")
                .env("CONFORMANCE_SCRIPT", cases.join("\n"));
            assert_eq!(printed(&run(&mut again).exits(1).stdout), [true; 4], "{case}");
        }
    }
}

#[test]
fn a_flaky_case_names_its_poisoner() {
    let mut cases: Vec<_> = (0..24).map(|index| format!("S.Case{index:02}=true")).collect();
    cases[5] = "S.Poisoner=touch error$PPID".into();
    cases[22] = "S.Victim=[ ! -e error$PPID ]".into();
    for framework in FRAMEWORKS {
        let bench = Bench::new();
        run(&mut bench.script(framework, &cases, &[]))
            .exits(1)
            .says("poisoned by: S.Poisoner")
            .says("Flaky: 1");
        let reproduce = bench.case("S.Victim")["reproduce"].to_string();
        assert!(reproduce.contains("S.Poisoner") && !reproduce.contains("S.Case"), "{reproduce}");
    }
}

#[test]
fn large_output_goes_to_the_log_and_not_the_console() {
    let bench = Bench::new();
    let ran = run(&mut bench.script("gtest", &["S.Loud=yes | head -c 20000000; echo the end; false"], &[]));
    assert!(ran.exits(1).says("the end").stdout.len() < 10_000);
    assert!(fs::metadata(bench.case("S.Loud")["log"].as_str().unwrap()).unwrap().len() > 20_000_000);
}

#[test]
fn the_summary_keeps_the_layout_of_llvms_bots() {
    let bench = Bench::new();
    for (name, variant, scenario) in [
        ("a-hip-6", "hip-6", "pass_fail_skip"),
        ("a-hip-7", "hip-7", "pass_and_fail"),
        ("b", "hip-7", "crash_after_main"),
        ("c", "hip-7", "abort"),
    ] {
        run(bench.scenario("gtest", scenario, &["--name", name, "--variant", variant]).env("HTH_RUN", "one"))
            .exits(1)
            .omits("Detailed");
    }
    let summary = run(hth().arg("summary").arg(bench.path("results")));
    insta::assert_snapshot!(summary.exits(1).stdout[summary.stdout.find("\n=====").unwrap()..]);
}

#[test]
fn verdicts_that_differ_between_variants_are_tabled() {
    let bench = Bench::new();
    for (variant, command) in [("hip-6.1.0", "true"), ("hip-7", "false")] {
        let flags = ["--name", &format!("gemm-{variant}"), "--variant", variant];
        run(bench
            .script("gtest", &["S.Same=true".to_owned(), format!("S.Differs={command}")], &flags)
            .env("HTH_RUN", "one"));
    }
    let table = "variants:\n  hip-6.1.0  hip-7   case\n  passed     failed  S.Differs [gemm]\n\n====";
    run(hth().arg("summary").arg(bench.path("results"))).exits(1).says(table);
}
