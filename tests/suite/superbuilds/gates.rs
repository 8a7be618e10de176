use crate::support::{Project, run};

#[test]
fn bad_declarations_name_their_line_and_the_cure() {
    for (declarations, message) in [
        ("hip_test_add(a COMMAND true ARCHS mi300)", "`mi300` is not a GPU architecture"),
        ("hip_test_add(a COMMAND true CENSUS)", "set GPU_TARGETS"),
        ("hip_test_add(a COMMAND true OUTCOMES DONE)", "write KIND=TEXT"),
        ("hip_test_add(a COMMAND true OUTCOMES blocked=X)", "could never pass"),
        ("hip_test_add(a COMMAND true REQUIRES OFF)", "write the option's name"),
        ("hip_test_group(smoek BUDGET 30)", "no entry is in smoek"),
        (
            "hip_test_group(p MINIMUM 1)\nhip_test_add(a PROBE GROUPS p REQUIRES NOPE)",
            "at least 1 entries that run, and has 0",
        ),
        ("hip_test_install()", "no entry is declared in this directory"),
    ] {
        Project::new("NONE", declarations)
            .configure(&[])
            .exits(1)
            .says("CMakeLists.txt:4: hip_test_")
            .says(message);
    }
}

#[test]
fn engine_labels_stay_apart() {
    let engines = |first, second| {
        let declarations = format!(
            "hip_test_add(a COMMAND true ENGINE {first})\nhip_test_add(b COMMAND true ENGINE {second})"
        );
        Project::new("NONE", &declarations).configure(&[])
    };
    engines("x/y", "x:y").exits(1).says("CMakeLists.txt:5").says("both give the label x_y");
    engines("MIOPEN", "MIOPEN_FAST").exits(0).says("by the label MIOPEN_FAST; use -L '^MIOPEN$'");
    engines("MIOPEN", "MIOPEN").exits(0).omits("also selects");
}

#[test]
fn a_build_for_several_gpus_gates_again_on_the_machine() {
    let project =
        Project::new("NONE", "hip_test_add(any COMMAND true)\nhip_test_add(mx COMMAND false ARCHS gfx95)");
    project.configure(&["-DGPU_TARGETS=gfx942;gfx950:xnack-"]).exits(0);
    let on = |gpu| run(project.ctest_command().env("AMDGPU_FAMILIES", gpu));
    on("gfx942").exits(0).says("excluded: needs gfx95, and this machine has gfx942 [mx]");
    on("gfx950").exits(8);
}

#[test]
fn listing_a_tree_starts_no_test() {
    let project =
        Project::new("NONE", "hip_test_add(a COMMAND touch started FRAMEWORK gtest CATEGORIES c.yaml)");
    project.write("c.yaml", "test_categories: {quick: {test_patterns: ['*']}}").configure(&[]).exits(0);
    project.ctest(&["-N"]).exits(0).says("a_quick_suite");
    assert!(!project.build.join("started").exists());
}
