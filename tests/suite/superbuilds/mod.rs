//! Components, engines, category files, gates and installed trees.

mod categories;
mod examples;
mod gates;
mod install;
mod lint;
mod outcomes;

use std::{fs, path::PathBuf, process::Command};

use crate::support::{run, shared_build};

/// A GoogleTest executable. Each case appends its name and the program's arguments to `ran.txt`.
fn gtest_cases() -> PathBuf {
    let directory = shared_build("category-cases", |directory| {
        let source = include_str!("cases.cc");
        if fs::read_to_string(directory.join("built.cc")).is_ok_and(|built| built == source) {
            return;
        }
        fs::write(directory.join("cases.cc"), source).unwrap();
        let compile = ["cases.cc", "-lgtest", "-pthread", "-o", "cases"];
        run(Command::new("c++").args(compile).current_dir(directory)).exits(0);
        fs::rename(directory.join("cases.cc"), directory.join("built.cc")).unwrap();
    });
    directory.join("cases")
}

const CATCH2_CASES: &str = r#"#include <catch2/catch.hpp>
TEST_CASE("graph on host", "[graph]") {}
TEST_CASE("graph on device", "[graph][gpu]") {}
TEST_CASE("posix paths", "[files]") {}
TEST_CASE("benchmark", "[.]") { FAIL(); }
"#;
