use crate::support::{
    conformance::{Bench, FRAMEWORKS},
    run,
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
