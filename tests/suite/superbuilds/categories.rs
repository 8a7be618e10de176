use std::fs;

use super::{CATCH2_CASES, gtest_cases};
use crate::support::{Project, hth, run, verdicts};

const TIERS: &str = r#"test_categories:
  quick:
    test_patterns: ["*.Small"]
    labels: [quick, standard, full]
  standard:
    test_patterns: ["*"]
    exclude: ["*KnownBug"]
    exclude_linux: [Gemm.Large]
    labels: [standard, full]
  repro:
    test_patterns: [Gemm.Small]
    extra_args: --seed 1
    labels: [full]
exclude_gpu:
  exclude_gpu_gfx11X: {test_patterns: ["Conv.*"], labels: [quick, standard]}
  exclude_gpu_gfx950: {test_patterns: ["*"], labels: [quick]}
"#;

fn project(categories: &str, declarations: &str) -> Project {
    let project =
        Project::new("NONE", &declarations.replace("CASES", &format!("\"{}\"", gtest_cases().display())));
    project.write("c.yaml", categories);
    project
}

/// What has run since the last call.
fn ran(project: &Project) -> String {
    let file = project.build.join("ran.txt");
    let text = fs::read_to_string(&file).unwrap();
    fs::remove_file(file).unwrap();
    let mut lines: Vec<_> = text.lines().collect();
    lines.sort_unstable();
    lines.join(", ")
}

#[test]
fn a_case_runs_once_however_the_tiers_overlap() {
    let project = project(TIERS, "hip_test_add(t COMMAND CASES COMPONENT lib ENGINE E CATEGORIES c.yaml)");
    project.configure(&[]).exits(0);
    assert_eq!(project.entries(&[]), ["t_quick_suite", "t_repro_suite", "t_standard_suite"]);

    project.build("lib-quick-check").exits(0);
    assert_eq!(ran(&project), "Conv.Small, Gemm.Small");
    project.ctest(&["-L", "^standard$"]).exits(0).says("Passed:  2 / 3");
    assert_eq!(ran(&project), "Conv.Small, Gemm.Small");
    let expected =
        ["Conv.Small: passed", "Conv.Unsupported: skipped", "Gemm.Large: disabled", "Gemm.Small: passed"];
    assert_eq!(verdicts(&project.build), expected);
    for target in ["lib-full-check-verbose", "check"] {
        project.build(target).exits(0);
        assert_eq!(ran(&project), "Conv.Small, Gemm.Small, Gemm.Small --seed 1");
    }
}

#[test]
fn shards_of_overlapping_tiers_lose_no_case() {
    let project = project(TIERS, "hip_test_add(t COMMAND CASES SHARDS 2 CATEGORIES c.yaml)");
    project.configure(&[]).exits(0);
    let each_once = "Conv.Small, Gemm.Small, Gemm.Small --seed 1";
    project.build("check").exits(0);
    assert_eq!(ran(&project), each_once);

    project.write(
        "CMakeLists.txt",
        &fs::read_to_string(project.source.join("CMakeLists.txt")).unwrap().replace("SHARDS 2", ""),
    );
    project.configure(&[]).exits(0);
    for shard in ["1/2", "2/2"] {
        let results = &shard[..1];
        run(hth().args(["run", "--shard", shard, "--results", results]).current_dir(&project.build));
    }
    run(hth().args(["summary", "1", "2"]).current_dir(&project.build)).exits(0).says("Skipped: 1");
    assert!(ran(&project).contains("Conv.Small"));
}

#[test]
fn gpu_exclusions_follow_the_machine_that_runs() {
    let project = project(TIERS, "hip_test_add(t COMMAND CASES ENGINE E CATEGORIES c.yaml)");
    project.configure(&[]).exits(0);
    project.write("nodes/1/properties", "gfx_target_version 110501\n");
    run(project.build_command("quick-check").env("HTH_KFD_TOPOLOGY", project.source.join("nodes"))).exits(0);
    assert_eq!(verdicts(&project.build), ["Conv.Small: disabled", "Gemm.Small: passed"]);

    let all_excluded =
        run(project.ctest_command().args(["-L", "^standard$"]).env("AMDGPU_FAMILIES", "gfx950-dcgpu"));
    all_excluded
        .exits(0)
        .says("nothing is left to run: the category quick excludes")
        .says("on gfx950 by * at")
        .says("c.yaml:16");
}

#[test]
fn an_empty_category_is_unproven_unless_executables_share_the_file() {
    let categories = "test_categories:\n  quick: {test_patterns: [Gemm.Small]}\n\
                      execution_settings: {environment: {MODE: ' of the file'}, category_timeouts: {quick: 7}}";
    let conv = "hip_test_add(conv COMMAND CASES --gtest_filter=Conv.* CATEGORIES c.yaml)";
    let alone = project(categories, conv);
    alone.configure(&[]).exits(0);
    alone.ctest(&[]).exits(8).says("no case is in the category quick");
    alone.ctest(&["--show-only=json-v1"]).says("\"value\" : 7.0");

    let others = "hip_test_add(a COMMAND CASES CATEGORIES c.yaml)\n\
                  hip_test_add(b COMMAND CASES CATEGORIES c.yaml ENVIRONMENT \"MODE= of its own\")";
    let shared = project(categories, &format!("{conv}\n{others}"));
    shared.configure(&[]).exits(0);
    shared.ctest(&["-L", "quick"]).exits(0);
    assert_eq!(ran(&shared), "Gemm.Small of its own, Gemm.Small of the file");
}

#[test]
fn the_ctest_dialect_labels_whole_entries() {
    let categories = "quick: {test_patterns: ['(?!slow).*'], exclude: [broken]}\nfull: ['.*']\nunit: [fast]";
    let add =
        |(name, command)| format!("hip_test_add({name} COMMAND {command} COMPONENT c CATEGORIES c.yaml)\n");
    let project =
        project(categories, &[("fast", "true"), ("slow", "true"), ("broken", "false")].map(add).concat());
    project.configure(&[]).exits(0);
    assert_eq!(project.entries(&["-L", "^standard$"]), ["broken", "fast"]);
    assert_eq!(project.entries(&["-L", "quick_exclude"]), ["broken"]);
    project.build("c-quick-check").exits(0);
    assert_eq!(verdicts(&project.build), ["fast: passed"]);
    run(hth().args(["run", "--scope=quick"]).current_dir(&project.build)).exits(0);
    project.build("c-full-check").says("Passed: 2\n  Failed: 1");
}

#[test]
fn the_catch2_dialect_selects_by_tags_and_is_linted() {
    let categories = "test_categories:\n  quick: {test_tags: ['[graph]'], exclude_tags: ['[gpu]', '[typo]']}\n  \
                      full: {test_tags: ['[]'], exclude_tags_linux: ['[files]']}";
    let declarations = "add_executable(t t.cc ${CATCH_MAIN})\nhip_test_add(t CATEGORIES c.yaml)";
    let project = Project::new("CXX", declarations);
    project.write("c.yaml", categories).write("t.cc", CATCH2_CASES).with_ready_catch_main("unused");
    project.configure(&[]).exits(0);
    project.build("quick-check").exits(0);
    assert_eq!(verdicts(&project.build), ["graph on host: passed"]);
    project.build("full-check").exits(0);
    assert_eq!(verdicts(&project.build), ["graph on device: passed", "graph on host: passed"]);
    super::lint::lint(&project).exits(1).says("c.yaml:2: `[typo]` matches no case").says("1 to fix");
}

#[test]
fn an_invalid_file_stops_the_configure_and_an_edit_repeats_it() {
    let project = project(TIERS, "hip_test_add(t COMMAND CASES CATEGORIES c.yaml)");
    project.configure(&[]).exits(0);
    project.write("c.yaml", "test_categories:\n  quick:\n    test_patterns:\n      - *Small\n");
    project.build("check").exits(1).says("CMakeLists.txt:4: hip_test_add(t)").says("c.yaml:4: invalid YAML");
    fs::remove_file(project.source.join("c.yaml")).unwrap();
    project.configure(&[]).exits(1).says("cannot read");
}
