//! A run builds what it runs.

use super::{configured, foreign, hth_run};
use crate::support::{Project, verdicts};

const TWO_PROGRAMS: &str = "add_executable(good EXCLUDE_FROM_ALL good.c)
    set_target_properties(good PROPERTIES OUTPUT_NAME renamed)
    add_executable(other other.c)
    add_test(NAME first COMMAND good)
    add_test(NAME second COMMAND other)";

fn two_programs() -> Project {
    let project = foreign("C", TWO_PROGRAMS);
    project.write("good.c", "int main(void) { return 0; }").write("other.c", "int main(void) { return 0; }");
    project
}

#[test]
fn builds_only_the_selected_and_never_runs_a_stale_executable() {
    for (cmake, generator) in [("cmake-oldest", "Unix Makefiles"), ("cmake-newest", "Ninja")] {
        let project = configured(two_programs().using(cmake, generator));
        hth_run(&project, &["--no-build"]).exits(1).says("Unable to find executable");
        hth_run(&project, &["-R", "first"]).exits(0);
        assert!(!project.build.join("other").exists());
        hth_run(&project, &[]).exits(0);

        project.write("other.c", "no C at all");
        hth_run(&project, &[]).exits(1).says("no C at all").says("build.log");
        assert!(verdicts(&project.build).is_empty());
        hth_run(&project, &["--keep-going"]).exits(1).says("the target other does not build [second]");
        assert_eq!(verdicts(&project.build), ["first: passed"]);
    }
}

#[test]
fn sees_new_declarations_and_discovered_tests() {
    let project = configured(foreign("C", "add_test(NAME old COMMAND true)"));
    hth_run(&project, &[]).exits(0);
    let listing = r#"#include <stdio.h>
        const char *help = "This program contains tests written using Google Test";
        int main(void) { printf("Suite.\n  First\n"); }"#;
    let lists = std::fs::read_to_string(project.source.join("CMakeLists.txt")).unwrap();
    let more = "include(GoogleTest)\nadd_executable(t EXCLUDE_FROM_ALL t.c)\ngtest_discover_tests(t)";
    project.write("t.c", listing).write("CMakeLists.txt", &(lists + more));
    hth_run(&project, &["-R", "First"]).exits(0);
    assert_eq!(verdicts(&project.build), ["Suite.First: passed"]);
    project.write("t.c", &listing.replace("First", "Second"));
    hth_run(&project, &["-R", "Second"]).exits(0);
    assert_eq!(verdicts(&project.build), ["Suite.Second: passed"]);
}

#[test]
fn runs_the_configuration_that_is_asked_for() {
    let project = two_programs().using("cmake-oldest", "Ninja Multi-Config");
    project.write("good.c", "int main(void) {\n#ifndef NDEBUG\nreturn 1;\n#endif\n}");
    let project = configured(project);
    hth_run(&project, &["-C", "release"]).exits(0);
    hth_run(&project, &[]).exits(1).says("-C Debug --verbose -R '^first$'");
    assert_eq!(verdicts(&project.build), ["first: failed", "second: passed"]);
    hth_run(&project, &["-C", "Fast"]).exits(2).says("Debug, Release");
}

#[test]
fn builds_what_a_declared_entry_depends_on() {
    let project = configured(Project::new(
        "NONE",
        "add_custom_target(data COMMAND touch data.txt)
         add_custom_target(unrelated ALL COMMAND false)
         hip_test_add(reads COMMAND test -f data.txt DEPENDS data)",
    ));
    hth_run(&project, &[]).exits(0);
}
