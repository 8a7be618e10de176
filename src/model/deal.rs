//! Deals work to shards. Every machine must reach the same answer, so it uses whole numbers only,
//! and depends on nothing but its arguments.

use std::{cmp::Reverse, collections::BinaryHeap, ops::Range};

/// Enough pieces for each shard that the last one dealt hardly matters.
pub const PIECES_PER_SHARD: u64 = 16;

/// Joins neighbours into pieces that cost at most `limit`, or are one case. Frameworks select
/// neighbouring names far more quickly than scattered ones.
pub fn cut(costs: &[u64], limit: u64) -> Vec<(Range<usize>, u64)> {
    let mut pieces: Vec<(Range<usize>, u64)> = Vec::new();
    for (at, &cost) in costs.iter().enumerate() {
        match pieces.last_mut().filter(|(_, sum)| sum + cost <= limit) {
            Some((range, sum)) => (range.end, *sum) = (at + 1, *sum + cost),
            None => pieces.push((at..at + 1, cost)),
        }
    }
    pieces
}

/// The shard of each piece, from 0. The longest piece goes first, to the emptiest shard.
pub fn balance(costs: &[u64], shards: usize) -> Vec<usize> {
    let shards = shards.min(costs.len());
    let mut longest_first: Vec<_> = (0..costs.len()).collect();
    longest_first.sort_by_key(|&piece| Reverse(costs[piece]));
    let mut emptiest: BinaryHeap<_> = (0..shards).map(|shard| Reverse((0, shard))).collect();
    let (mut owners, mut loads) = (vec![0; costs.len()], vec![0; shards]);
    for piece in longest_first {
        let Some(Reverse((load, shard))) = emptiest.pop() else { break };
        (owners[piece], loads[shard]) = (shard, load + costs[piece]);
        emptiest.push(Reverse((loads[shard], shard)));
    }
    for _ in 0..4 * shards {
        let Some((long, short)) = best_swap(costs, &owners, &loads) else { break };
        loads[owners[long]] -= costs[long] - costs[short];
        loads[owners[short]] += costs[long] - costs[short];
        owners.swap(long, short);
    }
    owners
}

/// With few, long pieces the first pass can be a third too long. Finds a piece of the fullest shard
/// and a shorter one of another whose exchange helps most.
fn best_swap(costs: &[u64], owners: &[usize], loads: &[u64]) -> Option<(usize, usize)> {
    let (fullest, &most) = loads.iter().enumerate().max_by_key(|&(_, load)| load)?;
    let mean = loads.iter().sum::<u64>() / loads.len() as u64;
    let own: Vec<_> = (0..costs.len()).filter(|&piece| owners[piece] == fullest).collect();
    if most <= mean + mean / 50 || own.len() > 4 * PIECES_PER_SHARD as usize {
        return None;
    }
    let pairs = own.into_iter().flat_map(|long| (0..costs.len()).map(move |short| (long, short)));
    let outcomes = pairs.filter_map(|(long, short)| {
        let moved = costs[long].checked_sub(costs[short])?;
        Some(((most - moved).max(loads[owners[short]] + moved), long, short))
    });
    outcomes.min().filter(|&(worst, ..)| worst < most).map(|(_, long, short)| (long, short))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn longest_shard(costs: &[u64], shards: usize) -> u64 {
        let limit = costs.iter().sum::<u64>() / (shards as u64 * PIECES_PER_SHARD);
        let pieces: Vec<_> = cut(costs, limit).into_iter().map(|(_, cost)| cost).collect();
        let mut loads = vec![0; shards];
        balance(&pieces, shards).into_iter().zip(pieces).for_each(|(shard, cost)| loads[shard] += cost);
        assert_eq!(loads.iter().sum::<u64>(), costs.iter().sum::<u64>());
        loads.into_iter().max().unwrap()
    }

    #[test]
    fn mends_the_worst_case_of_longest_first() {
        assert_eq!(longest_shard(&[30, 30, 20, 20, 20], 2), 60);
        assert_eq!(longest_shard(&[50, 50, 40, 40, 30, 30, 30], 3), 90);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_longest_shard_is_within_a_tenth_of_the_ideal(
            exponents in prop::collection::vec(0.0..6.0f64, 100..1000),
            shards in 1..12usize,
        ) {
            let costs: Vec<_> = exponents.iter().map(|exponent| 10f64.powf(*exponent) as u64).collect();
            let ideal = (costs.iter().sum::<u64>() / shards as u64).max(*costs.iter().max().unwrap());
            prop_assert!(longest_shard(&costs, shards) <= ideal + ideal / 10);
        }
    }
}
