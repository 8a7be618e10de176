//! The keywords of `hip_test_add` that say when its entries run, and what they must show.

use anyhow::{Result, anyhow, ensure};

use super::{
    Arguments, Call,
    Takes::{self, Many, Nothing, One},
};
use crate::model::{Arch, Dialect, Outcome, OutcomeMarker};

#[derive(Clone, Debug, Default)]
pub struct Gates {
    pub archs: Vec<Arch>,
    /// The first of the `REQUIRES` options that is off.
    pub switched_off_by: Option<String>,
    pub dialect: Option<Dialect>,
    pub is_census: bool,
    pub is_probe: bool,
    /// `KIND=TEXT` words.
    pub outcomes: Vec<String>,
}

impl Gates {
    pub const KEYWORDS: &[(&str, Takes)] = &[
        ("ARCHS", Many),
        ("REQUIRES", Many),
        ("CATEGORY_DIALECT", One),
        ("CENSUS", Nothing),
        ("PROBE", Nothing),
        ("OUTCOMES", Many),
    ];

    pub fn parse(call: &Call, arguments: &Arguments) -> Result<Self> {
        let outcomes = arguments.list("OUTCOMES");
        let mut can_pass = outcomes.is_empty();
        for word in &outcomes {
            let marker: OutcomeMarker =
                word.parse().map_err(|cure| anyhow!("OUTCOMES holds {word}; {cure}"))?;
            can_pass |= marker.outcome == Outcome::Complete;
        }
        ensure!(can_pass, "OUTCOMES has no complete=TEXT, so the command could never pass; add one");
        ensure!(
            arguments.has("CATEGORIES") || !arguments.has("CATEGORY_DIALECT"),
            "CATEGORY_DIALECT needs CATEGORIES"
        );
        let options = arguments.list("REQUIRES");
        for option in &options {
            ensure!(
                !["ON", "OFF", "TRUE", "FALSE", "0", "1"].contains(&option.as_str()),
                "REQUIRES holds the value {option}; write the option's name, without ${{}}"
            );
        }
        Ok(Self {
            archs: Arch::list(&arguments.list("ARCHS").join(";"))
                .map_err(|error| anyhow!("ARCHS: {error}"))?,
            switched_off_by: options.into_iter().find(|option| !call.is_on(option)),
            dialect: arguments.choice("CATEGORY_DIALECT")?,
            is_census: arguments.has("CENSUS"),
            is_probe: arguments.has("PROBE"),
            outcomes,
        })
    }
}
