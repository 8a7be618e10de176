//! Narrows a selection to what `--failed` and `--changed` run again.

use std::collections::HashSet;

use super::{
    build::Broken,
    catalog::{Catalog, Listed},
    failures::Failures,
    history::{History, Inputs},
    session::Wanted,
};

pub struct Rerun<'a, 'h> {
    pub catalog: &'a Catalog<'a>,
    pub failures: &'a Failures,
    /// With `--changed`.
    pub history: Option<&'h History>,
}

impl<'a> Rerun<'a, '_> {
    pub fn narrow(&self, positions: Vec<usize>, broken: &Broken) -> Vec<Wanted<'a>> {
        let mut inputs = Inputs::default();
        let mut has_changed =
            |entry: &Listed| self.history.is_some_and(|history| history.has_changed(entry, &mut inputs));
        let fixtures = self.fixtures_in_doubt(|entry| self.failures.includes(entry) || has_changed(entry));
        let wanted = positions.into_iter().filter_map(|position| {
            let entry = &self.catalog.entries[position];
            if broken.contains_key(&position) || requires_any(entry, &fixtures) || has_changed(entry) {
                return Some((position, None));
            }
            self.failures.includes(entry).then(|| (position, self.failures.cases_of(entry)))
        });
        wanted.collect()
    }

    /// The failures that `wanted` leaves out, which the next `--failed` must still know.
    pub fn left_out(&self, wanted: &[Wanted]) -> Vec<String> {
        let wanted: HashSet<_> = wanted.iter().map(|&(position, _)| position).collect();
        let others =
            self.catalog.entries.iter().enumerate().filter(|(position, _)| !wanted.contains(position));
        let failed = others.map(|(_, entry)| entry).filter(|entry| self.failures.includes(entry));
        failed.map(|entry| entry.identity.name.clone()).collect()
    }

    /// A fixture shows nothing without the entries that it serves.
    fn fixtures_in_doubt(&self, mut is_due: impl FnMut(&Listed) -> bool) -> HashSet<&'a str> {
        let servers = self.catalog.entries.iter().filter(|entry| entry.is_fixture());
        let (mut due, mut others): (Vec<_>, Vec<_>) = servers.partition(|entry| is_due(entry));
        let mut fixtures = HashSet::new();
        while !due.is_empty() {
            fixtures.extend(due.iter().flat_map(|entry| entry.test.serves()));
            due = others.extract_if(.., |entry| requires_any(entry, &fixtures)).collect();
        }
        fixtures
    }
}

fn requires_any(entry: &Listed, fixtures: &HashSet<&str>) -> bool {
    entry.test.list("FIXTURES_REQUIRED").any(|fixture| fixtures.contains(fixture))
}
