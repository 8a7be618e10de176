use crate::support::{hth, run, verdicts};

#[test]
fn only_a_complete_sweep_passes() {
    let markers =
        ["complete=SWEEP_DONE", "timing-only=TIMING_ONLY", "incomplete=INCOMPLETE", "blocked=blocked"];
    for (script, verdict, status, reason) in [
        ("echo '[12:00] SWEEP_DONE: 0 unblocked'", "passed", 0, "Passed: 1"),
        ("printf '\\033[1;32mSWEEP_DONE\\r\\n' >&2", "passed", 0, "Passed: 1"),
        ("echo SWEEP_TIMING_ONLY", "not-run", 3, "timing only"),
        ("echo SWEEP_INCOMPLETE; echo SWEEP_DONE", "failed", 1, "incomplete"),
        ("echo status: blocked", "blocked", 3, "it printed blocked"),
        ("echo NO_SWEEP_DONE", "failed", 1, "no outcome marker"),
        ("echo HIP_SKIP_THIS_TEST", "failed", 1, "no outcome marker"),
        ("echo SWEEP_DONE; exit 2", "failed", 1, "exited with status 2"),
        ("echo SWEEP_DONE; kill -SEGV $$", "crashed", 1, "signal 11"),
    ] {
        let results = tempfile::tempdir().unwrap();
        let mut command = hth();
        command
            .args(["exec", "--results"])
            .arg(results.path())
            .args(markers.map(|marker| format!("--outcome={marker}")));
        run(command.args(["--", "sh", "-c", script])).exits(status).says(reason);
        assert_eq!(verdicts(results.path()), [format!("sh: {verdict}")], "{script}");
    }
}

#[test]
fn a_probe_that_skips_is_red() {
    let probe = |script| run(hth().args(["exec", "--probe", "--", "sh", "-c", script]));
    probe("true").exits(0);
    probe("echo HIP_SKIP_THIS_TEST").exits(1).says("a probe must run, and sh is skipped");
}
