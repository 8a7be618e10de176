use super::{DISCOVERED, command, configured, hth_run};
use crate::support::{Project, run, verdicts};

fn declared() -> Project {
    let lists = format!(
        r#"set(cases "{}")
        hip_test_add(tiers COMMAND ${{cases}} COMPONENT blas SCOPE unit CATEGORIES tiers.yaml)
        hip_test_add(plain COMMAND ${{cases}} --gtest_filter=Plain.* COMPONENT fft ENVIRONMENT MENDED=1)
        hip_test_add(script COMMAND touch ran.txt COMPONENT fft)
        add_test(NAME foreign COMMAND ${{cases}} --gtest_filter=Env.*)"#,
        DISCOVERED.join("gtest_cases").display()
    );
    let project = Project::new("NONE", &lists);
    let tiers = "test_categories:\n  quick:\n    test_patterns: [Order.*]\n    exclude: [Order.Spoils]\n    labels: [quick]\n";
    project.write("tiers.yaml", tiers);
    project
}

#[test]
fn shows_the_hierarchy_and_runs_nothing() {
    let project = configured(declared());
    let list = |arguments: &[&str]| run(command("list", &project.build).args(arguments));
    insta::assert_snapshot!(list(&[]).exits(0).stdout);
    assert!(!project.build.join("ran.txt").exists() && !project.build.join("hth/results").exists());
    list(&["--entries", "--component", "fft"]).exits(0).says("script").omits("Plain.Passes").omits("blas");
    list(&["--filter", "*.Skips"]).exits(0).says("Plain.Skips").omits("Plain.Passes").omits("foreign");
    list(&["-L", "absent"]).exits(3).says("labels: blas");
}

#[test]
fn why_names_the_deciding_rule() {
    let project = configured(declared());
    let why = |arguments: &[&str]| run(command("list", &project.build).arg("--why").args(arguments));
    why(&["Order.Spoils"]).exits(3).says("]: excluded").says("tiers.yaml:4");
    why(&["Order.Needs*"]).exits(0).says("]: selected").says("tiers.yaml:3");
    why(&["Plain.Passes", "--component", "blas"]).exits(3).says("--component blas excludes its entry");
    why(&["Env.Arrives", "--filter", "-Env.*"])
        .exits(3)
        .says("[foreign]: excluded\n  --filter -Env.* excludes it");
    why(&["Plain.DISABLED_Later", "-R", "plain"]).exits(3).says("disabled in its source");
    why(&["Typo"]).exits(3).says("no entry has a case Typo");
}

#[test]
fn an_option_registers_an_entry_per_case() {
    let project = declared();
    project.configure(&["-DHTH_ENTRY_PER_CASE=ON"]).exits(0);
    let cases = ["DISABLED_Later", "Fails", "Passes", "Skips"].map(|case| format!("plain/Plain.{case}"));
    assert_eq!(project.entries(&["-L", "^fft$"]), [&cases[..], &["script".into()]].concat());
    project.ctest(&["-R", "^plain/Plain.Fails$"]).exits(0);
    assert_eq!(verdicts(&project.build), ["Plain.Fails: passed"]);
    hth_run(&project, &["--component", "fft", "--component", "blas"]).exits(0);
    assert!(verdicts(&project.build).contains(&"Order.NeedsFreshState: passed".into()));
    hth_run(&project, &["--filter", "Plain.Passes", "-E", "DISABLED"]).exits(0);
    assert_eq!(verdicts(&project.build), ["Plain.Passes: passed"]);

    project.write("tiers.yaml", "test_categories:\n  quick:\n    test_patterns: [Order.*]\n");
    project.configure(&[]).exits(0);
    assert_eq!(project.entries(&["-R", "Order"]).len(), 2);
}

#[test]
fn shows_the_groups_of_a_catch_tree_before_it_is_built() {
    let project = Project::example("quickstart");
    project.configure(&["-DHTH_SYSTEM_ROCM=OFF"]).exits(0);
    run(command("list", &project.build).args(["--entries", "-R", "saxpy"])).exits(0).says(
        "variant host\n  group hip-catch\n    group hip-catch-unit\n      group hip-catch-unit-kernels\n        catch_",
    );
}
