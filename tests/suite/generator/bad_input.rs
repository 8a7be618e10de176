//! Each mistake is a configure error that names the caller's line and the cure.

use crate::support::Project;

#[track_caller]
fn refuses(project: &Project, arguments: &[&str], line: usize, parts: &[&str]) {
    let ran = project.configure(arguments);
    ran.exits(1).says(&format!("my source/CMakeLists.txt:{line}: hip_test_"));
    for part in parts {
        ran.says(part);
    }
}

#[test]
fn in_hip_test_add() {
    for (declaration, message) in [
        ("hip_test_add(t COLOUR red)", "unknown keyword COLOUR; the keywords are COMMAND, ARGS"),
        ("hip_test_add(t COMMAND true LABELS a TIMOUT 5)", "unknown keyword TIMOUT; did you mean TIMEOUT?"),
        (
            "hip_test_add(t COMMAND true FAIL_REGULAR_EXPRESSION bad)",
            "CTest's properties go after PROPERTIES",
        ),
        ("hip_test_add(t COMMAND true SCOPE \"x[\")", "CTest would join the label x[ to the next"),
        ("hip_test_add(t COMMAND true LABELS \"x]\")", "CTest would join the label x] to the next"),
        ("hip_test_add(t)", "there is no target named t; define it with add_executable"),
        ("hip_test_add(own)", "the target own is not an executable"),
        ("hip_test_add()", "the first argument must be a name"),
        ("hip_test_add(t COMMAND)", "COMMAND needs a program"),
        ("hip_test_add(t COMMAND true SCOPE)", "SCOPE needs a value"),
        ("hip_test_add(t COMMAND true SCOPE a SCOPE b)", "SCOPE is given twice"),
        ("hip_test_add(t COMMAND true FRAMEWORK boost)", "FRAMEWORK is boost; write one of gtest, catch2"),
        ("hip_test_add(t COMMAND true TIMEOUT soon)", "TIMEOUT is soon; write a number of seconds"),
        ("hip_test_add(t COMMAND true SHARDS 0)", "SHARDS is 0; write a whole number"),
        ("hip_test_add(t COMMAND true ENVIRONMENT A)", "ENVIRONMENT holds A; write NAME=VALUE"),
        ("hip_test_add(t COMMAND true PROPERTIES RUN_SERIAL ON DEPENDS a)", "DEPENDS is ambiguous here"),
        ("hip_test_add(t COMMAND true DEPENDS gone)", "DEPENDS names gone, which is not a target"),
        ("hip_test_add(t COMMAND true VARIANTS gone)", "VARIANTS names gone, which is not declared"),
        ("hip_test_add(t COMMAND true GROUPS test)", "CMake reserves the target name test"),
        ("hip_test_add(t COMMAND true GROUPS \"a b\")", "\"a b\" cannot name a target"),
        ("hip_test_add(t COMMAND true PROPERTIES WILL_FAIL ON)", "PROPERTIES cannot set WILL_FAIL"),
        ("hip_test_add(first COMMAND true)", "already an entry named first, from "),
    ] {
        let earlier = "add_custom_target(own)\nhip_test_add(first COMMAND true)";
        refuses(&Project::new("NONE", &format!("{earlier}\n{declaration}")), &[], 6, &[message]);
    }
}

#[test]
fn in_variants() {
    for (declaration, message) in [
        ("hip_test_variant(v)", "give either HOST, or ROCM_PATH"),
        ("hip_test_variant(v HOST ROCM_PATH headers)", "give either HOST, or ROCM_PATH"),
        ("hip_test_variant(v ROCM_PATH gone)", "gone is not a directory"),
        ("hip_test_variant(v ROCM_PATH .)", "include/hip/hip_runtime.h is missing"),
        ("hip_test_variant(v ROCM_PATH headers)", "lib/libamdhip64.so is missing"),
        ("hip_test_variant(v CUDA_ARCH 90 ROCM_PATH headers)", "lacks the NVIDIA platform"),
        ("hip_test_variant(v HOST)\nhip_test_variant(v HOST)", "two variants have the name v"),
        ("hip_test_discover_variants()", "found no ROCm installation, so there is no variant; set ROCM_PATH"),
        ("hip_test_discover_variants(FALLBACK CUDA)", "the only fallback is HOST"),
        ("set(ROCM_PATH .)\nhip_test_discover_variants(FALLBACK HOST)", "in ROCM_PATH: there is no HIP in"),
        (
            "set(TEST_SUITE_EXTERNALS_DIR .)\nhip_test_discover_variants()",
            "link each one as hip/rocm-<version>",
        ),
    ] {
        let project = Project::new("NONE", declaration);
        project.write("headers/include/hip/hip_runtime.h", "");
        refuses(&project, &["-DHTH_SYSTEM_ROCM=OFF"], 3 + declaration.lines().count(), &[message]);
    }
}

#[test]
fn in_a_catch_tree() {
    let project = Project::new(
        "CXX",
        "hip_test_catch_tree(${TREE})\nif(WITH_HOST)\nhip_test_variant(host HOST)\nendif()",
    );
    for file in
        ["catch/unit/memory/a.cc", "catch/stress/graph/a.cc", "twins/unit/a/b_c.cc", "twins/unit/a_b/c.cc"]
    {
        project.write(file, "");
    }
    for (arguments, parts) in [
        (&["-DTREE=catch"][..], &["there is no variant to build for; call hip_test_discover_variants()"][..]),
        (&["-DTREE=gone", "-DWITH_HOST=ON"], &["gone is not a directory"]),
        (&["-DTREE=catch/unit"], &["has no tests; put each source at <category>/<subdirectory>/<name>.cc"]),
        (&["-DTREE=twins"], &["a/b_c.cc and ", "a_b/c.cc both give the name catch_unit_a_b_c-host"]),
        (
            &["-DTREE=catch", "-DCATCH_TEST_CATEGORIES=unit;perf"],
            &["names perf", "choose among stress, unit"],
        ),
        (
            &["-DCATCH_TEST_CATEGORIES=unit", "-DCATCH_TEST_SUBDIRS=graph"],
            &["names graph", "choose among memory"],
        ),
        (&["-DHIP_CATCH_TEST_TIMEOUT=1min"], &["HIP_CATCH_TEST_TIMEOUT is 1min"]),
    ] {
        refuses(&project, arguments, 4, parts);
    }
}

#[test]
fn a_tree_without_the_cxx_language() {
    let project = Project::new("NONE", "hip_test_catch_tree(catch)\nhip_test_variant(host HOST)");
    refuses(project.write("catch/unit/a/a.cc", ""), &[], 4, &["add CXX to the languages of its project()"]);
}
