use std::{path::Path, process::Command};

use crate::support::{HTH, conformance, repository, run, tool};

fn score(build: &Path) {
    let mut scorer = Command::new("python3");
    scorer.arg(repository().join("tests/conformance/score.py")).args(["--hth", HTH, "--build"]).arg(build);
    run(&mut scorer).exits(0).says(" right, 0 false green");
}

#[test]
fn every_scenario_is_right_with_debians_frameworks() {
    score(&conformance::build(None));
}

#[test]
fn every_scenario_is_right_with_condas_current_frameworks() {
    score(&conformance::build(Some(&tool("frameworks"))));
}
