//! Catch2's test specs: the patterns that select cases.

use std::ffi::OsString;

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

/// Selects many cases with few patterns, by the prefixes that only they have.
pub(super) struct Prefixes {
    /// Each name as Catch2 compares it, with its place in the listing.
    sorted: Vec<(String, usize)>,
}

impl Prefixes {
    pub fn new(names: &[String]) -> Self {
        let mut sorted: Vec<_> = names.iter().map(|name| name.trim().to_ascii_lowercase()).zip(0..).collect();
        sorted.sort_unstable();
        Self { sorted }
    }

    pub fn cover(&self, positions: &[usize]) -> Vec<String> {
        let pattern = |(text, whole): (&str, bool)| match whole || text.contains(['\n', '\r']) {
            true => exactly(text),
            false => quoted(text, "*") + "~[.]", // a wildcard also matches hidden cases
        };
        self.shortest(positions).into_iter().map(pattern).collect()
    }

    /// Each item is a prefix, or with `true` a whole name that also starts another's.
    fn shortest(&self, positions: &[usize]) -> Vec<(&str, bool)> {
        let mut wanted = vec![false; self.sorted.len()];
        positions.iter().for_each(|&position| wanted[position] = true);
        let (mut found, mut start) = (Vec::new(), 0);
        for run in self.sorted.chunk_by(|a, b| wanted[a.1] == wanted[b.1]) {
            // Of all unwanted names, these two share the most with any name of the run.
            let neighbours = [self.sorted[..start].last(), self.sorted.get(start + run.len())];
            start += run.len();
            for (name, _) in run.iter().filter(|(_, position)| wanted[*position]) {
                let shared = |(other, _): &(String, usize)| {
                    name.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count()
                };
                let length = neighbours.into_iter().flatten().map(shared).max().unwrap_or(0) + 1;
                let item = (&name[..name.ceil_char_boundary(length)], length > name.len());
                if found.last() != Some(&item) {
                    found.push(item);
                }
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn tells_specs_from_options() {
        let args = "-I 5 [a],[b] -s Unit_* --order rand -r=junit --rng-seed=3 -f list -P ~[slow]".split(' ');
        let (options, specs) = split_args(args.map(Into::into).collect());
        assert_eq!(options, ["-I", "5", "-s", "--rng-seed=3", "-P"]);
        assert_eq!(specs, ["[a],[b]", "Unit_*", "-f", "list", "~[slow]"]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn prefixes_select_exactly_the_wanted(cases in prop::collection::btree_map("[abéè]{1,5}", any::<bool>(), 1..60)) {
            let names: Vec<_> = cases.keys().rev().cloned().collect();
            let wanted: Vec<_> = (0..names.len()).filter(|&at| cases[&names[at]]).collect();
            let prefixes = Prefixes::new(&names);
            let found = prefixes.shortest(&wanted);
            for name in &names {
                let selected = found.iter().any(|&(text, whole)| if whole { name == text } else { name.starts_with(text) });
                prop_assert_eq!(selected, cases[name], "{}", name);
            }
        }
    }
}
