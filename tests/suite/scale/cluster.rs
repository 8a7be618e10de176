//! A real Slurm, which listens only inside a network namespace of its own. Needs root.

use std::{
    io::{BufRead, BufReader, Read},
    process::{Child, Stdio},
    thread,
};

use hip_test_hierarchy::os::STOP_DELAY;

use super::*;
use crate::support::{HTH, conformance::eventually};

pub struct Cluster {
    keeper: Child,
    home: TempDir,
    pub scratch: Scratch,
    pub tree: PathBuf,
}

impl Cluster {
    pub fn start(tests: &str) -> Self {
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

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new("nsenter");
        command.arg(format!("--net=/proc/{}/ns/net", self.keeper.id())).arg(program);
        command.env("SLURM_CONF", self.home.path().join("slurm.conf"));
        command
    }

    pub fn hth_run(&self, options: &[&str]) -> Command {
        let mut command = self.command(HTH);
        command.args(["run", "-B"]).arg(&self.tree).args(options);
        command.env("LOG", self.scratch.path("log")).env("GATE", self.scratch.path("gate"));
        command
    }

    /// Returns once a task is held in the first case.
    pub fn start_gated(&self, options: &[&str]) -> Child {
        self.scratch.write("gate", "");
        let child = self.hth_run(options).stdout(Stdio::piped()).spawn().unwrap();
        eventually("a task reaches the gate", || !self.scratch.lines("gate.reached").is_empty());
        child
    }

    /// Ends the node's daemon and its tasks without a word, as a power cut would, and then does what
    /// the controller would do minutes later.
    pub fn lose_node_of_running_task(&self) {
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

    /// Once what has ended is too long ago to be the stop's doing.
    pub fn cancel(&self) {
        thread::sleep(2 * STOP_DELAY);
        run(self.command("scancel").args(self.queued())).exits(0);
    }

    pub fn queued(&self) -> Vec<String> {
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

pub fn ending(mut child: Child) -> Ran {
    let mut stdout = String::new();
    child.stdout.take().unwrap().read_to_string(&mut stdout).unwrap();
    Ran { status: child.wait().unwrap().code().unwrap(), stdout, stderr: String::new() }
}
