//! Keeps an engine's label from selecting the suites of another.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use indexmap::IndexMap;
use memchr::memmem;

use super::{Plan, quote::anchored};
use crate::{config::declarations::Declarations, model::safe_label};

pub fn check(declarations: &Declarations, plan: &mut Plan) -> Result<()> {
    let mut engines = IndexMap::new();
    for test in &declarations.tests {
        let Some(id) = &test.engine else { continue };
        let label = safe_label(id);
        let (first, call) = *engines.entry(label.clone()).or_insert((id, &test.call));
        ensure!(
            first == id,
            "{}: the engines {id} and {first} both give the label {label}; rename one\n  {first} is from {call}",
            test.call
        );
    }

    // The engine that has all the entries with a label, if one has.
    let mut owners = HashMap::new();
    for entry in plan.entries.iter().filter(|_| !engines.is_empty()) {
        for label in &entry.labels {
            let owner = owners.entry(label.as_str()).or_insert(entry.identity.engine.as_ref());
            *owner = owner.filter(|&owner| Some(owner) == entry.identity.engine.as_ref());
        }
    }
    for (label, (id, _)) in engines {
        let finder = memmem::Finder::new(&label);
        let foreign = owners
            .iter()
            .filter(|(other, owner)| finder.find(other.as_bytes()).is_some() && **owner != Some(id));
        plan.notes.extend(foreign.map(|(other, _)| *other).min().map(|other| {
            let cure = if other == label { String::new() } else { format!("-L '{}' or ", anchored(&label)) };
            format!("`ctest -L {label}` also selects other entries, by the label {other}; use {cure}`hth run --engine`")
        }));
    }
    Ok(())
}
