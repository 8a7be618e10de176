//! Recognises the entries that `gtest_discover_tests`, `catch_discover_tests` and
//! `doctest_discover_tests` register, and those that run a whole framework executable.

use std::{cell::RefCell, collections::HashMap, path::Path};

use super::catalog::Listed;
use crate::{
    framework::{self, STEERING_VARIABLES},
    model::FrameworkKind,
};

/// A command that runs a framework's executable.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Invocation<'a> {
    pub framework: FrameworkKind,
    /// An emulator or `TEST_LAUNCHER`, with its arguments.
    pub launcher: &'a [String],
    pub executable: &'a str,
    pub arguments: Vec<&'a str>,
}

pub enum Shape<'a> {
    /// The invocation lacks the argument that selects the case.
    OneCase(Invocation<'a>, String),
    Suite(Invocation<'a>),
    /// A framework's executable, with arguments or behind a program that may change what it does.
    Unusual,
    Opaque,
}

/// Arguments that leave a framework's cases, reports and exit status as they are.
const HARMLESS: [&str; 8] = [
    "--gtest_also_run_disabled_tests",
    "--gtest_color",
    "--gtest_death_test_style",
    "--gtest_print_time",
    "--gtest_random_seed",
    "--rng-seed",
    "--use-colour=",
    "--colour-mode=",
];

/// Reads each executable once.
#[derive(Default)]
pub struct Recogniser(RefCell<HashMap<String, FrameworkKind>>);

impl Recogniser {
    pub fn shape<'a>(&self, entry: &'a Listed) -> Shape<'a> {
        let command = &entry.test.command;
        let mut words = command.iter().enumerate().filter(|_| !entry.is_ours);
        let Some((at, framework)) = words.find_map(|(at, word)| Some((at, self.framework(word)?))) else {
            return Shape::Opaque;
        };
        let arguments =
            command[at + 1..].iter().map(String::as_str).filter(|word| !word.is_empty()).collect();
        let mut invocation =
            Invocation { framework, launcher: &command[..at], executable: &command[at], arguments };
        let case = invocation.arguments.first().and_then(|first| selected_case(framework, first));
        if case.is_some() {
            invocation.arguments.remove(0);
        }
        let is_harmless = |word: &&str| {
            HARMLESS.iter().any(|option| word.starts_with(option))
                || framework == FrameworkKind::Gtest
                    && (case.is_none() && word.starts_with("--gtest_filter=")
                        || !word.starts_with("--gtest_") && !["--help", "-h"].contains(word))
        };
        let mut variables = entry.test.list("ENVIRONMENT").chain(entry.test.list("ENVIRONMENT_MODIFICATION"));
        let is_steered =
            variables.any(|text| STEERING_VARIABLES.contains(&text.split('=').next().unwrap_or(text)));
        let is_plain = !is_steered && invocation.arguments.iter().all(is_harmless);
        match case {
            Some(case) if is_plain => Shape::OneCase(invocation, case),
            None if is_plain && at == 0 => Shape::Suite(invocation),
            _ => Shape::Unusual,
        }
    }

    fn framework(&self, word: &str) -> Option<FrameworkKind> {
        let path = Some(Path::new(word)).filter(|path| path.is_absolute())?;
        let mut known = self.0.borrow_mut();
        if !known.contains_key(word) {
            let kind = if path.is_file() { framework::detect(path) } else { FrameworkKind::Command };
            known.insert(word.to_owned(), kind);
        }
        Some(known[word]).filter(|&kind| kind != FrameworkKind::Command)
    }
}

/// The case that an argument selects, if it is a name and not a pattern.
fn selected_case(framework: FrameworkKind, argument: &str) -> Option<String> {
    match framework {
        FrameworkKind::Gtest => {
            let name = argument.strip_prefix("--gtest_filter=")?;
            (!name.is_empty() && !name.contains(['*', '?', ':', '-'])).then(|| name.to_owned())
        }
        FrameworkKind::Catch2 => {
            let is_pattern = argument.starts_with(['-', '~', '*']) || argument.ends_with('*');
            unescaped(Some(argument).filter(|_| !is_pattern)?, &[',', '['])
        }
        FrameworkKind::Doctest => unescaped(argument.strip_prefix("--test-case=")?, &[',', '*', '?']),
        _ => None,
    }
}

/// `text` without its backslashes, unless one of `operators` stands bare in it.
fn unescaped(text: &str, operators: &[char]) -> Option<String> {
    let (mut name, mut characters) = (String::new(), text.chars());
    while let Some(character) = characters.next() {
        match character {
            '\\' => name.push(characters.next()?),
            _ if operators.contains(&character) => return None,
            _ => name.push(character),
        }
    }
    Some(name)
}

#[cfg(test)]
mod tests {
    use super::{FrameworkKind::*, *};

    #[test]
    fn only_a_plain_name_selects_one_case() {
        let examples = [
            (Gtest, "--gtest_filter=Sizes/Gemm.Runs/0", Some("Sizes/Gemm.Runs/0")),
            (Gtest, "--gtest_filter=Gemm.*", None),
            (Gtest, "--gtest_filter=A.b:A.c", None),
            (Catch2, r"a\, \[b\] \\ c", Some(r"a, [b] \ c")),
            (Catch2, "[tag]", None),
            (Catch2, "one,two", None),
            (Catch2, "Unit_*", None),
            (Catch2, "--list-tests", None),
            (Doctest, r"--test-case=a\, b", Some("a, b")),
            (Doctest, "--test-case=a*", None),
        ];
        for (framework, argument, case) in examples {
            assert_eq!(selected_case(framework, argument).as_deref(), case, "{argument}");
        }
    }
}
