//! An entry's disabled lists and known failures, for the machine that runs it.

use anyhow::Result;

use crate::{
    config::case_list::{CaseList, Platform},
    model::Entry,
};

#[derive(Default)]
pub(super) struct Lists {
    pub disabled: CaseList,
    pub known_failures: CaseList,
}

impl Lists {
    pub fn read(entry: &Entry) -> Result<Self> {
        let expectations = &entry.expectations;
        if expectations.disabled_lists.is_empty() && expectations.known_failures.is_empty() {
            return Ok(Self::default());
        }
        let archs = Platform::archs_here(expectations.built_for.iter().map(String::as_str))?;
        let platform = Platform { variant: entry.identity.variant.as_deref(), archs: &archs };
        Ok(Self {
            disabled: CaseList::read(&expectations.disabled_lists, &platform)?,
            known_failures: CaseList::read(&expectations.known_failures, &platform)?,
        })
    }
}
