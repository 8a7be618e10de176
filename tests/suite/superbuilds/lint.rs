use super::gtest_cases;
use crate::support::{Project, Ran, hth, python_path, run};

pub(super) fn lint(project: &Project) -> Ran {
    run(hth().arg("lint").current_dir(&project.build).env("PATH", python_path()))
}

#[test]
fn names_the_line_of_each_fault() {
    let categories = r#"test_categories:
  quick:
    test_patterns:
      - "Gemm.*"
      - "Gem.*"
    exclud: [Gemm.Large]
  full:
    test_patterns: ["Gemm.*", "Pool.*", Conv.Small]
    exclude: ["*KnownBug", Pool.Gone]
"#;
    let project = Project::new(
        "NONE",
        &format!("hip_test_add(t COMMAND \"{}\" CATEGORIES c.yaml)", gtest_cases().display()),
    );
    project.write("c.yaml", categories).configure(&[]).exits(0).says("c.yaml:6: unknown key `exclud`");
    let report = project.portable(&lint(&project).exits(1).stdout);
    insta::assert_snapshot!(report);
    assert!(!project.build.join("ran.txt").exists());

    let file = project.source.join("c.yaml");
    let by_executable = run(hth().arg("lint").arg(&file).arg("--").arg(gtest_cases()));
    assert_eq!(project.portable(&by_executable.stdout), report);
    run(hth().arg("lint").arg(&file)).exits(1).says("1 to fix; to check its patterns too");
    project.write("c.yaml", "test_categories:\n  full: {test_patterns: ['*']}");
    lint(&project).exits(0);
    run(hth().arg("lint").arg(&file).args(["--", "./unbuilt"])).exits(3).says("is it built?");
    project.write("c.yaml", "test_categories:\n  full: [");
    lint(&project).exits(2).says("c.yaml:2: invalid YAML");
}

#[test]
fn holds_a_ctest_file_against_a_tree_of_plain_tests() {
    let project = Project::new("NONE", "enable_testing()\nadd_test(a true)\nadd_test(b true)");
    project.write("c.yaml", "quick:\n  - a\n  - c.*\n").configure(&[]).exits(0);
    let ran = run(hth().arg("lint").arg(project.source.join("c.yaml")).arg("-B").arg(&project.build));
    ran.exits(1).says("c.yaml:1: `b` is in no tier").says("c.yaml:3: `c.*` matches no entry");
}

#[test]
fn asks_pytest_about_markers_and_paths() {
    let declaration =
        "hip_test_add(t COMMAND pytest CATEGORIES c.yaml WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})";
    let project = Project::new("NONE", declaration);
    project.write(
        "c.yaml",
        "test_categories:\n  quick:\n    test_paths: [t, gone]\n    pytest_markers: [unit, uint]\n",
    );
    project.write(
        "t/test_a.py",
        "import pytest\n@pytest.mark.unit\ndef test_in(): pass\ndef test_out(): pass\n",
    );
    project.configure(&[]).exits(0);
    let ran = lint(&project);
    ran.exits(1).says("c.yaml:2: `t/test_a.py::test_out` is in no tier").says("3 to fix");
    ran.says("c.yaml:3: `gone` matches no case").says("c.yaml:4: `uint` matches no case");
}

#[test]
fn holds_lists_against_all_the_entries_that_share_them() {
    let entry = |name: &str| {
        let command = format!("COMMAND \"{}\" --gtest_filter={name}.*", gtest_cases().display());
        format!("hip_test_add({name} {command} DISABLED_TESTS off.json KNOWN_FAILURES known.txt)\n")
    };
    let project = Project::new("NONE", &(entry("Gemm") + &entry("Pool")));
    let disabled = "{\"DisabledTests\": [\"=== slow ===\",\n\"Gemm.(Large|Huge)\",\n\"Gemm.Gone*\",\n\
                    #if defined windows\n\"Dll.Loads\"\n#endif\n]}";
    project
        .write("off.json", disabled)
        .write("known.txt", "Pool.KnownBug\nPool.KnownBgu\n")
        .configure(&[])
        .exits(0);
    let ran = lint(&project);
    ran.exits(1).says("off.json:3: `Gemm.Gone*` matches no case").says("off.json: a list of cases, 1 to fix");
    ran.says("known.txt:2: `Pool.KnownBgu` matches no case").says("known.txt: a list of cases, 1 to fix");

    project.write("known.txt", "Pool.Known*\n");
    run(hth().arg("lint").arg(project.source.join("known.txt")).arg("-B").arg(&project.build)).exits(0);
    project.write("known.txt", "#endif\n");
    lint(&project).exits(2).says("known.txt:1: #endif has no #if");
}
