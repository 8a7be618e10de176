use std::{collections::BTreeMap, fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::deal::PIECES_PER_SHARD;

/// Part `index` of `total`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: usize,
    pub total: usize,
}

impl Shard {
    /// The name that `SHARDS` gives this part of the entry `whole`.
    pub fn name_in(self, whole: &str) -> String {
        format!("{whole}-shard-{}-of-{}", self.index, self.total)
    }

    /// Undoes [`Self::name_in`], for an entry that has a shard.
    pub fn whole_name(shard: Option<Self>, name: &str) -> &str {
        shard.and_then(|shard| name.strip_suffix(&shard.name_in(""))).unwrap_or(name)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers =
            text.split_once('/').and_then(|(index, total)| index.parse().ok().zip(total.parse().ok()));
        match numbers {
            Some((index, total)) if (1..=total).contains(&index) => Ok(Self { index, total }),
            _ => Err("write I/N with I from 1 to N, such as 1/4"),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.index, self.total)
    }
}

/// Which of an entry's cases one shard runs. Cases go by name, never by the order of a listing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    /// As many as each other part, in runs of neighbours.
    Even(Shard),
    /// From one name up to another, if any. A case that has no timing yet still falls in one range.
    Ranges(Vec<(String, Option<String>)>),
    /// By the name alone, so that entries which share a case send it to the same shard.
    Hashed(Shard),
}

impl Part {
    /// The ranges that `shard` owns, of pieces that start at these sorted names.
    pub fn ranges(starts: &[&str], owners: &[usize], shard: Shard) -> Self {
        let own = (0..starts.len()).filter(|&piece| owners[piece] + 1 == shard.index);
        let range = |piece: usize| {
            let start = if piece == 0 { "" } else { starts[piece] };
            (start.to_owned(), starts.get(piece + 1).map(|&end| end.to_owned()))
        };
        Self::Ranges(own.map(range).collect())
    }

    /// Whether it holds the name at `rank` of `count` sorted ones.
    pub fn holds(&self, name: &str, rank: usize, count: usize) -> bool {
        match self {
            Self::Even(shard) => {
                let pieces = count.min(shard.total.saturating_mul(PIECES_PER_SHARD as usize));
                rank * pieces / count % shard.total + 1 == shard.index
            }
            Self::Ranges(ranges) => {
                let before = &ranges[..ranges.partition_point(|(start, _)| **start <= *name)];
                before.last().is_some_and(|(_, end)| end.as_ref().is_none_or(|end| name < end.as_str()))
            }
            Self::Hashed(shard) => fingerprint(name) % shard.total as u64 + 1 == shard.index as u64,
        }
    }
}

/// One shard of a whole run, as `hth run --shard` planned it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunShard {
    pub shard: Shard,
    /// The same in all shards that made the same plan.
    pub plan: u64,
    /// Fingerprints of the executables, and of how they were run.
    pub marks: Option<[u64; 2]>,
    /// For each entry that it shares with other shards.
    pub parts: BTreeMap<String, Part>,
}

/// What a shard took of an entry, by which a merge proves that each case was taken once.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Portion {
    /// The sums of the fingerprints of all the selected cases, and of this shard's.
    pub whole: u64,
    pub own: u64,
    /// Fingerprints of what was tested, and of the timings that dealt it.
    pub build: u64,
    pub timings: u64,
    pub of_run: Option<Shard>,
}

/// The same on every machine and in every release: FNV-1a, mixed so that sums do not collide.
pub fn fingerprint(bytes: impl AsRef<[u8]>) -> u64 {
    let step = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
    let hash = bytes.as_ref().iter().fold(0xcbf2_9ce4_8422_2325, step);
    let hash = (hash ^ (hash >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    hash ^ (hash >> 29)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn each_name_is_in_one_part(
            names in prop::collection::btree_set("[ab]{0,8}", 1..200),
            pieces in prop::collection::btree_map("[ab]{1,4}", 0..6usize, 1..20),
            total in 1..6usize,
        ) {
            let starts: Vec<_> = pieces.keys().map(String::as_str).collect();
            let owners: Vec<_> = pieces.values().map(|owner| owner % total).collect();
            let kinds: [&dyn Fn(Shard) -> Part; 3] = [&Part::Even, &Part::Hashed, &|shard| Part::ranges(&starts, &owners, shard)];
            for kind in kinds {
                let parts: Vec<_> = (1..=total).map(|index| kind(Shard { index, total })).collect();
                for (rank, name) in names.iter().enumerate() {
                    prop_assert_eq!(parts.iter().filter(|part| part.holds(name, rank, names.len())).count(), 1);
                }
            }
        }
    }
}
