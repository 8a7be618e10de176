//! Fixtures, and the order of entries, through every door.

use std::process::Command;

use crate::support::{Project, hth, run, tool, verdicts};

#[test]
fn a_check_target_builds_the_fixtures_that_it_runs_and_runs_nothing_unbuilt() {
    let project = Project::new(
        "C",
        "foreach(name deep declared foreign labelled other)
           add_executable(${name} ${name}.c)
         endforeach()
         hip_test_add(deep PROPERTIES FIXTURES_CLEANUP D)
         hip_test_add(declared PROPERTIES FIXTURES_SETUP F FIXTURES_REQUIRED D)
         hip_test_add(prepare COMMAND true PROPERTIES FIXTURES_SETUP D)
         hip_test_add(a COMMAND true COMPONENT a PROPERTIES FIXTURES_REQUIRED F)
         add_test(NAME foreign COMMAND foreign)
         set_tests_properties(foreign PROPERTIES FIXTURES_CLEANUP G)
         hip_test_add(also COMMAND true PROPERTIES FIXTURES_SETUP G)
         hip_test_add(b COMMAND true COMPONENT b PROPERTIES FIXTURES_REQUIRED G)
         add_test(NAME labelled COMMAND labelled)
         set_tests_properties(labelled PROPERTIES LABELS a)
         hip_test_add(other DEPENDS foreign)
         add_subdirectory(vendored EXCLUDE_FROM_ALL)",
    );
    project
        .write("vendored/CMakeLists.txt", "add_executable(demo demo.c)")
        .write("vendored/demo.c", "#error");
    let returning = |name: &str, status: u8| {
        project.write(&format!("{name}.c"), &format!("int main(void) {{ return {status}; }}"));
    };
    ["deep", "declared", "foreign", "labelled", "other"].into_iter().for_each(|name| returning(name, 0));
    project.configure(&[]).exits(0);
    project.build("a-check").exits(0);
    assert_eq!(
        verdicts(&project.build),
        ["a: passed", "declared: passed", "deep: passed", "prepare: passed"]
    );
    project.build("b-check").exits(0);
    assert!(!project.build.join("other").exists());

    for (fixture, target) in [("deep", "a-check"), ("foreign", "b-check")] {
        returning(fixture, 1);
        project.build(target).exits(1);
        assert!(verdicts(&project.build).contains(&format!("{fixture}: failed")));
    }
}

#[test]
fn a_passing_fixture_is_no_proof_at_any_door() {
    for fixture in [
        "hip_test_add(prepare COMMAND true PROPERTIES FIXTURES_SETUP F)",
        "add_test(prepare true)\nset_tests_properties(prepare PROPERTIES FIXTURES_SETUP F)",
    ] {
        let skips = "hip_test_add(gpu COMMAND echo HIP_SKIP_THIS_TEST PROPERTIES FIXTURES_REQUIRED F)";
        let project = Project::new("NONE", &format!("{fixture}\n{skips}"));
        project.configure(&[]).exits(0);
        let tree = &project.build;
        assert_ne!(project.ctest(&[]).says("Nothing is proven").status, 0);
        run(hth().arg("summary").arg(tree)).exits(3);
        run(Command::new(tool("python/bin/lit")).arg(tree.join("hth/lit"))).exits(3);
        project.build("check").exits(1).says("only fixtures passed");
        run(hth().args(["run", "-B"]).arg(tree)).exits(3).says("only fixtures passed").omits("PASS");
        run(hth().args(["run", "-R", "prepare", "-B"]).arg(tree)).exits(0);
    }
}

#[test]
fn a_test_of_add_test_is_proof_beside_entries_that_skip() {
    let project =
        Project::new("NONE", "add_test(real true)\nhip_test_add(gpu COMMAND echo HIP_SKIP_THIS_TEST)");
    project.configure(&[]).exits(0);
    project.ctest(&[]).exits(0).omits("Nothing is proven");
}

#[test]
fn an_entry_runs_after_every_variant_of_one_that_it_depends_on() {
    let project = Project::new(
        "NONE",
        r#"hip_test_add(reader COMMAND sh -c "test `wc -l < made` = 2" PROPERTIES DEPENDS writer RESOURCE_LOCK r)
           hip_test_variant(one HOST)
           hip_test_variant(two HOST)
           hip_test_add(writer COMMAND sh -c "sleep 0.2 && echo >> made" VARIANTS one two)"#,
    );
    project.configure(&[]).exits(0);
    project.ctest(&["-j3"]).exits(0).says("Passed: 3");
}

#[test]
fn a_directory_is_not_installed_without_its_fixture() {
    let project = Project::new(
        "NONE",
        "hip_test_add(far COMMAND false PROPERTIES FIXTURES_SETUP F)\nadd_subdirectory(s)",
    );
    project.write(
        "s/CMakeLists.txt",
        "hip_test_add(t COMMAND true PROPERTIES FIXTURES_REQUIRED F)\n\
         hip_test_add(near COMMAND true PROPERTIES FIXTURES_CLEANUP F)\nhip_test_install()",
    );
    project.configure(&[]).exits(0);
    project.install(&project.build.join("prefix"), &[]).exits(1).says("need the fixture far");
}
