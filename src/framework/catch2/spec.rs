//! Catch2's test specs: the patterns that select cases.

use std::ffi::OsString;

use anyhow::{Result, ensure};

use crate::framework::prefixes::Group;

/// Catch2's options that take no value, in v2 or v3.
const SWITCHES: [&str; 17] = [
    "-s",
    "--success",
    "-b",
    "--break",
    "-e",
    "--nothrow",
    "-i",
    "--invisibles",
    "-#",
    "--filenames-as-tags",
    "--allow-running-no-tests",
    "--skip-benchmarks",
    "--benchmark-no-analysis",
    "-l",
    "--list-tests",
    "-t",
    "--list-tags",
];
/// Options that would change what we follow, or stop a process before its cases have run.
const REPLACED: [&str; 9] =
    ["-r", "--reporter", "-o", "--out", "-d", "--durations", "--order", "-x", "--abortx"];
const SELECTING: [&str; 4] = ["-f", "--input-file", "--shard-count", "--shard-index"];

/// Separates an entry's arguments into options, and whatever selects cases.
///
/// A custom main's options are unknown, so the word after one is taken as its value unless it looks
/// like tags. A wrong guess only runs cases whose results are ignored.
pub(super) fn split_args(args: Vec<OsString>) -> (Vec<OsString>, Vec<OsString>) {
    let (mut options, mut specs) = (Vec::new(), Vec::new());
    let mut args = args.into_iter().peekable();
    while let Some(arg) = args.next() {
        let text = arg.to_string_lossy().into_owned();
        if !text.starts_with('-') {
            specs.push(arg);
        } else if !matches!(&*text, "-a" | "--abort") {
            let name = text.split(['=', ':']).next().unwrap_or_default();
            let takes_value = name == text && !SWITCHES.contains(&name);
            let value =
                args.next_if(|next| takes_value && !next.to_string_lossy().starts_with(['-', '[', '~']));
            if !REPLACED.contains(&name) {
                if SELECTING.contains(&name) { &mut specs } else { &mut options }
                    .extend([arg].into_iter().chain(value));
            }
        }
    }
    (options, specs)
}

/// Selects what both `specs` and `further` do. Catch2 would join only the last alternative of the
/// one to the first of the other.
pub(super) fn narrowed(specs: Vec<OsString>, further: &str) -> Result<Vec<OsString>> {
    let (mut words, mut own, mut specs) = (Vec::new(), vec![Vec::new()], specs.into_iter());
    while let Some(word) = specs.next() {
        let text = word.to_string_lossy().into_owned();
        ensure!(
            !text.starts_with("-f") && !text.starts_with("--input-file"),
            "Catch2 cannot narrow the names of {text} by {further}; drop one of them, or select with --filter"
        );
        if text.starts_with('-') {
            words.extend(
                [word].into_iter().chain(SELECTING.contains(&&*text).then(|| specs.next()).flatten()),
            );
            continue;
        }
        for (at, piece) in alternatives(&text).enumerate() {
            own.extend((at > 0).then(Vec::new));
            own.last_mut().into_iter().for_each(|last| last.push(OsString::from(piece)));
        }
    }
    let both =
        own.iter().flat_map(|pieces| alternatives(further).map(|more| [pieces, &[more.into()][..]].concat()));
    words.extend(both.collect::<Vec<_>>().join(&OsString::from(",")));
    Ok(words)
}

fn alternatives(spec: &str) -> impl Iterator<Item = &str> {
    let (mut is_escaped, mut is_in_tag) = (false, false);
    spec.split(move |character| {
        let is_plain = !std::mem::take(&mut is_escaped);
        match character {
            '\\' if is_plain => is_escaped = true,
            '[' | ']' if is_plain => is_in_tag = character == '[',
            _ => {}
        }
        is_plain && !is_in_tag && character == ','
    })
}

/// The narrowest pattern for a name. Letter case and a `*` at either end cannot be made literal.
pub(super) fn exactly(name: &str) -> String {
    match name.split_once(['\n', '\r']) {
        Some((first_line, _)) => quoted(first_line, "*"),
        None => quoted(name, ""),
    }
}

fn quoted(text: &str, suffix: &str) -> String {
    let escaped = text.replace('\\', r"\\").replace('"', r#"\""#).replace(',', r"\,");
    match escaped.strip_prefix("exclude:") {
        Some(rest) => format!("\"*xclude:{rest}{suffix}\""),
        None => format!("\"{escaped}{suffix}\""),
    }
}

pub(super) fn for_group(group: &Group) -> String {
    match group.prefix.filter(|prefix| !prefix.contains(['\n', '\r'])) {
        Some(prefix) => quoted(prefix, "*") + "~[.]", // a wildcard also matches hidden cases
        None => exactly(group.names[0]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn narrowing_holds_for_every_alternative() {
        let specs = ["[a,b],x\\,y", "~[c]", "--shard-count", "2"].map(Into::into).to_vec();
        assert_eq!(
            narrowed(specs, "[p],[q]").unwrap().join(" ".as_ref()),
            r"--shard-count 2 [a,b] [p] , [a,b] [q] , x\,y ~[c] [p] , x\,y ~[c] [q]"
        );
    }

    #[test]
    fn a_file_of_names_is_not_narrowed_by_half() {
        assert!(narrowed(vec!["-f".into(), "names".into()], "[p]").is_err());
    }

    #[test]
    fn tells_specs_from_options() {
        let args = "-I 5 [a],[b] -s Unit_* --order rand -r=junit --rng-seed=3 -f list -P ~[slow]".split(' ');
        let (options, specs) = split_args(args.map(Into::into).collect());
        assert_eq!(options, ["-I", "5", "-s", "--rng-seed=3", "-P"]);
        assert_eq!(specs, ["[a],[b]", "Unit_*", "-f", "list", "~[slow]"]);
    }
}
