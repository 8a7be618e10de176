//! Reads GoogleTest's two listings. One process writes both: the console's at once, and the XML,
//! which no banner can disturb, in four times as long.

use std::{io, path::Path};

use crate::framework::{
    Files, ListedCase, log,
    xml::{GrowingXml, Node},
};

/// Below this many cases, neither the XML nor a filter of exact names costs much.
pub(super) const LONG: usize = 1000;

pub(super) struct Listing {
    pub cases: Vec<ListedCase>,
    /// A filter has hidden some of the executable's cases.
    pub is_partial: bool,
}

fn case(suite: &str, name: &str) -> ListedCase {
    let is_disabled = |part: &str| part.split('/').any(|word| word.starts_with("DISABLED_"));
    ListedCase { name: [suite, name].join(".").into(), disabled: is_disabled(suite) || is_disabled(name) }
}

pub(super) fn from_xml(files: &Files) -> io::Result<Option<Listing>> {
    let (mut cases, mut suite, mut total) = (Vec::new(), String::new(), None);
    let whole = GrowingXml::read_whole(files.report(), "testsuites", |node| match node {
        Node::Open(tag) if tag.name == "testsuites" => {
            total = tag.get("tests").and_then(|count| count.parse().ok())
        }
        Node::Open(tag) if tag.name == "testsuite" => suite = tag.get("name").unwrap_or_default().into(),
        Node::Open(tag) if tag.name == "testcase" => {
            cases.push(case(&suite, &tag.get("name").unwrap_or_default()))
        }
        _ => {}
    })?;
    Ok(whole.then(|| Listing { is_partial: total != Some(cases.len()), cases }))
}

/// `None` unless the listing is long, and the log holds nothing but names such as macros make.
pub(super) fn from_console(log: &Path) -> io::Result<Option<Listing>> {
    let (mut cases, mut suite, mut is_pure) = (Vec::new(), String::new(), true);
    let is_name = |text: &str| {
        !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_/".contains(&byte))
    };
    log::for_each_line(log, |line| {
        let line = String::from_utf8_lossy(line);
        let line = line.split_once("  # ").map_or(&*line, |(name, _parameter)| name);
        match (line.strip_prefix("  "), line.strip_suffix('.')) {
            _ if !is_pure
                || line.is_empty()
                || suite.is_empty() && line.starts_with("Running main() from ") => {}
            (Some(name), _) if is_name(name) && !suite.is_empty() => cases.push(case(&suite, name)),
            (_, Some(name)) if is_name(name) => suite = name.to_owned(),
            _ => is_pure = false,
        }
    })?;
    Ok((is_pure && cases.len() >= LONG).then_some(Listing { cases, is_partial: false }))
}
