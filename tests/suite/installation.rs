//! Each way to install, tried outside the checkout by running the quickstart with it.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use tempfile::TempDir;

use crate::support::{Ran, repository, run, shared_build, tool};

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// Has CMake and a compiler, and no Rust from rustup.
const SYSTEM_PATH: &str = "/usr/bin:/bin";

/// A user's directory, with a copy of the quickstart in `project`.
struct User {
    home: TempDir,
    path: String,
    variables: Vec<(&'static str, PathBuf)>,
}

impl User {
    fn new(path: &str) -> Self {
        let variables = vec![("REPOSITORY", repository().to_owned())];
        let user = Self { home: TempDir::new().unwrap(), path: path.to_owned(), variables };
        user.shell(r#"cp -r "$REPOSITORY/examples/quickstart" project"#);
        user
    }

    #[track_caller]
    fn shell(&self, script: &str) -> Ran {
        let mut shell = Command::new("bash");
        shell
            .args(["-ec", script])
            .current_dir(&self.home)
            .env("PATH", &self.path)
            .envs(self.variables.clone());
        let ran = run(&mut shell);
        ran.exits(0);
        ran
    }

    /// `adoption` replaces the quickstart's way to the modules. The objects of an earlier call are
    /// kept, since Catch2's main is slow to compile.
    #[track_caller]
    fn runs_the_main_job(&self, adoption: &str, options: &str) {
        let lists = fs::read_to_string(repository().join("examples/quickstart/CMakeLists.txt")).unwrap();
        let own = lists.lines().find(|line| line.contains("APPEND CMAKE_MODULE_PATH")).unwrap();
        let lists = lists.replace("include(HipTestHierarchy)\n", "").replace(own, adoption);
        fs::write(self.home.path().join("project/CMakeLists.txt"), lists).unwrap();
        self.shell(&format!(
            "rm -rf build/CMakeCache.txt build/hth/{{bin,results}}
             cmake -GNinja -S project -B build -DHTH_SYSTEM_ROCM=OFF {options}
             ninja -C build all check-hip-catch-unit
             ctest --test-dir build -L PAIRWISE_ENGINE"
        ))
        .says("Skipped Tests:")
        .says("100% tests passed");
    }
}

#[test]
fn the_archive_works_without_rust() {
    let user = User::new(SYSTEM_PATH);
    let build = shared_build("archive", |_| {});
    run(Command::new(repository().join("scripts/package"))
        .arg(user.home.path())
        .env("CARGO_TARGET_DIR", build))
    .exits(0);
    user.shell("mkdir prefix && tar -xf *.tar.gz -C prefix --strip-components=1");
    assert!(fs::metadata(user.home.path().join("prefix/bin/hth")).unwrap().len() < 8_000_000);
    user.shell("ldd prefix/bin/hth || true").says("statically linked");
    user.shell("cat prefix/share/man/man1/hth-exec.1").says(r"\-\-timeout");
    user.shell("source prefix/share/bash-completion/completions/hth; complete -p hth").says("_hth");
    user.runs_the_main_job(
        &format!("find_package(HipTestHierarchy {VERSION} REQUIRED)"),
        "-DCMAKE_PREFIX_PATH=$PWD/prefix",
    );
}

#[test]
fn cargo_cmake_and_pip_each_install_it() {
    let mut user = User::new(&format!("{}:{}", env::var("PATH").unwrap(), tool("python/bin").display()));
    // Four optimised builds would take a quarter of an hour.
    let quick = [
        ("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0"),
        ("CARGO_PROFILE_RELEASE_LTO", "off"),
        ("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "16"),
    ];
    user.variables.extend(quick.map(|(name, value)| (name, Path::new(value).to_owned())));
    user.variables.push(("CARGO_TARGET_DIR", shared_build("installation", |_| {})));
    user.shell(
        r#"mkdir upstream
           git -C "$REPOSITORY" ls-files -z --cached --others --exclude-standard | tar -C "$REPOSITORY" --null --ignore-failed-read -cT - | tar -xC upstream
           cd upstream && git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm Snapshot"#,
    );
    let by_modules =
        "list(APPEND CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR}/../modules)\ninclude(HipTestHierarchy)";

    user.shell(&format!(
        r#"(cd upstream && cargo package --quiet --locked --no-verify)
           tar -xf "$CARGO_TARGET_DIR/package/hip-test-hierarchy-{VERSION}.crate"
           cargo install --quiet --locked --root crate --path hip-test-hierarchy-{VERSION}
           rm -r hip-test-hierarchy-{VERSION} && crate/bin/hth modules modules"#
    ));
    user.runs_the_main_job(by_modules, "");

    user.shell("rm -r crate modules; cargo install --quiet --locked --root git --git file://$PWD/upstream; git/bin/hth modules modules");
    user.runs_the_main_job(by_modules, "");

    user.shell("rm -r git modules");
    let by_fetching = "include(FetchContent)
        FetchContent_Declare(hth GIT_REPOSITORY ${CMAKE_SOURCE_DIR}/../upstream GIT_TAG HEAD)
        FetchContent_MakeAvailable(hth)
        include(HipTestHierarchy)";
    user.runs_the_main_job(by_fetching, "");

    user.shell(
        "(cd upstream && maturin build --quiet --release --out ../wheels)
         python3 -m venv venv && venv/bin/pip install --quiet --no-index wheels/*.whl && rm -rf upstream",
    );
    user.path = format!("{}:{SYSTEM_PATH}", user.home.path().join("venv/bin").display());
    user.runs_the_main_job(&format!("find_package(HipTestHierarchy {VERSION} REQUIRED)"), "");
}
