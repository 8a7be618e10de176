use serde::{Deserialize, Serialize};

/// One case that is wanted by its exact name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pick {
    pub name: String,
    pub reported_as: Option<String>,
}

impl Pick {
    pub fn named(name: String) -> Self {
        Self { name, reported_as: None }
    }
}
