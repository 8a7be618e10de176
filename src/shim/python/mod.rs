//! Runs pytest and lit. They collect and run in one process, with their own workers and reports, so
//! the first run goes to its end and only the verdicts in doubt are checked again.

mod follow;
mod process;
mod runner;

use std::time::{Duration, Instant};

use anyhow::Result;
use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};

use self::{follow::Ended, runner::Runner};
use super::{
    catalog::Catalog,
    choice::{Choice, Nothing},
    gpu_watch::GpuWatch,
    gpus::Gpus,
    session::Session,
};
use crate::{
    framework::ListedCase,
    journal::RunDir,
    model::{CaseResult, EntryError, Evidence, FrameworkKind, Isolation, Verdict},
};

/// Checking again may take this long, or twice as long as the run did. A start of pytest can take
/// seconds, and a broken fixture fails thousands of cases.
const LEAST_RECHECK_TIME: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Attempt {
    First,
    /// The cases that a crash or a timeout kept from running.
    Rest,
    /// pytest's known failures. Apart, they can hide no other fault and stop no later command.
    Known,
    /// The cases in doubt, up to the first red one.
    Recheck,
    /// One case that had passed, to see whether the GPU still works.
    Witness,
}

impl Attempt {
    /// How its process ends says something of the entry.
    fn has_telling_end(self) -> bool {
        matches!(self, Self::First | Self::Rest)
    }
}

pub(super) struct PythonSuite<'a, 'b> {
    session: &'a mut Session<'b>,
    choice: &'a Choice,
    runner: Runner<'b>,
    /// Every worker of xdist offers the same cases.
    offered: IndexSet<String>,
    /// For each offer, why none of its cases runs.
    refusals: Vec<Option<Nothing>>,
    /// In the order they run.
    chosen: IndexSet<String>,
    decided: HashMap<String, Verdict>,
    doubts: HashMap<String, Ended>,
    /// For each command of pytest, a coverage threshold that its known failures have yet to reach.
    shortfalls: IndexMap<String, Evidence>,
    gpus: &'a Gpus,
    watch: GpuWatch,
    /// The case of [`Attempt::Witness`], until it turns out red.
    witness: Option<String>,
}

impl<'a, 'b> PythonSuite<'a, 'b> {
    pub fn run(
        session: &'a mut Session<'b>,
        kind: FrameworkKind,
        choice: &'a Choice,
        gpus: &'a Gpus,
        run: &RunDir,
    ) -> Result<()> {
        let runner = Runner::new(session.entry, kind, run.path())?;
        for name in runner.inherited_options() {
            session
                .recorder
                .journal
                .note(format!("the inherited {name} applies, and may leave cases out"))?;
        }
        let (offered, refusals, chosen, decided, doubts, shortfalls, watch, witness) = Default::default();
        let mut suite = Self {
            session,
            choice,
            runner,
            offered,
            refusals,
            chosen,
            decided,
            doubts,
            shortfalls,
            gpus,
            watch,
            witness,
        };
        let started = Instant::now();
        suite.attempt(Attempt::First)?;
        if !suite.decided.is_empty() {
            suite.repeat(Attempt::Rest)?;
        }
        suite.repeat(Attempt::Known)?;
        suite.review()?;
        if suite.watch.is_dead() {
            return suite.watch.record_death(gpus, &mut suite.session.recorder);
        }
        suite.recheck(LEAST_RECHECK_TIME.max(2 * started.elapsed()))?;
        suite.shortfalls.into_values().try_for_each(|it| suite.session.recorder.error(EntryError::red(it)))
    }

    /// For as long as that decides more cases.
    fn repeat(&mut self, attempt: Attempt) -> Result<()> {
        let mut before = None;
        while self.has_live_gpu()?
            && before != Some(self.decided.len())
            && self.chosen.iter().any(|name| self.is_due(name, attempt))
        {
            before = Some(self.decided.len());
            self.attempt(attempt)?;
        }
        Ok(())
    }

    fn has_live_gpu(&mut self) -> Result<bool> {
        let mut watch = std::mem::take(&mut self.watch);
        watch.hear_witnesses(|name| {
            self.witness = Some(name.into());
            self.attempt(Attempt::Witness)?;
            Ok(self.witness.take().is_none())
        })?;
        self.watch = watch;
        Ok(!self.watch.is_dead())
    }

    /// One of tox's environments may lack the cases that are asked for, as long as another has them.
    fn review(&mut self) -> Result<()> {
        if self.offered.is_empty() {
            return Ok(());
        }
        let refusals: Option<Vec<_>> = self.refusals.iter().map(Option::as_ref).collect();
        let nothing =
            refusals.into_iter().flatten().min_by_key(|nothing| matches!(nothing, Nothing::Unproven(_)));
        self.choice.review(&catalog_of(self.offered.iter()), nothing, &mut self.session.recorder.journal)
    }

    fn recheck(&mut self, allowance: Duration) -> Result<()> {
        let (started, mut before) = (Instant::now(), usize::MAX);
        while (1..before).contains(&self.doubts.len()) && started.elapsed() < allowance {
            before = self.doubts.len();
            self.attempt(Attempt::Recheck)?;
        }
        match self.doubts.len() {
            0 => Ok(()),
            left => self
                .session
                .recorder
                .journal
                .note(format!("{left} cases were not checked again in a new process")),
        }
    }

    /// The first offer of a case puts it through the entry's filters and shard.
    fn consider(&mut self, names: &[String]) -> Result<()> {
        let new = names.iter().filter(|name| self.offered.insert(name.to_string()));
        let catalog = catalog_of(new);
        if catalog.listing.is_empty() {
            return Ok(());
        }
        let (cases, refusal) = match self.choice.take(&catalog, &mut self.session.recorder.journal)? {
            Ok(cases) => (cases, None),
            Err(nothing) => (Vec::new(), Some(nothing)),
        };
        self.refusals.push(refusal);
        if self.choice.list_only {
            return self.choice.list(&catalog, &cases, &mut self.session.recorder.journal);
        }
        self.session.recorder.listed(cases.iter().map(|&case| catalog.name(case)))?;
        self.chosen.extend(cases.iter().map(|&case| catalog.name(case).to_owned()));
        Ok(())
    }

    fn wants(&self, attempt: Attempt) -> impl Fn(&str) -> bool {
        let is_alone = self.session.entry.isolation == Isolation::Case && !self.runner.isolates_cases();
        let only = is_alone.then(|| self.chosen.iter().find(|name| self.is_due(name, attempt)));
        move |name| match (attempt, only) {
            (Attempt::Witness, _) => self.witness.as_deref() == Some(name),
            (Attempt::Recheck, _) => self.doubts.contains_key(name),
            (_, Some(only)) => only.is_some_and(|only| only == name),
            (Attempt::First, None) => self.chosen.contains(name) && !self.runs_apart(name),
            (_, None) => self.chosen.contains(name) && self.is_due(name, attempt),
        }
    }

    fn is_due(&self, name: &str, attempt: Attempt) -> bool {
        !self.decided.contains_key(name) && self.runs_apart(name) == (attempt == Attempt::Known)
    }

    fn runs_apart(&self, name: &str) -> bool {
        !self.runner.isolates_cases() && self.session.recorder.is_known_failure(name)
    }

    fn take_verdict(&mut self, ended: Ended, attempt: Attempt) -> Result<()> {
        let (name, verdict) = (&ended.result.name.clone(), ended.result.verdict);
        if attempt == Attempt::Witness {
            self.witness.take_if(|witness| witness == name && verdict.is_red());
            return Ok(());
        }
        if attempt == Attempt::Known {
            // One that is not red waits for a process in which it comes first.
            if self.chosen.contains(name) && (verdict.is_red() || ended.is_first) {
                self.decided.insert(name.clone(), verdict);
                self.record(ended.result.clone(), &[])?;
                self.doubts.extend((!ended.is_first).then(|| (name.clone(), ended)));
            }
            return Ok(());
        }
        if attempt == Attempt::Recheck && self.runs_apart(name) {
            let is_settled = ended.is_first && self.doubts.remove(name).is_some();
            return if is_settled { self.record(ended.result, &[]) } else { Ok(()) };
        }
        let is_in_doubt = !self.runner.isolates_cases()
            && (verdict.is_red() && !ended.ran_after.is_empty()
                || verdict != Verdict::Passed && ended.is_tainted);
        if attempt == Attempt::Recheck {
            return match (!is_in_doubt).then(|| self.doubts.remove(name)).flatten() {
                Some(first) if first.result.verdict.is_red() && !first.is_tainted && !verdict.is_red() => {
                    self.record_flaky(first)
                }
                Some(_) => self.record(ended.result, &[]),
                None => Ok(()),
            };
        }
        // One command may run a case twice, and a later pass must not hide a failure.
        if !self.chosen.contains(name) || self.decided.get(name).is_some_and(|earlier| earlier.is_red()) {
            return Ok(());
        }
        self.decided.insert(name.clone(), verdict);
        if verdict.is_red() {
            self.watch.note_red(name, self.gpus);
        } else if verdict == Verdict::Passed {
            self.watch.note_pass(name);
        }
        self.record(ended.result.clone(), &[])?;
        if is_in_doubt {
            self.doubts.insert(name.clone(), ended);
        }
        Ok(())
    }

    fn record_flaky(&mut self, Ended { mut result, ran_after, .. }: Ended) -> Result<()> {
        let evidence = result.evidence.get_or_insert_default();
        evidence.message =
            format!("{} after other cases, but not without them\n{}", result.verdict, evidence.message);
        evidence.ran_after.clone_from(&ran_after);
        self.record(CaseResult { verdict: Verdict::Flaky, ..result }, &ran_after)
    }

    fn record(&mut self, mut result: CaseResult, company: &[String]) -> Result<()> {
        if result.verdict.is_red() {
            let cases: Vec<_> = company.iter().chain([&result.name]).map(String::as_str).collect();
            let command = self.session.starter.program.shell_command(&self.runner.args_to_reproduce(&cases));
            result.evidence.get_or_insert_default().reproduce = Some(command);
        }
        self.session.recorder.case(&result)
    }
}

fn catalog_of<'n>(names: impl Iterator<Item = &'n String>) -> Catalog {
    Catalog::new(names.map(|name| ListedCase { name: name.as_str().into(), disabled: false }).collect())
}
