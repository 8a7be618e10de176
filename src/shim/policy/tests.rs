use proptest::prelude::*;

use super::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Nature {
    Passes,
    Fails,
    /// Fails, and so does everything after it in its process.
    Faults,
    /// Passes, but fails every victim after it.
    Leaks,
    Victim,
    /// Passes, and prints a skip marker that the log does not place.
    Marks,
    BrokenSetUp,
    /// Listed, but never runs.
    Vanishes,
    /// A red stranger runs first, except on every third attempt.
    Shadowed,
}

use Nature::*;

const NATURES: [Nature; 12] =
    [Passes, Passes, Passes, Passes, Fails, Faults, Leaks, Victim, Marks, BrokenSetUp, Vanishes, Shadowed];

fn run_process(natures: &[Nature], batch: &Batch, mixed: bool) -> Report {
    let (mut report, mut leaked, mut markers) = (Report::default(), false, 0);
    for &case in &batch.cases {
        match natures[case] {
            Vanishes => continue,
            BrokenSetUp => report.hopeless.extend(report.finished.is_empty().then_some(case)),
            Shadowed if batch.attempt % 3 != 2 => report.obstructed = true,
            nature if matches!(nature, Fails | Faults) || nature == Victim && leaked => {
                report.red = Some(RedCase { case, first: report.finished.is_empty(), mixed });
            }
            nature => {
                leaked |= nature == Leaks;
                markers += usize::from(nature == Marks);
                report.finished.push(case);
                continue;
            }
        }
        break;
    }
    if markers > 0 {
        report.doubted = (report.finished.clone(), markers);
    }
    report
}

/// Each case's final verdicts with the size of the batch that gave them, and the processes used.
fn simulate(
    natures: &[Nature],
    jobs: usize,
    share: usize,
    mixed: bool,
) -> (Vec<Vec<(Settled, usize)>>, usize) {
    let mut policy = Policy::new(Isolation::Batch);
    policy.add((0..natures.len()).collect());
    let (mut verdicts, mut running, mut processes) = (vec![Vec::new(); natures.len()], Vec::new(), 0);
    loop {
        while running.len() < jobs
            && let Some(batch) = policy.next(|_| share)
        {
            running.push(batch);
        }
        if running.is_empty() {
            return (verdicts, processes);
        }
        processes += 1;
        assert!(processes <= 20 * natures.len(), "it does not end");
        let batch = running.swap_remove(processes % running.len());
        let (report, size) = (run_process(natures, &batch, mixed), batch.cases.len());
        for (case, settled) in policy.close(batch, report) {
            verdicts[case].push((settled, size));
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn every_case_gets_one_verdict_and_the_right_one(
        natures in prop::collection::vec(prop::sample::select(&NATURES[..]), 1..80),
        jobs in 1..5usize,
        share in 1..100usize,
        mixed: bool,
    ) {
        let (verdicts, _) = simulate(&natures, jobs, share, mixed);
        for (nature, verdicts) in natures.iter().zip(verdicts) {
            prop_assert_eq!(verdicts.len(), 1);
            match (nature, &verdicts[0]) {
                (BrokenSetUp | Vanishes, (settled, _)) => prop_assert_eq!(settled, &Settled::NotRun),
                (Victim, (Settled::Flaky { before }, _)) => prop_assert!(before.iter().any(|&case| natures[case] == Leaks)),
                (Marks, verdict) => prop_assert_eq!(verdict, &(Settled::AsReported, 1)),
                (_, (settled, _)) => prop_assert_eq!(settled, &Settled::AsReported),
            }
        }
    }

    #[test]
    fn failures_cost_no_more_than_a_process_per_case(
        natures in prop::collection::vec(prop::sample::select(&[Fails, Fails, Faults, Passes][..]), 1..80),
        jobs in 1..5usize,
        share in 1..100usize,
    ) {
        prop_assert!(simulate(&natures, jobs, share, false).1 <= natures.len());
    }
}

#[test]
fn one_fault_costs_two_more_processes() {
    let mut natures = [Passes; 200];
    assert_eq!(simulate(&natures, 1, 200, false).1, 1);
    natures[37] = Faults;
    assert_eq!(simulate(&natures, 1, 200, false).1, 3);
}

#[test]
fn when_every_case_fails_only_the_first_is_run_again_for_its_output() {
    assert_eq!(simulate(&[Fails; 50], 1, 50, true).1, 51);
}
