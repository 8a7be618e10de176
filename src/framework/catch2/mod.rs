//! Catch2 v2 and v3, which differ only in how they list.

mod listing;
mod spec;

use std::{
    collections::HashSet,
    ffi::OsString,
    fs, io,
    path::{Path, PathBuf},
    rc::Rc,
};

use anyhow::Result;

use super::{
    Files, Framework, Launch, ListedCase, RunToEnd, Selection, SkipMarker, detect, log,
    prefixes::Prefixes,
    skip_marker::{self, Convention},
    words,
    xml_report::XmlReport,
};
use crate::model::Expectations;

/// Catch2 tries every pattern on every case.
const MOST_PATTERNS: usize = 256;

pub(super) struct Catch2 {
    executable: PathBuf,
    own_args: Vec<OsString>,
    /// The specs of `--tags` and of a category.
    further: Vec<String>,
    /// Until the listing, `specs` is only a guess.
    needs_listing: bool,
    options: Vec<OsString>,
    /// The entry's own selection. It shapes the listing, and then gives way to ours.
    specs: Vec<OsString>,
    prefixes: Option<Prefixes>,
    listed: usize,
}

impl Catch2 {
    pub fn new(own_args: Vec<OsString>, expectations: &Expectations, executable: &Path) -> Result<Self> {
        let further: Vec<_> = expectations.tags.iter().chain(&expectations.category_spec).cloned().collect();
        let mut is_in_doubt = false;
        let (options, own) = spec::split_args(&own_args, |_| {
            is_in_doubt = true;
            Ok(false)
        })?;
        let specs = spec::narrowed(own.clone(), &further, true)?;
        let needs_listing =
            is_in_doubt && !specs.is_empty() || specs != spec::narrowed(own, &further, false)?;
        let executable = executable.to_owned();
        Ok(Self { executable, own_args, further, needs_listing, options, specs, prefixes: None, listed: 0 })
    }

    fn is_v2(&self, files: &Files, run: &mut RunToEnd) -> Result<bool> {
        let help =
            [("list all/matching test cases names only", true), ("list all/matching test cases", false)];
        if let Some(is_v2) = detect::first_present(&self.executable, &help) {
            return Ok(is_v2);
        }
        run(self.options.iter().cloned().chain(words(["--libidentify"])).collect())?;
        let mut is_v2 = false;
        log::for_each_line(&files.log, |line| {
            is_v2 |=
                line.strip_prefix(b"version:").is_some_and(|version| version.trim_ascii().starts_with(b"2."));
        })?;
        Ok(is_v2)
    }

    /// From v3.9 the default order is random.
    fn args(&self, specs: &[OsString], attempt: u32) -> Vec<OsString> {
        let order = match attempt {
            0 => vec!["--order".into(), "decl".into()],
            seed => vec!["--order".into(), "rand".into(), "--rng-seed".into(), seed.to_string().into()],
        };
        [&self.options, specs, &order].concat()
    }

    /// Whether the entry's own selection gives exactly these cases, and saves naming very many.
    fn is_own_selection(&self, selection: Selection) -> bool {
        let is_whole = selection.positions.len() == self.listed && selection.attempt == 0;
        is_whole && !self.specs.is_empty() && self.listed > MOST_PATTERNS
    }

    fn patterns(&self, selection: Selection) -> Vec<String> {
        match &self.prefixes {
            Some(prefixes) if selection.positions.len() > 16 => {
                prefixes.cover(selection.positions).iter().map(spec::for_group).collect()
            }
            _ => selection.names().map(spec::exactly).collect(),
        }
    }
}

impl Framework for Catch2 {
    fn list(&mut self, files: &Files, run: &mut RunToEnd) -> Result<Option<Vec<ListedCase>>> {
        let is_v2 = self.is_v2(files, run)?;
        let list = if is_v2 { listing::of_v2 } else { listing::of_v3 };
        let (options, own) = spec::split_args(&self.own_args, |options| {
            // The added alternative selects nothing, but `main` may have a spec of its own.
            let mut probe = |dropped: usize, more: &[OsString]| {
                list([&options[..options.len() - dropped], more].concat(), files, run)
            };
            let nothing = [",[hth-no-such-tag]".into()];
            let selected = probe(0, &nothing)?.filter(|names| !names.is_empty());
            // A value may change the selection too, but its option is refused without it.
            Ok(selected.is_some() && selected != probe(2, &nothing)? && probe(1, &[])?.is_some())
        })?;
        (self.options, self.specs) = (options, spec::narrowed(own, &self.further, is_v2)?);
        let Some(names) = list(self.args(&self.specs, 0), files, run)? else { return Ok(None) };
        self.listed = names.len();
        if self.specs.is_empty() {
            self.prefixes = Some(Prefixes::new(folded(&names)));
        } else if names.len() > MOST_PATTERNS
            && let Some(all) = list(self.args(&[], 0), files, run)?
        {
            // Prefixes must keep clear of the cases that the entry's own selection leaves out, and
            // cannot reach the hidden ones that it lets in.
            let known: HashSet<_> = folded(&all).collect();
            let reachable = folded(&names).all(|name| known.contains(&name));
            self.prefixes = reachable.then(|| Prefixes::among(folded(&names), folded(&all)));
        }
        Ok(Some(names.iter().map(|name| ListedCase { name: name.trim().into(), disabled: false }).collect()))
    }

    fn needs_listing(&self) -> bool {
        self.needs_listing
    }

    fn banner(&self, files: &Files) -> io::Result<Vec<SkipMarker>> {
        skip_marker::sentences_in_log(&files.log)
    }

    fn launch(&self, selection: Option<Selection>, files: &Files) -> Result<Launch> {
        let mut args = match selection.filter(|selection| !self.is_own_selection(*selection)) {
            None => self.args(&self.specs, 0),
            Some(selection) => {
                fs::write(files.selection(), self.patterns(selection).join("\n"))?;
                self.args(&["--input-file".into(), files.selection().into()], selection.attempt)
            }
        };
        args.extend(
            words(["--durations", "yes", "--reporter", "xml", "--out"]).chain([files.report().into()]),
        );
        let follower = Box::new(XmlReport::new(files, Convention::TokenOrSentence));
        Ok(Launch { args, environment: Vec::new(), follower, runs_namesakes: true })
    }

    fn args_to_reproduce(&self, selection: Selection) -> Vec<OsString> {
        self.args(&[self.patterns(selection).join(",").into()], selection.attempt)
    }

    fn capacity(&self, selection: Selection) -> usize {
        selection.longest_start(|start| {
            self.is_own_selection(start) || self.patterns(start).len() <= MOST_PATTERNS
        })
    }
}

/// As Catch2 compares them.
fn folded(names: &[String]) -> impl Iterator<Item = Rc<str>> + Clone {
    names.iter().map(|name| name.trim().to_ascii_lowercase().into())
}
