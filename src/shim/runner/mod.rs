//! Carries out the policy with real processes.

mod dead_gpu;
mod flaky;
mod sanitizer;
mod untraced;

use std::{rc::Rc, time::Duration};

use anyhow::Result;
use foldhash::HashMap;

use self::flaky::Flaky;
use super::{
    catalog::Catalog,
    gpu_watch::GpuWatch,
    gpus::Gpus,
    policy::{Batch, Policy, Purpose, RedCase, Report, Settled},
    process::{Outcome, Process, Roster},
    session::Session,
    spread::Spread,
};
use crate::{
    journal::{History, RunDir},
    model::{CaseResult, Verdict},
};

pub(super) struct Runner<'a, 'b> {
    session: &'a mut Session<'b>,
    catalog: Rc<Catalog>,
    policy: Policy,
    spread: Spread,
    /// Kept only for entries that may run several processes, which alone can use it.
    history: Option<History>,
    /// Red results that another process will confirm or illustrate.
    open_reds: HashMap<usize, CaseResult>,
    flaky: Vec<Flaky>,
    gpus: &'a Gpus,
    watch: GpuWatch,
    untraced: untraced::Untraced,
    sanitizer_reports: sanitizer::Reports,
}

impl<'a, 'b> Runner<'a, 'b> {
    pub fn new(session: &'a mut Session<'b>, catalog: Catalog, gpus: &'a Gpus, run: &RunDir) -> Self {
        let entry = session.entry;
        let history = (entry.jobs.get() > 1).then(|| History::load(run, &entry.identity.name));
        let known = history.as_ref().filter(|history| !history.is_empty());
        Self {
            spread: known.map_or(Spread::Guessed, |history| Spread::measured(history, &catalog)),
            policy: Policy::new(entry.isolation),
            catalog: Rc::new(catalog),
            open_reds: HashMap::default(),
            flaky: Vec::new(),
            gpus,
            watch: Default::default(),
            untraced: Default::default(),
            sanitizer_reports: Default::default(),
            history,
            session,
        }
    }

    /// `opening` is a process that has already run, with all of `cases`.
    pub fn run(mut self, cases: Vec<usize>, opening: Option<Outcome>) -> Result<()> {
        self.session.recorder.listed(cases.iter().map(|&case| self.catalog.name(case)))?;
        match opening {
            Some(mut outcome) => {
                self.session.place_skip_markers(&mut outcome, true)?;
                self.close(Batch::run(cases), outcome)?;
            }
            None => {
                // A red case ends its process unseen, and an expected one must not hide a fault at that end.
                let is_known =
                    |case: &usize| self.session.recorder.is_known_failure(self.catalog.name(*case));
                let (known, others): (Vec<_>, _) = cases.into_iter().partition(is_known);
                self.policy.add(others);
                known.into_iter().for_each(|case| self.policy.add(vec![case]));
            }
        }
        self.run_batches()?;
        if self.watch.is_dead() {
            return self.watch.record_death(self.gpus, &mut self.session.recorder);
        }
        self.untraced.take_errors().try_for_each(|error| self.session.recorder.error(error))?;
        self.record_ownerless_report()?;
        self.history.take().map_or(Ok(()), History::save)?;
        self.explain_flaky_cases()
    }

    fn run_batches(&mut self) -> Result<()> {
        let jobs = self.session.entry.jobs.get();
        let mut running: Vec<(Batch, Process)> = Vec::new();
        while !self.watch.is_dead() {
            while running.len() < jobs
                && self.session.check_interruption().is_ok()
                && let Some(batch) = self.next_batch(jobs - running.len())
            {
                let process = self.start(&batch.cases, batch.attempt)?;
                running.push((batch, process));
            }
            if running.is_empty() {
                return self.session.check_interruption();
            }
            let (before, mut at) = (running.len(), 0);
            while let Some((batch, process)) = running.get_mut(at).filter(|_| !self.watch.is_dead()) {
                if before < jobs
                    && self.spread.was_misjudged(process.elapsed(), process.cases_run(), batch.cases.len())
                {
                    process.abandon();
                }
                match self.session.poll(process, batch.purpose == Purpose::Run)? {
                    Some(outcome) => self.close(running.swap_remove(at).0, outcome)?,
                    None => at += 1,
                }
            }
            if running.len() == before {
                self.session.pause(
                    running.iter().map(|(_, process)| process.patience()).min().unwrap_or(Duration::ZERO),
                );
            }
        }
        Ok(())
    }

    fn next_batch(&mut self, free_slots: usize) -> Option<Batch> {
        let slots = (free_slots + 1).saturating_sub(self.policy.waiting());
        self.policy.next(|cases| {
            let share = self.spread.share(cases, slots).max(1);
            self.session.framework.capacity(self.catalog.select(&cases[..share], 0))
        })
    }

    fn start(&mut self, cases: &[usize], attempt: u32) -> Result<Process> {
        let roster = |runs_namesakes| Roster::of(&self.catalog, cases, runs_namesakes);
        self.session.start(Some(self.catalog.select(cases, attempt)), roster)
    }

    fn close(&mut self, batch: Batch, mut outcome: Outcome) -> Result<()> {
        if outcome.abandoned && outcome.red.is_none() {
            return self.start_afresh(batch, &outcome);
        }
        if self.trace_death(&batch, &mut outcome)? {
            return Ok(());
        }
        outcome.error.iter().try_for_each(|error| self.session.recorder.error(error.clone()))?;
        if let (Some(history), Purpose::Run) = (&mut self.history, &batch.purpose) {
            history.learn(&outcome.finished, outcome.ending.complete.then_some(outcome.seconds));
        }
        let report = self.report(&batch, &outcome)?;
        self.note_owner_of_report(&outcome);
        self.note_passes(&outcome);
        let red = report.red.zip(outcome.red);
        if let Some((RedCase { case, .. }, red)) = red {
            self.record_red(case, red.result, &batch)?;
            if batch.purpose == Purpose::Run {
                self.suspect_gpu(case)?;
            }
        }
        let keeps_red =
            |case| report.red.is_some_and(|red| red.case == case && red.mixed && batch.cases.len() > 1);
        let kept = report.red.map(|red| red.case).filter(|&case| keeps_red(case));
        for (case, settled) in self.policy.close(batch, report) {
            let red = if self.open_reds.is_empty() || kept == Some(case) {
                None
            } else {
                self.open_reds.remove(&case)
            };
            match (settled, red) {
                (Settled::Flaky { before }, Some(red)) => self.record_flaky(
                    case,
                    before,
                    red,
                    outcome.finished.first().filter(|_| outcome.sanitizer.is_none()),
                )?,
                (Settled::NotRun, _) => {
                    self.record(case, Verdict::NotRun, "no process got as far as this case")?
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The verdicts of a process whose end was not seen are withdrawn: a static destructor or a
    /// leak checker might still have spoken. After an interruption nothing is green anyway.
    fn start_afresh(&mut self, batch: Batch, outcome: &Outcome) -> Result<()> {
        if self.session.check_interruption().is_ok() {
            self.withdraw(&self.positions(&batch, outcome.finished.iter()))?;
            self.spread = Spread::Even;
            self.policy.add(batch.cases);
        }
        Ok(())
    }

    fn positions<'c>(&self, batch: &Batch, results: impl Iterator<Item = &'c CaseResult>) -> Vec<usize> {
        let listed = results.filter_map(|result| self.catalog.position(&result.name));
        listed.filter(|case| batch.cases.binary_search(case).is_ok()).collect()
    }

    fn report(&mut self, batch: &Batch, outcome: &Outcome) -> Result<Report> {
        let ending = &outcome.ending;
        let mut report = Report {
            finished: self.positions(batch, outcome.finished.iter()),
            obstructed: outcome.obstructed,
            ..Report::default()
        };
        if let Some(red) = &outcome.red {
            let case = self.positions(batch, [&red.result].into_iter()).pop();
            report.red = case.map(|case| RedCase { case, first: red.first, mixed: red.mixed });
        }
        if batch.purpose != Purpose::Run {
            return Ok(report);
        }
        if let Some(reason) = &ending.all_skipped {
            batch.cases.iter().try_for_each(|&case| self.record(case, Verdict::Skipped, reason))?;
            report.finished.clone_from(&batch.cases);
        } else if let Some(marker) = ending.skip_markers.last() {
            let passed =
                self.positions(batch, outcome.finished.iter().filter(|case| case.verdict == Verdict::Passed));
            match passed[..] {
                [case] if batch.cases.len() == 1 => self.record(case, Verdict::Skipped, &marker.reason)?,
                _ => self.withdraw(&passed)?,
            }
            report.doubted = (passed, ending.skip_markers.len());
        }
        self.place_sanitizer_report(batch, outcome, &mut report)?;
        // A set-up that broke after other cases gets a fresh process first.
        let broken = ending.broken_prefix.as_deref().or(outcome.never_began().then_some(""));
        if let Some(prefix) = broken.filter(|_| outcome.cases_run == 0 && ending.all_skipped.is_none()) {
            report.hopeless = batch
                .cases
                .iter()
                .copied()
                .filter(|&case| self.catalog.name(case).starts_with(prefix))
                .collect();
        }
        Ok(report)
    }

    fn record_red(&mut self, case: usize, mut result: CaseResult, batch: &Batch) -> Result<()> {
        if batch.purpose == Purpose::Illustrate
            && let Some(first) = self.open_reds.remove(&case)
        {
            result.verdict = first.verdict;
        }
        let command = self.session.command_to_reproduce(self.catalog.select(&[case], batch.attempt));
        result.evidence.get_or_insert_default().reproduce = Some(command);
        self.session.recorder.case(&result)?;
        self.open_reds.insert(case, result);
        Ok(())
    }

    fn withdraw(&mut self, cases: &[usize]) -> Result<()> {
        cases.iter().try_for_each(|&case| self.record(case, Verdict::NotRun, "it was to run again"))
    }

    fn record(&mut self, case: usize, verdict: Verdict, reason: &str) -> Result<()> {
        self.session.recorder.case(&CaseResult::because(self.catalog.name(case), verdict, reason))
    }
}
