//! `hip_test_add`.

use std::{fs, process::Command};

use proptest::{
    collection::vec,
    strategy::{Strategy, ValueTree},
    test_runner::TestRunner,
};

use crate::support::{Project, run, verdicts};

#[test]
fn the_generated_cmake_is_pinned() {
    let project = Project::new(
        "NONE",
        r#"hip_test_variant(host HOST ENVIRONMENT A=variant)
add_executable(tool IMPORTED)
set_target_properties(tool PROPERTIES IMPORTED_LOCATION /bin/true TEST_LAUNCHER "nice;-n1" CROSSCOMPILING_EMULATOR env)
hip_test_add(external COMMAND tool --test-engine "A B" ARGS "$HOME" COMPONENT provider SCOPE unit ENGINE "A B/1"
  GROUPS smoke LABELS "slow;gpu" FRAMEWORK GTest ISOLATION case TIMEOUT 2.5 SHARDS 2
  ENVIRONMENT "A=1;PATH=a;b" WORKING_DIRECTORY data PROPERTIES RESOURCE_LOCK "x;y")"#,
    );
    project.configure(&[]).exits(0);
    insta::assert_snapshot!("entries", project.generated("CMakeFiles/hth/entries-.cmake"));
    insta::assert_snapshot!("targets", project.generated("hth/targets.cmake"));
    assert_eq!(project.entries(&["-L", "^A_B_1$"]), ["external-shard-1-of-2", "external-shard-2-of-2"]);
}

#[test]
fn each_check_target_builds_and_runs_its_own_entries() {
    let project = Project::new(
        "NONE",
        r#"add_custom_target(check COMMAND ${CMAKE_COMMAND} -E echo "its own check")
hip_test_add(unit COMMAND echo loud COMPONENT lib SCOPE unit GROUPS smoke)
hip_test_add(slow COMMAND cat made COMPONENT lib SCOPE integration LABELS unit DEPENDS maker)
hip_test_add(other COMMAND false COMPONENT lib-extra GROUPS smoke)
add_custom_target(maker COMMAND ${CMAKE_COMMAND} -E touch made)"#,
    );
    project.configure(&[]).exits(0);
    let ran = |target: &str| (project.build(target).status == 0, verdicts(&project.build).join(", "));
    assert_eq!(ran("lib-unit-check"), (true, "unit: passed".into()));
    assert_eq!(ran("smoke"), (false, "other: failed, unit: passed".into()));
    assert!(!project.build.join("made").exists());
    assert_eq!(ran("lib-check"), (true, "slow: passed, unit: passed".into()));
    project.build("lib-unit-check-verbose").exits(0).says("loud\n");
    assert_eq!(ran("check"), (false, "other: failed, slow: passed, unit: passed".into()));

    let lists = fs::read_to_string(project.source.join("CMakeLists.txt")).unwrap();
    project.write("CMakeLists.txt", &lists.replace("false", "true"));
    project.build("check").exits(0).says("its own check").says("Passed: 3");
}

#[test]
fn a_multi_config_tree_runs_the_configuration_asked_for() {
    for cmake in ["cmake-oldest", "cmake-newest"] {
        let project = Project::new("C", "add_subdirectory(sub)").using(cmake, "Ninja Multi-Config");
        project
            .write("sub/CMakeLists.txt", "hip_test_add(release_only)\nadd_executable(release_only main.c)");
        project.write("sub/main.c", "int main() {\n#ifndef NDEBUG\nreturn 1;\n#endif\n}\n");
        project.configure(&[]).exits(0);
        project.ctest(&["-C", "Release"]).exits(8);
        run(project.build_command("check").args(["--config", "Release"])).exits(0).says("Passed: 1");
        run(project.build_command("check").args(["--config", "Debug"])).exits(1).says("Failed: 1");
        project.ctest(&["-C", "release"]).exits(0);
        project.ctest(&[]).exits(8).says("Failed: 1");
        assert_ne!(project.ctest(&["-C", "Fast"]).says("no configuration Fast").status, 0);
    }
}

#[test]
fn an_imported_target_of_a_subdirectory_starts_through_its_emulator() {
    let project = Project::new("NONE", "add_subdirectory(sub)");
    project.write("sub/script", "test \"$EMULATED\" = 'a b'");
    project.write(
        "sub/CMakeLists.txt",
        r#"add_executable(script IMPORTED)
hip_test_add(script)
set_target_properties(script PROPERTIES
  IMPORTED_LOCATION "${CMAKE_CURRENT_SOURCE_DIR}/script" CROSSCOMPILING_EMULATOR "env;EMULATED=a b;sh")"#,
    );
    project.configure(&[]).exits(0);
    project.build("check").exits(0).says("Passed: 1");
}

#[test]
fn arguments_and_variables_arrive_unchanged() {
    let texts = vec(r#"[a \\"'$;#()\[\]{}=>,@\né-]{0,12}"#, 200);
    let words = texts.new_tree(&mut TestRunner::deterministic()).unwrap().current();
    let quoted: String = words.iter().map(|word| format!(" [=========[\n{word}]=========]")).collect();
    let script = r#"printf '%s\0' "$ONE" "$TWO" "$@" >got"#;
    let project = Project::new(
        "NONE",
        &format!(
            r#"hip_test_add(t ENVIRONMENT "ONE=a b;TWO=c\;D=e" COMMAND sh -c [[{script}]] sh ARGS{quoted})"#
        ),
    );
    project.configure(&[]).exits(0);
    run(Command::new("ctest").current_dir(&project.build).env("ONE", "inherited")).exits(0);
    let got = fs::read_to_string(project.build.join("got")).unwrap();
    let got: Vec<_> = got.split_terminator('\0').collect();
    assert_eq!(got[..2], ["a b", "c;D=e"]);
    assert_eq!(got[2..], words);
}
