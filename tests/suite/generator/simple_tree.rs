//! `hip_test_simple_tree`, and sources that do not build.

use std::fs;

use crate::support::{Project, verdicts};

const TREE: &str = "hip_test_variant(host HOST)\nhip_test_simple_tree(simple)";

#[test]
fn programs_meet_their_reference_for_each_set_of_options() {
    let project = Project::new("CXX", TREE);
    project.write("simple/say.hip", "#include <cstdio>\nint main() { std::puts(TEXT); return STATUS; }");
    let options = "\u{feff}# a comment\r\n-DSTATUS=0 -DTEXT=\"\\\"a b;c\\\"\r\n-DSTATUS=3 '-DTEXT=\"own\"'\r\n-DSTATUS=0 '-DTEXT=\"wrong\"'\r\n";
    project.write("simple/say.options", options);
    project
        .write("simple/say.reference_output", "a b;c\nexit 0\n")
        .write("simple/say-1.reference_output", "own\nexit 3\n");
    project.write("simple/unverified.hip", "int main() { return 1; }");
    project.configure(&[]).exits(0);
    project.build("hip-tests-simple-host").exits(0);
    project.build("check-hip-simple").exits(1).says("-a b;c").says("+wrong");
    let expected =
        ["say-0-host: passed", "say-1-host: passed", "say-2-host: failed", "unverified-host: failed"];
    assert_eq!(verdicts(&project.build), expected);

    fs::remove_file(project.source.join("simple/unverified.hip")).unwrap();
    project.write("simple/say-2.reference_output", "wrong\nexit 0\n");
    project.build("check-hip-simple-host").exits(0).says("Passed: 3");
    project.write("simple/say.options", "# none\n");
    project.build("check-hip-simple").exits(1).says("say.options has no set of options");
}

#[test]
fn a_source_that_stops_building_is_red_and_hides_nothing() {
    for generator in ["Ninja", "Unix Makefiles"] {
        let project = Project::new("CXX", TREE).using("cmake-newest", generator);
        for name in ["compiles", "links", "stays"] {
            project.write(&format!("simple/{name}.hip"), "int main() {}");
        }
        project.configure(&[]).exits(0);
        project.build("all").exits(0);
        project.build("check").exits(0).says("Passed: 3");

        project.write("simple/compiles.hip", "#error no longer");
        project.write("simple/links.hip", "int absent();\nint main() { return absent(); }");
        let check = project.build("check-hip-simple");
        assert_ne!(check.says("Passed: 1").says("Crashed/Error: 2").status, 0);
        project.ctest(&[]).exits(8).says("#error no longer").says("undefined reference to `absent()'");
        for target in ["all", "hip-tests-simple", "hip-tests-all", "compiles-host"] {
            assert_ne!(project.build(target).says("#error no longer").status, 0, "{target}");
        }
        project.build("stays-host").exits(0);

        project.write("simple/compiles.hip", "int main() {}").write("simple/links.hip", "int main() {}");
        project.build("all").exits(0);
        project.ctest(&[]).exits(0).says("Passed: 3");
    }
}

#[test]
fn no_reference_is_ignored_in_silence() {
    let project =
        Project::new("CXX", &format!("{TREE}\nhip_test_executable(deep SOURCES simple/below/deep.hip)"));
    for stem in ["dotted.v2", "below/deep"] {
        project.write(&format!("simple/{stem}.hip"), "int main() {}");
        project.write(&format!("simple/{stem}.reference_output"), "never printed\nexit 0\n");
    }
    project.write("simple/misspelt.reference_output", "exit 0\n");
    project.configure(&[]).exits(0).says("misspelt.reference_output belongs to no program").omits("v2.ref");
    project.build("check").exits(1);
    assert_eq!(verdicts(&project.build), ["deep-host: failed", "dotted-host: failed"]);
}

#[test]
fn a_catch_source_outside_the_layout_is_named() {
    let project = Project::new("CXX", "hip_test_variant(host HOST)\nhip_test_catch_tree(catch)");
    for source in
        ["unit/a/fits.cc", "hipTestMain/main.cc", "unit/shallow.cc", "unit/a/b/deep.cc", "unit/a/c.cpp"]
    {
        project.write(&format!("catch/{source}"), "");
    }
    project.configure(&[]).exits(0).says("unit/shallow.cc (3 in all)");
}
