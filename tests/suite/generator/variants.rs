//! Several ROCm versions in one tree.

use std::{fs, os::unix::fs::symlink};

use crate::support::{Project, run, tool, verdicts};

const PRINTS_VERSIONS: &str = r#"#include <hip/hip_runtime_api.h>
#include <cstdio>
int main() {
  int runtime = 0;
  (void)hipRuntimeGetVersion(&runtime);
  std::printf("headers %d, runtime %d, clang %d\n", HIP_VERSION, runtime, __clang_major__);
}"#;

#[test]
fn conda_each_executable_loads_its_own_rocm_whatever_was_inherited() {
    let project = Project::new(
        "CXX",
        "hip_test_variant(debian ROCM_PATH /usr ARCHS gfx1030 COMPILER clang++-15)\nhip_test_discover_variants()\nhip_test_simple_tree(simple)",
    );
    project.write("simple/version.hip", PRINTS_VERSIONS);
    project
        .write("simple/version.reference_output", "headers 60241134, runtime 60342134, clang 19\nexit 0\n");
    let externals = project.source.join("externals");
    fs::create_dir_all(externals.join("hip")).unwrap();
    for version in ["rocm-6.1.0", "rocm-6.3.3"] {
        symlink(tool(version), externals.join("hip").join(version)).unwrap();
    }
    let externals = format!("-DTEST_SUITE_EXTERNALS_DIR={}", externals.display());
    project.configure(&[&externals, "-DCMAKE_CXX_COMPILER=clang++-19", "-DAMDGPU_ARCHS=gfx90a"]).exits(0);

    for inherited in ["rocm-6.1.0/lib", "rocm-6.3.3/lib"] {
        project.build("hip-tests-simple").exits(0);
        run(project.ctest_command().env("LD_LIBRARY_PATH", tool(inherited)))
            .exits(8)
            .says("+headers 60241134, runtime 60140091, clang 19")
            .says("+headers 50221153, runtime 50221153, clang 15");
        let expected = ["version-debian: failed", "version-hip-6.1.0: failed", "version-hip-6.3.3: passed"];
        assert_eq!(verdicts(&project.build), expected);
    }
    project.build("check-hip-simple-hip-6.3.3").exits(0).says("Total Tests: 1");
}

#[test]
fn a_rocm_root_serves_as_externals_and_cmake_beats_the_environment() {
    let project = Project::new("NONE", "hip_test_discover_variants()");
    for (root, version) in [("first", "7.2.0-43"), ("second", "6.4.1")] {
        project
            .write(&format!("{root}/include/hip/hip_runtime.h"), "")
            .write(&format!("{root}/lib/libamdhip64.so"), "");
        project.write(&format!("{root}/.info/version"), version);
    }
    run(project.configure_command().env("ROCM_PATH", project.source.join("first")))
        .exits(0)
        .says("variant hip-7.2.0 is");
    project.configure(&[]).exits(0).says("variant hip-7.2.0 is");
    project
        .configure(&["-DTEST_SUITE_EXTERNALS_DIR=second"])
        .exits(0)
        .says("variant hip-6.4.1 is")
        .omits("7.2.0");
}

#[test]
fn a_missing_compiler_is_named() {
    let project =
        Project::new("CXX", "hip_test_variant(v ROCM_PATH /usr COMPILER clang++-0)\nhip_test_simple_tree(.)");
    project
        .write("a.hip", "")
        .configure(&[])
        .exits(1)
        .says("CMakeLists.txt:4")
        .says("COMPILER clang++-0 is missing");
}

#[test]
fn a_compiler_on_path_is_remembered_and_missing_device_libraries_are_named() {
    let project =
        Project::new("CXX", "hip_test_variant(v ROCM_PATH rocm COMPILER mine++)\nhip_test_simple_tree(.)");
    project
        .write("a.hip", "")
        .write("rocm/include/hip/hip_runtime.h", "")
        .write("rocm/lib/libamdhip64.so", "");
    symlink(which::which("clang++-19").unwrap(), project.source.join("mine++")).unwrap();
    let path = format!("{}:{}", project.source.display(), std::env::var("PATH").unwrap());
    run(project.configure_command().env("PATH", path)).exits(1).says("amdgcn/bitcode is missing");
    project.write("rocm/amdgcn/bitcode/ocml.bc", "").configure(&[]).exits(0);
}

#[test]
fn conda_the_nvidia_platform_compiles_with_nvcc_for_its_architecture() {
    let project = Project::new("CXX", "hip_test_discover_variants()\nhip_test_simple_tree(.)")
        .using("cmake-newest", "Ninja");
    let source = "#ifndef __HIP_PLATFORM_NVIDIA__\n#error\n#endif\n__global__ void kernel() { static_assert(true); }\n\
                  int main() { return __CUDA_ARCH_LIST__ != 900; }";
    let nvcc = format!("-DCMAKE_CUDA_COMPILER={}", tool("cuda/bin/nvcc").display());
    let options = ["-DCUDA_ARCH=90", "-DROCM_PATH=/usr", "-DCMAKE_BUILD_TYPE=MinSizeRel", &nvcc];
    project.write("a.hip", source).configure(&options).exits(0).says("for sm_90");
    project.build("check").exits(0).says("Passed: 1");
    project.build("check").exits(0).omits("Linking");
}
