use Verdict::{Failed, Passed, Skipped};

use super::*;

/// Each case in the baseline and now; `None` is absent.
type Outcome = Option<(Verdict, f64)>;
const CASES: [(&str, Outcome, Outcome); 10] = [
    ("steady", Some((Passed, 1.0)), Some((Passed, 1.4))),
    ("noisy", Some((Passed, 0.001)), Some((Passed, 0.05))),
    ("slowed", Some((Passed, 1.0)), Some((Passed, 2.0))),
    ("broke", Some((Passed, 0.0)), Some((Failed, 0.0))),
    ("born broken", None, Some((Failed, 0.0))),
    ("still broken", Some((Failed, 0.0)), Some((Failed, 0.0))),
    ("mended", Some((Failed, 0.0)), Some((Passed, 0.0))),
    ("muted", Some((Passed, 0.0)), Some((Skipped, 0.0))),
    ("still muted", Some((Skipped, 0.0)), Some((Skipped, 0.0))),
    ("removed", Some((Passed, 0.0)), None),
];

pub(super) fn before_and_after() -> [Results; 2] {
    [0, 1].map(|side| {
        let results = Results::new();
        let present = CASES.iter().filter_map(|&(name, before, now)| Some((name, [before, now][side]?)));
        results.entry(named("gemm"), present.map(|(name, (verdict, seconds))| case(name, verdict, seconds)));
        results
    })
}

pub(super) fn compare(baseline: &Path, results: &Path, format: &str) -> Ran {
    run(hth().arg("summary").arg(results).arg("--baseline").arg(baseline).args(["--format", format]))
}

#[test]
fn names_what_changed_and_nothing_else() {
    let [before, now] = before_and_after();
    before.entry(named("dropped"), [case("all of it", Passed, 0.0)]);
    let json: serde_json::Value =
        serde_json::from_str(&compare(before.path(), now.path(), "json").exits(1).stdout).unwrap();
    let changes = json["changes"].as_array().unwrap().iter();
    let changes: Vec<_> =
        changes.map(|it| format!("{} {}", it["change"], it["name"]).replace('"', "")).collect();
    let expected = "newly-failing broke, newly-failing born broken, newly-skipped muted, vanished removed, \
                    vanished all of it, slower slowed, fixed mended";
    assert_eq!(changes.join(", "), expected);

    compare(before.path(), now.path(), "text")
        .says("Slower since the baseline: 1\n  * slowed [gemm]: 1.00 s -> 2.00 s");
    compare(before.path(), now.path(), "markdown").says("- `removed` in `gemm`: passed -> absent");
}

#[test]
fn a_directory_is_compared_with_its_own_previous_run() {
    let mut results = Results::new();
    results.entry(named("gemm"), [case("a", Passed, 0.0), case("b", Passed, 0.0)]);
    compare(results.path(), results.path(), "text").exits(2).says("holds no other run to compare with");

    let first = results.run.path().to_owned();
    results.run = RunDir::create(results.path()).unwrap();
    results.entry(named("gemm"), [case("a", Passed, 0.0)]);
    for baseline in [results.path(), &first] {
        compare(baseline, results.path(), "text")
            .exits(0)
            .says("Vanished since the baseline: 1\n  * b [gemm]");
    }
}

#[test]
fn a_case_that_moves_to_another_entry_is_the_same_case() {
    let (before, now) = (Results::new(), Results::new());
    let on = |variant: &str| Identity { variant: Some(variant.into()), ..named(variant) };
    before.entry(named("quick"), [case("a", Passed, 0.0), case("b", Failed, 0.0), case("c", Passed, 0.0)]);
    now.entry(named("full"), [case("a", Passed, 0.0), case("b", Failed, 0.0), case("c", Skipped, 0.0)]);
    before.entry(on("old"), [case("d", Passed, 0.0)]);
    now.entry(on("new"), [case("d", Passed, 0.0)]);
    compare(before.path(), now.path(), "text")
        .omits("Newly failing")
        .says("Newly skipped since the baseline: 1\n  * c [full]")
        .says("Vanished since the baseline: 1\n  * d [old]");
}
