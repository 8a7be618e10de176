//! Tells which case a reported name stands for.

use std::{hash::BuildHasher, rc::Rc};

use foldhash::{HashMap, fast::RandomState};

use crate::shim::catalog::{Catalog, numbered};

pub struct Roster {
    /// How often each name has come, by its hash: a second copy of 100,000 names is 10 MB.
    occurrences: HashMap<u64, usize>,
    hasher: RandomState,
    selected: Option<Selected>,
}

struct Selected {
    catalog: Rc<Catalog>,
    positions: Vec<usize>,
    runs_namesakes: bool,
}

impl Roster {
    /// For a process that runs everything, unlisted.
    pub fn open() -> Self {
        Self { occurrences: HashMap::default(), hasher: RandomState::default(), selected: None }
    }

    pub fn of(catalog: &Rc<Catalog>, positions: &[usize], runs_namesakes: bool) -> Self {
        let selected = Selected { catalog: catalog.clone(), positions: positions.to_vec(), runs_namesakes };
        Self { selected: Some(selected), ..Self::open() }
    }

    pub fn is_stranger(&self, name: &str) -> bool {
        self.selected.as_ref().is_some_and(|Selected { catalog, positions, .. }| {
            catalog.position(name).is_none_or(|position| positions.binary_search(&position).is_err())
        })
    }

    /// The name under which the next case called `name` is recorded. `None` for a stranger: a
    /// case that runs only because the selection could not leave it out.
    pub fn identify(&mut self, name: String) -> Option<String> {
        let occurrence = self.occurrences.entry(self.hasher.hash_one(&name)).or_default();
        loop {
            *occurrence += 1;
            let candidate = numbered(&name, *occurrence);
            let Some(selected) = &self.selected else { return Some(candidate) };
            match selected.catalog.position(&candidate) {
                Some(position) if selected.positions.binary_search(&position).is_err() => {
                    if selected.runs_namesakes {
                        return None;
                    }
                }
                None if *occurrence == 1 => return None,
                _ => return Some(candidate),
            }
        }
    }
}
