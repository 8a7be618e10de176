//! Reads the commands of a `CMakeLists.txt`.
//!
//! `cmake-parser` gives no positions, drops the arguments of commands that it does not know, and
//! stops in silence at what it cannot read, such as `name_${x}`. So each command is disguised as
//! one that takes any arguments, its line and name among them, and troublesome characters are hidden.

use anyhow::{Result, ensure};
use cmake_parser::{Command, Doc, Token, parse_cmakelists};

use crate::model::cmake_quoted;

/// The parser recurses on parentheses.
const DEEPEST: usize = 64;
const HIDDEN: [(&str, &str); 4] =
    [("\\\\", "\u{e000}"), ("\\\"", "\u{e001}"), ("\\", "\u{e002}"), ("$", "\u{e003}")];

#[derive(Debug, PartialEq)]
pub struct Call {
    pub line: usize,
    /// In lower case.
    pub name: String,
    /// As CMake source, with their quotes.
    pub arguments: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Lists {
    pub calls: Vec<Call>,
    /// The lines at which reading had to start afresh.
    pub unread: Vec<usize>,
}

pub fn parse(text: &str) -> Result<Lists> {
    let text = HIDDEN.iter().fold(text.to_owned(), |text, (shown, hidden)| text.replace(shown, hidden));
    let mut depth = 0_usize;
    for byte in text.lines().flat_map(|line| line.split('#').next().unwrap_or_default().bytes()) {
        depth = (depth + usize::from(byte == b'(')).saturating_sub(usize::from(byte == b')'));
        ensure!(depth <= DEEPEST, "its parentheses nest more than {DEEPEST} deep");
    }
    let (mut disguised, mut starts) = (String::new(), Vec::new());
    for (line, number) in text.lines().map(without_trailer).chain(["end()"]).zip(1..) {
        let is_name =
            |name: &str| !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
        match line.split_once('(').filter(|(name, _)| is_name(name.trim())) {
            Some((name, rest)) => {
                starts.push((number, disguised.len()));
                disguised += &format!("add_compile_options({number} {} {rest}\n", name.trim());
            }
            None => disguised.extend([line, "\n"]),
        }
    }
    let (mut lists, mut offset, mut reached) = (Lists::default(), 0, 0);
    loop {
        lists.calls.extend(calls_in(&disguised[offset..]));
        reached = lists.calls.last().map_or(reached, |call| call.line.max(reached));
        let next = starts.partition_point(|&(line, _)| line <= reached);
        let Some(&(line, start)) = starts.get(next) else { break };
        // The fault is either in this command or in what precedes it.
        let starts_well = start > offset
            && !calls_in(&disguised[start..starts.get(next + 1).map_or(disguised.len(), |it| it.1)])
                .is_empty();
        lists.unread.push(if starts_well { reached + 1 } else { line });
        match starts.get(next + usize::from(!starts_well)) {
            Some(&(line, start)) => (offset, reached) = (start, line - 1),
            None => break,
        }
    }
    lists.calls.pop_if(|call| call.name == "end");
    Ok(lists)
}

/// The parser wants nothing between a command's last parenthesis and the end of its line.
fn without_trailer(line: &str) -> &str {
    let is_comment = |&at: &usize| {
        let (code, comment) = line.split_at(at);
        let is_unquoted = code.matches('"').count() % 2 == 0;
        code.trim_end().ends_with(')') && is_unquoted && !comment.starts_with("#[")
    };
    line[..line.find('#').filter(is_comment).unwrap_or(line.len())].trim_end()
}

fn calls_in(disguised: &str) -> Vec<Call> {
    let Ok(tokens) = parse_cmakelists(disguised.as_bytes()) else { return Vec::new() };
    let document = Doc::from(tokens);
    let call = |command| {
        let Ok(Command::AddCompileOptions(command)) = command else { return None };
        let mut words = command.compile_options.iter().map(source_text);
        Some(Call {
            line: words.next()?.parse().ok()?,
            name: words.next()?.to_lowercase(),
            arguments: words.collect(),
        })
    };
    document.to_commands_iter().filter_map(call).collect()
}

fn source_text(token: &Token) -> String {
    let text = String::from_utf8_lossy(token.as_bytes()).into_owned();
    let text = HIDDEN.iter().fold(text, |text, (shown, hidden)| text.replace(hidden, shown));
    let was_bracketed =
        text.is_empty() || text.contains([' ', '\n', '(', ')', '#']) && !text.contains(['"', '\\']);
    match token.is_quoted() {
        true => format!("\"{text}\""),
        false if was_bracketed => cmake_quoted(&text),
        false => text,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn keeps_variables_and_escapes_and_goes_on_after_a_fault() {
        let text = "ADD_TEST (NAME a_${b}\r\n  COMMAND c \"\\. \\\"d\\\"\" [[e f]])  # why\r\nbroken(\"x\"y)\nlast() \t";
        let lists = parse(text).unwrap();
        assert_eq!(lists.calls[0].arguments, ["NAME", "a_${b}", "COMMAND", "c", r#""\. \"d\"""#, "\"e f\""]);
        let names: Vec<_> = lists.calls.iter().map(|call| (call.line, call.name.as_str())).collect();
        assert_eq!(names, [(1, "add_test"), (4, "last")]);
        assert_eq!(lists.unread, [3]);
    }

    #[test]
    fn refuses_deep_nesting() {
        assert!(parse(&format!("if{}", "(".repeat(100_000))).is_err());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_command_is_found_or_a_fault_is_named(noise in r##"(a\(|\)|"|\n|\\|#|\[\[|\]\]|\$\{x\}| |é){0,12}"##) {
            let lists = parse(&format!("{noise}\nwanted(x)\n")).unwrap();
            prop_assert!(lists.calls.iter().any(|call| call.name == "wanted") || !lists.unread.is_empty());
        }
    }
}
