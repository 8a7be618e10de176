//! A small CMake project in a temporary directory whose path has a space.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use tempfile::TempDir;

use super::{HTH, Ran, repository, run, shared_build, tool};

pub struct Project {
    _directory: TempDir,
    pub source: PathBuf,
    pub build: PathBuf,
    /// The directory of `cmake` and `ctest`; empty for those on `PATH`.
    tools: PathBuf,
    generator: &'static str,
}

impl Project {
    /// `declarations` start at line 4 of CMakeLists.txt. `languages` is `CXX`, or `NONE`, which is quicker.
    pub fn new(languages: &str, declarations: &str) -> Self {
        let directory = tempfile::tempdir().unwrap();
        let (source, build) = (directory.path().join("my source"), directory.path().join("my build"));
        let project =
            Self { _directory: directory, source, build, tools: PathBuf::new(), generator: "Ninja" };
        let head = format!(
            "cmake_minimum_required(VERSION 3.22)\nproject(p {languages})\ninclude(HipTestHierarchy)"
        );
        project.write("CMakeLists.txt", &format!("{head}\n{declarations}\n"));
        project
    }

    /// Builds a directory of `examples/` in place.
    pub fn example(name: &str) -> Self {
        Self { source: repository().join("examples").join(name), ..Self::new("NONE", "") }
    }

    /// `cmake` is `cmake-oldest` or `cmake-newest`.
    pub fn using(self, cmake: &str, generator: &'static str) -> Self {
        Self { tools: tool(&format!("{cmake}/bin")), generator, ..self }
    }

    pub fn write(&self, file: &str, text: &str) -> &Self {
        let path = self.source.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    /// Reads a file of the build tree, with the paths of this test replaced by names.
    pub fn generated(&self, file: &str) -> String {
        self.portable(&fs::read_to_string(self.build.join(file)).unwrap())
    }

    pub fn portable(&self, text: &str) -> String {
        text.replace(self.build.to_str().unwrap(), "BUILD").replace(self.source.to_str().unwrap(), "SOURCE")
    }

    /// Later arguments override the defaults.
    pub fn configure_command(&self) -> Command {
        let mut command = self.tool("cmake");
        command.args(["--no-warn-unused-cli", "-G", self.generator]);
        command.arg("-S").arg(&self.source).arg("-B").arg(&self.build);
        command.arg(format!("-DCMAKE_MODULE_PATH={}", repository().join("cmake").display()));
        command.arg(format!("-DHTH_EXECUTABLE={HTH}"));
        command
    }

    pub fn configure(&self, arguments: &[&str]) -> Ran {
        run(self.configure_command().args(arguments))
    }

    pub fn build_command(&self, target: &str) -> Command {
        let mut command = self.tool("cmake");
        command.arg("--build").arg(&self.build).args(["--target", target]);
        command
    }

    pub fn build(&self, target: &str) -> Ran {
        run(&mut self.build_command(target))
    }

    pub fn install(&self, prefix: &Path, arguments: &[&str]) -> Ran {
        run(self.tool("cmake").arg("--install").arg(&self.build).arg("--prefix").arg(prefix).args(arguments))
    }

    pub fn ctest_command(&self) -> Command {
        let mut command = self.tool("ctest");
        command.current_dir(&self.build);
        command
    }

    pub fn ctest(&self, arguments: &[&str]) -> Ran {
        run(self.ctest_command().args(arguments))
    }

    /// The names of the entries that CTest selects, sorted.
    pub fn entries(&self, arguments: &[&str]) -> Vec<String> {
        let shown = run(self.ctest_command().arg("--show-only=json-v1").args(arguments));
        let json: serde_json::Value = serde_json::from_str(&shown.exits(0).stdout).unwrap();
        let tests = json["tests"].as_array().unwrap().iter();
        let mut names: Vec<_> = tests.map(|test| test["name"].as_str().unwrap().to_owned()).collect();
        names.sort();
        names
    }

    /// Gives the Catch tree at `tree` a main that is already compiled, when declared with
    /// `LIBRARIES ${CATCH_MAIN}`: compiling Catch2's takes ten seconds.
    pub fn with_ready_catch_main(&self, tree: &str) -> &Self {
        let directory = shared_build("catch2-v2-main", |directory| {
            if !directory.join("main.o").exists() {
                fs::write(
                    directory.join("main.cc"),
                    "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n",
                )
                .unwrap();
                let compile = ["-std=c++17", "-fPIC", "-c", "main.cc", "-o", "main.o"];
                run(Command::new("c++").args(compile).current_dir(directory)).exits(0);
            }
        });
        let lists = fs::read_to_string(self.source.join("CMakeLists.txt")).unwrap();
        let main = format!("\"{}\"", directory.join("main.o").display());
        self.write("CMakeLists.txt", &lists.replace("${CATCH_MAIN}", &main));
        self.write(&format!("{tree}/hipTestMain/support.cc"), "int shared_by_all() { return 7; }\n")
    }

    fn tool(&self, name: &str) -> Command {
        let mut command = Command::new(self.tools.join(Path::new(name)));
        command.env_remove("ROCM_PATH").env_remove("CMAKE_BUILD_TYPE").env_remove("HTH_RUN");
        command
    }
}
