//! Which HIP runtime an entry loaded, on Linux. `wine::staging` has the same for Windows.

use std::{
    fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;

use crate::support::{Ran, hth, run, shared_build, summary, tool};

/// `linked` ends at once, and `loads LIBRARY` opens one by hand and stays a while.
fn programs() -> PathBuf {
    shared_build("runtime-proof", |directory| {
        let compile = |source: &str, output: &str, options: &[&str]| {
            fs::create_dir_all(directory.join(output).parent().unwrap()).unwrap();
            if !directory.join(output).exists() {
                fs::write(directory.join("source.c"), source).unwrap();
                run(Command::new("cc").args(["source.c", "-o", output]).args(options).current_dir(directory))
                    .exits(0);
            }
        };
        for (root, version) in [("old", 6), ("new", 7)] {
            let library = format!("{root}/lib/libamdhip64.so.6");
            compile(
                &format!("int version() {{ return {version}; }}"),
                &library,
                &["-shared", "-Wl,-soname,libamdhip64.so.6"],
            );
        }
        compile("int version(); int main() { return !version(); }", "linked", &["new/lib/libamdhip64.so.6"]);
        let loads = "#include <dlfcn.h>\n#include <unistd.h>\n\
                     int main(int, char **argv) { return !dlopen(argv[1], RTLD_NOW) || sleep(1); }";
        compile(loads, "loads", &[]);
    })
}

fn exec(args: &[&str]) -> (Ran, Value) {
    let results = tempfile::tempdir().unwrap();
    let ran = run(hth().current_dir(programs()).args(["exec", "--results"]).arg(results.path()).args(args));
    (ran, summary(results.path())["entries"][0]["runtimes"].clone())
}

fn library(root: &str) -> String {
    programs().join(root).join("lib/libamdhip64.so.6").canonicalize().unwrap().display().to_string()
}

#[test]
fn the_report_names_the_runtime_however_soon_the_process_ends() {
    let (ran, runtimes) = exec(&["--rocm-path=old", "--", "./linked"]);
    ran.exits(0).says(&format!("HIP runtime: {} [linked]", library("old")));
    assert_eq!(runtimes[0]["path"], library("old"));
    let (ran, runtimes) = exec(&["--env=LD_LIBRARY_PATH=new/lib", "--", "./linked"]);
    ran.exits(0);
    assert_eq!(runtimes[0]["path"], library("new"));
}

#[test]
fn a_runtime_from_outside_the_variant_is_an_entry_error() {
    let foreign = format!("the HIP runtime {} was loaded, which is not that of", library("new"));
    let (ran, _) = exec(&["--rocm-bin=old/lib", "--env=LD_LIBRARY_PATH=new/lib", "--", "./linked"]);
    ran.exits(1).says("Passed: 1").says(&foreign);
    let (ran, runtimes) =
        exec(&["--rocm-path=old", "--", "sh", "-c", "./loads new/lib/libamdhip64.so.6; exit $?"]);
    ran.exits(1).says("Passed: 1").says(&foreign);
    assert_eq!(runtimes[0]["seen"], true);
}

#[test]
fn an_installation_may_be_made_of_links() {
    let view = tempfile::tempdir().unwrap();
    fs::create_dir(view.path().join("lib")).unwrap();
    symlink(library("new"), view.path().join("lib/libamdhip64.so.6")).unwrap();
    exec(&["--rocm-path", view.path().to_str().unwrap(), "--", "./linked"]).0.exits(0).says(&library("new"));
}

#[test]
fn a_program_without_hip_has_no_runtime() {
    let (ran, runtimes) = exec(&["--rocm-path=old", "--", "true"]);
    ran.exits(0).omits("HIP runtime");
    assert_eq!(runtimes, Value::Array(Vec::new()));
}

#[test]
fn real_conda_runtimes_of_one_soname_are_told_apart() {
    let (old, new) = (tool("rocm-6.1.0"), tool("rocm-6.3.3"));
    let load = |root: &Path| {
        let runtime = old.join("lib/libamdhip64.so.6");
        exec(&["--rocm-path", root.to_str().unwrap(), "--", "./loads", runtime.to_str().unwrap()]).0
    };
    load(&old).exits(0).says("rocm-6.1.0/lib/libamdhip64.so.6.1");
    load(&new).exits(1).says("is not that of");
}
