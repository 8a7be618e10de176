//! Lists of cases that are disabled or known to fail: hip-tests' JSON, or a name per line.

mod conditions;
#[cfg(test)]
mod tests;

use std::{
    cell::OnceCell,
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use anyhow::{Result, anyhow};
use fancy_regex::Regex;
use indexmap::IndexMap;

use super::read_text;
use crate::{model::Arch, rocm::topology};

/// What the conditions in a list are tested against.
pub struct Platform<'a> {
    pub variant: Option<&'a str>,
    pub archs: &'a [Arch],
}

impl Platform<'_> {
    /// Those of this machine's GPUs, or without any, those that the executable was built for.
    pub fn archs_here<'a>(built_for: impl Iterator<Item = &'a str>) -> Result<Vec<Arch>> {
        let mut archs = topology::machine_archs()?;
        if archs.is_empty() {
            archs.extend(built_for.filter_map(|arch| arch.parse().ok())); // not `native`
        }
        Ok(archs)
    }

    fn defines(&self, name: &str) -> bool {
        let is_arch =
            name.parse::<Arch>().is_ok_and(|family| self.archs.iter().any(|arch| family.overlaps(arch)));
        is_arch
            || self
                .variant
                .into_iter()
                .chain([std::env::consts::OS])
                .any(|known| known.eq_ignore_ascii_case(name))
    }
}

#[derive(Default)]
pub struct CaseList {
    /// Each item, as a literal name, and the `file:line` that it is on.
    places: IndexMap<String, String>,
    patterns: Vec<Pattern>,
}

/// Compiled only if a name gets past its prefix: most items of a real list are for other
/// executables, or are comments.
struct Pattern {
    item: String,
    prefix: String,
    source: String,
    regex: OnceCell<Option<Regex>>,
}

type Located<T> = Result<T, (usize, anyhow::Error)>;

impl CaseList {
    pub fn read(paths: &[PathBuf], platform: &Platform) -> Result<Self> {
        let mut list = Self::default();
        for path in paths {
            let added = list.add(path, &read_text(path)?, platform);
            added.map_err(|(line, error)| anyhow!("{}:{line}: {error}", path.display()))?;
        }
        Ok(list)
    }

    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    /// The `file:line` that lists a case.
    pub fn find(&self, name: &str) -> Option<&str> {
        let by_pattern =
            || self.places.get(&self.patterns.iter().find(|pattern| pattern.matches(name))?.item);
        self.places.get(name).or_else(by_pattern).map(String::as_str)
    }

    /// The items that list none of `names`, each after its `file:line`.
    pub fn idle_items(&self, names: &BTreeSet<String>) -> Vec<(&str, &str)> {
        let is_used = |pattern: &&Pattern| {
            let from_prefix = names.range(pattern.prefix.clone()..);
            from_prefix.take_while(|name| name.starts_with(&pattern.prefix)).any(|name| pattern.matches(name))
        };
        let used: BTreeSet<_> = self.patterns.iter().filter(is_used).map(|pattern| &pattern.item).collect();
        // hip-tests write their comments as items: "=== These fail on gfx11 ===".
        let is_idle = |item: &String| !item.starts_with('=') && !names.contains(item) && !used.contains(item);
        self.places
            .iter()
            .filter(|(item, _)| is_idle(item))
            .map(|(item, place)| (&**place, &**item))
            .collect()
    }

    fn add(&mut self, path: &Path, text: &str, platform: &Platform) -> Located<()> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let lines = conditions::active_lines(&text, &|name| platform.defines(name))?;
        let is_json = is_json(&lines);
        let items = if is_json {
            json_items(&lines)?
        } else {
            lines.into_iter().map(|(number, line)| (number, line.to_owned())).collect()
        };
        for (number, item) in items {
            // hip-tests take each item as a regular expression in which `*` is any text.
            let special = if is_json { r"*.[]()+?|\^${}" } else { "*" };
            if let Some(first) = item.find(|c| special.contains(c)) {
                let source = match is_json {
                    true => item.replace('*', ".*"),
                    false => item.split('*').map(fancy_regex::escape).collect::<Vec<_>>().join(".*"),
                };
                let mut prefix = if is_json && item.contains('|') { "" } else { &item[..first] }.to_owned();
                if item[first..].starts_with(['?', '{']) {
                    prefix.pop();
                }
                self.patterns.push(Pattern {
                    item: item.trim().into(),
                    prefix,
                    source,
                    regex: OnceCell::new(),
                });
            }
            self.places.entry(item.trim().into()).or_insert_with(|| format!("{}:{number}", path.display()));
        }
        Ok(())
    }
}

impl Pattern {
    fn matches(&self, name: &str) -> bool {
        let regex = || self.regex.get_or_init(|| Regex::new(&format!("^(?:{})$", self.source)).ok()).as_ref();
        name.starts_with(&self.prefix) && regex().is_some_and(|regex| regex.is_match(name).unwrap_or(false))
    }
}

/// A brace that opens an object with a key, which no case's name does. Comments may come before it.
fn is_json(lines: &[(usize, &str)]) -> bool {
    let opens_object = |line: &str| {
        line.strip_prefix('{')
            .map(str::trim)
            .is_some_and(|rest| rest.is_empty() || rest == "}" || rest.starts_with(['"', '/']))
    };
    lines.iter().any(|(_, line)| opens_object(line))
}

/// The strings of the `DisabledTests` array. The files are not JSON until preprocessed: they hold
/// macros such as `__DATE__`, and commas that dangle when a block is left out.
fn json_items(lines: &[(usize, &str)]) -> Located<Vec<(usize, String)>> {
    let (mut items, mut key, mut inside, mut found) = (Vec::new(), String::new(), false, false);
    for &(number, mut rest) in lines {
        while let Some(at) = rest.find(['"', '[', ']', '/']) {
            let (mark, mut length) = (rest.as_bytes()[at], 1);
            match mark {
                b'"' => {
                    let mut strings = serde_json::Deserializer::from_str(&rest[at..]).into_iter::<String>();
                    let Some(Ok(text)) = strings.next() else {
                        return Err((
                            number,
                            anyhow!(
                                "this string is not closed, or has a bad escape; write `\\\\` for a backslash"
                            ),
                        ));
                    };
                    length = strings.byte_offset();
                    if inside { items.push((number, text)) } else { key = text }
                }
                b'[' => {
                    inside =
                        ["DisabledTests", "KnownFailures"].iter().any(|name| name.eq_ignore_ascii_case(&key))
                }
                b']' => found |= std::mem::take(&mut inside),
                _ => break, // a comment
            }
            rest = &rest[at + length..];
        }
    }
    match (inside, found) {
        (true, _) => {
            Err((lines.last().map_or(1, |(number, _)| *number), anyhow!("the list is not closed; add `]`")))
        }
        (_, false) => Err((1, anyhow!(r#"no list of cases; write {{"DisabledTests": ["name", …]}}"#))),
        _ => Ok(items),
    }
}
