use std::fs;

use super::{configured, foreign, hth_run};
use crate::support::{hth, repository, run, verdicts};

#[test]
fn the_proposal_runs_the_same_tests() {
    let lists = r#"set(kind unit)
add_test(NAME ${kind}_env COMMAND sh -c "test \"$A$B\" = 12")
set_tests_properties(${kind}_env PROPERTIES ENVIRONMENT "A=1;B=2" LABELS "quick;host" RUN_SERIAL ON)
ADD_TEST(old_style true)
add_test(NAME inverted COMMAND false)
set_property(TEST inverted PROPERTY WILL_FAIL ON)"#;
    let project = foreign("NONE", &lists.replace('\n', "\r\n"));
    let before = fs::read(project.source.join("CMakeLists.txt")).unwrap();
    let ran = run(hth().arg("init").arg(&project.source));
    ran.exits(0).says("CMakeLists.txt:8: keep this add_test, because it has WILL_FAIL").omits("could not");
    assert_eq!(fs::read(project.source.join("CMakeLists.txt")).unwrap(), before);
    assert_eq!(fs::read_dir(&project.source).unwrap().count(), 1);

    let adopted = configured(foreign("NONE", &format!("set(kind unit)\n{}", ran.stdout)));
    hth_run(&adopted, &[]).exits(0);
    assert_eq!(verdicts(&adopted.build), ["old_style: passed", "unit_env: passed"]);
    assert_eq!(adopted.entries(&["-L", "^host$"]), ["unit_env"]);
}

#[test]
fn finds_discovery_calls_and_catch_trees() {
    let ran = run(hth().arg("init").arg(repository().join("tests/existing/discovered")));
    ran.exits(0).says("hip_test_add(catch2_cases FRAMEWORK catch2)").omits("could not");
    ran.says("hip_test_add(gtest_cases FRAMEWORK gtest ARGS --gtest_filter=Plain.*:Sizes/*:Order.*:Trouble.* TIMEOUT 1)");
    run(hth().arg("init").arg(repository().join("examples/quickstart"))).says("hip_test_catch_tree(catch)");
}

#[test]
fn says_what_it_could_not_read() {
    let project = foreign("NONE", "add_subdirectory(a)\nadd_subdirectory(b)\nadd_subdirectory(.)");
    project.write("a/CMakeLists.txt", "message(\"x\"y)\nadd_test(NAME after COMMAND true)\n");
    project.write("b/CMakeLists.txt", "");
    fs::write(project.source.join("b/CMakeLists.txt"), b"# \xff").unwrap();
    let ran = run(hth().arg("init").arg(&project.source));
    ran.exits(0)
        .says("a/CMakeLists.txt:1: could not read the whole file")
        .says("hip_test_add(after COMMAND true)");
    ran.says("could not read b/CMakeLists.txt");
    run(hth().arg("init").arg(project.source.join("c"))).exits(2).says("there is no CMakeLists.txt");
}
