//! The GPUs of one entry: which it gets, whether there are enough, and whether they still work.

use std::{env, fs::File, path::PathBuf};

use anyhow::Result;

use crate::{
    journal::{self, Journal, RunDir},
    model::{Entry, EntryError, Evidence, Verdict, short_digest},
    os::Setting,
    rocm::devices::{self, Allocation, Masks, Vendor},
};

pub(super) struct Gpus {
    pub settings: Vec<Setting>,
    /// Why the entry cannot run here.
    pub shortage: Option<String>,
    /// As reports name them. Empty if nothing narrows the entry to some of the machine's.
    names: Vec<String>,
    /// How many were visible when the run began, for an entry that asks for some.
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
                gpus.counted = Some(first_count(run));
                gpus.shortage = (ids.len() < needed).then(|| shortage(needed, ids.len(), "allotted to it"));
                ids
            }
            Ok(None) => {
                let masks = Masks::inherited();
                gpus.settings = masks.repairs();
                gpus.counted = (needed > 0).then(|| first_count(run));
                gpus.shortage = gpus
                    .counted
                    .filter(|&count| count < needed)
                    .map(|count| shortage(needed, count, "visible"));
                masks.machine_ids()
            }
            Err(error) => return Self { shortage: Some(error.to_string()), ..gpus },
        };
        let ids = gpus.yield_to_own_masks(entry).unwrap_or(ids);
        Self { names: ids.iter().map(|id| format!("{} gpu {id}", machine())).collect(), ..gpus }
    }

    /// An entry's own mask counts within ours if it fits there, and else replaces them. Gives the GPUs
    /// that such an entry sees.
    fn yield_to_own_masks(&mut self, entry: &Entry) -> Option<Vec<String>> {
        entry.environment.iter().find(|(name, _)| Masks::includes(name))?;
        let shown_with = |settings: &[Setting]| {
            let ours = |name: &str| {
                settings.iter().find_map(|setting| match setting {
                    Setting::Set(own, value) if own == name => Some(value.display().to_string()),
                    _ => None,
                })
            };
            Masks::new(|name| {
                entry.declared(name).cloned().or_else(|| ours(name)).or_else(|| env::var(name).ok())
            })
            .machine_ids()
        };
        let (within, alone) = (shown_with(&self.settings), shown_with(&[]));
        if within.len() >= alone.len() {
            return Some(within);
        }
        self.settings.retain(|setting| !Masks::includes(setting.name()));
        Some(alone)
    }

    pub fn introduce(&self, journal: &mut Journal) -> Result<()> {
        if self.names.is_empty() { Ok(()) } else { journal.gpus(self.names.clone()) }
    }

    /// Whether a run of red cases could be a GPU's fault.
    pub fn may_matter(&self) -> bool {
        !self.names.is_empty() || self.counted > Some(0) || Vendor::of_machine().is_some()
    }

    /// Without running a case. It is empty if another entry has given it already.
    pub fn evidence_of_death(&self) -> Option<String> {
        self.are_known_dead().then(String::new).or_else(|| self.disappearance())
    }

    /// Whether another entry of this run has found one of them dead.
    fn are_known_dead(&self) -> bool {
        self.marks().any(|mark| mark.exists())
    }

    /// The evidence, if the machine lists fewer GPUs than it did.
    fn disappearance(&self) -> Option<String> {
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
        if self.counted.is_none() && !self.are_known_dead() {
            return Ok(());
        }
        journal.flush()?;
        let so_far = journal::read_entry(journal.path())?;
        if so_far.counts()[Verdict::Skipped] > 0
            && let Some(evidence) = self.evidence_of_death()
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

/// A later entry would take a GPU that has vanished for one that never was. Counts under different
/// masks cannot be compared.
fn first_count(run: &RunDir) -> usize {
    let viewer = serde_json::to_vec(&(machine(), Masks::inherited())).unwrap_or_default();
    let file = run.path().join(format!("{}.{}", short_digest(viewer), journal::GPU_COUNT));
    journal::read_json(&file).ok().flatten().unwrap_or_else(|| {
        let count = devices::visible().len();
        let _ = journal::replace_json(&file, &count); // the journal reports a full disk
        count
    })
}

fn shortage(needed: usize, present: usize, how: &str) -> String {
    let (noun, verb) = (if needed == 1 { "GPU" } else { "GPUs" }, if present == 1 { "is" } else { "are" });
    format!("needs {needed} {noun}, and {present} {verb} {how}; `hth gpus` lists them")
}

/// Slurm's name for it is the one that its users know.
fn machine() -> String {
    env::var_os("SLURMD_NODENAME").unwrap_or_else(gethostname::gethostname).display().to_string()
}
