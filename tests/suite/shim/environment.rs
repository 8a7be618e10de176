use std::fs;

use crate::support::{conformance::Bench, run};

#[test]
fn inherited_variables_never_narrow_a_run() {
    let bench = Bench::new();
    let mut command = bench.script("gtest", &["S.A=true", "S.B=false", "S.C=true"], &[]);
    command.envs([
        ("GTEST_FILTER", "S.A"),
        ("GTEST_TOTAL_SHARDS", "3"),
        ("GTEST_SHARD_INDEX", "0"),
        ("GTEST_REPEAT", "0"),
    ]);
    run(&mut command).exits(1).says("the inherited GTEST_FILTER is ignored");
    assert_eq!(bench.verdicts(), ["S.A: passed", "S.B: failed", "S.C: passed"]);
}

#[test]
fn declared_variables_beat_inherited_ones_for_listing_too() {
    let bench = Bench::new();
    let flags = [
        "--env=CONFORMANCE_SCRIPT=S.Declared=echo \"$A|$B|$GTEST_LISTENER\" > seen",
        "--env=A=1;2 3",
        "--env=B=x=y",
        "--filter=*",
    ];
    run(bench
        .script("gtest", &["S.Inherited=false"], &flags)
        .envs([("A", "old"), ("GTEST_LISTENER", "kept")]))
    .exits(0);
    assert_eq!(bench.verdicts(), ["S.Declared: passed"]);
    assert_eq!(bench.lines("seen"), ["1;2 3|x=y|kept"]);
}

#[test]
fn the_variant_comes_before_what_was_inherited() {
    let bench = Bench::new();
    fs::create_dir_all(bench.path("rocm/lib")).unwrap();
    let mut command = bench.exec(&["--rocm-path", "rocm"]);
    command
        .args(["sh", "-c", "echo \"$ROCM_PATH|$LD_LIBRARY_PATH\" > seen"])
        .envs([("ROCM_PATH", "/old"), ("LD_LIBRARY_PATH", "/old/lib")]);
    run(&mut command).exits(0);
    let rocm = bench.path("rocm").display().to_string();
    assert_eq!(bench.lines("seen"), [format!("{rocm}|{rocm}/lib:/old/lib")]);
}

#[test]
fn a_library_just_built_comes_before_the_installations() {
    let bench = Bench::new();
    bench.write("lib.c", "int status(void) { return STATUS; }");
    bench.write("main.c", "int status(void); int main(void) { return status(); }");
    let build = "mkdir -p rocm/lib built && cc -shared -DSTATUS=1 lib.c -o rocm/lib/libdnn.so && cc -shared -DSTATUS=0 lib.c -o built/libdnn.so \
                 && cc main.c -Lbuilt -ldnn -Wl,--enable-new-dtags,-rpath,'$ORIGIN/built' -o test";
    run(std::process::Command::new("sh").current_dir(bench.path("")).args(["-c", build])).exits(0);
    run(bench.exec(&["--rocm-path", "rocm"]).arg("./test")).exits(0);
}

#[test]
fn a_launcher_starts_the_executable_with_its_arguments() {
    let bench = Bench::new();
    let flags = ["--launcher=env", "--launcher=EMULATED=y e s"];
    run(&mut bench.script("catch2", &["S.A=false", "S.B=[ \"$EMULATED\" = 'y e s' ]"], &flags)).exits(1);
    assert_eq!(bench.verdicts(), ["S.A: failed", "S.B: passed"]);
}
