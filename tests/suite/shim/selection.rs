use crate::support::{
    conformance::{Bench, FRAMEWORKS, build, executable},
    run, tool,
};

const CASES: [&str; 5] = ["A.One=true", "B.One=false", "A.Two=true", "A.Slow=false", "C.One=true"];

#[test]
fn one_filter_syntax_serves_every_framework() {
    for framework in FRAMEWORKS {
        let bench = Bench::new();
        run(&mut bench.script(framework, &CASES, &["--filter", "A.*:C.On?:D.*-*.Slow"]))
            .exits(0)
            .says("the pattern D.* matches no case");
        assert_eq!(bench.verdicts(), ["A.One: passed", "A.Two: passed", "C.One: passed"], "{framework}");
        run(&mut bench.script(framework, &CASES, &["--filter", "Typo.*"]))
            .exits(3)
            .says("Typo.* selects none of 5 cases");
    }
}

#[test]
fn the_entrys_own_selection_is_kept() {
    for (framework, selection, typo) in [
        ("gtest", "--gtest_filter=A.Slow:*.One", "--gtest_filter=Typo"),
        ("catch2", "A.Slow,*.One", "Typo"),
        ("doctest", "-tc=A.Slow,*.One", "-tc=Typo"),
    ] {
        let bench = Bench::new();
        run(bench.script(framework, &CASES, &[]).arg(selection)).exits(1);
        assert_eq!(
            bench.verdicts(),
            ["A.One: passed", "A.Slow: failed", "B.One: failed", "C.One: passed"],
            "{framework}"
        );
        run(bench.script(framework, &CASES, &[]).arg(typo)).exits(3);
    }
}

#[test]
fn an_idle_pattern_in_the_entrys_own_filter_is_named() {
    let bench = Bench::new();
    for (filter, status) in [("C.*:Typo.*", 0), ("B.*:Typo.*", 1)] {
        let ran = run(bench.script("gtest", &CASES, &[]).arg(format!("--gtest_filter={filter}")));
        ran.exits(status)
            .says("the pattern Typo.* matches no case")
            .omits(&format!("pattern {}", &filter[..3]));
    }
}

#[test]
fn tags_select_catch2_cases() {
    let bench = Bench::new();
    run(&mut bench.scenario("catch2", "hidden", &["--tags=[stress]"])).exits(1);
    assert_eq!(bench.verdicts(), ["Hidden.DottedTag: failed"]);
    run(&mut bench.scenario("catch2", "hidden", &["--tags=[other]"]))
        .exits(77)
        .says("no case matches [other]");
}

#[test]
fn each_case_is_in_one_shard() {
    for framework in FRAMEWORKS {
        let (bench, mut all) = (Bench::new(), Vec::new());
        for shard in ["1/2", "2/2"] {
            run(&mut bench.script(framework, &CASES, &["--shard", shard]));
            all.extend(bench.verdicts());
        }
        all.sort();
        assert_eq!(
            all,
            ["A.One: passed", "A.Slow: failed", "A.Two: passed", "B.One: failed", "C.One: passed"]
        );
    }
}

#[test]
fn an_executable_behind_a_wrapper_gets_the_same_verdicts() {
    for framework in FRAMEWORKS {
        let (bench, named) = (Bench::new(), format!("--framework={framework}"));
        bench.write("wrap.sh", "exec \"$EXE\" \"$@\"");
        let executable = executable(framework);
        let path = executable.to_str().unwrap();
        for (flags, command) in [
            (&[][..], &["cmake", "-E", "env", "A=1", path][..]),
            (&[], &["env", "A=1", path]),
            (&[&*named], &["timeout", "-s", "KILL", "60", path]),
            (&[&*named], &["sh", "wrap.sh"]),
        ] {
            let mut exec = bench.exec(flags);
            exec.env("CONFORMANCE_SCENARIO", "scripted").env("CONFORMANCE_SCRIPT", CASES[..3].join("\n"));
            run(exec.env("EXE", path).args(command)).exits(1).omits("Crashed/Error");
            assert_eq!(bench.verdicts(), ["A.One: passed", "A.Two: passed", "B.One: failed"], "{command:?}");
        }
    }
}

#[test]
fn a_shard_declared_in_googletests_variables_is_not_sharded_again() {
    let (bench, mut all) = (Bench::new(), Vec::new());
    for index in ["--env=GTEST_SHARD_INDEX=0", "--env=GTEST_SHARD_INDEX=1"] {
        run(&mut bench.script("gtest", &CASES, &["--env=GTEST_TOTAL_SHARDS=2", index, "--filter=*"]));
        all.extend(bench.verdicts());
    }
    all.sort();
    assert_eq!(all, ["A.One: passed", "A.Slow: failed", "A.Two: passed", "B.One: failed", "C.One: passed"]);
}

#[test]
fn a_googletest_report_that_misses_cases_is_pointed_out() {
    let (bench, note) = (Bench::new(), "only the last of several processes");
    run(bench.script("gtest", &CASES, &[]).arg("--gtest_output=xml")).exits(1).says(note);
    run(bench.script("gtest", &CASES[..1], &[]).arg("--gtest_output=xml")).exits(0).omits(note);
}

#[test]
fn conda_catch2s_warning_about_bazel_is_no_skip_marker() {
    let bench = Bench::new();
    let executable = build(Some(&tool("frameworks"))).join("conformance_catch2");
    let mut exec = bench.exec(&[]);
    exec.env("CONFORMANCE_SCENARIO", "scripted").env("CONFORMANCE_SCRIPT", CASES[0]);
    run(exec.env("BAZEL_TEST", "1").arg(executable)).exits(0);
    assert_eq!(bench.verdicts(), ["A.One: passed"]);
}

#[test]
fn a_declared_variable_enables_disabled_cases() {
    let bench = Bench::new();
    let flags = ["--env=GTEST_ALSO_RUN_DISABLED_TESTS=1", "--filter=Plain.*"];
    run(&mut bench.scenario("gtest", "disabled", &flags)).exits(1);
    assert!(bench.verdicts().contains(&"Plain.DISABLED_Fails: failed".into()));
}

#[test]
fn a_catch2_spec_narrows_each_alternative_of_the_entrys_own_with_debians_and_condas() {
    for prefix in [None, Some(tool("frameworks"))] {
        let bench = Bench::new();
        let mut command = bench.exec(&["--tags=*.One,*.Two"]);
        command.arg(build(prefix.as_deref()).join("conformance_catch2")).arg("A.*,C.*");
        run(command.env("CONFORMANCE_SCENARIO", "scripted").env("CONFORMANCE_SCRIPT", CASES.join("\n")))
            .exits(0);
        assert_eq!(bench.verdicts(), ["A.One: passed", "A.Two: passed", "C.One: passed"]);
    }
}

#[test]
fn a_filter_reaches_the_disabled_cases_that_a_main_enables() {
    for framework in ["gtest", "doctest"] {
        let bench = Bench::new();
        run(&mut bench.scenario(framework, "main_enables_disabled", &["--filter=Plain.*:After.Passes"]))
            .exits(1);
        assert_eq!(
            bench.verdicts(),
            ["After.Passes: passed", "Plain.DISABLED_Fails: failed", "Plain.DISABLED_Passes: passed"]
        );
    }
}

#[test]
fn a_catch2_spec_is_told_from_the_value_of_an_unknown_option() {
    let cases = ["A.One", "A.Two", "B.One", "C.One"].map(|name| format!("{name}=echo {name} >> ran"));
    for prefix in [None, Some(tool("frameworks"))] {
        for (flag, arguments, expected) in [
            ("--tags=*.One", "-se A.*,C.*", "A.One C.One"),
            ("--filter=C.*", "-se A.*,C.*", "C.One"),
            ("--tags=*.Two", "-sn C.*", "A.Two"),
        ] {
            let bench = Bench::new();
            let mut command = bench.exec(&[flag]);
            command.arg(build(prefix.as_deref()).join("conformance_catch2")).args(arguments.split(' '));
            run(command.env("CONFORMANCE_SCENARIO", "scripted").env("CONFORMANCE_SCRIPT", cases.join("\n")))
                .exits(0);
            assert_eq!(bench.lines("ran").join(" "), expected, "{flag} {arguments}");
        }
    }
}

#[test]
fn an_empty_alternative_widens_no_catch2_spec() {
    for (tags, own) in [("--tags=A.*", "C.*,"), ("--tags=A.*, ", "C.*")] {
        run(Bench::new().script("catch2", &CASES, &[tags]).arg(own)).exits(77);
    }
}

#[test]
fn tags_reach_only_the_hidden_cases_that_the_entrys_own_spec_selects() {
    // An exclusion selects hidden cases in v2, and not in v3.
    for (prefix, status) in [(None, 1), (Some(tool("frameworks")), 77)] {
        let bench = Bench::new();
        let mut command = bench.exec(&["--tags=[stress]"]);
        command.arg(build(prefix.as_deref()).join("conformance_catch2")).arg("~[slow]");
        run(command.env("CONFORMANCE_SCENARIO", "hidden")).exits(status);
    }
}

#[test]
fn a_value_that_makes_a_catch2_main_narrow_its_cases_is_no_spec() {
    let bench = Bench::new();
    bench.write(
        "main.sh",
        r#"[ "$1" = --gpus ] || exec "$TESTS" "$@"; [ "$2" = 1 ] && shift 2 && exec "$TESTS" '~B.*' "$@""#,
    );
    let mut command = bench.exec(&["--framework=catch2", "--filter=*.One"]);
    command.args(["sh", "main.sh", "--gpus", "1"]).env("TESTS", executable("catch2"));
    run(command.env("CONFORMANCE_SCENARIO", "scripted").env("CONFORMANCE_SCRIPT", "A.One=true\nB.Two=false"))
        .exits(0);
    assert_eq!(bench.verdicts(), ["A.One: passed"]);
}

#[test]
fn asking_for_a_disabled_case_leaves_the_entrys_own_report_alone() {
    let bench = Bench::new();
    run(bench.scenario("gtest", "disabled", &["--filter=Plain.*"]).arg("--gtest_output=xml:own/")).exits(0);
    assert_eq!(std::fs::read_dir(bench.path("own")).unwrap().count(), 1);
}

#[test]
fn a_disabled_suite_that_a_main_enables_can_crash_in_its_set_up() {
    let bench = Bench::new();
    run(&mut bench.scenario("gtest", "main_enables_broken_suite", &["--filter=*"])).exits(1);
    assert_eq!(bench.verdicts(), ["Before.Passes: passed", "DISABLED_Broken.First: not-run"]);
}
