//! CMake's keyword arguments, read strictly: nothing is dropped in silence.

use std::{collections::HashMap, path::PathBuf, str::FromStr};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::ValueEnum;

use super::{Call, records::split_list};

/// What follows a keyword.
#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    Nothing,
    One,
    Many,
}

/// Those that are often taken for keywords.
const CTEST_PROPERTIES: &[&str] = &[
    "ENVIRONMENT_MODIFICATION",
    "FAIL_REGULAR_EXPRESSION",
    "FIXTURES_CLEANUP",
    "FIXTURES_REQUIRED",
    "FIXTURES_SETUP",
    "PASS_REGULAR_EXPRESSION",
    "REQUIRED_FILES",
    "RESOURCE_GROUPS",
    "RESOURCE_LOCK",
    "RUN_SERIAL",
    "SKIP_REGULAR_EXPRESSION",
    "SKIP_RETURN_CODE",
    "WILL_FAIL",
];

pub struct Arguments<'a> {
    call: &'a Call,
    values: HashMap<&'static str, Vec<String>>,
}

impl<'a> Arguments<'a> {
    /// Reads a call whose first argument is `what`, such as "a name".
    pub fn named(call: &'a Call, what: &str, keywords: &[(&'static str, Takes)]) -> Result<(String, Self)> {
        let is_name = |word: &String| !word.is_empty() && keywords.iter().all(|(keyword, _)| keyword != word);
        let split = call.arguments.split_first().filter(|(name, _)| is_name(name));
        let (name, rest) = split.with_context(|| format!("the first argument must be {what}"))?;
        Ok((name.clone(), Self::parse(call, rest, keywords)?))
    }

    pub fn parse(call: &'a Call, words: &[String], keywords: &[(&'static str, Takes)]) -> Result<Self> {
        let mut values: HashMap<_, Vec<String>> = HashMap::new();
        let mut open = None;
        let mut previous = "";
        for word in words {
            // A keyword for targets, and CTest's property for the order of tests.
            let is_order = word == "DEPENDS" && open.is_some_and(|(keyword, _)| keyword == "PROPERTIES");
            ensure!(
                !is_order || previous == "PROPERTIES",
                "DEPENDS is ambiguous here; put targets to build before PROPERTIES, or write PROPERTIES DEPENDS for entries to run after"
            );
            if let Some(&(keyword, takes)) = keywords.iter().find(|(keyword, _)| keyword == word && !is_order)
            {
                ensure!(takes != Takes::One || !values.contains_key(keyword), "{keyword} is given twice");
                values.entry(keyword).or_default();
                open = (takes != Takes::Nothing).then_some((keyword, takes));
            } else if let Some((keyword, takes)) = open {
                // A list would swallow a misspelt keyword, and its values too.
                if takes == Takes::Many
                    && previous != keyword
                    && !previous.starts_with('-')
                    && let Some((meant, _)) = keywords.iter().find(|(keyword, _)| is_slip_for(word, keyword))
                {
                    bail!(
                        "unknown keyword {word}; did you mean {meant}? As a value, put it right after {keyword}"
                    );
                }
                ensure!(
                    !CTEST_PROPERTIES.contains(&word.as_str()) || ["PROPERTIES", previous].contains(&keyword),
                    "unknown keyword {word}; CTest's properties go after PROPERTIES. As a value, put it right after {keyword}"
                );
                values.entry(keyword).or_default().push(word.clone());
                open = open.filter(|_| takes == Takes::Many);
            } else {
                let known: Vec<_> = keywords.iter().map(|(keyword, _)| *keyword).collect();
                bail!("unknown keyword {word}; the keywords are {}", known.join(", "));
            }
            previous = word;
        }
        for (keyword, takes) in keywords {
            let is_bare = values.get(keyword).is_some_and(Vec::is_empty);
            ensure!(*takes != Takes::One || !is_bare, "{keyword} needs a value");
        }
        Ok(Self { call, values })
    }

    pub fn has(&self, keyword: &str) -> bool {
        self.values.contains_key(keyword)
    }

    /// The values as they were written: a `;` in one is text.
    pub fn words(&self, keyword: &str) -> Vec<String> {
        self.values.get(keyword).cloned().unwrap_or_default()
    }

    /// The values, each of which may itself be a CMake list.
    pub fn list(&self, keyword: &str) -> Vec<String> {
        split_list(&self.words(keyword).join(";"))
    }

    pub fn paths(&self, keyword: &str) -> Vec<PathBuf> {
        self.list(keyword).iter().map(|path| self.call.path(path)).collect()
    }

    /// Paths that must exist already.
    pub fn files(&self, keyword: &str) -> Result<Vec<PathBuf>> {
        let files = self.paths(keyword);
        if let Some(missing) = files.iter().find(|file| !file.is_file()) {
            bail!("{} is missing; give its path, absolute or from this CMakeLists.txt", missing.display());
        }
        Ok(files)
    }

    pub fn text(&self, keyword: &str) -> Option<String> {
        self.words(keyword).pop().filter(|value| !value.is_empty())
    }

    pub fn path(&self, keyword: &str) -> Option<PathBuf> {
        self.text(keyword).map(|path| self.call.path(&path))
    }

    pub fn number<T: FromStr>(&self, keyword: &str, what: &str) -> Result<Option<T>> {
        let parse = |text: String| text.parse().map_err(|_| anyhow!("{keyword} is {text}; write {what}"));
        self.text(keyword).map(parse).transpose()
    }

    pub fn choice<T: ValueEnum>(&self, keyword: &str) -> Result<Option<T>> {
        let parse = |text: String| {
            T::from_str(&text, true).map_err(|_| {
                let names: Vec<_> = T::value_variants().iter().map(choice_name).collect();
                anyhow!("{keyword} is {text}; write one of {}", names.join(", "))
            })
        };
        self.text(keyword).map(parse).transpose()
    }

    /// `NAME=VALUE` words. A `;` separates two only before another `NAME=`, so a Windows `PATH` survives.
    pub fn environment(&self) -> Result<Vec<String>> {
        let starts_one = |text: &str| {
            let is_name = |name: &str| !name.is_empty() && !name.contains(['/', '\\', ':', ' ']);
            text.split_once('=').is_some_and(|(name, _)| is_name(name))
        };
        let mut assignments: Vec<String> = Vec::new();
        for word in self.words("ENVIRONMENT").iter().filter(|word| !word.is_empty()) {
            ensure!(starts_one(word), "ENVIRONMENT holds {word}; write NAME=VALUE");
            // No argument holds ASCII 31, so it can stand for an escaped semicolon.
            for piece in word.replace("\\;", "\x1f").split(';').map(|piece| piece.replace('\x1f', ";")) {
                match assignments.last_mut() {
                    Some(last) if !starts_one(&piece) => last.extend([";", &piece]),
                    _ => assignments.push(piece),
                }
            }
        }
        Ok(assignments)
    }
}

/// A choice as the command line spells it.
pub fn choice_name(choice: &impl ValueEnum) -> String {
    choice.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

/// One letter added, dropped or changed, or two swapped.
fn is_slip_for(word: &str, keyword: &str) -> bool {
    let same_start = word.bytes().zip(keyword.bytes()).take_while(|(a, b)| a == b).count();
    let (word_rest, keyword_rest) = (&word.as_bytes()[same_start..], &keyword.as_bytes()[same_start..]);
    let same_end = word_rest.iter().rev().zip(keyword_rest.iter().rev()).take_while(|(a, b)| a == b).count();
    let differing =
        (&word_rest[..word_rest.len() - same_end], &keyword_rest[..keyword_rest.len() - same_end]);
    let is_near = match differing {
        ([a, b], [c, d]) => a == d && b == c,
        (left, right) => left.len() <= 1 && right.len() <= 1,
    };
    is_near && word.len() >= 4 && word.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
}
