use super::Suite;

fn suite() -> Suite {
    let config = "import lit.formats\nconfig.name = 's'\nconfig.suffixes = ['.test']\n\
                  config.test_format = lit.formats.ShTest()\n";
    Suite::new(&[
        ("t/lit.cfg.py", config),
        ("t/pass.test", "RUN: echo 'FAIL: s :: pass.test' | FileCheck-19 \"%s\"\nCHECK: FAIL\n"),
        ("t/fail.test", "RUN: echo one | FileCheck-19 \"%s\"\nCHECK: two\n"),
        ("t/xfail.test", "XFAIL: *\nRUN: false\n"),
        ("t/xpass.test", "XFAIL: *\nRUN: true\n"),
        ("t/skip.test", "REQUIRES: gpu\nRUN: false\n"),
        ("t/empty.test", "no run line\n"),
        ("t/hang.test", "RUN: sleep 600\n"),
    ])
}

#[test]
fn each_result_code_gets_its_verdict() {
    let suite = suite();
    suite
        .exec("--timeout 3 -- lit -sv t -j 1 --param a=b")
        .exits(1)
        .says("expected string not found")
        .omits("ERROR");
    assert_eq!(
        suite.verdicts("s :: ").replace(".test", ""),
        "empty: crashed, fail: failed, hang: timed-out, pass: passed, skip: skipped, xfail: expected-failure, \
         xpass: failed"
    );
    suite.reproduce(" fail.test").exits(1).says("FAIL: s :: fail.test (1 of 1)");
}

#[test]
fn llvms_own_lit_is_filtered_too() {
    let suite = suite();
    let lit = "--framework lit -- python /usr/lib/llvm-19/build/utils/lit/lit.py t";
    suite.exec(&format!("--filter *?pass.test-*xpass* {lit}")).exits(0);
    assert_eq!(suite.verdicts("s :: "), "pass.test: passed");
    suite.exec(&format!("--filter *skip* {lit}")).exits(77);
    suite.exec(&format!("--filter typo {lit}")).exits(3);
    suite.exec("-- lit no-such-directory").exits(1).says("without collecting any case");
}
