//! Selects many cases with few patterns, by the prefixes that only they have. The frameworks' name
//! filters cost time for every pattern and every case.

use std::{collections::HashSet, rc::Rc};

pub(super) struct Prefixes {
    /// Each name as the framework compares it, with its place in the listing.
    sorted: Vec<(Rc<str>, usize)>,
}

/// Cases that one pattern selects.
pub(super) struct Group<'a> {
    /// What their names, and no others, start with. `None` for a name that starts another's.
    pub prefix: Option<&'a str>,
    pub names: Vec<&'a str>,
}

impl Prefixes {
    /// `names` must be every case of the executable, or a prefix could select one unknown.
    pub fn new(names: impl Iterator<Item = Rc<str>>) -> Self {
        let mut sorted: Vec<_> = names.zip(0..).collect();
        sorted.sort();
        Self { sorted }
    }

    /// For a listing that a filter has narrowed from `all`.
    pub fn among(listed: impl Iterator<Item = Rc<str>> + Clone, all: impl Iterator<Item = Rc<str>>) -> Self {
        let known: HashSet<_> = listed.clone().collect();
        Self::new(listed.chain(all.filter(|name| !known.contains(name))))
    }

    pub fn cover(&self, positions: &[usize]) -> Vec<Group<'_>> {
        let mut wanted = vec![false; self.sorted.len()];
        positions.iter().for_each(|&position| wanted[position] = true);
        let (mut groups, mut start) = (Vec::<Group>::new(), 0);
        for run in self.sorted.chunk_by(|a, b| wanted[a.1] == wanted[b.1]) {
            // Of all unwanted names, these two share the most with any name of the run.
            let neighbours = [self.sorted[..start].last(), self.sorted.get(start + run.len())];
            start += run.len();
            for (name, _) in run.iter().filter(|(_, position)| wanted[*position]) {
                match groups.last_mut() {
                    Some(Group { prefix: Some(prefix), names }) if name.starts_with(*prefix) => {
                        names.push(name)
                    }
                    _ => {
                        let shared = |(other, _): &(Rc<str>, usize)| {
                            name.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count()
                        };
                        let length = neighbours.into_iter().flatten().map(shared).max().unwrap_or(0) + 1;
                        let prefix = (length <= name.len()).then(|| &name[..name.ceil_char_boundary(length)]);
                        groups.push(Group { prefix, names: vec![name] });
                    }
                }
            }
        }
        groups
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn selects_exactly_the_wanted(cases in prop::collection::btree_map("[abéè]{1,5}", any::<bool>(), 1..60)) {
            let names: Vec<_> = cases.keys().rev().map(String::as_str).collect();
            let wanted: Vec<_> = (0..names.len()).filter(|&at| cases[names[at]]).collect();
            let prefixes = Prefixes::new(names.iter().map(|&name| name.into()));
            let groups = prefixes.cover(&wanted);
            prop_assert_eq!(groups.iter().map(|group| group.names.len()).sum::<usize>(), wanted.len());
            for name in names {
                let selects = |group: &Group| group.prefix.map_or(group.names == [name], |prefix| name.starts_with(prefix));
                prop_assert_eq!(groups.iter().any(selects), cases[name], "{}", name);
            }
        }
    }
}
