//! The CMake module and the generator, driven through real projects.

mod added;
mod bad_input;
mod catch_tree;
mod finding_hth;
mod fixtures;
mod hip_tests;
mod lit;
mod llvm_test_suite;
mod plain_ctest;
mod precompiled;
mod quickstart;
mod simple_tree;
mod variants;

/// A Catch2 source with one case.
fn catch_case(name: &str, body: &str) -> String {
    format!("#include <catch.hpp>\nTEST_CASE(\"{name}\") {{ {body}; }}\n")
}
