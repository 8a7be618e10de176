//! This shard's share of an entry's cases: first by the entry's own shard, then by the run's.

use std::path::Path;

use anyhow::Result;

use crate::{
    journal::{self, Manifest, Timings},
    model::{Entry, Part, Portion, Shard, deal, fingerprint},
};

pub(super) struct Share {
    parts: Vec<Part>,
    /// Without its sums.
    portion: Portion,
}

impl Share {
    /// `None` if the entry runs whole.
    pub fn new(entry: &Entry, manifest: &Manifest) -> Result<Option<Self>> {
        let name = &entry.identity.name;
        let run = manifest.shard.as_ref();
        let of_run = run.and_then(|run| Some((run.shard, run.parts.get(name)?.clone())));
        if entry.shard.is_none() && of_run.is_none() {
            return Ok(None);
        }
        let file = entry.timings.as_deref().or(manifest.timings.as_deref()).filter(|_| entry.shard.is_some());
        let timings = file.map(Timings::read).transpose()?.unwrap_or_default();
        let own = |shard: Shard| match timings.of(name, entry.shard) {
            Some(known) => {
                let (starts, costs) =
                    known.cut(known.work() / (shard.total as u64).saturating_mul(deal::PIECES_PER_SHARD));
                Part::ranges(&starts, &deal::balance(&costs, shard.total), shard)
            }
            None => Part::Even(shard),
        };
        let (of_run, part) = of_run.unzip();
        let build = journal::build_of(Path::new(&entry.command[0])).unwrap_or_default();
        Ok(Some(Self {
            parts: entry.shard.map(own).into_iter().chain(part).collect(),
            portion: Portion { whole: 0, own: 0, build, timings: timings.fingerprint, of_run },
        }))
    }

    /// Keeps this shard's `cases`, in their order.
    pub fn take<T>(&self, cases: &mut Vec<T>, name: impl Fn(&T) -> &str) -> Portion {
        let mut own: Vec<_> = cases.iter().map(name).zip(0..).collect();
        own.sort_unstable();
        let sum = |cases: &[(&str, usize)]| {
            cases.iter().map(|(name, _)| fingerprint(name)).fold(0, u64::wrapping_add)
        };
        let whole = sum(&own);
        for part in &self.parts {
            let (count, mut ranks) = (own.len(), 0..);
            own.retain(|(name, _)| ranks.next().is_some_and(|rank| part.holds(name, rank, count)));
        }
        let portion = Portion { whole, own: sum(&own), ..self.portion };
        let mut is_own = vec![false; cases.len()];
        own.into_iter().for_each(|(_, at)| is_own[at] = true);
        let mut is_own = is_own.into_iter();
        cases.retain(|_| is_own.next() == Some(true));
        portion
    }
}
