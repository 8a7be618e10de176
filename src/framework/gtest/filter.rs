//! Writes the `--gtest_filter` that selects given cases.

use std::collections::HashSet;

use wildmatch::WildMatch;

use crate::framework::{Selection, prefixes::Prefixes};

/// A filter cannot escape these, so each becomes `?`.
const SPECIAL: [char; 5] = [':', '*', '?', '-', '\n'];
/// GoogleTest copies the filter twice for every case that runs.
const MOST_BYTES: usize = 100_000;
/// Since 1.12 it looks exact names up, but it tries every wildcard on every case.
const MOST_WILDCARDS: usize = 500;
/// So a wildcard must stand for several names to pay.
const LEAST_PER_WILDCARD: usize = 8;

pub(super) fn flag(selection: Selection, prefixes: Option<&Prefixes>) -> String {
    let patterns = patterns(selection, prefixes);
    let mut flag = format!("--gtest_filter={}", patterns.join(":"));
    // Keeping out what a `?` lets in is worth a search only in a small batch, such as a case alone.
    let inexact: Vec<_> = patterns.iter().filter(|pattern| pattern.contains('?')).collect();
    if (1..=16).contains(&inexact.len()) {
        let inexact: Vec<_> = inexact.into_iter().map(|pattern| WildMatch::new(pattern)).collect();
        let wanted: HashSet<_> = selection.names().collect();
        let names = selection.listing.iter().map(|case| &*case.name);
        let let_in = names
            .filter(|name| !wanted.contains(name) && inexact.iter().any(|pattern| pattern.matches(name)));
        let excluded: Vec<_> = let_in.filter(|name| !name.contains([':', '*', '?', '\n'])).collect();
        if !excluded.is_empty() {
            flag += &format!("-{}", excluded.join(":"));
        }
    }
    flag
}

pub(super) fn is_cheap(selection: Selection, prefixes: Option<&Prefixes>) -> bool {
    let patterns = patterns(selection, prefixes);
    patterns.iter().map(|pattern| pattern.len() + 1).sum::<usize>() <= MOST_BYTES
        && patterns.iter().filter(|pattern| pattern.contains(['*', '?'])).count() <= MOST_WILDCARDS
}

fn patterns(selection: Selection, prefixes: Option<&Prefixes>) -> Vec<String> {
    let literal = |text: &str| text.replace(SPECIAL, "?");
    let Some(prefixes) = prefixes.filter(|_| selection.positions.len() >= LEAST_PER_WILDCARD) else {
        return selection.names().map(literal).collect();
    };
    let mut patterns = Vec::new();
    for group in prefixes.cover(selection.positions) {
        match group.prefix.filter(|_| group.names.len() >= LEAST_PER_WILDCARD) {
            Some(prefix) => patterns.push(literal(prefix) + "*"),
            None => patterns.extend(group.names.into_iter().map(literal)),
        }
    }
    patterns
}
