//! `hip_test_group`.

use std::time::Duration;

use anyhow::Result;

use super::{Arguments, Call, Takes::One, run_options::seconds};

/// What is asked of the entries that carry one label.
#[derive(Clone, Debug)]
pub struct Group {
    pub call: Call,
    pub name: String,
    pub budget: Option<Duration>,
    pub minimum: Option<usize>,
}

impl Group {
    pub fn parse(call: &Call) -> Result<Self> {
        let (name, arguments) =
            Arguments::named(call, "a group's name", &[("BUDGET", One), ("MINIMUM", One)])?;
        Ok(Self {
            call: call.clone(),
            name,
            budget: arguments.text("BUDGET").map(|text| seconds("BUDGET", &text)).transpose()?,
            minimum: arguments.number("MINIMUM", "a whole number")?,
        })
    }
}
