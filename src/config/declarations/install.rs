//! `hip_test_install`.

use std::path::PathBuf;

use anyhow::Result;

use super::{
    Arguments, Call,
    Takes::{self, Many, One},
};

const KEYWORDS: &[(&str, Takes)] = &[("DESTINATION", One), ("DATA", Many), ("INSTALL_COMPONENT", One)];

#[derive(Clone, Debug)]
pub struct Install {
    pub call: Call,
    pub destination: String,
    pub data: Vec<PathBuf>,
    pub component: Option<String>,
}

impl Install {
    pub fn parse(call: &Call) -> Result<Self> {
        let arguments = Arguments::parse(call, &call.arguments, KEYWORDS)?;
        let default = || format!("bin/{}", call.variable("PROJECT_NAME").unwrap_or("tests"));
        Ok(Self {
            call: call.clone(),
            destination: arguments.text("DESTINATION").unwrap_or_else(default),
            data: arguments.paths("DATA"),
            component: arguments.text("INSTALL_COMPONENT"),
        })
    }
}
