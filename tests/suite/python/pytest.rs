use std::{fs, process::Command};

use super::Suite;
use crate::support::{python_path, run};

const OUTCOMES: &str = r#"
import pytest

@pytest.fixture
def leaky():
    yield
    raise RuntimeError("teardown")

def test_wrong():
    print("PASSED")
    assert 1 + 1 == 3
def test_pass(): print("1 failed")
@pytest.mark.skip(reason="no device")
def test_skip(): pass
@pytest.mark.xfail
def test_xfail(): assert False
@pytest.mark.xfail(strict=True)
def test_xpass(): pass
def test_teardown(leaky): pass
"#;

#[test]
fn each_outcome_gets_its_verdict_with_and_without_xdist() {
    let suite = Suite::new(&[("test_a.py", OUTCOMES)]);
    for command in ["-- pytest -n2 test_a.py", "-- python -m pytest test_a.py"] {
        suite.exec(command).exits(1).says("test_a.py:11").says("assert (1 + 1) == 3");
        assert_eq!(
            suite.verdicts("test_a.py::test_"),
            "pass: passed, skip: skipped, teardown: failed, wrong: failed, xfail: expected-failure, xpass: failed"
        );
    }
    suite.reproduce("wrong").exits(1).says("1 failed in");
}

#[test]
fn a_crash_an_exit_or_a_hang_costs_only_its_own_case() {
    let cases = "import os, time\ndef test_abort(): os.abort()\ndef test_exit(): os._exit(0)\n\
                 def test_hang(): time.sleep(600)\ndef test_pass(): pass\n";
    let suite = Suite::new(&[("test_a.py", cases)]);
    for command in ["--timeout 3 -- pytest", "--timeout 3 -- pytest -n1"] {
        suite.exec(command).exits(1).omits("ERROR");
        let expected = "abort: crashed, exit: crashed, hang: timed-out, pass: passed";
        assert_eq!(suite.verdicts("test_a.py::test_"), expected, "{command}");
    }
}

#[test]
fn a_poisoned_process_is_not_believed() {
    let cases = r#"
import pytest
device = {"ok": True, "dirty": False}
def test_1_litters(): device["dirty"] = True
def test_2_trips(): assert not device["dirty"]
def test_3_faults():
    device["ok"] = False
    assert False
def test_4_victim(): assert device["ok"]
def test_5_cautious():
    if not device["ok"]: pytest.skip("no device")
"#;
    let suite = Suite::new(&[("test_a.py", cases)]);
    suite.exec("-- pytest --junitxml=own.xml").exits(1).says("ran after: test_a.py::test_1_litters");
    assert_eq!(
        suite.verdicts("test_a.py::test_"),
        "1_litters: passed, 2_trips: flaky, 3_faults: failed, 4_victim: passed, 5_cautious: passed"
    );
    assert!(fs::read_to_string(suite.0.path().join("own.xml")).unwrap().contains("tests=\"5\""));
    suite.reproduce("trips").exits(1).says("1 failed, 1 passed");

    suite.exec("--isolation case --filter *_1_*:*_2_* -- pytest").exits(0);
    assert_eq!(suite.verdicts("test_a.py::test_"), "1_litters: passed, 2_trips: passed");
}

#[test]
fn a_module_that_cannot_be_collected_is_red_and_hides_no_other() {
    let suite = Suite::new(&[
        ("test_broken.py", "import no_such_module\n"),
        ("test_optional.py", "import pytest\npytest.importorskip('no_such_module')\n"),
        ("test_z.py", "def test_a(): pass\n"),
    ]);
    suite.exec("-- pytest").exits(1).says("cannot collect test_broken.py");
    assert_eq!(suite.verdicts("test_"), "optional.py: skipped, z.py::a: passed");
}

#[test]
fn nothing_run_is_never_green() {
    let suite = Suite::new(&[("test_a.py", "def test_a(): pass\n")]);
    suite.exec("-- pytest -m typo").exits(3);
    suite.exec("-- pytest --collect-only").exits(3);
    suite.exec("--framework pytest -- true").exits(3).says("without collecting any case");
    suite.exec("-- pytest --no-such-option").exits(1).says("unrecognized arguments");
}

#[test]
fn a_coverage_threshold_holds_for_the_whole_suite_only() {
    let suite = Suite::new(&[
        ("lib.py", "def used():\n    return 1\ndef unused():\n    return 2\n"),
        ("test_a.py", "import lib\ndef test_a(): lib.used()\ndef test_b(): pass\n"),
    ]);
    suite.exec("-- pytest --cov=lib --cov-fail-under=90").exits(1).says("no case accounts for it");
    for workers in ["-n0", "-n1"] {
        suite.exec(&format!("--shard 2/2 -- pytest {workers} --cov=lib --cov-fail-under=90")).exits(0);
        assert_eq!(suite.verdicts("test_a.py::"), "test_b: passed");
    }
}

#[test]
fn the_projects_own_python_path_and_nested_runs_are_left_alone() {
    let outer = "import subprocess, helper\ndef test_a():\n    \
                 assert subprocess.run(['pytest', 'lib/inner.py']).returncode == 1\n";
    let suite = Suite::new(&[
        ("test_a.py", outer),
        ("lib/helper.py", ""),
        ("lib/inner.py", "def test_x(): assert 0\n"),
    ]);
    suite.exec("--env PYTHONPATH=lib -- pytest").exits(0);
    assert_eq!(suite.verdicts("test_a.py::"), "test_a: passed");
}

#[test]
fn tox_gives_each_environment_its_own_verdicts() {
    let tox = "[tox]\nenv_list = old, new\n[testenv]\nskip_install = true\nallowlist_externals = pytest\ncommands = pytest test_a.py\n\
               set_env = PYTHONPATH = elsewhere\n";
    let case = "import os\ndef test_a(): assert os.environ['TOX_ENV_NAME'] == 'old'\n";
    let suite = Suite::new(&[("tox.ini", tox), ("test_a.py", case)]);
    run(&mut suite.command("--framework pytest -- tox")).exits(1);
    assert_eq!(suite.verdicts("test_a.py::"), "test_a (new): failed, test_a (old): passed");
}

#[test]
fn a_selection_need_match_in_only_one_of_several_runs_of_pytest() {
    let suite = Suite::new(&[
        ("both.sh", "pytest test_a.py && pytest test_b.py\n"),
        ("test_a.py", "def test_a(): assert False\n"),
        ("test_b.py", "def test_b(): pass\n"),
    ]);
    for selection in ["--case test_b.py::test_b", "--filter *test_b"] {
        suite.exec(&format!("--framework pytest {selection} -- sh both.sh")).exits(0).omits("no case");
        assert_eq!(suite.verdicts("test_b.py::"), "test_b: passed");
    }
    suite
        .exec("--framework pytest --filter typo -- sh both.sh")
        .exits(3)
        .says("the filter typo selects none");
}

#[test]
fn a_known_failure_stops_no_later_command_and_hides_no_other_fault() {
    let leak_check = "import pytest\nleaks = []\n@pytest.fixture(scope='session', autouse=True)\n\
                      def check():\n    yield\n    assert not leaks\n\
                      def test_leaks(): leaks.append(1)\ndef test_known(): assert 0\ndef test_last(): pass\n";
    let suite = Suite::new(&[
        ("known", "*::test_known*"),
        ("both.sh", "pytest test_a.py && pytest test_b.py\n"),
        (
            "test_a.py",
            "import os\ndef test_known(): os.abort()\ndef test_passes(): pass\ndef unused():\n    pass\n",
        ),
        ("test_b.py", "def test_b(): assert 0\n"),
        ("test_leak.py", leak_check),
        (
            "test_order.py",
            "seen = []\ndef test_known1(): assert seen.append(1)\ndef test_known2(): assert seen\ndef test_known3(): pass\n",
        ),
    ]);
    let exec = |words: &str| suite.exec(&format!("--framework=pytest --known-failures=known -- {words}"));
    for words in ["pytest -x test_a.py", "pytest -n2 test_a.py"] {
        exec(words).exits(0);
        assert_eq!(suite.verdicts("test_a.py::"), "test_known: expected-failure, test_passes: passed");
    }
    exec("sh both.sh").exits(1).says("test_b.py::test_b");
    exec("pytest test_a.py --cov=test_a --cov-fail-under=99").exits(1).says("must be at least 99%");
    exec("pytest test_leak.py").exits(1);
    exec("pytest test_order.py").exits(1);
    assert_eq!(
        suite.verdicts("test_order.py::"),
        "test_known1: expected-failure, test_known2: expected-failure, test_known3: failed"
    );
}

#[test]
fn markers_of_the_entry_and_of_its_category_both_hold() {
    let suite = Suite::new(&[
        ("c.yaml", "test_categories:\n  quick: {test_paths: [.], pytest_markers: [unit]}\n"),
        ("test_absent.py", "import pytest\npytest.importorskip('absent')\n"),
        (
            "test_a.py",
            "import pytest\n@pytest.mark.unit\ndef test_a(): pass\n@pytest.mark.unit\n@pytest.mark.small\ndef test_b(): pass\n",
        ),
    ]);
    for words in ["pytest -m small", "python -m coverage run -m pytest -msmall"] {
        suite.exec(&format!("--framework=pytest --categories=c.yaml --category=quick -- {words}")).exits(0);
        assert_eq!(suite.verdicts("test_a.py::"), "test_b: passed, test_absent.py: skipped");
    }
    suite
        .exec("--framework=pytest --categories=c.yaml --category=quick -- python -m coverage run -m pytest")
        .exits(0);
    suite.exec("-- pytest -m typo").exits(3);
}

#[test]
fn a_known_failure_that_only_another_spoils_has_passed() {
    let cases = "seen = []\ndef test_ok(): pass\ndef test_known1(): assert seen.append(1)\n\
                 def test_known2(): assert not seen\ndef test_known3(): assert 0\n";
    let suite = Suite::new(&[("known", "*::test_known*"), ("test_a.py", cases)]);
    suite.exec("--known-failures=known -- pytest").exits(1).says("passed, but is a known failure");
    assert_eq!(
        suite.verdicts("test_a.py::test_"),
        "known1: expected-failure, known2: failed, known3: expected-failure, ok: passed"
    );
}

fn suite_whose_known_failure_adds_coverage() -> Suite {
    Suite::new(&[
        ("known", "*::test_known"),
        ("lib.py", "def one():\n    return 1\ndef two():\n    return 2\n"),
        ("test_a.py", "import lib\ndef test_one(): lib.one()\ndef test_known(): assert lib.two() == 3\n"),
        ("test_b.py", "import lib\ndef test_known(): assert lib.two() == 3\n"),
        ("both.sh", "pytest $@ test_b.py; pytest $@ test_a.py\n"),
    ])
}

#[test]
fn known_failures_count_towards_their_own_commands_coverage_threshold() {
    let suite = suite_whose_known_failure_adds_coverage();
    let exec = |words: &str| {
        suite.exec(&format!(
            "--framework=pytest --known-failures=known -- {words} --cov=lib --cov-fail-under=100"
        ))
    };
    exec("pytest test_a.py").exits(0);
    exec("pytest test_a.py -n2").exits(0);
    exec("pytest test_a.py -x").exits(0);
    exec("sh both.sh").exits(1).says("coverage is 75%, and must be at least 100%");
}

#[test]
fn coverage_run_measures_every_process_and_no_plugin() {
    let suite = suite_whose_known_failure_adds_coverage();
    suite.exec("--framework=pytest --known-failures=known -- coverage run -m pytest test_a.py").exits(0);
    let mut report = Command::new("coverage");
    report.args(["report", "--fail-under=100"]).current_dir(suite.0.path()).env("PATH", python_path());
    run(&mut report).exits(0).says("lib.py").omits("hth_");
}
