//! What one run remembers for the next: for `--changed` and `--fold`.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    env,
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    LIBRARY_PATH,
    catalog::{Catalog, Listed},
    fold,
    plan::Job,
};
use crate::{
    framework, journal,
    model::{EntryResult, RunResults, Verdict},
    os::{self, Setting},
};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct History {
    /// Entries whose case failed after another in one process and passed alone.
    pub isolated: BTreeSet<String>,
    /// When each entry last ran whole, and a digest of its command and properties then.
    ran: BTreeMap<String, (Stamp, u64)>,
}

/// From [`os::change_stamp`]; a later change gives a greater one.
pub type Stamp = [i64; 2];

const FILE: &str = "entries.json";

impl History {
    /// Without a readable history everything has changed and nothing is isolated, which is safe.
    pub fn read(results: &Path) -> Self {
        journal::read_json(&results.join(FILE)).ok().flatten().unwrap_or_default()
    }

    pub fn write(&self, results: &Path) -> Result<()> {
        journal::replace_json(&results.join(FILE), self)
    }

    /// `started` is `None` for a run that narrowed or altered its entries.
    pub fn learn(&mut self, catalog: &Catalog, jobs: &[Job], results: &RunResults, started: Option<Stamp>) {
        let folded = results.cases().filter(|(entry, _)| entry.identity.name.ends_with(fold::SUFFIX));
        let needs_isolation =
            folded.filter(|(_, case)| case.evidence.as_ref().is_some_and(|it| !it.ran_after.is_empty()));
        self.isolated.extend(needs_isolation.map(|(_, case)| case.name.clone()));

        let Some(started) = started else { return };
        let is_unfinished =
            |entry: &&EntryResult| !entry.errors.is_empty() || entry.counts().any(Verdict::is_unproven);
        let unfinished: HashSet<_> =
            results.entries.iter().filter(is_unfinished).map(|it| &it.identity.name).collect();
        let whole = jobs.iter().filter(|job| job.is_batch || job.picks.is_none());
        let finished = whole.filter(|job| !unfinished.contains(&job.identity.name));
        let finished: Vec<_> = finished.flat_map(|job| &job.positions).copied().collect();
        for position in catalog.with_fixtures(&finished) {
            let entry = &catalog.entries[position];
            self.ran.insert(entry.test.name.clone(), (started, digest(entry)));
        }
    }

    pub fn has_changed(&self, entry: &Listed, inputs: &mut Inputs) -> bool {
        let last = self.ran.get(&entry.test.name).filter(|(_, then)| *then == digest(entry));
        last.is_none_or(|&(started, _)| inputs.newest(entry).is_none_or(|changed| changed > started))
    }
}

fn digest(entry: &Listed) -> u64 {
    let mut hasher = DefaultHasher::new();
    // No file changes when the loader is pointed at another installation.
    static INSTALLATIONS: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
        let named = [LIBRARY_PATH, "ROCM_PATH"].map(|name| env::var_os(name).unwrap_or_default());
        let directories = named.iter().flat_map(env::split_paths).chain(["/opt/rocm".into()]);
        directories.filter_map(|directory| dunce::canonicalize(directory).ok()).collect()
    });
    (&entry.test.command, &entry.test.properties, &*INSTALLATIONS).hash(&mut hasher);
    hasher.finish()
}

/// When the files that entries name, and the libraries that those load, last changed.
#[derive(Default)]
pub struct Inputs(HashMap<(PathBuf, Vec<PathBuf>), Option<Stamp>>);

impl Inputs {
    /// `None` if something is missing, or cannot be known.
    fn newest(&mut self, entry: &Listed) -> Option<Stamp> {
        if has_unknown_inputs(entry) {
            return None;
        }
        let search = library_directories(entry);
        let files =
            entry.mentions().map(|word| entry.test.directory().join(word)).filter(|path| path.is_file());
        let times = files.map(|file| {
            *self.0.entry((file, search.clone())).or_insert_with_key(|(file, search)| {
                let mut command = Command::new(file);
                Setting::Prepend(LIBRARY_PATH.into(), search.clone()).apply(&mut command).ok()?;
                let libraries = os::loader::linked_by(file, &command).found;
                let times: Option<Vec<_>> =
                    libraries.iter().chain([file]).map(|path| os::change_stamp(path).ok()).collect();
                times?.into_iter().max()
            })
        });
        times.collect::<Option<Vec<_>>>()?.into_iter().max()
    }
}

/// Python may import any file, and a directory or a custom target may hold any.
fn has_unknown_inputs(entry: &Listed) -> bool {
    let (test, command) = (&entry.test, entry.own_command());
    // These lead to programs and libraries, which are followed by themselves.
    let is_search_path = |setting: &&str| {
        setting
            .split_once('=')
            .is_some_and(|(name, _)| [LIBRARY_PATH, "PATH", "ROCM_PATH", "HIP_PATH"].contains(&name))
    };
    let settings = test.list("ENVIRONMENT").chain(test.options("--env").filter(|_| entry.is_ours));
    let words = command.iter().map(String::as_str).chain(settings).filter(|word| !is_search_path(word));
    let mut values = words.filter_map(|word| word.rsplit('=').next()).filter(|value| !value.is_empty());
    (0..command.len()).any(|start| framework::python_runner(&command[start..]).is_some())
        || entry.is_ours && matches!(test.option("--framework"), Some("pytest" | "lit"))
        || entry.is_ours && test.options("--depends").any(|file| !Path::new(file).is_absolute())
        || values.any(|value| test.directory().join(value).is_dir())
}

/// Where the entry tells the loader to look.
fn library_directories(entry: &Listed) -> Vec<PathBuf> {
    let words = entry.mentions().chain(entry.test.list("ENVIRONMENT_MODIFICATION"));
    let values = words.filter_map(|word| word.strip_prefix(LIBRARY_PATH)?.strip_prefix('='));
    let rocm =
        entry.test.option("--rocm-path").filter(|_| entry.is_ours).map(|root| Path::new(root).join("lib"));
    rocm.into_iter().chain(values.flat_map(env::split_paths)).collect()
}
