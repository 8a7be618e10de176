//! Which cases a category holds on one machine: the gtest and catch2 dialects.

use anyhow::Result;

use super::{Category, CategoryFile, Dialect, Patterns};
use crate::{
    config::yaml::{Remark, Word},
    model::Arch,
    rocm::topology,
};

/// What exclusions depend on.
#[derive(Clone, Debug)]
pub struct Machine {
    pub os: &'static str,
    pub archs: Vec<Arch>,
}

impl Machine {
    pub fn current() -> Result<Self> {
        Ok(Self { os: std::env::consts::OS, archs: topology::machine_archs()? })
    }
}

impl Category {
    fn excluded_on(&self, machine: &Machine) -> &[Word] {
        match machine.os {
            "windows" => &self.exclude_windows,
            "linux" => &self.exclude_linux,
            _ => &[],
        }
    }
}

/// The argument with which Catch2 selects a category: `[a] ~[x],[b] ~[x]`. None for every case.
pub fn catch2_spec(category: &Category, machine: &Machine) -> Option<String> {
    let excluded = category.exclude.iter().chain(category.excluded_on(machine));
    let without: String = excluded.map(|tag| format!(" ~{}", tag.text)).collect();
    let mut wanted: Vec<_> = category.patterns.iter().map(|tag| tag.text.as_str()).collect();
    if without.is_empty() && wanted.iter().all(|tag| *tag == "[]") {
        return None;
    }
    wanted.extend(wanted.is_empty().then_some("[]"));
    // Given only exclusions, Catch2 v2 would run hidden cases too.
    let specs = wanted.into_iter().map(|tag| format!("{}{without}", if tag == "[]" { "~[.]" } else { tag }));
    Some(specs.collect::<Vec<_>>().join(","))
}

/// Where a case stands, and the pattern that decided it.
#[derive(Debug, PartialEq)]
pub enum Membership<'a> {
    Selected(Option<&'a Word>),
    Unmatched,
    /// No part of the category on any machine.
    Excluded(&'a Word),
    /// Part of the category, but not on this operating system or GPU.
    ExcludedOn(&'a str, &'a Word),
}

pub struct CaseSelector {
    /// None selects every case.
    patterns: Option<Patterns>,
    exclude: Patterns,
    local: Vec<(String, Patterns)>,
}

impl CaseSelector {
    pub fn new(file: &CategoryFile, category: &Category, machine: &Machine) -> Result<Self, Remark> {
        // In the other dialects these lists go to the framework.
        let by_name = |words| {
            Patterns::new(Dialect::Gtest, if file.dialect == Dialect::Gtest { words } else { &[][..] })
        };
        let mut local = vec![(machine.os.to_owned(), by_name(category.excluded_on(machine))?)];
        for rule in &file.gpu_exclusions {
            if rule.categories.contains(&category.name)
                && rule.os.is_none_or(|os| os == machine.os)
                && machine.archs.iter().any(|arch| rule.arch.overlaps(arch))
            {
                local.push((rule.arch.to_string(), Patterns::new(Dialect::Gtest, &rule.patterns)?));
            }
        }
        Ok(Self {
            patterns: (file.dialect == Dialect::Gtest).then_some(by_name(&category.patterns)?),
            exclude: by_name(&category.exclude)?,
            local,
        })
    }

    pub fn judge(&self, name: &str) -> Membership<'_> {
        // Only a regular expression can fail to match.
        let first = |patterns| Patterns::first(patterns, name).unwrap_or_default();
        let selecting = self.patterns.as_ref().map(first);
        if selecting == Some(None) {
            return Membership::Unmatched;
        }
        let local = || {
            self.local
                .iter()
                .find_map(|(place, patterns)| Some(Membership::ExcludedOn(place, first(patterns)?)))
        };
        first(&self.exclude)
            .map(Membership::Excluded)
            .or_else(local)
            .unwrap_or(Membership::Selected(selecting.flatten()))
    }
}
