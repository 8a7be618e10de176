//! Discovered entries of one case each that name an engine.

use super::*;

const TESTS: &str = r"
foreach(n RANGE 2)
  add_test(t${n} @CASES@ --gtest_filter=Suite.case${n} --test-engine E)
endforeach()";

#[test]
fn an_engine_needs_one_of_them_to_pass() {
    let scratch = Scratch::new();
    let tree = scratch.tree("tree", TESTS);
    for options in [&["-j1"][..], &["--fold"], &["-R", "t1"]] {
        run(hth_run(&tree).args(options).env("CASES", "0")).exits(1).says("no case passed on the engine E");
        let skipping = [("DEVICE", "/no/such/file"), ("SKIPS", "1")];
        run(hth_run(&tree).args(options).envs(skipping)).exits(1).says("Crashed/Error: 1\n");
        run(hth_run(&tree).arg("--failed")).exits(0).says("(100.0%)");
    }
    let device = scratch.write("device", "");
    let losing_it = [("DEVICE", device.to_str().unwrap()), ("KILLER", "2"), ("SKIPS", "1")];
    run(hth_run(&tree).arg("-j1").envs(losing_it)).exits(0).says("Passed:  2 / 3");
}

#[test]
fn they_stay_in_one_shard() {
    let scratch = Scratch::new();
    let tree = scratch.tree("tree", &format!("{TESTS}\nadd_test(u true)"));
    let says = ["1/2", "2/2"].map(|shard| run(hth_run(&tree).args(["--shard", shard])).exits(0).text());
    assert!(says.concat().contains("Passed:  3 / 3"), "{says:?}");
}
