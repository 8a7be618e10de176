//! Finds out which HIP runtime an entry's processes load, by looking at them from outside.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::Result;
use indexmap::IndexSet;

use super::{program::Program, recorder::Recorder};
use crate::{
    model::{EntryError, Evidence, Runtime},
    os::{Child, Linked, loader},
    rocm::{self, Origin},
};

const SHORTEST_REST: Duration = Duration::from_millis(1);
const LONGEST_REST: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(super) struct Witness {
    seen: IndexSet<PathBuf>,
    watches: Vec<Watch>,
    any_ended: bool,
    loader_failed: bool,
}

struct Watch {
    child: u32,
    started: Instant,
    due: Instant,
    /// Those of its family that have a runtime. Reading the mappings of a process that is stuck in
    /// the GPU driver can block.
    settled: Vec<u32>,
}

impl Witness {
    /// Call it after each poll of `child`. It looks often while a process is young.
    pub fn look(&mut self, child: &Child) {
        let (id, now) = (child.id(), Instant::now());
        if let Some(exit) = child.exit() {
            self.watches.retain(|watch| watch.child != id);
            self.any_ended = true;
            self.loader_failed |= loader::is_loader_fault(exit);
            return;
        }
        let Some(watch) = self.watches.iter_mut().find(|watch| watch.child == id) else {
            self.watches.push(Watch { child: id, started: now, due: now, settled: Vec::new() });
            return;
        };
        if now < watch.due {
            return;
        }
        for process in child.family() {
            if !watch.settled.contains(&process) {
                let runtimes = loader::loaded_by(process, rocm::is_hip_runtime);
                watch.settled.extend(runtimes.first().map(|_| process));
                self.seen.extend(runtimes);
            }
        }
        let rest = (watch.started.elapsed() / 4).max(now.elapsed() * 10);
        watch.due = Instant::now() + rest.clamp(SHORTEST_REST, LONGEST_REST);
    }

    /// Records the runtimes, each foreign one as an error, and the DLLs that were missing.
    pub fn testify(self, program: &Program, recorder: &mut Recorder) -> Result<()> {
        let seen = !self.seen.is_empty();
        let must_ask = self.loader_failed || self.any_ended && !seen && program.may_link_runtime();
        let linked = if must_ask { program.linked()? } else { Linked::default() };
        for complaint in linked.complaints().filter(|_| self.loader_failed) {
            recorder.error(EntryError::red(Evidence::saying(complaint)))?;
        }
        let chosen = linked.found.into_iter().filter(|library| !seen && rocm::is_hip_runtime(library));
        for path in self.seen.into_iter().chain(chosen) {
            let mut runtime = Runtime { path, copy_of: None, seen };
            match program.root().map(|root| (rocm::origin_of(&runtime.path, root), root)) {
                Some((Origin::CopyOf(file), _)) => runtime.copy_of = Some(file),
                Some((Origin::Foreign, root)) => {
                    recorder.error(EntryError::red(Evidence::saying(format!(
                        "the HIP runtime {} was loaded, which is not that of {}\n{}",
                        runtime.path.display(),
                        root.path.display(),
                        loader::HOW_TO_STEER
                    ))))?
                }
                Some((Origin::Own, _)) | None => {}
            }
            recorder.journal.runtime(runtime)?;
        }
        Ok(())
    }
}
