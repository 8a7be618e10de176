//! The pattern languages of category files.

use std::collections::HashMap;

use fancy_regex::{Regex, RegexBuilder};
use wildmatch::WildMatch;

use super::Dialect;
use crate::config::yaml::{Remark, Word};

const MOST_PATTERN_BYTES: usize = 4096;
const MOST_BACKTRACKS: usize = 100_000;

/// A list of patterns in one dialect. Exact names are looked up, so long lists of them stay linear.
#[derive(Debug, Default)]
pub struct Patterns {
    exact: HashMap<String, Word>,
    others: Vec<(Matcher, Word)>,
}

#[derive(Debug)]
enum Matcher {
    /// Most names lack the pattern's longest literal part, which is quick to see.
    Wildcard {
        literal: String,
        pattern: WildMatch,
    },
    Regex(Regex),
}

impl Patterns {
    pub fn new<'a>(dialect: Dialect, words: impl IntoIterator<Item = &'a Word>) -> Result<Self, Remark> {
        let mut patterns = Self::default();
        for word in words {
            match matcher(dialect, &word.text).map_err(|message| word.remark(message))? {
                Some(matcher) => patterns.others.push((matcher, word.clone())),
                None => drop(patterns.exact.insert(word.text.clone(), word.clone())),
            }
        }
        Ok(patterns)
    }

    /// The first pattern that matches the name of a case or an entry.
    pub fn first(&self, name: &str) -> Result<Option<&Word>, Remark> {
        if let Some(word) = self.exact.get(name) {
            return Ok(Some(word));
        }
        for (matcher, word) in &self.others {
            let too_hard =
                |error| word.remark(format!("cannot match `{name}`: {error}; simplify the pattern"));
            if matcher.matches(name).map_err(too_hard)? {
                return Ok(Some(word));
            }
        }
        Ok(None)
    }

    pub fn is_exact(&self) -> bool {
        self.others.is_empty()
    }
}

impl Matcher {
    fn matches(&self, name: &str) -> Result<bool, fancy_regex::Error> {
        match self {
            Self::Wildcard { literal, pattern } => Ok(name.contains(literal) && pattern.matches(name)),
            Self::Regex(regex) => regex.is_match(name),
        }
    }
}

/// None for an exact name, and for what the framework matches itself.
fn matcher(dialect: Dialect, text: &str) -> Result<Option<Matcher>, String> {
    if text.len() > MOST_PATTERN_BYTES {
        return Err(format!("the pattern is over the limit of {MOST_PATTERN_BYTES} bytes; split it"));
    }
    match dialect {
        Dialect::Gtest => wildcard(text),
        Dialect::Catch2 => check_tags(text).map(|()| None),
        Dialect::Ctest => regex(text),
        Dialect::Pytest => Ok(None),
    }
}

fn wildcard(text: &str) -> Result<Option<Matcher>, String> {
    if let Some(stray) = text.chars().find(|&c| !c.is_alphanumeric() && !"_*?.-/".contains(c)) {
        return Err(format!(
            "`{text}` holds {stray:?}, and the gtest dialect allows only letters, digits and `_*?.-/`; write \
             one pattern per item, or choose the ctest dialect for regular expressions"
        ));
    }
    let literal = text.split(['*', '?']).max_by_key(|part| part.len()).unwrap_or_default();
    Ok((literal != text)
        .then(|| Matcher::Wildcard { literal: literal.into(), pattern: WildMatch::new(text) }))
}

/// `[a][b]` wants both, `~[a]` its absence, and `[]` nothing. Catch2 does the matching.
fn check_tags(text: &str) -> Result<(), String> {
    let is_term = |term: &str| term.split_once('[').is_some_and(|(sign, _)| ["", "~"].contains(&sign.trim()));
    match text.trim().strip_suffix(']').is_some_and(|terms| terms.split(']').all(is_term)) {
        true => Ok(()),
        false => {
            Err(format!("`{text}` is not a tag; write one such as \"[gpu]\", in brackets and in quotes"))
        }
    }
}

fn regex(text: &str) -> Result<Option<Matcher>, String> {
    if !text.contains(|c| ".*+?^${}()|[]\\".contains(c)) {
        return Ok(None);
    }
    let whole = RegexBuilder::new(&format!("^(?:{text})$")).backtrack_limit(MOST_BACKTRACKS).build();
    whole.map(|regex| Some(Matcher::Regex(regex))).map_err(|error| {
        format!(
            "`{text}` is not a regular expression ({error}); in the ctest dialect, write `.*` for any text"
        )
    })
}
