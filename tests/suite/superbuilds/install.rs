use std::{
    fs,
    os::unix::{fs::MetadataExt, process::CommandExt},
    path::{Path, PathBuf},
    process::Command,
};

use tempfile::TempDir;

use crate::support::{Project, Ran, python_path, run, verdicts};

/// A prefix that has been moved and made read-only, and whose build tree is gone.
pub(super) struct Installed {
    home: TempDir,
    pub tests: PathBuf,
}

impl Installed {
    pub fn of(project: &Project, destination: &str, arguments: &[&str]) -> Self {
        let home = tempfile::tempdir().unwrap();
        let (first, prefix) = (home.path().join("first"), home.path().join("moved $prefix"));
        project.install(&first, arguments).exits(0);
        fs::remove_dir_all(&project.build).unwrap();
        fs::rename(first, &prefix).unwrap();
        fs::create_dir(home.path().join("tmp")).unwrap();
        let installed = Self { tests: prefix.join(destination), home };
        installed.chmod("a=rX", "");
        installed.chmod("a=rwx", "tmp");
        installed
    }

    fn chmod(&self, mode: &str, below: &str) {
        run(Command::new("chmod").args(["-R", mode]).arg(self.home.path().join(below))).exits(0);
    }

    /// Runs as a user whom the prefix's permissions stop.
    pub fn run(&self, program: impl AsRef<Path>, arguments: &[&str]) -> Ran {
        let mut command = Command::new(program.as_ref());
        command.args(arguments).current_dir(&self.tests).env("TMPDIR", self.home.path().join("tmp"));
        if fs::metadata(self.home.path()).unwrap().uid() == 0 {
            command.uid(65534).gid(65534);
        }
        run(&mut command)
    }

    pub fn ctest(&self, arguments: &[&str]) -> Ran {
        let twin = self.hth(&["writable-tree", "."]);
        self.run("ctest", &[&["--test-dir", twin.exits(0).stdout.trim_end()], arguments].concat())
    }

    pub fn hth(&self, arguments: &[&str]) -> Ran {
        self.run(self.tests.join("hth/bin/hth"), arguments)
    }

    pub fn verdicts_when_writable(&self) -> Vec<String> {
        self.chmod("u+w", "");
        run(Command::new("ctest").current_dir(&self.tests).env("PATH", python_path()));
        verdicts(&self.tests)
    }
}

impl Drop for Installed {
    fn drop(&mut self) {
        self.chmod("u+w", "");
    }
}

const DECLARATIONS: &str = r#"
configure_file(data/input.txt made/unnamed.txt COPYONLY)
add_test(NAME prepare COMMAND sh -c "echo ready > '${CMAKE_BINARY_DIR}/state.txt'")
set_tests_properties(prepare PROPERTIES FIXTURES_SETUP state)
hip_test_add(fixture COMMAND grep ready state.txt LABELS "a label" PROPERTIES FIXTURES_REQUIRED state)
hip_test_add(argument COMMAND grep "--file=${CMAKE_SOURCE_DIR}/data/input.txt" ${CMAKE_SOURCE_DIR}/data/../top.txt)
hip_test_add(variable COMMAND sh -c [[cat "${DIRS#*:}/input.txt" made/unnamed.txt && test "$ODD" = 'a;"b\c@'CMAKE_VERSION@]]
  ENVIRONMENT "DIRS=/usr:${CMAKE_SOURCE_DIR}/data" [[ODD=a;"b\c@CMAKE_VERSION@]])
hip_test_add(config COMMAND test $<CONFIG> = Release)
hip_test_add(red COMMAND false)
hip_test_install(DATA ${CMAKE_BINARY_DIR}/made)"#;

#[test]
fn fixtures_data_and_verdicts_survive_the_move() {
    for (cmake, generator) in [("cmake-oldest", "Unix Makefiles"), ("cmake-newest", "Ninja Multi-Config")] {
        let project = Project::new("NONE", DECLARATIONS).using(cmake, generator);
        project.write("data/input.txt", "word\n").write("top.txt", "word\n").write("private.txt", "");
        project.configure(&["-DCMAKE_BUILD_TYPE=Release"]).exits(0);
        let installed = Installed::of(&project, "bin/p", &["--config", "Release"]);
        fs::remove_dir_all(&project.source).unwrap();
        assert!(!installed.tests.join("hth/source/private.txt").exists());

        installed.run("ctest", &[]).exits(8).says("use `ctest --test-dir");
        installed.ctest(&[]).exits(8).says("Passed: 4\n  Failed: 1");
        installed.hth(&["summary", "."]).exits(1).says("- red [red]");
        installed.ctest(&["-L", "a label"]).exits(0).says("0 tests failed out of 2");
        installed.ctest(&["-L", "typo"]).exits(8);
        installed.hth(&["run", "-B", ".", "-R", "fixture"]).exits(0);
        let expected =
            ["argument: passed", "config: passed", "fixture: passed", "red: failed", "variable: passed"];
        assert_eq!(installed.verdicts_when_writable(), expected);
    }
}

#[test]
fn a_catch_tree_is_installed_once_it_is_built() {
    let declarations = "hip_test_variant(host HOST)\n\
                        hip_test_catch_tree(catch EXCLUDE_FROM_ALL LIBRARIES ${CATCH_MAIN})\nhip_test_install()";
    let project = Project::new("CXX", declarations);
    project.write("catch/unit/graph/a.cc", super::CATCH2_CASES).with_ready_catch_main("catch");
    project.configure(&[]).exits(0);
    project.install(&project.source.join("prefix"), &[]).exits(1).says("build hip-tests-all first");
    project.build("hip-tests-all").exits(0);
    let installed = Installed::of(&project, "bin/p", &[]);
    installed.ctest(&["-L", "hip-catch-unit-graph"]).exits(0).says("Passed: 3");
}
