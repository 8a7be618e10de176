//! Foreign entries keep the meaning of their properties, and CTest's verdicts.

use std::{collections::BTreeMap, fs, path::Path, process::Stdio, thread, time::Duration};

use super::{command, configured, foreign, hth_run};
use crate::support::{hth, run, summary, verdicts};

const EVERY_PROPERTY: &str = r#"
function(shell name script)
  add_test(NAME "${name}" COMMAND sh -c "${script}")
  if(ARGN)
    set_tests_properties("${name}" PROPERTIES ${ARGN})
  endif()
endfunction()
shell(passes true)
shell(fails "echo 1/1 Test \\#2: fails ...   Passed    0.01 sec; false")
shell(crashes "kill -SEGV $$")
shell(inverted false WILL_FAIL ON)
shell(matched "echo fine; false" PASS_REGULAR_EXPRESSION fine)
shell(unmatched true PASS_REGULAR_EXPRESSION fine)
shell(forbidden "echo oops" FAIL_REGULAR_EXPRESSION oops)
shell(skip_text "echo later" SKIP_REGULAR_EXPRESSION later)
shell(skip_status "exit 42" SKIP_RETURN_CODE 42)
shell(slow "exec sleep 30" TIMEOUT 0.2)
shell(off false DISABLED ON)
shell(no_file true REQUIRED_FILES absent.txt)
shell(environment [[test "$A/$B" = "1 2/x:y"]] ENVIRONMENT_MODIFICATION B=path_list_append:y)
set_tests_properties(environment PROPERTIES ENVIRONMENT "A=1 2;B=x")
shell(directory "test -f CMakeLists.txt" WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}")
shell(second "rm first.txt" DEPENDS first)
shell(first "sleep 0.1; touch first.txt")
shell(locked_a "mkdir lock && sleep 0.1 && rmdir lock" RESOURCE_LOCK door)
shell(locked_b "mkdir lock && sleep 0.1 && rmdir lock" RESOURCE_LOCK door)
shell(resource [[test "$CTEST_RESOURCE_GROUP_0_GPUS" = id:7,slots:1]] RESOURCE_GROUPS gpus:1)
set(CTEST_RESOURCE_SPEC_FILE "${CMAKE_BINARY_DIR}/resources.json")
file(WRITE "${CTEST_RESOURCE_SPEC_FILE}" [[{"version":{"major":1,"minor":0},"local":[{"gpus":[{"id":"7"}]}]}]])
shell(make_tool "cp /bin/true tool" FIXTURES_SETUP tool)
add_test(NAME use_tool COMMAND "${CMAKE_BINARY_DIR}/tool")
set_tests_properties(use_tool PROPERTIES FIXTURES_REQUIRED tool)
shell(remove_tool "rm tool" FIXTURES_CLEANUP tool)
shell(bad_setup false FIXTURES_SETUP bad)
shell(needs_bad true FIXTURES_REQUIRED bad)
add_test(NAME absent COMMAND no-such-program)
shell(ignored false)
shell(hooked "test -f hook.txt")
file(WRITE "${CMAKE_BINARY_DIR}/CTestCustom.cmake"
  "set(CTEST_CUSTOM_TESTS_IGNORE ignored)\nset(CTEST_CUSTOM_PRE_TEST \"touch hook.txt\")")
shell(scripted [[test "$FROM_SCRIPT" = 1]])
file(WRITE "${CMAKE_BINARY_DIR}/script.cmake" [[
set(ENV{FROM_SCRIPT} 1)
message(STATUS "{ a banner")
add_test([=[odd; "name" ${x} é]=] true)]])
set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES "${CMAKE_BINARY_DIR}/script.cmake")
"#;

#[test]
fn verdicts_equal_ctests_from_the_oldest_version_to_the_newest() {
    let expected = [
        ("blocked", "needs_bad,no_file"),
        ("crashed", "absent,crashes"),
        ("disabled", "off"),
        ("failed", "bad_setup,fails,forbidden,unmatched"),
        (
            "passed",
            "directory,environment,first,hooked,inverted,locked_a,locked_b,make_tool,matched,\
             odd; \"name\" ${x} é,passes,remove_tool,resource,scripted,second,use_tool",
        ),
        ("skipped", "skip_status,skip_text"),
        ("timed-out", "slow"),
    ];
    let expected = expected
        .iter()
        .flat_map(|(verdict, names)| names.split(',').map(move |name| format!("{name}: {verdict}")));
    let mut expected: Vec<_> = expected.collect();
    expected.sort();
    for cmake in ["cmake-oldest", "cmake-newest"] {
        let project = configured(foreign("NONE", EVERY_PROPERTY).using(cmake, "Ninja"));
        // With arguments each entry gets a new command, and must keep its properties all the same.
        for more in [&[][..], &["--", "one more"]] {
            run(command("run", &project.build)
                .args(["--no-build", "-j4"])
                .args(more)
                .env("CTEST_OUTPUT_ON_FAILURE", "1"))
            .exits(1);
            assert_eq!(verdicts(&project.build), expected, "{cmake} {more:?}");
        }
        project.ctest(&["-j4"]).says(" 9 tests failed out of 27");
    }
}

#[test]
fn a_selection_brings_its_fixtures_which_alone_prove_nothing() {
    let project = configured(foreign("NONE", EVERY_PROPERTY));
    hth_run(&project, &["-R", "^use_tool$"]).exits(0).says("p: PASS");
    assert_eq!(verdicts(&project.build), ["make_tool: passed", "remove_tool: passed", "use_tool: passed"]);

    let skipping = format!("{EVERY_PROPERTY}set_tests_properties(use_tool PROPERTIES SKIP_RETURN_CODE 0)");
    let project = configured(foreign("NONE", &skipping));
    hth_run(&project, &["-R", "^use_tool$"]).exits(3).says("only fixtures passed");
    run(hth().arg("summary").arg(&project.build)).exits(3);
}

fn contents(directory: &Path, files: &mut BTreeMap<String, Vec<u8>>) {
    for path in fs::read_dir(directory).unwrap().map(|child| child.unwrap().path()) {
        files.insert(path.display().to_string(), fs::read(&path).unwrap_or_default());
        if path.is_dir() {
            contents(&path, files);
        }
    }
}

#[test]
fn the_tree_is_untouched_and_output_goes_to_the_log() {
    let project = configured(foreign("NONE", "add_test(NAME talks COMMAND echo some chatter)"));
    let (results, mut before, mut after) = (project.source.join("results"), BTreeMap::new(), BTreeMap::new());
    contents(&project.build, &mut before);
    let arguments = ["--no-build", "--results", results.to_str().unwrap()];
    hth_run(&project, &arguments).exits(0).omits("chatter");
    hth_run(&project, &[&arguments[..], &["--verbose"]].concat()).exits(0).says("1: some chatter");
    run(&mut command("list", &project.build)).exits(0);
    contents(&project.build, &mut after);
    assert!(before == after);
    let first_run = fs::read_dir(results.join("runs")).unwrap().next().unwrap().unwrap().path();
    assert!(fs::read_to_string(first_run.join("output.log")).unwrap().contains("1: some chatter"));
}

#[test]
fn an_installed_prefix_needs_no_test_file_at_its_root() {
    let prefix = tempfile::tempdir().unwrap();
    for project in ["one", "two"] {
        let directory = prefix.path().join("bin").join(project);
        fs::create_dir_all(&directory).unwrap();
        fs::write(directory.join("CTestTestfile.cmake"), "add_test(same_name ../suite)").unwrap();
    }
    std::os::unix::fs::symlink("/bin/true", prefix.path().join("bin/suite")).unwrap();
    for _ in 0..2 {
        run(&mut command("run", prefix.path())).exits(0);
        assert_eq!(verdicts(prefix.path()), ["same_name: passed", "same_name: passed"]);
    }
}

#[test]
fn a_failure_of_ctest_itself_is_never_green() {
    let hook = r#"file(WRITE "${CMAKE_BINARY_DIR}/CTestCustom.cmake" "set(CTEST_CUSTOM_POST_TEST false)")"#;
    let project = configured(foreign("NONE", &format!("add_test(NAME fine COMMAND true)\n{hook}")));
    hth_run(&project, &[]).exits(1).says("CTest itself failed");
    run(hth().arg("summary").arg(&project.build)).exits(1);
}

#[test]
fn a_signal_keeps_finished_verdicts_and_leaves_no_orphan() {
    let lists = r#"add_test(NAME quick COMMAND true)
        add_test(NAME endless COMMAND sh -c "sleep 0.1; echo $$ > new; mv new pid; exec sleep 60")"#;
    for signal in ["-TERM", "-KILL"] {
        let project = configured(foreign("NONE", lists));
        let mut running = command("run", &project.build).arg("-j1").stdout(Stdio::null()).spawn().unwrap();
        let wait_for = |condition: &dyn Fn() -> bool| {
            assert!((0..2000).any(|_| condition() || (thread::sleep(Duration::from_millis(10)), false).1));
        };
        wait_for(&|| project.build.join("pid").exists() && !verdicts(&project.build).is_empty());
        run(std::process::Command::new("kill").args([signal, &running.id().to_string()])).exits(0);
        assert!(!running.wait().unwrap().success());
        let state = format!("/proc/{}/stat", fs::read_to_string(project.build.join("pid")).unwrap().trim());
        wait_for(&|| !fs::read_to_string(&state).is_ok_and(|state| state.contains("(sleep) S")));
        assert_eq!(verdicts(&project.build), ["quick: passed"]);
        assert!(!summary(&project.build)["errors"].as_array().unwrap().is_empty());
    }
}

#[test]
fn a_foreign_suite_in_which_nothing_passed_is_not_green() {
    let entries = [
        ("all_skip", "gtest_cases --gtest_filter=Plain.Skips"),
        ("no_gtest", "gtest_cases --gtest_filter=Typo"),
        ("no_catch2", "catch2_cases Typo"),
        ("no_doctest", "doctest_cases --test-case=Typo"),
        ("one_passes", "gtest_cases --gtest_filter=Plain.Skips:Order.Spoils"),
    ];
    let lists =
        entries.map(|(name, command)| format!("add_test({name} {}/{command})", super::DISCOVERED.display()));
    let project = configured(foreign("NONE", &lists.join("\n")));
    hth_run(&project, &[]).exits(0);
    assert_eq!(
        verdicts(&project.build),
        [
            "all_skip: skipped",
            "no_catch2: skipped",
            "no_doctest: skipped",
            "no_gtest: skipped",
            "one_passes: passed"
        ]
    );
    hth_run(&project, &["-R", "^no_"]).exits(3);
    hth_run(&project, &["-R", "one_passes", "--", "--gtest_shufle"]).exits(3).says("printed its help");
}

#[test]
fn a_very_large_tree_is_read_as_a_small_one_is() {
    let cases = ["Env.Arrives", "Env.ArrivesAgain", "Plain.Fails", "Plain.Passes", "Plain.Skips"].map(|case| {
        let program = super::DISCOVERED.join("gtest_cases");
        format!(
            "add_test({case} {} --gtest_filter={case})
             set_tests_properties({case} PROPERTIES ENVIRONMENT \"COLOUR=dark red\" DEF_SOURCE_LINE {case}:1)\n",
            program.display()
        )
    });
    let alike = "shell(inverted_too false WILL_FAIL ON)
                 set_tests_properties(Plain.Fails PROPERTIES WILL_FAIL ON)
                 set_tests_properties(Plain.Passes passes PROPERTIES LABELS both)";
    for cmake in ["cmake-oldest", "cmake-newest"] {
        let lists = format!("{EVERY_PROPERTY}{}{alike}", cases.concat());
        let project = configured(foreign("NONE", &lists).using(cmake, "Ninja"));
        let read = || {
            let tree = hip_test_hierarchy::buildtree::tests_of(&project.build, None).unwrap();
            let decisive = tree.into_iter().map(|mut test| {
                test.properties.remove("DEF_SOURCE_LINE");
                (test.name, test.command, test.properties)
            });
            let tests: Vec<_> = decisive.collect();
            hth_run(&project, &["--fold", "--no-build", "-j2"]).exits(1).says("[gtest_cases (folded)]");
            (tests, verdicts(&project.build))
        };
        let as_small = read();
        fs::write(project.build.join("padding.cmake"), vec![b'#'; 5 << 20]).unwrap();
        assert_eq!(read(), as_small, "{cmake}");
    }
}
