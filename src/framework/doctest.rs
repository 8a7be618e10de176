use std::ffi::OsString;

use anyhow::Result;

use super::{
    Files, Framework, Launch, ListedCase, RunToEnd, Selection, option_with_path,
    skip_marker::Convention,
    words,
    xml::{GrowingXml, Node},
    xml_report::XmlReport,
};

/// Names go on the command line, which holds 32 KiB on Windows. Paths and our options need the rest.
const MOST_ARGUMENT_BYTES: usize = 24_000;

pub(super) struct Doctest {
    args: Vec<OsString>,
    /// For each listed case, its number for `--first` and `--last`, which pass over disabled ones.
    numbers: Vec<usize>,
}

/// doctest takes each option with one or two dashes, and with or without `dt-`.
fn is_option(arg: &OsString, names: &[&str]) -> bool {
    let text = arg.to_string_lossy();
    let name = text.trim_start_matches('-').trim_start_matches("dt-").split('=').next().unwrap_or_default();
    text.starts_with('-') && names.contains(&name)
}

impl Doctest {
    pub fn new(mut args: Vec<OsString>) -> Self {
        args.retain(|arg| {
            !is_option(arg, &["r", "reporters", "o", "out", "q", "quiet", "aa", "abort-after"])
        });
        Self { args, numbers: Vec::new() }
    }

    fn has(&self, names: &[&str]) -> bool {
        self.args.iter().any(|arg| is_option(arg, names))
    }

    /// Its arguments or its `main` may ask for that, and a report opens with the options in force.
    fn runs_skipped(&self, files: &Files, run: &mut RunToEnd) -> Result<bool> {
        std::fs::remove_file(files.report())?;
        run(self.args.iter().cloned().chain(words(["--dt-count"])).chain(report_to(files)).collect())?;
        let mut is_set = false;
        GrowingXml::read_whole(files.report(), "doctest", |node| {
            is_set |= matches!(node, Node::Open(tag) if tag.name == "Options" && tag.is("no_skip", "true"));
        })?;
        Ok(is_set)
    }

    /// How many of the first positions are one range of numbers.
    fn consecutive(&self, positions: &[usize]) -> usize {
        positions.chunk_by(|&a, &b| self.numbers[a] + 1 == self.numbers[b]).next().map_or(0, <[_]>::len)
    }

    /// With a range of the entry's own, the listing does not start at number 1.
    fn range(&self, positions: &[usize]) -> Option<(usize, usize)> {
        let usable =
            self.consecutive(positions) == positions.len() && !self.has(&["f", "first", "l", "last"]);
        usable.then_some((self.numbers[*positions.first()?], self.numbers[*positions.last()?]))
    }

    fn args_by_name(&self, selection: Selection) -> Vec<OsString> {
        let names: Vec<_> =
            selection.names().map(|name| name.replace('\\', r"\\").replace(',', r"\,")).collect();
        let selecting = ["tc", "test-case", "f", "first", "l", "last"];
        let kept = self.args.iter().filter(|arg| !is_option(arg, &selecting)).cloned();
        kept.chain([format!("--dt-test-case={}", names.join(",")).into()]).collect()
    }
}

fn report_to(files: &Files) -> impl Iterator<Item = OsString> {
    words(["--dt-reporters=xml", "--dt-duration=true"])
        .chain([option_with_path("--dt-out=", &files.report())])
}

impl Framework for Doctest {
    fn list(&mut self, files: &Files, run: &mut RunToEnd) -> Result<Option<Vec<ListedCase>>> {
        let listing = words(["--dt-list-test-cases", "--dt-no-skip=true"]);
        run(self.args.iter().cloned().chain(listing).chain(report_to(files)).collect())?;
        let mut cases = Vec::new();
        let whole = GrowingXml::read_whole(files.report(), "doctest", |node| {
            if let Node::Open(tag) = node
                && tag.name == "TestCase"
            {
                let name = tag.get("name").unwrap_or_default().trim().into();
                cases.push(ListedCase { name, disabled: tag.is("skipped", "true") });
            }
        })?;
        if whole && cases.iter().any(|case| case.disabled) && self.runs_skipped(files, run)? {
            cases.iter_mut().for_each(|case| case.disabled = false);
        }
        let number = |count: &mut usize, case: &ListedCase| {
            *count += usize::from(!case.disabled);
            Some(*count)
        };
        self.numbers = cases.iter().scan(0, number).collect();
        Ok(whole.then_some(cases))
    }

    fn launch(&self, selection: Option<Selection>, files: &Files) -> Result<Launch> {
        let range = selection.and_then(|selection| self.range(selection.positions));
        let mut args = match (selection, range) {
            (Some(selection), None) => self.args_by_name(selection),
            _ => self.args.clone(),
        };
        if let Some((first, last)) = range {
            args.extend([format!("--dt-first={first}").into(), format!("--dt-last={last}").into()]);
        }
        args.push(format!("--dt-no-skipped-summary={}", selection.is_some()).into());
        args.extend(report_to(files));
        let follower = Box::new(XmlReport::new(files, Convention::Token));
        Ok(Launch { args, environment: Vec::new(), follower, runs_namesakes: range.is_none() })
    }

    fn args_to_reproduce(&self, selection: Selection) -> Vec<OsString> {
        self.args_by_name(selection)
    }

    fn capacity(&self, selection: Selection) -> usize {
        let mut bytes: usize = self.args.iter().map(|arg| arg.len() + r#" """#.len()).sum();
        let by_name = selection.names().take_while(|name| {
            // Each of these is escaped for doctest, for the command line, or for both.
            bytes += name.len() + 1 + 3 * name.matches(['\\', ',', '"']).count();
            // On Windows, `argv` is not in UTF-8.
            bytes <= MOST_ARGUMENT_BYTES && (name.is_ascii() || !crate::os::IS_WINDOWS)
        });
        let consecutive = self.consecutive(selection.positions);
        let by_range = self.range(&selection.positions[..consecutive]).map_or(1, |_| consecutive);
        by_name.count().max(by_range)
    }
}
