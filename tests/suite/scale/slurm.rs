use super::{
    cluster::{Cluster, ending},
    *,
};
use crate::support::conformance::eventually;

#[test]
fn an_array_runs_each_case_once_on_the_gpus_that_slurm_gives() {
    let cluster = Cluster::start("add_test(t @CASES@)");
    let mut command =
        cluster.hth_run(&["--slurm=4", "--sbatch", "-p gpu --gres=gpu:1 --comment='two words'"]);
    let ran = run(command.env("HTH_KFD_TOPOLOGY", cluster.scratch.topology(&[90010; 2])));
    ran.exits(0).says("4 of 4 shards").says(" waiting, ").says("Passed: 20");
    assert_eq!(cluster.scratch.lines("log"), each_once(20));
    let report = summary(&cluster.tree);
    let gpus: Vec<_> = report["entries"]
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| entry["gpus"][0].as_str().unwrap())
        .collect();
    assert!(
        gpus.iter().all(|gpu| ["n1 gpu 0", "n1 gpu 1", "n2 gpu 0", "n2 gpu 1"].contains(gpu)),
        "{gpus:?}"
    );

    // This one is balanced by the timings of the first.
    run(cluster.hth_run(&["--slurm=3"]).env("BROKEN_FROM", "19"))
        .exits(1)
        .says("Passed: 19")
        .says("Failed: 1");
    run(hth_run(&cluster.tree).arg("--failed")).exits(0).says("Total Tests: 1\n");
    run(&mut cluster.hth_run(&["--slurm=2", "--sbatch=-p nowhere"])).exits(2).says("nvalid partition");
    run(hth().arg("summary").arg(&cluster.tree)).exits(3).says("all 2 shards are missing");
}

#[test]
fn cancelled_tasks_are_not_green_and_resuming_runs_only_what_is_missing() {
    // Two tasks fit at once. The first is held in `t`, after its share of `early`.
    let cluster = Cluster::start(
        "add_test(early sh -c [[echo early >>\"$LOG\"]])\nadd_test(t @CASES@)\nset_tests_properties(early PROPERTIES COST 9)",
    );
    let timings = serde_json::json!({"cases": [
        {"entry": "early", "name": "early", "seconds": 9}, {"entry": "t", "name": "Suite.case0", "seconds": 1},
        {"entry": "t", "name": "Suite.case1", "seconds": 9}, {"entry": "t", "name": "Suite.case5", "seconds": 9}]});
    let timings =
        format!("--timings={}", cluster.scratch.write("timings.json", &timings.to_string()).display());
    let submitter = cluster.start_gated(&["--slurm=3", "-j1", &timings, "--sbatch=--exclusive"]);
    eventually("one task is left", || cluster.queued().len() == 1);
    cluster.cancel();
    ending(submitter)
        .says("shard 1/3 is incomplete: its task is CANCELLED")
        .says("--resume")
        .omits("Passed: 21");
    assert_ne!(run(hth().arg("summary").arg(&cluster.tree)).status, 0);

    fs::remove_file(cluster.scratch.path("gate")).unwrap();
    run(&mut cluster.hth_run(&["--resume"])).exits(0).says("1 of 3 shards").says("Passed: 21");
    assert_eq!(cluster.scratch.lines("log"), [each_once(20), vec!["early".into()]].concat());
    run(&mut cluster.hth_run(&["--resume"])).exits(0).omits("submitted");
}

#[test]
fn ctrl_c_cancels_the_jobs_and_a_killed_submitter_loses_nothing() {
    let cluster = Cluster::start("add_test(t @CASES@)");
    let submitter = cluster.start_gated(&["--slurm=4", "--sbatch=--exclusive -w n1"]);
    run(Command::new("kill").args(["-INT", &submitter.id().to_string()])).exits(0);
    let ran = ending(submitter);
    assert_ne!(ran.says("cancelling job").says("shard 4/4 is missing").status, 0);
    assert!(cluster.queued().is_empty());

    fs::remove_file(cluster.scratch.path("gate.reached")).unwrap();
    let mut submitter = cluster.start_gated(&["--resume", "--sbatch=-p gpu"]);
    submitter.kill().and_then(|()| submitter.wait()).unwrap();
    fs::remove_file(cluster.scratch.path("gate")).unwrap();
    run(&mut cluster.hth_run(&["--resume"])).exits(0).omits("submitted").says("Passed: 20");
    assert_eq!(cluster.scratch.lines("log"), each_once(20));
}

#[test]
fn a_task_lost_with_its_node_is_not_green_and_resumes_on_another() {
    let cluster = Cluster::start("add_test(t @CASES@)");
    let submitter = cluster.start_gated(&["--slurm=2", "--sbatch=--no-requeue"]);
    eventually("one task is left", || cluster.queued().len() == 1);
    cluster.lose_node_of_running_task();
    ending(submitter).exits(3).says("is incomplete: its task is NODE_FAIL").says("Passed: 10");

    fs::remove_file(cluster.scratch.path("gate")).unwrap();
    run(&mut cluster.hth_run(&["--resume"])).exits(0).says("1 of 2 shards").says("Passed: 20");
    assert_eq!(cluster.scratch.lines("log"), each_once(20));
}

#[test]
fn a_task_that_slurm_requeues_after_losing_its_node_is_waited_for() {
    let cluster = Cluster::start("add_test(t @CASES@)");
    let submitter = cluster.start_gated(&["--slurm=2"]);
    eventually("one task is left", || cluster.queued().len() == 1);
    cluster.lose_node_of_running_task();
    fs::remove_file(cluster.scratch.path("gate")).unwrap();
    // Slurm would hold it back for two minutes.
    let hurry = ["update", &format!("JobId={}", cluster.queued()[0]), "StartTime=now"];
    eventually("the task is queued again", || run(cluster.command("scontrol").args(hurry)).status == 0);
    ending(submitter).exits(0).says("Passed: 20").omits("incomplete");
    assert_eq!(cluster.scratch.lines("log"), each_once(20));
}
