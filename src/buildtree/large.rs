//! Lists a very large tree in linear time. For each property that it sets, CTest searches all its
//! tests. Discovered tests are nearly all set up alike, so it is asked about one of each kind.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use super::{DerivedTree, Test, tree::TEST_FILE};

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
    let log = tempfile::NamedTempFile::new().context("cannot make a temporary file")?;
    let with_properties_of = |names, withheld_log| {
        let narrowed = DerivedTree::new(derived.tree, derived.roots);
        DerivedTree { properties_only_of: Some(names), withheld_log, ..narrowed }.ask_for_tests()
    };
    let bare = with_properties_of(Vec::new(), Some(log.path()))?;
    let models = models(&bare, &String::from_utf8_lossy(&fs::read(&log)?));
    let own = bare.iter().enumerate().filter(|&(at, _)| models[at] == at);
    let mut tests = with_properties_of(own.map(|(_, test)| test.name.as_str()).collect(), None)?;
    if !tests.iter().map(|test| &test.name).eq(bare.iter().map(|test| &test.name)) {
        return derived.ask_for_tests(); // its scripts give other tests each time
    }
    for (at, model) in models.into_iter().enumerate() {
        tests[at].properties = tests[model].properties.clone();
    }
    Ok(tests)
}

/// For each test, the position of the first that was given the same properties.
fn models(tests: &[Test], log: &str) -> Vec<usize> {
    let mut given = HashMap::<_, Vec<_>>::new();
    for (name, call) in log.split('\x1e').filter_map(|record| record.split_once('\x1f')) {
        let words: Vec<_> = call.strip_prefix(name).unwrap_or(call).split(';').collect();
        // It differs for each test, and decides nothing.
        let decisive = words.windows(2).filter(|pair| pair[0] != "DEF_SOURCE_LINE");
        given.entry(name).or_default().extend(decisive.map(|pair| pair[1]));
    }
    let mut namesakes = HashMap::<_, usize>::new();
    tests.iter().for_each(|test| *namesakes.entry(&test.name).or_default() += 1);

    let mut firsts = HashMap::new();
    let model = |(at, test): (usize, &Test)| {
        let words = given.get(test.name.as_str()).map_or(&[][..], Vec::as_slice);
        // CTest makes other tests depend on each fixture by its name.
        let is_fixture = words.iter().any(|word| ["FIXTURES_SETUP", "FIXTURES_CLEANUP"].contains(word));
        match is_fixture || namesakes[&test.name] > 1 {
            true => at,
            false => *firsts.entry((words, test.properties.clone())).or_insert(at),
        }
    };
    tests.iter().enumerate().map(model).collect()
}
