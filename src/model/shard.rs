use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// Part `index` of `total`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: usize,
    pub total: usize,
}

impl Shard {
    /// Deals in turn, which spreads the slow cases of one suite and needs no shared state.
    pub fn holds(self, position: usize) -> bool {
        position % self.total + 1 == self.index
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers =
            text.split_once('/').and_then(|(index, total)| index.parse().ok().zip(total.parse().ok()));
        match numbers {
            Some((index, total)) if (1..=total).contains(&index) => Ok(Self { index, total }),
            _ => Err("write I/N with I from 1 to N, such as 1/4"),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.index, self.total)
    }
}
