//! Lists a very large tree in linear time. For each property that it sets, CTest searches all its
//! tests. Discovered tests are nearly all set up alike, so it is asked about one of each kind.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use foldhash::{HashMap, HashMapExt};
use indexmap::IndexMap;

use super::{DerivedTree, Originals, Test, tree::TEST_FILE};

/// About 15,000 discovered tests. Below that, asking twice costs more than it saves.
const LARGE_BYTES: u64 = 4 << 20;

pub(super) fn is_large(roots: &[PathBuf]) -> bool {
    roots.iter().map(|root| script_bytes(root)).sum::<u64>() > LARGE_BYTES
}

fn script_bytes(directory: &Path) -> u64 {
    let bytes = |child: fs::DirEntry| match child.path() {
        path if child.file_type().ok()?.is_dir() => {
            path.join(TEST_FILE).exists().then(|| script_bytes(&path))
        }
        path if path.extension()? == "cmake" => Some(child.metadata().ok()?.len()),
        _ => None,
    };
    fs::read_dir(directory).into_iter().flatten().flatten().filter_map(bytes).sum()
}

pub(super) fn tests(derived: &DerivedTree) -> Result<Vec<Test>> {
    let with = |originals| DerivedTree { originals, ..DerivedTree::new(derived.tree, derived.roots) };
    let log = tempfile::NamedTempFile::new().context("cannot make a temporary file")?;
    with(Originals::Logged(log.path())).query(&["--show-only"])?;
    let log = fs::read(&log)?;
    let models = models(&log).unwrap_or_default();
    let tests = with(Originals::WithoutProperties(models.keys().copied().collect())).ask_for_tests()?;
    completed(tests, &models).map_or_else(|| derived.ask_for_tests(), Ok)
}

/// Gives each test the properties of its model. `None` if the list is not as the log promised.
fn completed(mut tests: Vec<Test>, models: &HashMap<&str, Model>) -> Option<Vec<Test>> {
    let mut positions = HashMap::new();
    for (at, test) in tests.iter().enumerate() {
        positions.entry(test.name.clone()).and_modify(|unique| *unique = None).or_insert(Some(at));
    }
    for (&name, &Model { name: model, sets_directory }) in models {
        // `CTestCustom.cmake` may ignore it.
        let Some(at) = positions.get(name) else { continue };
        let (at, model) = ((*at)?, (*positions.get(model)?)?);
        // CTest seeks a relative executable in the working directory, which was withheld.
        if tests[at].command.first() != tests[model].command.first() {
            return None;
        }
        // Two directories may include one file.
        if !sets_directory && tests[at].directory() != tests[model].directory() {
            return None;
        }
        tests[at].properties = tests[model].properties.clone();
    }
    Some(tests)
}

/// An earlier test that was set up by equal calls.
struct Model<'a> {
    name: &'a str,
    sets_directory: bool,
}

/// A call that names a test, less the name.
#[derive(PartialEq, Eq, Hash)]
struct Call<'a> {
    /// They label the tests that work in their directory at that moment.
    directory_calls_before: usize,
    action: Action<'a>,
}

impl Call<'_> {
    fn sets_directory(&self) -> bool {
        matches!(self.action, Action::Sets { property: b"WORKING_DIRECTORY", .. })
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Action<'a> {
    Adds { executable: &'a [u8], file: &'a [u8] },
    Sets { property: &'a [u8], value: &'a [u8] },
}

/// By the names of the tests that have one. `None` if the log cannot be split, as when an argument
/// holds one of its separators.
fn models(log: &[u8]) -> Option<HashMap<&str, Model<'_>>> {
    let (mut histories, mut directory_calls_before) = (IndexMap::<_, Vec<_>>::new(), 0);
    for record in log.strip_suffix(b"\x1e")?.split(|&byte| byte == 0x1e) {
        let mut note =
            |name, action| histories.entry(name).or_default().push(Call { directory_calls_before, action });
        match record.split(|&byte| byte == 0x1f).collect::<Vec<_>>()[..] {
            [b"add", name, executable, file] => note(name, Action::Adds { executable, file }),
            [b"set", count, ref words @ ..] if count == words.len().to_string().as_bytes() => {
                let (names, settings) = words.split_at(words.iter().position(|word| word == b"PROPERTIES")?);
                // `DEF_SOURCE_LINE` differs for each test, and decides nothing.
                for pair in settings[1..].chunks_exact(2).filter(|pair| pair[0] != b"DEF_SOURCE_LINE") {
                    names
                        .iter()
                        .for_each(|name| note(*name, Action::Sets { property: pair[0], value: pair[1] }));
                }
            }
            [b"directory"] => directory_calls_before += 1,
            _ => return None,
        }
    }
    let mut firsts = HashMap::new();
    let alike =
        histories.iter().filter(|(_, calls)| decide_all_properties(calls)).filter_map(|(name, calls)| {
            let name = str::from_utf8(name).ok()?;
            Some((
                name,
                Model {
                    name: firsts.entry(calls).or_insert(name),
                    sets_directory: calls.iter().any(Call::sets_directory),
                },
            ))
        });
    Some(alike.filter(|(name, model)| *name != model.name).collect())
}

/// Whether two tests with these calls must have equal properties, whatever their names.
fn decide_all_properties(calls: &[Call]) -> bool {
    let [added @ Call { action: Action::Adds { .. }, .. }, later @ ..] = calls else { return false };
    // A namesake; or a fixture, on whose name CTest makes other tests depend.
    let is_unique = |call: &Call| {
        matches!(
            call.action,
            Action::Adds { .. } | Action::Sets { property: b"FIXTURES_SETUP" | b"FIXTURES_CLEANUP", .. }
        )
    };
    let first_move = later.iter().find(|call| call.sets_directory());
    !later.iter().any(is_unique)
        && first_move.is_none_or(|call| call.directory_calls_before == added.directory_calls_before)
}
