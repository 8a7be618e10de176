//! Kills, crowds, full disks, damaged results and oversized input.

use std::{
    fs,
    process::{Command, Stdio},
    thread,
    time::Instant,
};

use proptest::{
    prelude::Rng,
    test_runner::{RngAlgorithm, TestRng},
};

use crate::support::{
    HTH, Project,
    conformance::{Bench, eventually, executable},
    hth, repository, run, summary, verdicts,
};

fn children(pid: u32) -> Vec<u32> {
    let list = fs::read_to_string(format!("/proc/{pid}/task/{pid}/children")).unwrap_or_default();
    list.split_whitespace().map(|child| child.parse().unwrap()).collect()
}

fn is_named(pid: &u32, name: &str) -> bool {
    fs::read_to_string(format!("/proc/{pid}/comm")).is_ok_and(|own| own.starts_with(name))
}

#[test]
fn kills_at_random_moments_lose_nothing_and_are_never_green() {
    // The very last case fails, so any green at all is false.
    let entry = |name, last| {
        let cases = format!("S.A=true\\nS.B=sleep 0.01\\nS.C={last}");
        let program = executable("gtest");
        format!(
            "hip_test_add({name} COMMAND {} ENVIRONMENT CONFORMANCE_SCENARIO=scripted \"CONFORMANCE_SCRIPT={cases}\")\n",
            program.display()
        )
    };
    let project = Project::new("NONE", &(entry("first", "true") + &entry("second", "false")));
    project.configure(&[]).exits(0);
    let whole_run = || {
        let _ = fs::remove_dir_all(project.build.join("Testing")); // or CTest runs the failed entry first
        let started = Instant::now();
        project.ctest(&[]).says("Passed: 5").says("Failed: 1");
        started.elapsed()
    };
    let (mut random, mut duration, mut kills) =
        (TestRng::deterministic_rng(RngAlgorithm::ChaCha), whole_run(), 0);
    while kills < 200 {
        fs::remove_dir_all(project.build.join("Testing")).unwrap_or_default();
        let mut ctest = Command::new("ctest");
        let mut ctest =
            ctest.current_dir(&project.build).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        thread::sleep(duration * (random.next_u32() % 1000) / 1000);
        let shim = children(ctest.id()).into_iter().find(|child| is_named(child, "hth"));
        let test =
            shim.and_then(|shim| children(shim).into_iter().find(|child| is_named(child, "conformance")));
        if let Some(victim) = [Some(ctest.id()), shim, test][kills % 3] {
            kills +=
                usize::from(run(Command::new("sh").args(["-c", &format!("kill -9 {victim}")])).status == 0);
        }
        assert!(!ctest.wait().unwrap().success());
        eventually("the shim ends", || shim.is_none_or(|shim| children(shim).is_empty()));

        let report = summary(&project.build);
        assert_ne!(report["status"], 0, "{report}");
        let cases = report["cases"].as_array().unwrap();
        // Cases run in order, so a verdict for a later one shows that the earlier had finished.
        for pair in cases.windows(2).filter(|pair| pair[0]["entry"] == pair[1]["entry"]) {
            assert!(pair[0]["verdict"] != "not-run" || pair[1]["verdict"] == "not-run", "{report}");
        }
        if random.next_u32().is_multiple_of(20) {
            duration = whole_run();
        }
    }
    whole_run();
}

#[test]
fn sixty_four_shims_share_one_results_directory() {
    let bench = Bench::new();
    let mut commands: Vec<_> =
        (0..64).map(|_| bench.script("gtest", &["S.A=true", "S.B=true"], &["--jobs=2"])).collect();
    let shims: Vec<_> = commands
        .iter_mut()
        .map(|shim| shim.env("HTH_RUN", "crowd").stdout(Stdio::null()).spawn().unwrap())
        .collect();
    assert!(shims.into_iter().all(|mut shim| shim.wait().unwrap().success()));
    assert_eq!(bench.lines("results/runs.txt"), ["crowd"]);
    run(hth().arg("summary").arg(bench.path("results"))).exits(0).says("Passed: 128");
}

#[test]
fn a_full_or_read_only_disk_is_an_error() {
    for (options, status, message) in
        [("size=64k", 3, "No space left"), ("ro", 2, "name another directory with --results")]
    {
        let bench = Bench::new();
        let script = format!(
            "mkdir r && mount -t tmpfs -o {options} none r && exec {HTH} exec --results r -- sh -c 'yes | head -c 99999; true'"
        );
        let mut private = Command::new("unshare");
        run(private.current_dir(bench.path("")).args(["--map-root-user", "--mount", "sh", "-c", &script]))
            .exits(status)
            .says(message);
    }
}

#[test]
fn a_journal_cut_anywhere_keeps_its_whole_lines_and_is_not_green() {
    let bench = Bench::new();
    run(bench.script("gtest", &["S.A=true", "S.Größe=true"], &["--name=e"]).env("HTH_RUN", "cut")).exits(0);
    let path = bench.path("results/runs/cut/e@1.jsonl");
    let whole = fs::read(&path).unwrap();
    for length in (0..whole.len() - 1).rev().step_by(5) {
        fs::write(&path, &whole[..length]).unwrap();
        let report = summary(&bench.path("results"));
        let kept = whole[..=length]
            .split_inclusive(|&byte| byte == b'\n')
            .filter(|line| line.starts_with(b"{\"case") && line.ends_with(b"\n"));
        let passed = report["cases"].as_array().unwrap().iter().filter(|case| case["verdict"] == "passed");
        assert_eq!((&report["status"], passed.count()), (&3.into(), kept.count()), "cut at {length}");
    }
}

#[test]
fn a_second_reporter_on_the_result_stream_is_not_believed() {
    let bench = Bench::new();
    let twice = ["--launcher=sh", "--launcher=-c", r#"--launcher="$0" "$@"; "$0" "$@""#];
    run(&mut bench.script("gtest", &["S.A=true"], &twice)).exits(1).says("more than one process reported");
}

#[test]
fn oversized_input_is_refused_within_a_cap_on_memory_and_time() {
    let bench = Bench::new();
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(","));
    bench.write("aliases.yaml", &format!("a0: &a0 [x]\n{}", (1..30).map(level).collect::<String>()));
    bench.write("deep.yaml", &format!("a: {}", "[".repeat(1_000_000)));
    bench.write("regex.yaml", &format!("quick: ['{}']", "(a".repeat(100_000)));
    for (arguments, message) in [
        ("lint aliases.yaml", "over a limit"),
        ("lint deep.yaml", "deep.yaml:1"),
        ("lint --dialect ctest regex.yaml", "regex.yaml:1"),
        ("exec --disabled-list /dev/zero -- true", "over the limit of 16 MiB"),
        (
            r#"exec --framework doctest -- sh -c 'for a; do :; done; (printf "<TestCase name=\""; yes) > "${a#*=}"' sh"#,
            "over 16 MiB",
        ),
    ] {
        let mut capped = Command::new("sh");
        let ran = run(capped.current_dir(bench.path("")).env("TMPDIR", bench.path("")).args([
            "-c",
            &format!("ulimit -v 500000; ulimit -t 20; ulimit -f 200000; exec {HTH} {arguments}"),
        ]));
        assert!((1..=3).contains(&ran.says(message).status), "{arguments}: {}", ran.status);
    }
}

#[test]
fn results_of_format_1_open_whole() {
    let results = repository().join("tests/results-format-1");
    let expected = [
        "Leak.After: passed",
        "Leak.Bystander: passed",
        "Leak.Poisoner: passed",
        "Leak.Victim: flaky",
        "Plain.Fails: failed",
        "Plain.FailsThenSkips: failed",
        "Plain.First: passed",
        "Plain.Passes: passed",
        "Plain.Second: passed",
        "Plain.Skips: skipped",
    ];
    assert_eq!(verdicts(&results), expected);
    let text =
        run(hth().arg("summary").arg(&results)).exits(1).stdout.replace(results.to_str().unwrap(), "RESULTS");
    insta::assert_snapshot!(text);
    for format in ["junit", "markdown", "html"] {
        run(hth().arg("summary").arg(&results).args(["--format", format])).exits(1).says("Leak.Victim");
    }
}
