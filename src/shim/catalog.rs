//! The listed cases, and a distinct name for each.

use std::rc::Rc;

use foldhash::HashMap;

use crate::framework::{ListedCase, Selection};

pub(super) struct Catalog {
    pub listing: Vec<ListedCase>,
    /// As reported: the listed name, with a number if an earlier case has it too.
    names: Vec<Rc<str>>,
    positions: HashMap<Rc<str>, usize>,
}

/// The name of the case that is the `occurrence`th, from 1, to be called `name`.
pub(super) fn numbered(name: &str, occurrence: usize) -> String {
    if occurrence == 1 { name.to_owned() } else { format!("{name} #{occurrence}") }
}

impl Catalog {
    pub fn new(listing: Vec<ListedCase>) -> Self {
        let mut names: Vec<_> = listing.iter().map(|case| case.name.clone()).collect();
        let mut positions = HashMap::default();
        positions.reserve(listing.len());
        let mut occurrences = HashMap::<Rc<str>, usize>::default();
        // Disabled cases come last, so that the others get the numbers that a run gives them.
        for disabled in [false, true] {
            for (position, case) in listing.iter().enumerate().filter(|(_, case)| case.disabled == disabled) {
                while positions.contains_key(&names[position]) {
                    let occurrence = occurrences.entry(case.name.clone()).or_insert(1);
                    *occurrence += 1;
                    names[position] = numbered(&case.name, *occurrence).into();
                }
                positions.insert(names[position].clone(), position);
            }
        }
        Self { listing, names, positions }
    }

    pub fn name(&self, position: usize) -> &str {
        &self.names[position]
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
    }

    pub fn select<'a>(&'a self, positions: &'a [usize], attempt: u32) -> Selection<'a> {
        Selection { listing: &self.listing, positions, attempt }
    }
}
