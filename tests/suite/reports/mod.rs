//! `hth summary` in each format, read back by that format's real consumer.

mod baseline;
mod html;
mod junit;
mod markdown;
mod pruning;

use std::path::{Path, PathBuf};

use hip_test_hierarchy::{
    journal::{Journal, RunDir},
    model::{CaseResult, EntryError, Evidence, Identity, Verdict},
};
use tempfile::TempDir;

use crate::support::{Ran, hth, run};

/// Markup of every language that a report is written in.
const HOSTILE: &str = "</script><img src=x onerror=alert(1)> ]]> & \"q\" `tick` | **b** @DATA@ 50%, a::b é";

/// A results directory whose journals the test writes.
struct Results {
    directory: TempDir,
    run: RunDir,
}

impl Results {
    fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        Self { run: RunDir::create(directory.path()).unwrap(), directory }
    }

    fn path(&self) -> &Path {
        self.directory.path()
    }

    fn file(&self, name: &str, text: &str) -> PathBuf {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, text).unwrap();
        path
    }

    fn entry(&self, identity: Identity, cases: impl IntoIterator<Item = CaseResult>) -> &Self {
        self.journal(identity, |journal| cases.into_iter().for_each(|case| journal.case(&case).unwrap()))
    }

    fn journal(&self, identity: Identity, fill: impl FnOnce(&mut Journal)) -> &Self {
        let mut journal = Journal::create(&self.run, &identity, None).unwrap();
        fill(&mut journal);
        journal.finish().unwrap();
        self
    }

    fn report(&self, format: &str) -> Ran {
        run(hth().arg("summary").arg(self.path()).args(["--format", format]))
    }

    /// Each verdict once, an entry error, and hostile text wherever a user's text goes.
    fn of_every_kind() -> Self {
        let results = Self::new();
        results
            .entry(named("kinds"), Verdict::ALL.map(|verdict| case(&format!("is {verdict}"), verdict, 0.25)));
        let evidence = Evidence {
            file: Some("/build/machine/src/gemm.cc".into()),
            line: Some(12),
            output: format!("\u{1b}[31mred\0\n```\n{HOSTILE}"),
            ..Evidence::saying(format!("{HOSTILE}\n::error::second line"))
        };
        let hostile =
            CaseResult { evidence: Some(Box::new(evidence)), ..case(HOSTILE, Verdict::Failed, 1.5) };
        results.entry(Identity { component: Some(HOSTILE.into()), ..named(HOSTILE) }, [hostile]);
        results.journal(named("loader"), |journal| {
            journal.error(EntryError::red(Evidence::saying("libamdhip64.so.6 is missing"))).unwrap();
        });
        results
    }
}

fn named(name: &str) -> Identity {
    Identity { name: name.into(), ..Identity::default() }
}

fn case(name: &str, verdict: Verdict, seconds: f64) -> CaseResult {
    CaseResult { name: name.into(), verdict, seconds, evidence: None }
}
