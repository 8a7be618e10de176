//! The GPUs of one entry: which it gets, whether there are enough, and whether they still work.

use std::{env, fs::File, path::PathBuf};

use anyhow::Result;

use crate::{
    journal::{self, Journal, RunDir},
    model::{Entry, EntryError, Evidence, Verdict, short_digest},
    os::Setting,
    rocm::devices::{self, Allocation, COUNT_VARIABLE, Masks, Vendor},
};

pub(super) struct Gpus {
    pub settings: Vec<Setting>,
    /// Why the entry cannot run here.
    pub shortage: Option<String>,
    /// As reports name them. Empty if nothing narrows the entry to some of the machine's.
    names: Vec<String>,
    /// How many were visible before the entry started, if anyone counted.
    counted: Option<usize>,
    run: PathBuf,
}

impl Gpus {
    pub fn new(entry: &Entry, run: &RunDir) -> Self {
        let mut gpus = Self {
            settings: Vec::new(),
            shortage: None,
            names: Vec::new(),
            counted: None,
            run: run.path().into(),
        };
        let needed = entry.gpus.map_or(0, |need| usize::from(need.count));
        let ids = match Allocation::inherited() {
            Ok(Some(Allocation { ids, settings })) => {
                gpus.settings = settings;
                gpus.counted = env::var(COUNT_VARIABLE).ok().and_then(|count| count.parse().ok());
                gpus.shortage = (ids.len() < needed).then(|| shortage(needed, ids.len(), "allotted to it"));
                ids
            }
            Ok(None) => {
                let masks = Masks::inherited();
                gpus.settings = masks.repairs();
                gpus.counted = (needed > 0).then(|| devices::visible().len());
                gpus.shortage = gpus
                    .counted
                    .filter(|&count| count < needed)
                    .map(|count| shortage(needed, count, "visible"));
                masks.machine_ids()
            }
            Err(error) => return Self { shortage: Some(error.to_string()), ..gpus },
        };
        Self { names: ids.iter().map(|id| format!("{} gpu {id}", machine())).collect(), ..gpus }
    }

    pub fn introduce(&self, journal: &mut Journal) -> Result<()> {
        if self.names.is_empty() { Ok(()) } else { journal.gpus(self.names.clone()) }
    }

    /// Whether a run of red cases could be a GPU's fault.
    pub fn may_matter(&self) -> bool {
        !self.names.is_empty() || self.counted > Some(0) || Vendor::of_machine().is_some()
    }

    /// Whether another entry of this run has found one of them dead.
    pub fn are_known_dead(&self) -> bool {
        self.marks().any(|mark| mark.exists())
    }

    /// The evidence, if the machine lists fewer GPUs than it did.
    pub fn disappearance(&self) -> Option<String> {
        let (before, now) = (self.counted?, devices::visible().len());
        (now < before).then(|| format!("{before} GPUs were visible, and now {now}"))
    }

    /// Only the first entry of a run to find a GPU dead reports an error. Gives whether this did.
    pub fn report_death(&self, evidence: &str, journal: &mut Journal) -> Result<bool> {
        let who =
            if self.names.is_empty() { format!("a GPU of {}", machine()) } else { self.names.join(" or ") };
        // After a disappearance the others' numbers have shifted, so it counts for the whole machine.
        let mark = if self.disappearance().is_some() { self.marks().last() } else { self.marks().next() };
        let is_first = !self.are_known_dead() && mark.is_some_and(|mark| File::create_new(mark).is_ok());
        if is_first {
            let message = format!(
                "{who} has died\n{evidence}\nthe cases that it took with it are blocked; reset or mask it, then \
                 `hth run --failed`"
            );
            journal.error(EntryError::red(Evidence::saying(message)))?;
        }
        Ok(is_first)
    }

    /// Many suites skip their cases when they find no device.
    pub fn review(&self, journal: &mut Journal) -> Result<()> {
        if self.counted.is_none() {
            return Ok(());
        }
        journal.flush()?;
        let so_far = journal::read_entry(journal.path())?;
        if so_far.counts()[Verdict::Skipped] > 0
            && let Some(evidence) = self.disappearance()
        {
            self.report_death(&evidence, journal)?;
            journal.block(Verdict::Skipped)?;
        }
        Ok(())
    }

    /// The files that say that one of its GPUs is dead, then the one for any GPU of the machine.
    fn marks(&self) -> impl Iterator<Item = PathBuf> {
        let names = self.names.iter().cloned().chain([machine()]);
        names.map(|name| self.run.join(format!("{}.{}", short_digest(&name), journal::DEAD_GPU)))
    }
}

fn shortage(needed: usize, present: usize, how: &str) -> String {
    let (noun, verb) = (if needed == 1 { "GPU" } else { "GPUs" }, if present == 1 { "is" } else { "are" });
    format!("needs {needed} {noun}, and {present} {verb} {how}; `hth gpus` lists them")
}

/// Slurm's name for it is the one that its users know.
fn machine() -> String {
    env::var_os("SLURMD_NODENAME").unwrap_or_else(gethostname::gethostname).display().to_string()
}
