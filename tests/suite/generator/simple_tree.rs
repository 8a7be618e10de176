//! `hip_test_simple_tree`, and sources that do not build.

use std::{fs, process::Command};

use crate::support::{Project, hth, run, verdicts};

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
    for generator in ["Ninja", "Ninja Multi-Config", "Unix Makefiles"] {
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

#[test]
fn what_does_not_build_is_red_behind_a_launcher_and_as_a_companion() {
    let project = Project::new(
        "CXX",
        "set(CMAKE_TEST_LAUNCHER /usr/bin/nice)
         hip_test_variant(host HOST)
         hip_test_simple_tree(. KNOWN_FAILURES known)
         hip_test_executable(dies SOURCES dies.cc COMPANION_OF starts)
         hip_test_install()",
    );
    project.write("known", "known-host").write("known.hip", "#error in the known one");
    project.write("starts.hip", "#include <cstdlib>\nint main() { return !std::system(\"./dies\"); }");
    project.write("dies.cc", "#error in the companion").configure(&[]).exits(0);
    project.build("check").exits(1).says("Crashed/Error: 2");
    project.ctest(&[]).says("#error in the known one").says("#error in the companion");
    project.build("starts-host").exits(1);

    project.write("known.hip", "int main() { return 1; }").build("check").exits(1);
    project.install(&project.build.join("prefix"), &[]).exits(1).says("dies");
    project.write("dies.cc", "int main() { return 1; }").build("check").exits(0);
}

#[test]
fn every_option_and_definition_arrives() {
    let project = Project::new(
        "CXX",
        r#"hip_test_variant(host HOST COMPILE_OPTIONS -D A=1 -D [[B="x \\ y"]])
           add_subdirectory(simple)"#,
    );
    project.write(
        "simple/CMakeLists.txt",
        "hip_test_simple_tree(. COMPILE_OPTIONS -D C=2)\nadd_compile_definitions(D=4)",
    );
    project.write("simple/a.hip", "static_assert(A + C + D == 7 && sizeof B == 6);\nint main() {}");
    project.configure(&[]).exits(0);
    project.build("check").exits(0);
}

#[test]
fn a_link_to_an_older_compiler_builds_again() {
    let project = Project::new("CXX", "hip_test_variant(v HOST COMPILER ./current)\nhip_test_simple_tree(.)");
    project.write("a.hip", "int main() { return STATUS; }");
    for status in [0, 1] {
        project.write(&format!("cxx{status}"), &format!("#!/bin/sh\nexec c++ -DSTATUS={status} \"$@\""));
    }
    for status in [0, 1] {
        let script = format!("chmod +x cxx* && ln -sf cxx{status} current");
        run(Command::new("sh").args(["-c", &script]).current_dir(&project.source)).exits(0);
        project.configure(&[]).exits(0);
        project.build("check").exits(status);
    }
}

#[test]
fn what_a_tree_depends_on_is_built_watched_and_installed() {
    let project = Project::new(
        "CXX",
        "hip_test_variant(host HOST)
         add_custom_target(maker COMMAND touch made.so)
         add_library(made SHARED IMPORTED)
         set_target_properties(made PROPERTIES IMPORTED_LOCATION ${CMAKE_BINARY_DIR}/made.so)
         add_dependencies(made maker)
         hip_test_add(imports COMMAND /bin/true DEPENDS made GROUPS outside)
         hip_test_simple_tree(. DEPENDS plugin)
         add_library(plugin SHARED plugin.cc)
         set_target_properties(plugin PROPERTIES VERSION 1.2.3 SOVERSION 1)
         hip_test_install(DESTINATION t)",
    );
    let opens = "#include <dlfcn.h>\nint main() { return *(int*)dlsym(dlopen(\"../libplugin.so.1\", RTLD_NOW), \"status\"); }";
    project.write("opens.hip", opens).write("plugin.cc", "int status = 0;").configure(&[]).exits(0);
    project.build("outside").exits(0);
    let changed = || run(hth().args(["run", "--changed", "-R", "opens", "-B"]).arg(&project.build));
    changed().exits(0);
    let prefix = project.source.with_file_name("prefix");
    project.install(&prefix, &[]).exits(0);

    project.write("plugin.cc", "int status = 1;");
    changed().exits(1);
    run(hth().args(["run", "-B"]).arg(prefix.join("t"))).exits(0).says("Passed: 2");
}
