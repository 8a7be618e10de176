//! Catch2's test specs: the patterns that select cases.

use std::ffi::OsString;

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
    fn tells_specs_from_options() {
        let args = "-I 5 [a],[b] -s Unit_* --order rand -r=junit --rng-seed=3 -f list -P ~[slow]".split(' ');
        let (options, specs) = split_args(args.map(Into::into).collect());
        assert_eq!(options, ["-I", "5", "-s", "--rng-seed=3", "-P"]);
        assert_eq!(specs, ["[a],[b]", "Unit_*", "-f", "list", "~[slow]"]);
    }
}
