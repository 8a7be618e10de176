//! The includes that open a source. Only these can be precompiled: nothing before them, such as a
//! macro, can change their meaning.

use std::{
    collections::BTreeMap,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

/// Precompiling costs about as much as it saves on two sources.
const FEWEST_SHARERS: usize = 3;
/// Room for a licence and the includes.
const HEAD_BYTES: u64 = 16 << 10;

/// Each include as `<name>` or `"name"`.
pub fn of(source: &Path) -> Vec<String> {
    let mut head = Vec::new();
    // The compiler will say why it cannot be read.
    _ = File::open(source).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
    let text = String::from_utf8_lossy(&head);
    let is_local =
        |name: &str| name.starts_with('"') && source.with_file_name(name.trim_matches('"')).exists();
    // Each time it is included, `assert` is defined anew by what NDEBUG then is.
    let is_assert = |name: &str| ["cassert", "assert.h"].contains(&name.trim_matches(['<', '>', '"']));
    let includes = leading_includes(&text).into_iter();
    includes.take_while(|name| !is_local(name) && !is_assert(name)).map(Into::into).collect()
}

fn leading_includes(text: &str) -> Vec<&str> {
    let mut includes = Vec::new();
    let mut rest = text.trim_start_matches('\u{feff}');
    while let Some((include, after)) = next_item(rest.trim_start()) {
        includes.extend(include);
        rest = after;
    }
    includes
}

/// One comment or include, and what follows it.
fn next_item(text: &str) -> Option<(Option<&str>, &str)> {
    if let Some(comment) = text.strip_prefix("/*") {
        return Some((None, comment.split_once("*/")?.1));
    }
    if text.starts_with("//") {
        let (comment, rest) = text.split_once('\n')?;
        return (!comment.trim_end().ends_with('\\')).then_some((None, rest));
    }
    let name = text.strip_prefix('#')?.trim_start().strip_prefix("include")?.trim_start();
    let closer = [('<', '>'), ('"', '"')].into_iter().find(|(opener, _)| name.starts_with(*opener))?.1;
    let (include, rest) = name.split_at(name[1..].find(closer)? + 2);
    Some((Some(include), rest))
}

/// For each source, the longest opening that most of those that start like it have too.
pub fn shared<'a>(sources: impl Iterator<Item = &'a Path>) -> BTreeMap<PathBuf, Vec<String>> {
    let openings: Vec<_> = sources.map(|source| (source, of(source))).collect();
    let mut counts: BTreeMap<&[String], usize> = BTreeMap::new();
    for (_, includes) in &openings {
        for length in 1..=includes.len().min(16) {
            *counts.entry(&includes[..length]).or_default() += 1;
        }
    }
    let best = |includes: &[String]| {
        let count = |length: usize| counts.get(&includes[..length]).copied().unwrap_or(0);
        let is_common = |&length: &usize| count(length) >= FEWEST_SHARERS.max(count(1).div_ceil(4));
        (1..=includes.len()).take_while(is_common).last().map(|length| includes[..length].to_vec())
    };
    openings.iter().filter_map(|(source, includes)| Some((source.to_path_buf(), best(includes)?))).collect()
}

#[cfg(test)]
mod tests {
    use super::leading_includes;

    #[test]
    fn the_opening_ends_at_anything_but_a_comment_or_an_include() {
        for (text, expected) in [
            (
                "\u{feff}/* #include <no> */\r\n# include <a> // why\r\n\r\n#include\"b\"\r\nint x;\n#include <c>",
                &["<a>", "\"b\""][..],
            ),
            ("#define FIRST\n#include <a>", &[]),
            ("#include <a>\n#if X\n#include <b>\n#endif", &["<a>"]),
            ("// goes on \\\n#include <a>\n", &[]),
            ("#include NAME\n#include <a>", &[]),
            ("#include <cut", &[]),
        ] {
            assert_eq!(leading_includes(text), expected, "{text}");
        }
    }
}
