//! Builds what a run needs, and no more when the selection is narrow.

use std::{
    collections::{BTreeSet, HashMap},
    fs::{self, File},
    io::{self, BufRead, BufReader, Write},
    path::PathBuf,
    process::Command,
    time::SystemTime,
};

use anyhow::{Context, Result};

use super::{
    catalog::{Catalog, Listed},
    console::Console,
    selection::Selection,
};
use crate::{
    buildtree::{self, Artifacts, Builder, Tree},
    config::Profile,
    framework::log::Tail,
    model::Evidence,
};

pub struct Build<'a> {
    pub builder: Builder<'a>,
    pub selection: &'a Selection,
    pub console: &'a Console,
    pub log: PathBuf,
    pub jobs: usize,
    pub keep_going: bool,
}

/// The entries that must not run because their executables are stale, by position.
pub type Broken = HashMap<usize, Evidence>;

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
        let mut catalog = Catalog::read(tree, profile)?;
        self.selection.place.check_components(&catalog)?;
        let (mut tried, mut failures) = (BTreeSet::new(), HashMap::new());
        // Building reveals discovered tests, which may need more targets.
        loop {
            let needs = self.needs(&catalog, &artifacts)?;
            let wanted = needs.iter().flat_map(|(_, targets)| targets).copied();
            let new: Vec<_> = wanted.filter(|&target| tried.insert(target)).collect();
            if new.is_empty() {
                let blame =
                    |targets: &[&str]| targets.iter().find_map(|target| failures.get(target)).cloned();
                let broken =
                    needs.iter().filter_map(|(position, targets)| Some((*position, blame(targets)?)));
                return Ok(Built::Ready(Box::new(catalog), broken.collect()));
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

    /// The targets of each entry that the run may start.
    fn needs<'f>(&self, catalog: &Catalog, artifacts: &'f Artifacts) -> Result<Vec<(usize, Vec<&'f str>)>> {
        let mut positions = self.selection.choose(catalog);
        // A placeholder has neither the names nor the labels of the tests that it stands for.
        positions.extend((0..catalog.entries.len()).filter(|&position| {
            let entry = &catalog.entries[position];
            let component = entry.identity.component.as_ref().and_then(|name| catalog.component(name));
            let place = &self.selection.place;
            entry.test.unbuilt_target().is_some()
                && component.map_or(!place.names_components(), |it| place.holds(it))
        }));
        let mut positions = catalog.with_fixtures(&positions);
        let is_whole = positions.len() == catalog.entries.len();
        positions.retain(|&position| !catalog.entries[position].test.has("DISABLED"));
        let has_gaps = positions.iter().any(|&position| catalog.entries[position].test.command.is_empty());
        let missing: HashMap<_, _> =
            if has_gaps { catalog.derived().missing_executables()? } else { Vec::new() }
                .into_iter()
                .collect();
        let needs = positions.into_iter().map(|position| {
            let entry = &catalog.entries[position];
            let mut targets = targets_of(entry, missing.get(&position), artifacts);
            // A script may use anything, and a test may load a plugin that it does not name.
            if targets.is_empty() || (is_whole && !entry.is_ours && !self.keep_going) {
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
        let cannot_write = || format!("cannot write {}", self.log.display());
        let file = File::options().create(true).append(true).open(&self.log).with_context(cannot_write)?;
        let (mut log, mut tail) = (io::LineWriter::new(file), Tail::default());
        let (mut child, output) = buildtree::start(command)?;
        for line in BufReader::new(output).split(b'\n') {
            let line = String::from_utf8_lossy(&line?).into_owned();
            writeln!(log, "{line}").with_context(cannot_write)?;
            self.console.building(&line);
            tail.push_line(&line);
        }
        let failure =
            Evidence { output: tail.text(), log: Some(self.log.clone()), ..Evidence::saying(fault) };
        Ok((!child.wait()?.success()).then_some(failure))
    }
}

fn targets_of<'f>(entry: &Listed, missing: Option<&String>, artifacts: &'f Artifacts) -> Vec<&'f str> {
    let missing = missing.map(String::as_str);
    let files = entry.mentions().chain(missing).filter_map(|file| artifacts.maker(file));
    let mut targets: Vec<_> = files.collect();
    if targets.is_empty() {
        let own_target = Some(entry.identity.name.as_str()).filter(|_| entry.is_ours);
        let names = [entry.test.unbuilt_target(), missing, own_target];
        targets.extend(names.into_iter().flatten().find_map(|name| artifacts.target(name)));
    }
    targets
}

fn modification_times(artifacts: &Artifacts, targets: &[&str]) -> Vec<Option<SystemTime>> {
    let files = targets.iter().flat_map(|target| artifacts.files(target));
    files.map(|file| fs::metadata(file).and_then(|metadata| metadata.modified()).ok()).collect()
}
