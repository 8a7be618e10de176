//! Precompiled headers and the single main change no result.

use std::path::PathBuf;

use crate::support::Project;

fn precompiled(project: &Project) -> Vec<PathBuf> {
    hip_test_hierarchy::rocm::glob_under(&project.build, "hth/compile/*/*.[gp]ch")
}

fn follows_edits(variant: &str, passes: usize) {
    let project = Project::new(
        "CXX",
        &format!("hip_test_variant(v {variant})\nhip_test_simple_tree(. INCLUDE_DIRECTORIES include)"),
    );
    let header = |value| {
        format!(
            "#pragma once\n#ifndef VALUE\n#define VALUE {value}\n#endif\ninline int value() {{ return VALUE; }}"
        )
    };
    project.write("include/common.h", &header(0));
    for name in ["a", "b", "c"] {
        project.write(
            &format!("{name}.hip"),
            "// A licence.\n#include <common.h>\nint main() { return value(); }",
        );
    }
    project.configure(&[]).exits(0);
    project.build("check").exits(0).says("Passed: 3");
    assert_eq!(precompiled(&project).len(), passes);
    project.build("hip-tests-all").exits(0);
    project.build("hip-tests-all").exits(0).says("no work to do");

    // No configure step sees these edits.
    project.write("include/common.h", &header(1));
    project.write("a.hip", "#define VALUE 0\n#include <common.h>\nint main() { return value(); }");
    project.build("check").exits(1).says("Passed: 1\n  Failed: 2");
    project.build("clean").exits(0);
    assert_eq!(precompiled(&project).len(), 0);
}

#[test]
fn a_header_that_acts_each_time_it_is_included_acts_once() {
    for (includes, main) in [
        ("#include <cassert>\n#include <late.h>", "assert(false); return 0;"),
        ("#include <toggles.h>\n#include <late.h>", "return ON;"),
    ] {
        let project =
            Project::new("CXX", "hip_test_variant(v HOST)\nhip_test_simple_tree(. INCLUDE_DIRECTORIES i)");
        project.write("i/late.h", "#pragma once\n#define NDEBUG");
        project.write(
            "i/toggles.h",
            "#ifndef ON\n#define ON 1\n#endif\n#ifdef NDEBUG\n#undef ON\n#define ON 0\n#endif",
        );
        for name in ["a", "b", "c"] {
            project.write(&format!("{name}.hip"), &format!("{includes}\nint main() {{ {main} }}"));
        }
        project.configure(&[]).exits(0);
        project.build("check").exits(1).says("Passed: 0");
    }
}

#[test]
fn on_the_host() {
    follows_edits("HOST", 1);
}

#[test]
fn for_the_host_and_each_architecture_with_hip() {
    follows_edits("ROCM_PATH /usr COMPILER clang++-19 ARCHS gfx90a gfx1030", 3);
}

#[test]
fn kernels_in_a_precompiled_header_and_in_the_main_keep_their_device_code() {
    let project = Project::new(
        "CXX",
        "hip_test_variant(v ROCM_PATH /usr COMPILER clang++-19 ARCHS gfx90a)\nhip_test_catch_tree(catch)\n\
         hip_test_executable(a SOURCES catch/unit/k/a.cc catch/unit/k/more.cc)",
    );
    let header = "#pragma once\n#include <hip/hip_runtime.h>\nstatic __global__ void in_header() {}\n\
                  template <int> __global__ void instantiated() {}\n\
                  inline void launch() { in_header<<<1, 1>>>(); instantiated<7><<<1, 1>>>(); }";
    project.write("catch/include/kernel.hh", header);
    let main =
        "#include <hip/hip_runtime.h>\n__global__ void in_main() {}\nvoid test();\nint main() { test(); }";
    project.write("catch/hipTestMain/main.cc", main);
    project.write("catch/hipTestMain/one.cc", "int one;").write("catch/hipTestMain/two.cc", "int two;");
    project.write("catch/unit/k/more.cc", "#include <kernel.hh>\nvoid more() { launch(); }");
    for name in ["a", "b"] {
        project.write(&format!("catch/unit/k/{name}.cc"), "#include <kernel.hh>\nvoid test() { launch(); }");
    }
    project.configure(&[]).exits(0);
    project.build("catch_unit_k_a-v").exits(0);
    assert_eq!(precompiled(&project).len(), 2);
    let executable = std::fs::read(project.build.join("catch_tests/catch_unit_k_a-v")).unwrap();
    // Only a code object for the device holds a kernel descriptor.
    for descriptor in ["in_headerv.kd", "instantiatedILi7EEvv.kd", "in_mainv.kd"] {
        assert!(memchr::memmem::find(&executable, descriptor.as_bytes()).is_some(), "{descriptor}");
    }
}
