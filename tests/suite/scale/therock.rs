use super::*;

/// Entries as rocm-libraries installs them. The second executable has no exclusions, and so no twins.
const INSTALLED: &str = r#"
function(entry name labels)
  add_test(${name} ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS "${labels}")
endfunction()
entry(gemm_quick_suite quick @CASES@ --gtest_filter=*case?)
entry(gemm_quick_gfx11X_suite "quick;ex_gpu_gfx11X" @CASES@ --gtest_filter=*case?-*9)
entry(gemm_quick_gfx1151_suite "quick;ex_gpu_gfx1151" @CASES@ --gtest_filter=*case?-*9:*8)
entry(gemm_quick_gfx942_suite "quick;ex_gpu_gfx942" @CASES@ --gtest_filter=*case?-*9:*8:*7)
entry(gemm_full_suite full @CASES@)
entry(gemm_ffm-quick_suite ffm-quick false)
entry(flaky "quick;quick_therock_ci_exclude" false)
entry(script quick sh -c [[echo "script $ROCM_PATH $SHARD_INDEX$GTEST_TOTAL_SHARDS" >>"$LOG"]])"#;

fn job(scratch: &Scratch, variables: &[(&str, &str)]) -> Command {
    scratch.tree("rocm/bin/MIOpen", INSTALLED);
    let mut command = hth();
    command.arg("run").current_dir(scratch.path("")).env("LOG", scratch.path("log"));
    command.envs([
        ("THEROCK_BIN_DIR", "rocm/bin"),
        ("TEST_COMPONENT", "miopen"),
        ("ROCM_PATH", "/elsewhere"),
    ]);
    command.envs(variables.iter().copied());
    command
}

#[test]
fn six_jobs_run_each_case_of_the_tier_once() {
    let scratch = Scratch::new();
    let results = ["1", "2", "3", "4", "5", "6"].map(|index| {
        let variables =
            [("SHARD_INDEX", index), ("TOTAL_SHARDS", "6"), ("GTEST_TOTAL_SHARDS", "6"), ("TEST_TYPE", "")];
        let mut command = job(&scratch, &variables);
        run(command.env("AMDGPU_FAMILIES", "gfx1151").args(["--results", index]))
            .exits(0)
            .says(&format!("--shard {index}/6"));
        scratch.path(index)
    });
    let script = format!("script {} ", scratch.path("rocm").display());
    assert_eq!(scratch.lines("log"), [each_once(8), vec![script]].concat());
    run(hth().arg("summary").args(results)).exits(0).says("Passed: 9");
}

#[test]
fn the_closest_twin_replaces_the_plain_entry() {
    for (family, cases) in [("gfx110X-all", 9), ("gfx94X-dcgpu", 7), ("gfx90a", 10), ("", 10)] {
        let scratch = Scratch::new();
        run(&mut job(&scratch, &[("AMDGPU_FAMILIES", family), ("TEST_TYPE", "Quick")])).exits(0);
        assert_eq!(scratch.lines("log").len(), cases + 1, "{family}");
    }
}

#[test]
fn options_beat_the_variables() {
    let scratch = Scratch::new();
    let variables = [("TEST_TYPE", "quick"), ("SHARD_INDEX", "1"), ("TOTAL_SHARDS", "6")];
    run(job(&scratch, &variables).args(["--tier=full", "--shard=1/1"])).exits(0);
    assert_eq!(scratch.lines("log"), each_once(20));
}

#[test]
fn a_mistake_in_a_variable_is_never_green() {
    let scratch = Scratch::new();
    run(&mut job(&scratch, &[("TEST_TYPE", "ful")])).exits(3).says("--tier ful selects 0 of 8");
    run(&mut job(&scratch, &[("AMDGPU_FAMILIES", "mi300")])).exits(2).says("AMDGPU_FAMILIES: `mi300`");
    run(&mut job(&scratch, &[("TEST_COMPONENT", "rocblas")])).exits(2).says("it has [MIOpen]");
    run(&mut job(&scratch, &[("SHARD_INDEX", "0"), ("TOTAL_SHARDS", "2")])).exits(2).says("SHARD_INDEX is 0");
}

#[test]
fn a_declared_tree_takes_its_component_and_tier_and_a_check_target_keeps_its_own() {
    let add = |component| {
        format!(
            "hip_test_add({component}_tests COMMAND \"{}\" COMPONENT {component} CATEGORIES t.yaml)\n",
            *CASES
        )
    };
    let project = Project::new("NONE", &["blas", "fft"].map(add).concat());
    project.write(
        "t.yaml",
        "test_categories:\n  quick:\n    test_patterns: ['*case1']\n  full:\n    test_patterns: ['*']\n",
    );
    project.configure(&[]).exits(0);
    let variables = [("TEST_COMPONENT", "fft"), ("TEST_TYPE", "quick")];
    run(hth_run(&project.build).envs(variables)).exits(0).says("fft: PASS").says("Total Tests: 1\n");
    run(project.build_command("blas-full-check").envs(variables)).exits(0).says("Total Tests: 20\n");
}

#[test]
fn a_suite_whose_filter_matches_nothing_is_unproven_with_one_job_as_with_several() {
    let scratch = Scratch::new();
    let tests = "add_test(t @CASES@ --gtest_filter=Typo*)\nset_tests_properties(t PROPERTIES LABELS quick)";
    run(hth_run(&scratch.tree("tree", tests)).env("TEST_TYPE", "quick")).exits(3).says("select none");
}

#[test]
fn a_component_gets_its_own_directory_and_environment() {
    let scratch = Scratch::new();
    for directory in
        ["bin/rocwmma", "bin/rocwmma/regression", "bin/rocroller", "share/rocprofiler-systems/tests"]
    {
        let tests = format!(
            r#"add_test(t sh -c [[echo "{directory} $OPAL_PREFIX $LD_LIBRARY_PATH" >"$LOG"]])
            set_tests_properties(t PROPERTIES LABELS "quick;full")"#
        );
        scratch.tree(&format!("rocm/{directory}"), &tests);
    }
    for (component, tier, start) in [
        ("rocwmma", "quick", "bin/rocwmma/regression "),
        ("rocwmma", "full", "bin/rocwmma "),
        ("rocroller", "full", "bin/rocroller  ./build/core/clr/dist/lib:"),
        (
            "rocprofiler-systems",
            "full",
            "share/rocprofiler-systems/tests ./rocm ./rocm/lib/rocprofiler-systems:",
        ),
    ] {
        run(&mut job(&scratch, &[("TEST_COMPONENT", component), ("TEST_TYPE", tier)])).exits(0);
        let seen = scratch.lines("log").concat().replace(scratch.0.path().to_str().unwrap(), ".");
        assert!(seen.starts_with(start), "{seen}");
    }
}
