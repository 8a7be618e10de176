//! Against a real Slurm, which listens only inside a network namespace of its own. Needs root.

use std::{
    io::{BufRead, BufReader, Read},
    process::{Child, Stdio},
};

use super::*;
use crate::support::{HTH, conformance::eventually};

struct Cluster {
    keeper: Child,
    home: TempDir,
    scratch: Scratch,
    tree: PathBuf,
}

impl Cluster {
    fn start(tests: &str) -> Self {
        let (home, scratch) = (tempfile::tempdir().unwrap(), Scratch::new());
        let mut command = Command::new("unshare");
        command
            .args(["--net", "bash"])
            .arg(repository().join("tests/suite/scale/cluster.sh"))
            .arg(home.path());
        let mut keeper = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(keeper.stdout.take().unwrap()).read_line(&mut line).unwrap();
        assert_eq!(line, "ready\n", "Slurm did not start; this test needs root");
        Self { keeper, home, tree: scratch.tree("tree", tests), scratch }
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new("nsenter");
        command.arg(format!("--net=/proc/{}/ns/net", self.keeper.id())).arg(program);
        command.env("SLURM_CONF", self.home.path().join("slurm.conf"));
        command
    }

    fn hth_run(&self, options: &[&str]) -> Command {
        let mut command = self.command(HTH);
        command.args(["run", "-B"]).arg(&self.tree).args(options);
        command.env("LOG", self.scratch.path("log")).env("GATE", self.scratch.path("gate"));
        command
    }

    /// Returns once a task is held in the first case.
    fn start_gated(&self, options: &[&str]) -> Child {
        self.scratch.write("gate", "");
        let child = self.hth_run(options).stdout(Stdio::piped()).spawn().unwrap();
        eventually("a task reaches the gate", || !self.scratch.lines("gate.reached").is_empty());
        child
    }

    /// Ends the node's daemon and its tasks without a word, as a power cut would, and then does what
    /// the controller would do minutes later.
    fn lose_node_of_running_task(&self) {
        let running = run(self.command("squeue").args(["-h", "--states=running", "-o", "%N"]));
        let node = running.exits(0).stdout.trim();
        let daemon = fs::read_to_string(self.home.path().join(format!("{node}.pid"))).unwrap();
        let held_case = fs::read_to_string(self.scratch.path("gate.reached")).unwrap();
        let parent = |pid: &String| {
            let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
            assert_eq!(
                network_of(pid),
                network_of(&self.keeper.id().to_string()),
                "{pid} is not the cluster's"
            );
            let is_step_daemon = status.starts_with("Name:\tslurmstepd");
            let parent = status.lines().find_map(|line| line.strip_prefix("PPid:\t"));
            parent.filter(|_| !is_step_daemon).map(String::from)
        };
        let mut doomed: Vec<_> = std::iter::successors(Some(held_case), parent).collect();
        doomed.push(daemon.trim().into());
        // From the top down, so that none reports the end of its child. Some end with their parent.
        run(Command::new("kill").arg("-KILL").args(doomed.iter().rev()));
        let down = ["update", &format!("NodeName={node}"), "State=DOWN", "Reason=lost"];
        run(self.command("scontrol").args(down)).exits(0);
    }

    fn queued(&self) -> Vec<String> {
        run(self.command("squeue").args(["-hr", "-o", "%i"]))
            .exits(0)
            .stdout
            .lines()
            .map(Into::into)
            .collect()
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        let _ = self.keeper.wait(); // This closes its standard input.
    }
}

fn network_of(pid: &str) -> PathBuf {
    fs::read_link(format!("/proc/{pid}/ns/net")).unwrap()
}

fn ending(mut child: Child) -> Ran {
    let mut stdout = String::new();
    child.stdout.take().unwrap().read_to_string(&mut stdout).unwrap();
    Ran { status: child.wait().unwrap().code().unwrap(), stdout, stderr: String::new() }
}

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
    run(cluster.command("scancel").args(cluster.queued())).exits(0);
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
fn a_failure_that_came_with_the_stop_is_run_again_and_an_earlier_one_is_not() {
    // As if it had lost a helper: it fails in an ordinary way, and the task gets the signal just after.
    let fragile = r#"[ -e hurt ] && exit; touch hurt; sleep 2.5
        (sleep 0.1; kill $SLURM_TASK_PID) >/dev/null 2>&1 & false"#;
    let cluster = Cluster::start(&format!(
        "add_test(broken sh -c [[echo broken >>\"$LOG\"; false]])\nadd_test(fragile sh -c [=[{fragile}]=])
         add_test(slow sh -c [[test -e again || sleep 300]])"
    ));
    run(&mut cluster.hth_run(&["--slurm=1", "-j3"])).exits(1).says("shard 1/1 is incomplete");
    cluster.scratch.write("tree/again", "");
    run(&mut cluster.hth_run(&["--resume"])).exits(1);
    assert_eq!(verdicts(&cluster.tree), ["broken: failed", "fragile: passed", "slow: passed"]);
    assert_eq!(cluster.scratch.lines("log"), ["broken"]);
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
