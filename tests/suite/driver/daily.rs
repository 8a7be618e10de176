//! Reruns, repeats, launchers, time limits and sanitizers.

use std::fs;

use super::{DISCOVERED, Discovered, configured, foreign, hth_run};
use crate::support::{Project, conformance, run, summary, tool, verdicts};

#[test]
fn failed_reruns_only_the_red_cases() {
    let tree = Discovered::new();
    tree.run(&["--failed"]).exits(3).says("no selected test failed in the last run");
    tree.run(&["-R", "whole"]).exits(1).says("--cases gives");
    assert_eq!(tree.verdicts(), ["whole: failed"]);
    tree.run(&["-R", "whole|Plain", "--cases", "--fold"]).exits(1);
    tree.run(&["-R", "nothing"]).exits(3);
    run(tree.command(&["--failed"]).env("MENDED", "1")).exits(0);
    assert_eq!(tree.verdicts(), ["Plain.Fails: passed", "g.Plain.Fails: passed"]);
    tree.run(&["--failed"]).exits(3);
}

#[test]
fn failed_narrows_a_declared_entry() {
    let executable = DISCOVERED.join("gtest_cases");
    let lists = format!(
        "hip_test_add(a COMMAND \"{}\" --gtest_filter=Plain.*)\nhip_test_add(b COMMAND true)",
        executable.display()
    );
    let project = configured(Project::new("NONE", &lists));
    hth_run(&project, &[]).exits(1);
    hth_run(&project, &["--failed"]).exits(1);
    assert_eq!(verdicts(&project.build), ["Plain.Fails: failed"]);
}

fn playing(scenario: &str, keywords: &str) -> Project {
    let command = format!("COMMAND \"{}\"", conformance::executable("gtest").display());
    let entry = format!("hip_test_add(t {command} ENVIRONMENT CONFORMANCE_SCENARIO={scenario} {keywords})");
    let heals = r#"hip_test_add(heals COMMAND sh -c "test -e healed || ! touch healed")"#;
    configured(Project::new("NONE", &format!("{entry}\n{heals}")))
}

#[test]
fn failed_stays_red_while_no_shard_passes_on_the_engine() {
    let project = playing("all_skipped", "ENGINE E SHARDS 2");
    for arguments in [&[][..], &["--failed"]] {
        hth_run(&project, arguments).exits(1).says("no case passed on the engine E");
    }
}

#[test]
fn failed_runs_a_flaky_case_after_its_poisoner() {
    let project = playing("silent_poisoner", "");
    hth_run(&project, &[]).exits(1);
    hth_run(&project, &["--failed"]).exits(1);
    assert_eq!(verdicts(&project.build), ["Leak.Poisoner: passed", "Leak.Victim: flaky", "heals: passed"]);
}

#[test]
fn changed_runs_what_depends_on_a_changed_plugin_or_on_unknown_files() {
    let lists = format!(
        "add_library(plugin MODULE plugin.c)
         add_custom_target(data)
         hip_test_add(loads COMMAND /bin/true DEPENDS plugin)
         hip_test_add(reads COMMAND /bin/true DEPENDS data)
         hip_test_add(walks COMMAND /bin/true --in=${{CMAKE_SOURCE_DIR}})
         hip_test_add(within COMMAND /bin/true ENVIRONMENT DATA=${{CMAKE_SOURCE_DIR}})
         hip_test_add(python COMMAND {} test_a.py WORKING_DIRECTORY ${{CMAKE_SOURCE_DIR}})
         hip_test_add(still COMMAND /bin/true ENVIRONMENT LD_LIBRARY_PATH=/usr/lib)",
        tool("python/bin/pytest").display()
    );
    let project = Project::new("C", &lists);
    project.write("plugin.c", "int a;").write("test_a.py", "def test_a(): pass");
    let project = configured(project);
    let changed = || {
        hth_run(&project, &["--changed"]).exits(0);
        verdicts(&project.build).join(" ").replace(": passed", "")
    };
    assert_eq!(changed(), "loads reads still test_a.py::test_a walks within");
    assert_eq!(changed(), "reads test_a.py::test_a walks within");
    project.write("plugin.c", "int b;");
    assert_eq!(changed(), "loads reads test_a.py::test_a walks within");
}

#[test]
fn arguments_cannot_replace_the_case_of_a_discovered_entry() {
    let tree = Discovered::new();
    for argument in ["--gtest_filter=Plain.Passes", "--gtest_list_tests"] {
        tree.run(&["-R", "Plain", "--fold", "--", argument]).exits(2).says("select with --filter");
    }
    tree.run(&["-R", "whole", "--", "--gtest_filter=Plain.Passes"]).exits(0);
}

#[test]
fn changed_follows_executables_libraries_and_scripts() {
    let project = foreign(
        "C",
        "add_library(shared SHARED shared.c)
         add_executable(linked main.c)
         target_link_libraries(linked PRIVATE -Wl,--no-as-needed shared)
         set_target_properties(linked PROPERTIES LINK_DEPENDS_NO_SHARED ON)
         add_executable(alone main.c)
         add_test(NAME linked COMMAND linked)
         add_test(NAME alone COMMAND alone)
         add_test(NAME script COMMAND sh ${CMAKE_SOURCE_DIR}/script.sh)",
    );
    project.write("shared.c", "int a;").write("main.c", "int main(void) {}").write("script.sh", "");
    let project = configured(project);
    let changed = || (hth_run(&project, &["--changed"]).status, verdicts(&project.build).join(", "));
    assert_eq!(changed(), (0, "alone: passed, linked: passed, script: passed".into()));
    assert_eq!(changed(), (3, String::new()));
    project.write("shared.c", "int b;");
    assert_eq!(changed(), (0, "linked: passed".into()));
    project.write("script.sh", "false");
    hth_run(&project, &["-R", "alone"]).exits(0);
    assert_eq!(changed(), (1, "script: failed".into()));
}

#[test]
fn repeat_finds_the_flaky() {
    let script = r#"COMMAND sh -c "echo >> $0 && test `wc -l < $0` != 2""#;
    let lists = format!(
        "hip_test_add(ours {script} a)\nadd_test(NAME theirs {script} b)
         add_test(NAME steady COMMAND true)\nadd_test(NAME broken COMMAND false)"
    );
    let project = configured(Project::new("NONE", &lists));
    hth_run(&project, &["--repeat", "3"]).exits(1).says("failed in 1 of 3 rounds");
    assert_eq!(
        verdicts(&project.build),
        ["broken: failed", "ours: flaky", "steady: passed", "theirs: flaky"]
    );
}

#[test]
fn the_launcher_arguments_and_rocm_path_reach_tests_but_fixtures_keep_their_commands() {
    let lists = r#"set(record sh -c [[echo "$0 $* $LAUNCHED ${ROCM_PATH##*/}" > $0.txt]])
        hip_test_add(ours COMMAND ${record} ours)
        add_test(NAME theirs COMMAND ${record} theirs)
        hip_test_add(our_setup COMMAND ${record} our_setup PROPERTIES FIXTURES_SETUP f)
        add_test(NAME their_setup COMMAND ${record} their_setup)
        set_tests_properties(their_setup PROPERTIES FIXTURES_SETUP f)"#;
    let project = configured(Project::new("NONE", lists));
    let rocm = project.source.to_str().unwrap();
    hth_run(&project, &["--launcher", "env 'LAUNCHED=by env'", "--rocm-path", rocm, "--", "--size", "7"])
        .exits(0);
    let seen = |name| fs::read_to_string(project.build.join(format!("{name}.txt"))).unwrap();
    for name in ["ours", "theirs"] {
        assert_eq!(seen(name), format!("{name} --size 7 by env my source\n"));
    }
    for name in ["our_setup", "their_setup"] {
        assert_eq!(seen(name), format!("{name}   my source\n"));
    }
    hth_run(&project, &["--launcher", "no-such-debugger"]).exits(2).says("cannot find no-such-debugger");
}

#[test]
fn the_multiplier_stretches_every_kind_of_time_limit() {
    let lists = "set(DART_TESTING_TIMEOUT 1 CACHE STRING \"\")\ninclude(CTest)
        hip_test_add(ours COMMAND sleep 0.7 TIMEOUT 0.1)
        add_test(NAME default COMMAND sleep 1.5)
        add_test(NAME theirs COMMAND sleep 0.7)
        set_tests_properties(theirs PROPERTIES TIMEOUT 0.1)";
    let project = configured(Project::new("NONE", lists));
    hth_run(&project, &["-j3"]).exits(1);
    assert_eq!(verdicts(&project.build), ["default: timed-out", "ours: timed-out", "theirs: timed-out"]);
    hth_run(&project, &["-j3", "--timeout-multiplier", "300"]).exits(0);
}

#[test]
fn a_sanitizer_report_is_red_and_attached_to_its_case() {
    let tree = Discovered::new();
    for more in [&[][..], &["--fold"]] {
        run(tree.command(&["-R", "^s[.]"]).args(more)).exits(1).omits("ran again");
        let results = summary(tree.0.path());
        let reports = [
            ("Overflows", "signed integer overflow"),
            ("UsesFreed", "heap-use-after-free"),
            ("Leaks", "memory leaks"),
        ];
        assert_eq!(results["cases"].as_array().unwrap().len(), 6);
        for case in results["cases"].as_array().unwrap() {
            match reports.iter().find(|(name, _)| case["name"] == format!("s.Memory.{name}")) {
                Some((_, report)) => assert!(
                    case["verdict"] != "passed" && case["message"].to_string().contains(report),
                    "{case}"
                ),
                None => assert_eq!(case["verdict"], "passed", "{case}"),
            }
        }
    }
}
