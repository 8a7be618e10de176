//! Builds what a run needs, and no more when the selection is narrow.

use std::{
    collections::{BTreeSet, HashMap},
    fs::{self, File},
    io::{self, BufRead, BufReader, Write},
    process::Command,
    time::SystemTime,
};

use anyhow::{Context, Result};

use super::{
    catalog::{Catalog, Listed},
    conclusion::record_fault,
    console::Console,
    explorer::SEPARATOR,
    per_case::{Recogniser, Shape},
    selection::Selection,
};
use crate::{
    buildtree::{self, Artifacts, Builder, NEEDS_FILE, Tree},
    config::Profile,
    framework::log::Tail,
    journal::{self, RunDir},
    model::{EntryError, Evidence},
};

const LOG: &str = "build.log";

pub struct Build<'a> {
    pub builder: Builder<'a>,
    pub selection: &'a Selection,
    pub console: &'a Console,
    pub run: &'a RunDir,
    pub jobs: usize,
    pub keep_going: bool,
}

/// The entries that must not run because their executables are stale, by position.
pub type Broken = HashMap<usize, Evidence>;

/// The targets of our own entries, by name.
type Declared = HashMap<String, Vec<String>>;

pub enum Built<'a> {
    Ready(Box<Catalog<'a>>, Broken),
    Failed(Evidence),
}

impl Build<'_> {
    pub fn run<'t>(&self, tree: &'t Tree, profile: &'t Profile) -> Result<Built<'t>> {
        if let Some(command) = self.builder.regenerate()?
            && let Some(failure) = self.attempt(command, "CMake cannot regenerate the tree")?
        {
            return Ok(Built::Failed(failure));
        }
        let artifacts = self.builder.artifacts()?;
        let declared = tree.build_root.iter().map(|root| journal::read_json(&root.join(NEEDS_FILE))).next();
        let declared: Declared = declared.transpose()?.flatten().unwrap_or_default();
        let mut catalog = Catalog::read(tree, profile)?;
        self.selection.place.check_components(&catalog)?;
        let (mut tried, mut failures) = (BTreeSet::new(), HashMap::new());
        // Building reveals discovered tests, which may need more targets.
        loop {
            let needs = self.needs(&catalog, &artifacts, &declared)?;
            let wanted = needs.iter().flat_map(|(_, targets)| targets).copied();
            let new: Vec<_> = wanted.filter(|&target| tried.insert(target)).collect();
            if new.is_empty() {
                // `all` comes last, and counts against only the entries that have no other target.
                let blame = |targets: &[&str]| {
                    let own =
                        targets.strip_suffix(&[self.builder.default_target()]).filter(|own| !own.is_empty());
                    own.unwrap_or(targets).iter().find_map(|target| failures.get(target)).cloned()
                };
                let broken: Broken = needs
                    .iter()
                    .filter_map(|(position, targets)| Some((*position, blame(targets)?)))
                    .collect();
                if broken.is_empty()
                    && let Some(failure) = failures.into_values().next()
                {
                    record_fault(self.run, EntryError::red(failure))?;
                }
                return Ok(Built::Ready(Box::new(catalog), broken));
            }
            let before = modification_times(&artifacts, &new);
            if let Some(failure) = self.build(&new)? {
                if !self.keep_going {
                    return Ok(Built::Failed(failure));
                }
                self.blame(&new, failure, &mut failures)?;
            }
            let had_gaps =
                needs.iter().any(|&(position, _)| catalog.entries[position].test.command.is_empty());
            if had_gaps || before != modification_times(&artifacts, &new) {
                catalog = Catalog::read(tree, profile)?;
            }
        }
    }

    /// The entries whose targets must be current before the selection is final.
    fn candidates(&self, catalog: &Catalog) -> Vec<usize> {
        let mut positions = self.selection.choose(catalog);
        let (place, recogniser) = (&self.selection.place, Recogniser::default());
        let is_placed = |entry: &Listed| {
            let component = entry.identity.component.as_ref().and_then(|name| catalog.component(name));
            component.map_or(!place.names_components(), |component| place.holds(component))
        };
        // A placeholder has neither the names nor the labels of the tests that it stands for, and a
        // stale executable may lack the very case that is asked for.
        let is_empty = positions.is_empty();
        let may_reveal = |entry: &Listed| {
            entry.test.unbuilt_target().is_some()
                || is_empty && matches!(recogniser.shape(entry), Shape::OneCase(..))
        };
        let entries = catalog.entries.iter().enumerate();
        positions
            .extend(entries.filter(|(_, entry)| is_placed(entry) && may_reveal(entry)).map(|(at, _)| at));
        catalog.with_fixtures(&positions)
    }

    /// The targets of each entry that the run may start.
    fn needs<'f>(
        &self,
        catalog: &Catalog,
        artifacts: &'f Artifacts,
        declared: &Declared,
    ) -> Result<Vec<(usize, Vec<&'f str>)>> {
        let mut positions = self.candidates(catalog);
        let is_whole = positions.len() == catalog.entries.len();
        positions.retain(|&position| !catalog.entries[position].test.has("DISABLED"));
        let has_gaps = positions.iter().any(|&position| catalog.entries[position].test.command.is_empty());
        let missing: HashMap<_, _> =
            if has_gaps { catalog.derived().missing_executables()? } else { Vec::new() }
                .into_iter()
                .collect();
        let needs = positions.into_iter().map(|position| {
            let entry = &catalog.entries[position];
            if let Some(names) = declared_for(entry, declared) {
                return (position, names.iter().filter_map(|name| artifacts.target(name)).collect());
            }
            let mut targets = targets_of(entry, missing.get(&position), artifacts);
            // A script may use anything, and a test may load a plugin that it does not name.
            if targets.is_empty() || is_whole {
                targets.push(self.builder.default_target());
            }
            (position, targets)
        });
        Ok(needs.collect())
    }

    /// Halves a failed set of targets until each failure has its own.
    fn blame<'f>(
        &self,
        targets: &[&'f str],
        failure: Evidence,
        failures: &mut HashMap<&'f str, Evidence>,
    ) -> Result<()> {
        if let [target] = targets {
            failures.insert(target, failure);
            return Ok(());
        }
        let halves = targets.split_at(targets.len() / 2);
        for half in [halves.0, halves.1] {
            if let Some(failure) = self.build(half)? {
                self.blame(half, failure, failures)?;
            }
        }
        Ok(())
    }

    fn build(&self, targets: &[&str]) -> Result<Option<Evidence>> {
        // Few enough for the shortest limit on a command line, which is Windows'.
        const MOST_AT_ONCE: usize = 300;
        let fault = match targets {
            [target] => format!("the target {target} does not build"),
            _ => "the build failed; --keep-going runs what does build".to_owned(),
        };
        for some in targets.chunks(MOST_AT_ONCE) {
            if let Some(failure) = self.attempt(self.builder.build(some, self.jobs), &fault)? {
                return Ok(Some(failure));
            }
        }
        Ok(None)
    }

    fn attempt(&self, command: Command, fault: &str) -> Result<Option<Evidence>> {
        let path = self.run.path().join(LOG);
        let cannot_write = || format!("cannot write {}", path.display());
        let file = File::options().create(true).append(true).open(&path).with_context(cannot_write)?;
        let (mut log, mut tail) = (io::LineWriter::new(file), Tail::default());
        let (mut child, output) = buildtree::start(command)?;
        for line in BufReader::new(output).split(b'\n') {
            let line = String::from_utf8_lossy(&line?).into_owned();
            writeln!(log, "{line}").with_context(cannot_write)?;
            self.console.building(&line);
            tail.push_line(&line);
        }
        let failure = Evidence { output: tail.text(), log: Some(LOG.into()), ..Evidence::saying(fault) };
        Ok((!child.wait()?.success()).then_some(failure))
    }
}

/// An entry for one case has the targets of the entry that it was split from.
fn declared_for<'d>(entry: &Listed, declared: &'d Declared) -> Option<&'d Vec<String>> {
    let name = Some(&entry.identity.name).filter(|_| entry.is_ours)?;
    declared.get(name).or_else(|| name.match_indices(SEPARATOR).find_map(|(at, _)| declared.get(&name[..at])))
}

fn targets_of<'f>(entry: &Listed, missing: Option<&String>, artifacts: &'f Artifacts) -> Vec<&'f str> {
    let missing = missing.map(String::as_str);
    let files = entry.mentions().chain(missing).filter_map(|file| artifacts.maker(file));
    let mut targets: Vec<_> = files.collect();
    if targets.is_empty() {
        let names = [entry.test.unbuilt_target(), missing];
        targets.extend(names.into_iter().flatten().find_map(|name| artifacts.target(name)));
    }
    targets
}

fn modification_times(artifacts: &Artifacts, targets: &[&str]) -> Vec<Option<SystemTime>> {
    let files = targets.iter().flat_map(|target| artifacts.files(target));
    files.map(|file| fs::metadata(file).and_then(|metadata| metadata.modified()).ok()).collect()
}
