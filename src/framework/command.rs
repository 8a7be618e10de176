//! Any other program: one case, named as its entry and judged by its exit status.

use std::{ffi::OsString, io, path::PathBuf, time::Instant};

use anyhow::Result;

use super::{
    Ending, Event, Files, Follower, Framework, Launch, ListedCase, RunToEnd, Selection, outcome_marker,
    reference::Reference,
    skip_marker::{self, Convention},
};
use crate::{
    model::{CaseResult, Entry, Evidence, OutcomeMarker, Shard, Verdict},
    os::Exit,
};

pub(super) struct PlainCommand {
    name: String,
    args: Vec<OsString>,
    reference: Option<Reference>,
    outcomes: Vec<OutcomeMarker>,
}

impl PlainCommand {
    pub fn new(entry: &Entry) -> Result<Self> {
        let reference = entry.expectations.reference_output.as_deref().map(Reference::read).transpose()?;
        Ok(Self {
            name: Shard::whole_name(entry.shard, &entry.identity.name).into(),
            args: entry.command[1..].to_vec(),
            reference,
            outcomes: entry.conditions.outcomes.clone(),
        })
    }
}

impl Framework for PlainCommand {
    fn list(&mut self, _: &Files, _: &mut RunToEnd) -> Result<Option<Vec<ListedCase>>> {
        Ok(Some(vec![ListedCase { name: self.name.as_str().into(), disabled: false }]))
    }

    fn launch(&self, _: Option<Selection>, files: &Files) -> Result<Launch> {
        let run = Run {
            name: self.name.clone(),
            log: files.log.clone(),
            reference: self.reference.clone(),
            outcomes: self.outcomes.clone(),
            started: Instant::now(),
            announced: false,
        };
        Ok(Launch {
            args: self.args.clone(),
            environment: Vec::new(),
            follower: Box::new(run),
            runs_namesakes: false,
        })
    }

    fn args_to_reproduce(&self, _: Selection) -> Vec<OsString> {
        self.args.clone()
    }
}

struct Run {
    name: String,
    log: PathBuf,
    reference: Option<Reference>,
    outcomes: Vec<OutcomeMarker>,
    started: Instant,
    announced: bool,
}

impl Run {
    fn judge(&self, exit: Exit) -> io::Result<(Verdict, Option<Evidence>)> {
        if let Some((verdict, reason)) = outcome_marker::judge(&self.outcomes, exit, &self.log)? {
            return Ok((verdict, Some(Evidence::saying(reason))));
        }
        if exit == Exit::SUCCESS
            && let Some(marker) = skip_marker::in_log(&self.log, Convention::Token)?.pop()
        {
            return Ok((Verdict::Skipped, Some(Evidence::saying(marker.reason))));
        }
        let failure = match &self.reference {
            Some(reference) => reference.compare(&self.log, exit)?,
            None => (exit != Exit::SUCCESS).then(|| Evidence::saying(format!("the command {exit}"))),
        };
        Ok(match (&failure, exit) {
            (None, _) => (Verdict::Passed, None),
            (_, Exit::Status(_)) => (Verdict::Failed, failure),
            (_, Exit::Fault(_)) => (Verdict::Crashed, failure),
        })
    }
}

impl Follower for Run {
    fn poll(&mut self, events: &mut Vec<Event>) -> io::Result<bool> {
        if !std::mem::replace(&mut self.announced, true) {
            events.push(Event::Started(self.name.clone()));
        }
        Ok(false)
    }

    fn finish(&mut self, exit: Option<Exit>, events: &mut Vec<Event>) -> Result<Ending> {
        let Some(exit) = exit else { return Ok(Ending::default()) };
        let seconds = self.started.elapsed().as_secs_f64();
        let (verdict, evidence) = self.judge(exit)?;
        let evidence = evidence.map(Box::new);
        events.extend([
            Event::Returned,
            Event::Ended(CaseResult { name: self.name.clone(), verdict, seconds, evidence }),
        ]);
        Ok(Ending { complete: true, reported_everything: true, explains_status: true, ..Ending::default() })
    }
}
