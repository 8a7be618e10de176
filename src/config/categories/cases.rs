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
        let for_os = match machine.os {
            "windows" => category.exclude_windows.as_slice(),
            "linux" => &category.exclude_linux,
            _ => &[],
        };
        let mut local = vec![(machine.os.to_owned(), Patterns::new(file.dialect, for_os)?)];
        for rule in &file.gpu_exclusions {
            if rule.categories.contains(&category.name)
                && rule.os.is_none_or(|os| os == machine.os)
                && machine.archs.iter().any(|arch| rule.arch.overlaps(arch))
            {
                local.push((rule.arch.to_string(), Patterns::new(Dialect::Gtest, &rule.patterns)?));
            }
        }
        let patterns = Patterns::new(file.dialect, &category.patterns)?;
        Ok(Self {
            patterns: (!category.patterns.is_empty()).then_some(patterns),
            exclude: Patterns::new(file.dialect, &category.exclude)?,
            local,
        })
    }

    pub fn judge(&self, name: &str, tags: &[impl AsRef<str>]) -> Result<Membership<'_>, Remark> {
        let selecting = match &self.patterns {
            None => None,
            Some(patterns) => match patterns.first(name, tags)? {
                None => return Ok(Membership::Unmatched),
                found => found,
            },
        };
        if let Some(pattern) = self.exclude.first(name, tags)? {
            return Ok(Membership::Excluded(pattern));
        }
        for (place, patterns) in &self.local {
            if let Some(pattern) = patterns.first(name, tags)? {
                return Ok(Membership::ExcludedOn(place, pattern));
            }
        }
        Ok(Membership::Selected(selecting))
    }
}
