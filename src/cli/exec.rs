use std::{
    env,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use anyhow::Result;
use clap::Args;

use crate::{
    journal::{self, Manifest, RUN_VARIABLE, RunDir},
    model::{Entry, RunResults, Status},
    report::{self, text},
    shim::Shim,
};

/// Run the cases of one executable, with a verdict for each
#[derive(Args)]
pub struct Exec {
    /// Where results and logs go [default: a temporary directory, kept if the entry is not green]
    #[arg(long, value_name = "DIR")]
    results: Option<PathBuf>,
    /// Print the output of passing cases too
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    entry: Entry,
}

impl Exec {
    pub fn run(self) -> Result<Status> {
        let results = match &self.results {
            Some(results) => results.clone(),
            None => tempfile::tempdir()?.keep(),
        };
        let is_temporary = self.results.is_none();
        let status = self.run_in(&results);
        if is_temporary && matches!(status, Ok(Status::Green | Status::Skipped) | Err(_)) {
            fs::remove_dir_all(&results)?;
        }
        status
    }

    fn run_in(self, results: &Path) -> Result<Status> {
        let shared = env::var_os(RUN_VARIABLE).filter(|run| !run.is_empty());
        let run = match &shared {
            Some(run) => RunDir::join(results, run)?,
            None => RunDir::create(results)?,
        };
        let manifest = Manifest::read(&run)?;
        let journal = Shim::new(self.entry, &manifest, &run)?.run();
        let entry = match journal.and_then(|journal| journal::read_entry(&journal)) {
            Ok(entry) => entry,
            Err(error) => {
                eprintln!("hth: results are missing: {error:#}");
                return Ok(Status::Unproven);
            }
        };
        let status = entry.status();
        report::to_stdout(|out| {
            for log in entry.logs.iter().filter(|_| self.verbose || manifest.verbose) {
                io::copy(&mut File::open(log)?, out)?;
            }
            match shared {
                Some(_) => text::write_entry(out, &entry),
                None => text::write(out, &RunResults { entries: vec![entry] }),
            }
        })?;
        Ok(status)
    }
}
