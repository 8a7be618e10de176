//! Each CMake snippet is configured, in a project that has whatever the snippets refer to.

use std::{fs, os::unix::fs::symlink};

use fancy_regex::Regex;

use super::{assert_none, manual};
use crate::support::{Project, hth, repository, run};

const SOURCES: &[&str] = &[
    "main.cc",
    "plugin_tests.cc",
    "simple/saxpy.hip",
    "catch/unit/memory/hipMalloc.cc",
    "catch/unit/memory/hipMemcpy.cc",
    "catch/unit/memory/hipMemPool.cc",
    "catch/unit/memory/unsafeAtomics.cc",
    "catch/unit/memory/helper.cc",
    "catch/unit/memory/hipMemcpyModule.cc",
    "catch/kernels/Set.cpp",
    "opt/rocm-7.2.0/include/hip/hip_runtime.h",
    "opt/rocm-7.2.0/lib/libamdhip64.so",
    "opt/rocm-7.2.0/amdgcn/bitcode/ocml.bc",
    "opt/hip-nvidia/include/hip/hip_runtime.h",
    "opt/hip-nvidia/include/hip/nvidia_detail/nvidia_hip_runtime_api.h",
];
const CATEGORY_FILES: &[&str] = &["test_categories.yaml", "test_categories_integration.yaml"];
/// Where the snippets' compilers are. Configuring starts none of them.
const COMPILERS: &[&str] = &["opt/rocm-7.2.0/bin/amdclang++", "home/me/llvm/build/bin/clang++", "bin/nvcc"];
/// For the snippets that install, or that say something of a group.
const OTHER_ENTRIES: &str = "foreach(n 1 2 3)
hip_test_add(other${n} COMMAND true GROUPS smoke probes)
endforeach()
";

/// An executable for each name that the snippet takes to be the project's.
fn assumed_targets(snippet: &str) -> String {
    let names = Regex::new(r"hip_test_add\((\w+)\b(?![^)]*COMMAND)(?!-)|TARGET_FILE:(\w+)").unwrap();
    let stub = |name| format!("if(NOT TARGET {name})\nadd_executable({name} main.cc)\nendif()\n");
    names
        .captures_iter(snippet)
        .map(|found| stub(found.unwrap().iter().flatten().last().unwrap().as_str()))
        .collect()
}

/// Writes the snippet into the project. A comment that names a `CMakeLists.txt` starts that file.
fn place(project: &Project, snippet: &str) {
    let root = project.source.display();
    let paths = Regex::new(r" (/(?:opt|home)/[^\s)]+)").unwrap();
    let snippet = snippet.replace("${TEST_NAME}", "test_gemm");
    let mut top = paths.replace_all(&snippet, format!(" \"{root}$1\"")).into_owned();
    if let Some(found) =
        Regex::new(r"(?sm)^# (\S+)/CMakeLists.txt.*").unwrap().captures(top.clone().as_str()).unwrap()
    {
        project.write(&format!("{}/CMakeLists.txt", &found[1]), &found[0]);
        top = top.replace(&found[0], &format!("add_subdirectory({})\n", &found[1]));
    }
    let head = [
        ("project(", "cmake_minimum_required(VERSION 3.22)\nproject(p CXX)\n"),
        ("HipTestHierarchy", "include(HipTestHierarchy)\n"),
    ];
    let head: String = head.iter().filter(|(own, _)| !top.contains(own)).map(|(_, line)| *line).collect();
    let variant = if top.contains("_variant") { "" } else { "hip_test_variant(host HOST)\n" };
    project.write("CMakeLists.txt", &format!("{head}{top}{variant}{}", assumed_targets(&snippet)));
}

#[test]
fn cmake_snippets_configure() {
    let project = Project::new("CXX", "");
    for file in SOURCES {
        project.write(file, "");
    }
    let categories =
        fs::read_to_string(repository().join("examples/superbuild/blas-provider/test_categories.yaml"));
    for file in CATEGORY_FILES {
        project.write(file, categories.as_ref().unwrap());
    }
    for compiler in COMPILERS.iter().map(|file| project.source.join(file)) {
        fs::create_dir_all(compiler.parent().unwrap()).unwrap();
        symlink(which::which("clang++-19").unwrap(), compiler).unwrap();
    }
    run(hth().arg("modules").arg(project.source.join("cmake/hth"))).exits(0);
    let options = [
        format!("-DHipTestHierarchy_DIR={}/cmake", repository().display()),
        format!("-DCMAKE_CUDA_COMPILER={}/bin/nvcc", project.source.display()),
        "-DGPU_TARGETS=gfx942".into(),
        "-DHTH_SYSTEM_ROCM=OFF".into(),
    ];

    let (mut faults, mut count) = (Vec::new(), 0);
    for page in manual() {
        // What fetches a project cannot be configured here.
        for snippet in page.snippets("cmake").iter().filter(|snippet| !snippet.contains("FetchContent")) {
            count += 1;
            place(&project, &format!("{snippet}{OTHER_ENTRIES}"));
            let ran = run(project.configure_command().args(&options));
            if ran.status != 0 {
                faults.push(format!("{}:\n{snippet}{}", page.path.display(), ran.stderr));
            }
        }
    }
    assert_none(&faults);
    assert!(count > 10, "only {count} snippets were found");
}
