//! The shell snippets of each page run in order, beside a project that has the names they use.

use std::{env, fs, os::unix::fs::symlink, path::Path, process::Command};

use super::{assert_none, manual};
use crate::support::{HTH, Project, hth, python_path, run, shared_build};

const TESTS: &str = "#include <gtest/gtest.h>
TEST(Gemm, Small) {}
TEST(Conv, Grouped) {}
TEST(Order, Spoils) {}
";
const DECLARATIONS: &str = "hip_test_variant(hip-6.3.3 HOST)
hip_test_variant(hip-7.2.0 HOST)
set(tests COMMAND ${CMAKE_SOURCE_DIR}/gemm_tests)
hip_test_add(miopen ${tests} COMPONENT miopen SCOPE unit LABELS hip-catch-unit VARIANTS hip-6.3.3 hip-7.2.0)
hip_test_add(blas ${tests} COMPONENT blas ENGINE BLAS_ENGINE CATEGORIES tiers.yaml)
hip_test_install(DESTINATION bin/dnn)";

/// A line runs if it starts with one of these. Others install things, or are this repository's scripts.
const RUN: &[&str] = &["hth ", "ctest ", "lit ", "cmake --install ", "export ", "tests=", "/opt/"];
/// These need a cluster or another project, and are only parsed.
const NOT_RUN: &[&str] = &["--slurm", "--resume", "examples/", "quickstart"];
/// These prove nothing here: no case has failed, and only one shard has run.
const UNPROVEN: &[&str] = &["--failed", "shard-*"];

fn gtest_executable() -> std::path::PathBuf {
    let directory = shared_build("docs", |directory| {
        if fs::read_to_string(directory.join("built.cc")).ok().as_deref() != Some(TESTS) {
            fs::write(directory.join("tests.cc"), TESTS).unwrap();
            let compile = ["tests.cc", "-o", "tests", "-lgtest_main", "-lgtest", "-pthread"];
            run(Command::new("c++").args(compile).current_dir(directory)).exits(0);
            fs::rename(directory.join("tests.cc"), directory.join("built.cc")).unwrap();
        }
    });
    directory.join("tests")
}

/// A script that names each line whose status is not the expected one.
fn script(lines: &[String]) -> String {
    let checked = |line: &String| {
        let expected = if UNPROVEN.iter().any(|part| line.contains(part)) { 3 } else { 0 };
        let (command, shown) = (line.replace("/opt/", "opt/"), shlex::try_quote(line).unwrap());
        format!("{{ {command}\n}} >output 2>&1\n[ $? = {expected} ] || {{ echo {shown}; tail output; }}\n")
    };
    lines.iter().map(checked).collect()
}

#[test]
fn shell_snippets_run() {
    let mut project = Project::new("NONE", DECLARATIONS);
    project.build = project.source.join("build");
    project.write("tiers.yaml", "test_categories: {quick: {test_patterns: ['*']}}");
    fs::copy(gtest_executable(), project.source.join("gemm_tests")).unwrap();
    symlink("gemm_tests", project.source.join("conv_tests")).unwrap();
    project.configure(&["-DCMAKE_BUILD_TYPE=Release"]).exits(0);
    run(hth().args(["run", "-B", "build", "--results", "last-night"]).current_dir(&project.source)).exits(0);
    let inherited = python_path();
    let path = [Path::new(HTH).parent().unwrap().into()].into_iter().chain(env::split_paths(&inherited));
    let path = env::join_paths(path).unwrap();

    let (mut faults, mut count) = (Vec::new(), 0);
    for page in manual() {
        let mut lines = page.shell_lines();
        lines.retain(|line| RUN.iter().any(|start| line.starts_with(start)));
        lines.retain(|line| !NOT_RUN.iter().any(|part| line.contains(part)));
        if lines.iter().any(|line| line.contains("summary build")) {
            run(hth().args(["run", "-B"]).arg(&project.build)).exits(0);
        }
        count += lines.len();
        let mut bash = Command::new("bash");
        bash.args(["-c", &script(&lines)]).current_dir(&project.source);
        let ran = run(bash.env("PATH", &path).env("HOME", &project.source));
        if !ran.text().is_empty() {
            faults.push(format!("{}:\n{}", page.path.display(), ran.text()));
        }
    }
    assert_none(&faults);
    assert!(count > 20, "only {count} lines were found");
}
