//! At install time: writes the relocatable CTest files, and the script that copies what they name.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use askama::Template;

use super::{
    JOB_FILE, Job,
    mirror::{Mirror, Piece},
};
use crate::{
    buildtree::{self, DerivedTree, TEST_FILE, Test, Tree, settings},
    generate::{
        ctest_files::SummaryHook,
        gpus::{self, GpuRequests},
        plan::{EVERY_ENTRY, SHIM},
        quote::{filters, slashed},
        write_if_changed,
    },
    journal::{INSTALLED_ROOT, TREE_RESULTS},
    model::GpuNeed,
};

/// Its words and values are already CMake arguments.
struct RelocatedTest {
    name: String,
    command: Vec<String>,
    properties: Vec<(String, String)>,
}

#[derive(Template)]
#[template(path = "install/CTestTestfile.cmake", escape = "none")]
struct TestFile {
    tests: Vec<RelocatedTest>,
}

#[derive(Template)]
#[template(path = "install/root.cmake", escape = "none")]
struct Root<'a> {
    shim: &'a str,
}

struct InstalledFile {
    source: String,
    directory: PathBuf,
    name: String,
    kind: &'static str,
}

#[derive(Template)]
#[template(path = "install/files.cmake", escape = "none")]
struct Files {
    directories: Vec<PathBuf>,
    files: Vec<InstalledFile>,
}

pub fn stage(directory: &Path, config: &str) -> Result<()> {
    let read = |name: &str| {
        fs::read_to_string(directory.join(name))
            .with_context(|| format!("cannot read {name}; configure again"))
    };
    let job: Job = serde_json::from_str(&read(JOB_FILE)?)?;
    let tree = Tree::open(&job.tests, Some(config))?;
    let built_as =
        tree.config.as_deref().filter(|_| tree.is_multi_config()).or(tree.cached("CMAKE_BUILD_TYPE"));
    let needed = read(&format!("needed-{}.txt", built_as.unwrap_or_default().to_lowercase()))?;

    let mut mirror = Mirror::new(&job);
    for path in &job.data {
        ensure!(path.exists(), "DATA names {}, which does not exist; build or correct it", path.display());
    }
    job.data
        .iter()
        .map(PathBuf::as_path)
        .chain(needed.lines().map(Path::new))
        .try_for_each(|path| mirror.add(path))?;
    let tests = DerivedTree::new(&tree, std::slice::from_ref(&job.tests)).tests()?;
    check_fixtures(&tests, &job.build_root, config)?;
    let needs: Vec<_> = tests.iter().filter_map(|test| Some((&*test.name, gpus_of(test)?))).collect();
    let tests = tests.iter().map(|test| relocate(test, &mut mirror)).collect::<Result<_>>()?;
    if let Some(file) = needed.lines().find(|file| !file.is_empty() && !Path::new(file).exists()) {
        bail!("cannot install {file}: it is not built; build hip-tests-all first");
    }

    let hook = SummaryHook {
        shim: &below("hth_root", SHIM),
        results: &below("hth_root", TREE_RESULTS),
        root: Some(INSTALLED_ROOT),
    };
    let slots = gpus::slots(needs.iter().map(|&(_, need)| need));
    let requests = GpuRequests { shim: hook.shim, results: hook.results, slots, needs };
    for (name, text) in [
        (TEST_FILE, TestFile { tests }.render()? + &requests.render()?),
        ("CTestCustom.cmake", hook.render()?),
        (INSTALLED_ROOT, Root { shim: SHIM }.render()?),
    ] {
        let path = directory.join("staged").join(name);
        write_if_changed(&path, &text)?;
        mirror.files.insert(name.into(), path);
    }
    let file = |(place, source): (PathBuf, PathBuf)| InstalledFile {
        kind: if which::which(&source).is_ok() { "PROGRAM" } else { "FILE" },
        source: slashed(source),
        directory: place.parent().unwrap_or(&place).into(),
        name: slashed(place.file_name().unwrap_or_default()),
    };
    let files = Files {
        directories: Vec::from_iter(mirror.directories),
        files: mirror.files.into_iter().map(file).collect(),
    };
    write_if_changed(&directory.join("files.cmake"), &files.render()?)
}

/// CTest runs a test without a fixture that it cannot find.
fn check_fixtures(tests: &[Test], build_root: &Path, config: &str) -> Result<()> {
    let required: HashSet<_> = tests.iter().flat_map(|test| test.list("FIXTURES_REQUIRED")).collect();
    let installed: HashSet<_> = tests.iter().map(|test| &test.name).collect();
    let all = if required.is_empty() { Vec::new() } else { buildtree::tests_of(build_root, Some(config))? };
    let mut others = all.iter().filter(|test| !installed.contains(&test.name));
    match others.find(|test| test.serves().any(|fixture| required.contains(fixture))) {
        Some(test) => bail!(
            "the tests to install need the fixture {}, which is outside their directory; call hip_test_install further up",
            test.name
        ),
        None => Ok(()),
    }
}

fn relocate(test: &Test, mirror: &mut Mirror) -> Result<RelocatedTest> {
    let is_ours = test.labels().any(|label| label == EVERY_ENTRY);
    let own_command = if is_ours { test.command.splitn(2, |word| word == "--").last() } else { None };
    let own_command = own_command.unwrap_or(&test.command);
    let is_built =
        |program: &String| Path::new(program).exists() || mirror.place(Path::new(program)).is_none();
    ensure!(
        own_command.first().is_some_and(is_built),
        "cannot install the test {}: its executable is not built; build hip-tests-all first",
        test.name
    );
    for word in own_command.iter().map(|word| word.rsplit('=').next().unwrap_or_default()) {
        let relative = test.directory().join(word);
        if Path::new(word).is_relative() && relative.exists() {
            mirror.add(&relative)?;
        }
    }
    let mut argument = |word: &str| Ok::<_, anyhow::Error>(quoted("hth_root", &mirror.relocate(word)?));
    let command = test.command.iter().map(|word| argument(word)).collect::<Result<_>>()?;
    let mut properties = Vec::new();
    // What CTest says of that depends on the GPUs of the machine that installs.
    for (name, value) in
        test.properties.iter().filter(|(name, _)| *name != "RESOURCE_GROUPS" || gpus_of(test).is_none())
    {
        properties.push((name.clone(), argument(&settings(value).join(";"))?));
    }
    Ok(RelocatedTest { name: test.name.clone(), command, properties })
}

fn gpus_of(test: &Test) -> Option<GpuNeed> {
    test.option("--gpus").filter(|_| test.labels().any(|label| label == EVERY_ENTRY))?.parse().ok()
}

/// One quoted CMake argument, whose paths start at the variable `root`.
fn quoted(root: &str, pieces: &[Piece]) -> String {
    let escape = |text: &str| {
        let escaped = ['\\', '"', '$', '@']
            .iter()
            .fold(text.to_owned(), |text, &mark| text.replace(mark, &format!("\\{mark}")));
        escaped.replace('\r', r"\r")
    };
    let piece = |piece: &Piece| match piece {
        Piece::Text(text) => escape(text),
        Piece::Path(path) => {
            format!("${{{root}}}/{}", escape(&slashed(path))).trim_end_matches('/').to_owned()
        }
    };
    format!("\"{}\"", pieces.iter().map(piece).collect::<String>())
}

fn below(root: &str, path: impl AsRef<Path>) -> String {
    quoted(root, &[Piece::Path(path.as_ref().into())])
}
