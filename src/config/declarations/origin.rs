//! Finds the line of a call, which CMake does not tell a function.

use std::fmt;

use super::Call;
use crate::config::read_text;

/// Shows as `file:line: command(first argument)`, the context of every error about the call.
impl fmt::Display for Call {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let name = self.arguments.first().map_or("", String::as_str);
        write!(formatter, "{}", self.file.display())?;
        if let Some(line) = read_text(&self.file).ok().and_then(|text| line_of(&text, self, name)) {
            write!(formatter, ":{line}")?;
        }
        write!(formatter, ": {}({name})", self.command)
    }
}

/// Prefers the call that spells the name, then a wrapper's that does, then one with a variable.
fn line_of(text: &str, call: &Call, name: &str) -> Option<usize> {
    let code = text.lines().map(|line| line.split('#').next().unwrap_or_default());
    let words: Vec<(usize, &str)> = (1..)
        .zip(code)
        .flat_map(|(number, line)| {
            let words = line.split(|c: char| c.is_whitespace() || "()\"".contains(c));
            words.filter(|word| !word.is_empty()).map(move |word| (number, word))
        })
        .collect();
    let name = name.split_whitespace().next().unwrap_or_default();
    let lines = |wanted: &dyn Fn(bool, &str) -> bool| -> Vec<usize> {
        let next = words.iter().skip(1).map(|(_, word)| *word).chain([""]);
        let is_ours = |word: &str| word.eq_ignore_ascii_case(&call.command);
        let pairs = words.iter().zip(next).filter(|((_, word), next)| wanted(is_ours(word), next));
        pairs.map(|((number, _), _)| *number).collect()
    };
    let spelt = lines(&|is_ours, next| is_ours && next == name);
    let ends_path = |next: &str| next.rsplit_once('}').is_some_and(|(_, tail)| name.ends_with(tail));
    let computed = lines(&|is_ours, next| is_ours && ends_path(next));
    let wrapped = lines(&|_, next| next == name);
    let any = lines(&|is_ours, _| is_ours);
    let defines_wrapper = words.iter().any(|(_, word)| ["function", "macro"].contains(word));
    let nth = |lines: &[usize]| lines.get(call.repeat).or(lines.last()).copied();
    nth(&spelt)
        .or(wrapped.last().copied().filter(|_| defines_wrapper || any.is_empty()))
        .or(nth(&computed))
        .or(nth(&any))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(text: &str, name: &str, repeat: usize) -> Option<usize> {
        let mut call = Call::default();
        (call.command, call.repeat) = ("hip_test_add".into(), repeat);
        line_of(text, &call, name)
    }

    #[test]
    fn finds_the_call_among_comments_and_repeats() {
        let text =
            "# hip_test_add(a)\r\nadd_executable(a a.cc)\r\nhip_test_add(a)\r\nHIP_TEST_ADD (\r\n \"a\")";
        assert_eq!((line(text, "a", 0), line(text, "a", 1)), (Some(3), Some(4)));
    }

    #[test]
    fn finds_wrappers_and_variables() {
        assert_eq!(line("add_executable(a a.cc)\nadd_unit_test(a)\nadd_unit_test(b)", "a", 0), Some(2));
        assert_eq!(line("hip_test_add(b)\nforeach(n a)\nhip_test_add(${n})", "a", 0), Some(3));
        assert_eq!(line("project(p)", "a", 0), None);
    }
}
