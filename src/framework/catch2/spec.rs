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
/// Those that take a value, and that we pass on.
const VALUED: [&str; 20] = [
    "-n",
    "--name",
    "-w",
    "--warn",
    "-D",
    "--min-duration",
    "-c",
    "--section",
    "-v",
    "--verbosity",
    "--rng-seed",
    "--use-colour",
    "--colour-mode",
    "--benchmark-samples",
    "--benchmark-resamples",
    "--benchmark-confidence-interval",
    "--benchmark-warmup-time",
    "--wait-for-keypress",
    "--generator-index",
    "--path-filter",
];
/// Options that would change what we follow, or stop a process before its cases have run.
const REPLACED: [&str; 9] =
    ["-r", "--reporter", "-o", "--out", "-d", "--durations", "--order", "-x", "--abortx"];
const SELECTING: [&str; 4] = ["-f", "--input-file", "--shard-count", "--shard-index"];

/// Separates an entry's arguments into options, and whatever selects cases.
///
/// The word after an unknown option, such as a custom main's, may be its value. Unless it looks
/// like tags, `ends_in_spec` is asked about the options up to that word.
pub(super) fn split_args(
    args: &[OsString],
    mut ends_in_spec: impl FnMut(&[OsString]) -> Result<bool>,
) -> Result<(Vec<OsString>, Vec<OsString>)> {
    let (mut options, mut specs) = (Vec::new(), Vec::new());
    let mut args = args.iter().cloned().peekable();
    while let Some(arg) = args.next() {
        let text = arg.to_string_lossy().into_owned();
        if !text.starts_with('-') {
            specs.push(arg);
        } else if !matches!(&*text, "-a" | "--abort") {
            let name = text.split(['=', ':']).next().unwrap_or_default();
            let takes_value = name == text && !SWITCHES.contains(&name);
            let value =
                args.next_if(|next| takes_value && !next.to_string_lossy().starts_with(['-', '[', '~']));
            let is_in_doubt = value.is_some() && !VALUED.contains(&name);
            if SELECTING.contains(&name) {
                specs.extend([arg].into_iter().chain(value));
            } else if !REPLACED.contains(&name) {
                options.extend([arg].into_iter().chain(value));
                if is_in_doubt && ends_in_spec(&options)? {
                    specs.extend(options.pop());
                }
            }
        }
    }
    Ok((options, specs))
}

/// Selects what `specs` and each of `further` do. Catch2 would join only the last alternative of
/// the one to the first of the next.
pub(super) fn narrowed(specs: Vec<OsString>, further: &[String], is_v2: bool) -> Result<Vec<OsString>> {
    let Some(first) = further.first() else { return Ok(specs) };
    let (mut words, mut own, mut specs) = (Vec::new(), vec![Vec::new()], specs.into_iter());
    while let Some(word) = specs.next() {
        let text = word.to_string_lossy().into_owned();
        ensure!(
            !text.starts_with("-f") && !text.starts_with("--input-file"),
            "Catch2 cannot narrow the names of {text} by {first}; drop one of them, or select with --filter"
        );
        if text.starts_with('-') {
            words.extend(
                [word].into_iter().chain(SELECTING.contains(&&*text).then(|| specs.next()).flatten()),
            );
            continue;
        }
        for (at, piece) in alternatives(&text).enumerate() {
            own.extend((at > 0).then(Vec::new));
            own.last_mut()
                .into_iter()
                .for_each(|last| last.extend((!is_blank(piece)).then(|| piece.to_owned())));
        }
    }
    own.retain(|pieces| !pieces.is_empty());
    // In v3 exclusions alone select no hidden case, but would once a further pattern is added.
    for pieces in own.iter_mut().filter(|pieces| !is_v2 && pieces.iter().all(|piece| only_excludes(piece))) {
        pieces.push("~[.]".into());
    }
    own.extend(own.is_empty().then(Vec::new));
    for spec in further {
        let more: Vec<_> = alternatives(spec).filter(|piece| !is_blank(piece)).collect();
        let both = own
            .iter()
            .flat_map(|pieces| more.iter().map(move |&piece| [pieces, &[piece.into()][..]].concat()));
        own = if more.is_empty() { own } else { both.collect() };
    }
    words.extend(own.join(&",".to_owned()).into_iter().map(OsString::from));
    Ok(words)
}

/// Catch2 ignores such an alternative.
fn is_blank(piece: &str) -> bool {
    piece.trim().is_empty()
}

/// A pattern is a tag, a quoted name, or else a name that lasts until the next tag.
fn only_excludes(piece: &str) -> bool {
    let exclusions = r#"^(?> *(?:~|exclude:) *(?:\[[^\]]*\]|"(?:\\.|[^"])*"|(?:\\.|[^\[])+))+ *$"#;
    fancy_regex::Regex::new(exclusions).and_then(|regex| regex.is_match(piece)).unwrap_or(false)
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
            narrowed(specs, &["[p],[q]".into()], false).unwrap().join(" ".as_ref()),
            r"--shard-count 2 [a,b] [p] , [a,b] [q] , x\,y ~[c] [p] , x\,y ~[c] [q]"
        );
    }

    #[test]
    fn a_file_of_names_is_not_narrowed_by_half() {
        assert!(narrowed(vec!["-f".into(), "names".into()], &["[p]".into()], false).is_err());
    }

    #[test]
    fn tells_pure_exclusions() {
        assert!(["~[a]", "~[a] ~b c", r#"exclude:[a]~"b""#, r"~a\[b"].into_iter().all(only_excludes));
        assert!(!["[a]", "~[a]b", "~a [b]", r#"~"a" b"#].into_iter().any(only_excludes));
    }

    #[test]
    fn tells_specs_from_options() {
        let args = "-I 5 [a],[b] -s Unit_* --order rand -r=junit --rng-seed=3 -f list -P ~[slow]".split(' ');
        let (options, specs) = split_args(&args.map(Into::into).collect::<Vec<_>>(), |_| Ok(false)).unwrap();
        assert_eq!(options, ["-I", "5", "-s", "--rng-seed=3", "-P"]);
        assert_eq!(specs, ["[a],[b]", "Unit_*", "-f", "list", "~[slow]"]);
    }
}
