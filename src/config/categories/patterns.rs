//! The three pattern languages of category files.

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
    /// Each tag, and whether the case must have it or lack it.
    Tags(Vec<(String, bool)>),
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

    /// The patterns that match a case, or an entry, which has no tags.
    pub fn matching<'a>(
        &'a self,
        name: &str,
        tags: &[impl AsRef<str>],
    ) -> impl Iterator<Item = Result<&'a Word, Remark>> {
        let others =
            self.others.iter().filter_map(move |(matcher, word)| match matcher.matches(name, tags) {
                Ok(matches) => matches.then_some(Ok(word)),
                Err(error) => {
                    Some(Err(word.remark(format!("cannot match `{name}`: {error}; simplify the pattern"))))
                }
            });
        self.exact.get(name).map(Ok).into_iter().chain(others)
    }

    pub fn first(&self, name: &str, tags: &[impl AsRef<str>]) -> Result<Option<&Word>, Remark> {
        self.matching(name, tags).next().transpose()
    }
}

impl Matcher {
    fn matches(&self, name: &str, tags: &[impl AsRef<str>]) -> Result<bool, fancy_regex::Error> {
        let has = |tag: &str| tags.iter().any(|own| own.as_ref().eq_ignore_ascii_case(tag));
        match self {
            Self::Wildcard { literal, pattern } => Ok(name.contains(literal) && pattern.matches(name)),
            Self::Tags(terms) => Ok(terms.iter().all(|(tag, wanted)| has(tag) == *wanted)),
            Self::Regex(regex) => regex.is_match(name),
        }
    }
}

/// None for an exact name.
fn matcher(dialect: Dialect, text: &str) -> Result<Option<Matcher>, String> {
    if text.len() > MOST_PATTERN_BYTES {
        return Err(format!("the pattern is over the limit of {MOST_PATTERN_BYTES} bytes; split it"));
    }
    match dialect {
        Dialect::Gtest => wildcard(text),
        Dialect::Catch2 => tags(text).map(|terms| Some(Matcher::Tags(terms))).ok_or_else(|| {
            format!("`{text}` is not a tag; write one such as \"[gpu]\", in brackets and in quotes")
        }),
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

/// `[a][b]` wants both, `~[a]` its absence, and `[]` nothing.
fn tags(text: &str) -> Option<Vec<(String, bool)>> {
    let mut terms = Vec::new();
    for term in text.trim().strip_suffix(']')?.split(']') {
        let (sign, tag) = term.split_once('[').filter(|(sign, _)| ["", "~"].contains(&sign.trim()))?;
        let wanted = sign.trim().is_empty();
        // Catch2 reads `[.slow]` as `[.][slow]`.
        let tag = tag.strip_prefix('.').filter(|rest| !rest.is_empty()).unwrap_or(tag);
        terms.extend((!tag.is_empty()).then(|| (tag.to_owned(), wanted)));
    }
    Some(terms)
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
