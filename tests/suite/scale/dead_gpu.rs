use super::*;
use crate::support::{conformance::Bench, python_path, tool};

/// Runs an entry of 2,000 cases in the run `shared`, on a machine of two GPUs.
fn exec(scratch: &Scratch, name: &str, variables: &[(&str, &str)]) -> Ran {
    let mut command = hth();
    command.args(["exec", "--gpus=1", "--name", name, "--results"]).arg(scratch.path("results"));
    command.env("HTH_KFD_TOPOLOGY", scratch.path("nodes")).env("LOG", scratch.path("log"));
    command.envs([("CASES", "2000"), ("HTH_RUN", "shared"), ("ROCR_VISIBLE_DEVICES", "0")]);
    run(command.envs(variables.iter().copied()).args(["--", &CASES]))
}

fn tally(scratch: &Scratch) -> ([usize; 3], usize) {
    let results = scratch.path("results");
    let errors = summary(&results)["errors"].as_array().unwrap().len();
    (["passed", "failed", "blocked"].map(|verdict| count(&results, verdict)), errors)
}

#[test]
fn a_hung_gpu_is_reported_once_for_the_whole_run() {
    let scratch = Scratch::new();
    scratch.topology(&[90402; 2]);
    let device = scratch.write("device", "");
    let variables = [("DEVICE", device.to_str().unwrap()), ("KILLER", "10")];
    let ran = exec(&scratch, "first", &variables);
    ran.exits(1).says("gpu 0 has died").says("from Suite.case10 on is red, and so is Suite.case9");
    assert_eq!(tally(&scratch), ([10, 1, 1989], 1));

    exec(&scratch, "second", &variables).exits(3).omits("FAILED");
    assert_eq!(tally(&scratch), ([10, 1, 3989], 1));
    let other_gpu = [("ROCR_VISIBLE_DEVICES", "1"), ("CASES", "3"), ("BROKEN_FROM", "2")];
    exec(&scratch, "elsewhere", &other_gpu).exits(1);
    assert_eq!(tally(&scratch), ([12, 2, 3989], 1));
    run(hth().arg("summary").arg(scratch.path("results"))).omits("BLOCKED:");
}

#[test]
fn many_true_failures_are_not_blamed_on_the_gpu() {
    let scratch = Scratch::new();
    scratch.topology(&[90402; 2]);
    exec(&scratch, "broken", &[("CASES", "30"), ("BROKEN_FROM", "10")]).exits(1);
    assert_eq!(tally(&scratch), ([10, 20, 0], 0));
}

#[test]
fn a_gpu_that_vanishes_is_noticed_without_a_passed_case() {
    let scratch = Scratch::new();
    let node = scratch.topology(&[90402]).join("1/properties");
    let ran = exec(&scratch, "t", &[("DEVICE", node.to_str().unwrap()), ("KILLER", "0")]);
    ran.exits(1).says("1 GPUs were visible, and now 0");
    assert_eq!(tally(&scratch), ([0, 1, 1999], 1));
}

#[test]
fn cases_that_skip_once_the_gpu_is_gone_are_not_green() {
    let scratch = Scratch::new();
    let node = scratch.topology(&[90402]).join("1/properties");
    exec(&scratch, "t", &[("DEVICE", node.to_str().unwrap()), ("KILLER", "10"), ("SKIPS", "1")]).exits(1);
    assert_eq!(tally(&scratch), ([10, 0, 1990], 1));
}

/// Twelve cases, of which the fourth removes `device`. Gives the report that the runner wrote itself.
fn exec_python(scratch: &Scratch, runner: &str, device: &Path, broken_from: &str) -> String {
    let case = r#"{ [ $1 != 13 ] || rm -f "$KILLED"; } && [ -e "$DEVICE" ] && [ $1 -lt $BROKEN_FROM ]"#;
    scratch.write("t/case.sh", case);
    scratch.write(
        "t/test_cases.py",
        "import pytest, subprocess\n@pytest.mark.parametrize('n', range(10, 22))\n\
         def test(n): subprocess.run(['sh', 't/case.sh', str(n)], check=True)\n",
    );
    scratch.write(
        "t/lit.cfg.py",
        "import lit.formats, os\nconfig.suffixes = ['.test']\nconfig.test_format = lit.formats.ShTest()\n\
         config.environment.update(os.environ)\n",
    );
    for number in 10..22 {
        scratch.write(&format!("t/{number}.test"), &format!("RUN: sh \"%S/case.sh\" {number}\n"));
    }
    let mut command = hth();
    command.args(["exec", "--gpus=1", "--results=results", "--"]).args(runner.split(' '));
    command.current_dir(scratch.path("")).env("PATH", python_path());
    command.env("HTH_KFD_TOPOLOGY", scratch.path("nodes")).env("BROKEN_FROM", broken_from);
    let killed = if broken_from == NEVER { device } else { Path::new("nothing") };
    run(command.env("DEVICE", device).env("KILLED", killed)).exits(1);
    fs::read_to_string(scratch.path("own.xml")).unwrap_or_default()
}

const NEVER: &str = "99";
const PYTHON_RUNNERS: [&str; 2] =
    ["pytest t --junitxml=own.xml", "lit t -j1 --order=lexical --xunit-xml-output=own.xml"];

#[test]
fn pytest_and_lit_suites_report_a_hung_or_vanished_gpu_once() {
    for runner in PYTHON_RUNNERS {
        let scratch = Scratch::new();
        let node = scratch.topology(&[90402]).join("1/properties");
        for device in [scratch.write("device", ""), node] {
            exec_python(&scratch, runner, &device, NEVER);
            assert_eq!(tally(&scratch), ([3, 1, 8], 1), "{runner} without {}", device.display());
        }
    }
}

#[test]
fn true_failures_of_pytest_and_lit_keep_their_verdicts_and_the_runners_report() {
    for runner in PYTHON_RUNNERS {
        let scratch = Scratch::new();
        scratch.topology(&[90402]);
        let own_report = exec_python(&scratch, runner, &scratch.write("device", ""), "18");
        assert_eq!(tally(&scratch), ([8, 4, 0], 0), "{runner}");
        assert_eq!(own_report.matches("<failure").count(), 4, "{own_report}");
    }
}

#[test]
fn a_later_entry_that_skips_on_the_dead_gpu_is_blocked() {
    let scratch = Scratch::new();
    scratch.topology(&[90402]);
    let device = scratch.write("device", "");
    let variables = [("DEVICE", device.to_str().unwrap()), ("KILLER", "10"), ("CASES", "20"), ("SKIPS", "1")];
    exec(&scratch, "first", &variables[..3]).exits(1);
    exec(&scratch, "second", &variables).exits(3);
    assert_eq!(tally(&scratch), ([10, 1, 29], 1));
}

#[test]
fn one_case_that_passes_only_once_does_not_condemn_the_gpu() {
    let scratch = Scratch::new();
    scratch.topology(&[90402]);
    let bench = Bench::new();
    let mut cases = vec!["S.Once=mkdir made".to_owned()];
    cases.extend((0..6).map(|index| format!("S.Broken{index}=false")));
    let mut command = bench.script("gtest", &cases, &[]);
    run(command.env("HTH_KFD_TOPOLOGY", scratch.path("nodes"))).exits(1).says("Failed: 6").omits("has died");
}

#[test]
fn a_gpu_that_vanishes_between_entries_is_noticed_at_every_door() {
    let declarations = format!(
        "hip_test_add(a COMMAND sh -c [[rm \"$DEVICE\"]] GPUS 1)
         hip_test_add(b COMMAND \"{}\" GPUS 1 PROPERTIES DEPENDS a)",
        *CASES
    );
    let project = Project::new("NONE", &declarations);
    project.configure(&[]).exits(0);
    let scratch = Scratch::new();
    let mut lit = Command::new(tool("python/bin/lit"));
    lit.args(["-j1", "--order=lexical"]).arg(project.build.join("hth/lit"));
    let foreign =
        "add_test(b @CASES@)\nset_tests_properties(b PROPERTIES RESOURCE_GROUPS gpus:1 ENVIRONMENT KILLER=5)";
    let mut opened = hth_run(&scratch.tree("foreign", foreign));
    opened.arg("--cases");
    for mut door in [lit, project.ctest_command(), hth_run(&project.build), opened] {
        let nodes = scratch.topology(&[90402; 2]);
        door.env("DEVICE", nodes.join("2/properties")).env("HTH_KFD_TOPOLOGY", nodes).env("SKIPS", "1");
        assert_ne!(run(&mut door).says("2 GPUs were visible, and now 1").status, 0);
    }
}
