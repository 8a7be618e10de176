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

/// Joins each option that takes the next word to that word. CMake drops a word that comes again,
/// as the second `-mllvm` of `-mllvm A -mllvm B`.
fn paired(options: &[String]) -> Vec<String> {
    const TAKE_A_WORD: [&str; 15] = [
        "-mllvm",
        "--param",
        "-include",
        "-imacros",
        "-isystem",
        "-iquote",
        "-idirafter",
        "-D",
        "-U",
        "-I",
        "-L",
        "-l",
        "-u",
        "-x",
        "-z",
    ];
    let (mut joined, mut words) = (Vec::new(), options.iter().peekable());
    while let Some(word) = words.next() {
        let takes_word =
            TAKE_A_WORD.contains(&word.as_str()) || word.starts_with("-X") && !word.contains('=');
        joined.push(match words.next_if(|_| takes_word) {
            Some(value) => format!("SHELL:{word} \"{}\"", value.replace('\\', r"\\").replace('"', "\\\"")),
            None => word.clone(),
        });
    }
    joined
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
        Ok(words(values))
    }

    /// The same, for the options of a compiler or linker.
    #[filter_fn]
    pub fn cmake_options(values: &[String], _: &dyn Values) -> Result<String> {
        Ok(words(&super::paired(values)))
    }

    fn words(values: &[String]) -> String {
        values.iter().map(|value| format!(" {}", super::cmake(value))).collect()
    }
}

/// A path as CMake writes it.
pub fn slashed(path: impl AsRef<std::path::Path>) -> String {
    path.as_ref().to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
