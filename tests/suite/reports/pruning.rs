use std::{
    fs::{self, File},
    time::{Duration, SystemTime},
};

use super::*;

fn exec(results: &Path, variables: &[(&str, &str)]) -> Ran {
    let mut command = hth();
    command.args(["exec", "--results"]).arg(results).args(["--", "true"]);
    run(command.env("HTH_KEEP_RUNS", "2").envs(variables.iter().copied()))
}

fn count(results: &Path) -> usize {
    let on_disk = fs::read_dir(results.join("runs")).unwrap().count();
    assert_eq!(RunDir::all(results).unwrap().len(), on_disk);
    on_disk
}

#[test]
fn keeps_the_latest_runs() {
    let results = tempfile::tempdir().unwrap();
    for (keep, runs, left) in [("0", 22, 22), ("", 1, 20), ("2", 1, 2)] {
        (0..runs).for_each(|_| assert_eq!(exec(results.path(), &[("HTH_KEEP_RUNS", keep)]).status, 0));
        assert_eq!(count(results.path()), left);
    }
    run(hth().arg("summary").arg(results.path())).exits(0);
    exec(results.path(), &[("HTH_KEEP_RUNS", "few")]).exits(2).says("HTH_KEEP_RUNS is `few`");
}

#[test]
fn spares_a_run_that_a_process_is_in() {
    let Results { directory, run: held } = Results::new();
    (0..3).for_each(|_| assert_eq!(exec(directory.path(), &[]).status, 0));
    assert!(held.path().exists() && count(directory.path()) == 3);
    drop(held);
    exec(directory.path(), &[]).exits(0);
    assert_eq!(count(directory.path()), 2);
}

#[test]
fn spares_a_shared_run_between_its_shims_until_it_is_abandoned() {
    let results = tempfile::tempdir().unwrap();
    let shared = results.path().join("runs/nightly");
    exec(results.path(), &[("HTH_RUN", "nightly")]).exits(0);
    (0..3).for_each(|_| assert_eq!(exec(results.path(), &[]).status, 0));
    File::open(&shared)
        .unwrap()
        .set_modified(SystemTime::now() - Duration::from_secs(8 * 24 * 3600))
        .unwrap();
    exec(results.path(), &[]).exits(0);
    assert!(!shared.exists());
}

#[test]
fn removes_nothing_that_is_not_a_run() {
    let results = Results::new();
    let files = [results.file("runs/notes/todo.txt", ""), results.file("elsewhere/lock", "")];
    results.file("runs.txt", "notes\n../elsewhere\n");
    (0..3).for_each(|_| assert_eq!(exec(results.path(), &[]).status, 0));
    assert!(files.iter().all(|file| file.exists()));
}

#[test]
fn a_run_of_plain_ctest_ends_with_its_summary() {
    let project = crate::support::Project::new("NONE", "hip_test_add(t COMMAND true)");
    project.configure(&[]).exits(0);
    (0..3).for_each(|_| assert_eq!(run(project.ctest_command().env("HTH_KEEP_RUNS", "2")).status, 0));
    assert_eq!(count(&project.build.join("hth/results")), 2);
}
