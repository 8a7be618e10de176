//! Quoting for the languages that the templates write.

use std::fmt::Display;

pub use crate::model::cmake_quoted as cmake;

/// A Python string literal. JSON's escapes are a subset of Python's.
pub fn python(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// A regular expression for exactly this text, in CMake's syntax.
pub fn anchored(text: &str) -> String {
    let escape = |c: char| ["^$.[]()|*+?\\".contains(c).then_some('\\'), Some(c)];
    format!("^{}$", text.chars().flat_map(escape).flatten().collect::<String>())
}

/// For templates: `use super::quote::filters`.
pub mod filters {
    use askama::{Result, Values, filter_fn};

    use super::Display;

    #[filter_fn]
    pub fn cmake(value: impl Display, _: &dyn Values) -> Result<String> {
        Ok(super::cmake(&value.to_string()))
    }

    #[filter_fn]
    pub fn python(value: impl Display, _: &dyn Values) -> Result<String> {
        Ok(super::python(&value.to_string()))
    }

    /// Each value as an argument, after a space.
    #[filter_fn]
    pub fn cmake_words(values: &[String], _: &dyn Values) -> Result<String> {
        Ok(values.iter().map(|value| format!(" {}", super::cmake(value))).collect())
    }
}

/// A path as CMake writes it.
pub fn slashed(path: impl AsRef<std::path::Path>) -> String {
    path.as_ref().to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
