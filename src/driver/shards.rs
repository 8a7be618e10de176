//! `hth run --shard`: every machine makes the same plan for all shards, and keeps its own.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    env,
    path::Path,
};

use super::{
    catalog::{Catalog, Listed},
    chains::chains,
    fold,
    options::{Manner, RunOptions},
    plan::Planner,
};
use crate::{
    journal::{self, EntryTimings, SPLIT_VARIABLE, Timings},
    model::{Part, RunShard, Shard, deal, fingerprint},
    rocm::Installation,
};

/// An entry of unknown size goes to at least this many shards. Each of them must list it.
const LEAST_SPREAD: usize = 32;

/// Entries that are dealt alike.
#[derive(Default)]
struct Unit<'a> {
    positions: Vec<usize>,
    /// The shim knows its cases, and nothing else must run with it.
    is_divisible: bool,
    /// Categories of one executable, which may have cases in common.
    overlaps: bool,
    timings: Option<&'a EntryTimings>,
    /// In microseconds.
    cost: Option<u64>,
}

/// Keeps in `positions` the entries of which `shard` runs all or some.
pub fn plan(
    shard: Shard,
    options: &RunOptions,
    timings: &Timings,
    planner: &Planner,
    catalog: &Catalog,
    positions: &mut Vec<usize>,
) -> RunShard {
    let units = units(catalog, planner, timings, positions);
    let known: Vec<_> = units.values().filter_map(|unit| unit.cost).collect();
    let usual = known.iter().sum::<u64>().checked_div(known.len() as u64).unwrap_or(1);
    let limit = known.iter().sum::<u64>() / (shard.total as u64).saturating_mul(deal::PIECES_PER_SHARD);

    let (mut costs, mut cuts, mut untimed) = (Vec::new(), Vec::new(), Vec::new());
    for unit in units.values() {
        let (starts, pieces) = match unit.timings {
            Some(timings) if unit.is_divisible && !unit.overlaps => {
                // A piece must be worth the start of a process.
                let (starts, pieces) = timings.cut(limit.max(timings.start_up));
                (starts, pieces.into_iter().map(|cost| cost + timings.start_up).collect())
            }
            _ if unit.is_divisible => {
                untimed.push(unit);
                continue;
            }
            _ => (vec![""], vec![unit.cost.unwrap_or(usual)]),
        };
        cuts.push((unit, starts, costs.len()));
        costs.extend(pieces);
    }

    let owners = deal::balance(&costs, shard.total);
    let mut own = Vec::new();
    for (unit, starts, first) in cuts {
        let owners = &owners[first..first + starts.len()];
        match owners.iter().filter(|&&owner| owner + 1 == shard.index).count() {
            0 => {}
            count => own.push((unit, (count < owners.len()).then(|| Part::ranges(&starts, owners, shard)))),
        }
    }
    let spread =
        shard.total.saturating_mul(4).div_ceil(untimed.len().max(1)).max(LEAST_SPREAD).min(shard.total);
    for (turn, unit) in untimed.into_iter().enumerate() {
        // The first part, which a small entry fills first, moves on with each entry.
        let first = (turn * (spread % shard.total).max(1) + costs.len()) % shard.total;
        let part = Shard { index: (shard.index - 1 + shard.total - first) % shard.total + 1, total: spread };
        if part.index <= spread {
            own.push((unit, Some(if unit.overlaps { Part::Hashed(part) } else { Part::Even(part) })));
        }
    }

    let name = |position: &usize| catalog.entries[*position].identity.name.clone();
    let names: Vec<Vec<_>> = units.values().map(|unit| unit.positions.iter().map(name).collect()).collect();
    let filter = options.selection.filter.as_ref().map(|filter| filter.as_str());
    let inputs = (
        names,
        &owners,
        timings.fingerprint,
        filter,
        &options.manner.arguments,
        env::var(SPLIT_VARIABLE).ok(),
    );
    let marks =
        Some([build_mark(planner, catalog, &catalog.with_fixtures(positions)), manner_mark(&options.manner)]);
    let mut parts = BTreeMap::new();
    positions.clear();
    for (unit, part) in own {
        positions.extend(&unit.positions);
        parts.extend(unit.positions.iter().filter_map(|position| Some((name(position), part.clone()?))));
    }
    positions.sort_unstable();
    RunShard { shard, plan: fingerprint(serde_json::to_vec(&inputs).unwrap_or_default()), marks, parts }
}

/// By a name that is the same on every machine. A fixture is left to CTest, which adds it to every
/// shard that needs it.
fn units<'a>(
    catalog: &Catalog,
    planner: &Planner,
    timings: &'a Timings,
    positions: &[usize],
) -> BTreeMap<String, Unit<'a>> {
    let is_fixture = |position: &usize| catalog.entries[*position].is_fixture();
    let tests: Vec<_> = positions.iter().copied().filter(|position| !is_fixture(position)).collect();
    let implied: HashSet<_> = catalog.with_fixtures(&tests).into_iter().filter(is_fixture).collect();
    let positions: Vec<_> =
        positions.iter().copied().filter(|position| !implied.contains(position)).collect();
    let chains = chains(catalog, &positions);
    let folded = timings.entries.iter().filter(|(name, _)| name.ends_with(fold::SUFFIX));
    let folded: HashMap<_, _> =
        folded.flat_map(|(_, batch)| &batch.cases).map(|(name, cost)| (name, *cost)).collect();

    let mut units = BTreeMap::<_, Unit>::new();
    let mut families = HashMap::new();
    for position in positions {
        let entry = &catalog.entries[position];
        let own_shard = entry
            .test
            .option("--shard")
            .filter(|_| entry.is_ours)
            .and_then(|text| text.parse::<Shard>().ok());
        let name = &entry.identity.name;
        let whole_name = Shard::whole_name(own_shard, name);
        let chain = chains.get(entry.test.name.as_str());
        let is_divisible = chain.is_none() && has_cases(entry) && planner.job(position, None).uses_shim;
        let mut key = chain.copied().unwrap_or(whole_name);
        if let Some(kin) = kin(entry, planner, is_divisible).filter(|_| chain.is_none()) {
            key = *families.entry(kin).or_insert(key);
        }
        let unit = units.entry(key.to_owned()).or_insert(Unit { is_divisible, ..Unit::default() });
        unit.positions.push(position);
        unit.is_divisible &= is_divisible;
        unit.overlaps |= key != whole_name;
        unit.timings = timings.of(name, own_shard);
        let cost =
            unit.timings.map(|timings| timings.work() + timings.start_up).or(folded.get(name).copied());
        let share = cost.map(|cost| cost / own_shard.map_or(1, |shard| shard.total as u64));
        unit.cost = share.map(|share| share + unit.cost.unwrap_or(0)).or(unit.cost);
    }
    units
}

/// What entries that must be dealt alike have in common.
#[derive(PartialEq, Eq, Hash)]
enum Kin<'a> {
    /// Categories of one executable, or their entries for one case, which must run once.
    Tiers { command: &'a [String], variant: Option<&'a str>, case: Option<&'a str> },
    /// Foreign entries of one case each, of which one must pass.
    Pinned { program: &'a str, engine: Option<&'a str> },
}

fn kin<'a>(entry: &'a Listed, planner: &Planner, is_divisible: bool) -> Option<Kin<'a>> {
    let Listed { test, identity, is_ours } = entry;
    let case = test.option("--case");
    if *is_ours && test.option("--category").is_some() && (is_divisible || case.is_some()) {
        return Some(Kin::Tiers { command: entry.own_command(), variant: identity.variant.as_deref(), case });
    }
    let is_pinned =
        planner.is_pinned(entry) && planner.case_name(entry).is_some() && !planner.hides_cases(entry);
    let program = test.command.first().filter(|_| is_pinned)?;
    Some(Kin::Pinned { program, engine: identity.engine.as_deref() })
}

fn has_cases(entry: &Listed) -> bool {
    let is_whole = entry.test.option("--framework") == Some("command")
        || ["--excluded", "--case"].iter().any(|flag| entry.test.option(flag).is_some());
    !(entry.test.has("DISABLED") || entry.is_ours && is_whole)
}

/// The same for the same executables, wherever they lie.
fn build_mark(planner: &Planner, catalog: &Catalog, positions: &[usize]) -> u64 {
    let subjects: HashSet<_> =
        positions.iter().filter_map(|&position| planner.subject(&catalog.entries[position])).collect();
    subjects.into_iter().filter_map(journal::build_of).fold(0, u64::wrapping_add)
}

/// Of the options that change how every case runs, less the paths, which differ between machines.
fn manner_mark(manner: &Manner) -> u64 {
    let launcher = manner.launcher().first().and_then(|program| Path::new(program).file_name());
    let rocm = manner.rocm_path.as_deref().map(|root| Installation::at(root).ok()?.version());
    fingerprint(format!(
        "{} {} {}",
        manner.repeat,
        launcher.unwrap_or_default().display(),
        rocm.map_or("-".into(), Option::unwrap_or_default)
    ))
}
