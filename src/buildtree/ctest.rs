use std::{
    fs,
    io::Read,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use askama::Template;
use serde_json::Value;

use super::{Test, Tree, large, start, test::settings, tree::TEST_FILE};
use crate::model::cmake_quoted;

/// A test of ours, placed before the tree's own. If it has the name of one of those, CTest gives
/// it that one's properties too.
#[derive(Clone)]
pub struct AddedTest {
    pub name: String,
    pub command: Vec<String>,
    pub properties: Vec<(String, Value)>,
}

/// A directory of ours from which CTest reads the user's test files. Every property then keeps its
/// meaning, and CTest writes nothing into the tree.
#[derive(Template)]
#[template(path = "derived/CTestTestfile.cmake", escape = "none")]
pub struct DerivedTree<'a> {
    pub tree: &'a Tree,
    pub roots: &'a [PathBuf],
    /// Numbered from 1; the tree's own tests follow.
    pub added: Vec<AddedTest>,
    /// A test's name, a property and its value, set after the tree's own.
    pub overrides: Vec<(&'a str, &'static str, String)>,
    pub originals: Originals<'a>,
    /// For a tree that names none of its own.
    pub resource_file: Option<PathBuf>,
}

/// What CTest learns of the tree's own tests. It takes quadratic time to read their properties.
pub enum Originals<'a> {
    Whole,
    Dropped,
    /// A call that sets the properties of just one of these is withheld. So a name that CTest has
    /// garbled in its list costs only time.
    WithoutProperties(Vec<&'a str>),
    /// The calls that define them go to this file instead.
    Logged(&'a Path),
}

#[derive(Template)]
#[template(path = "derived/CTestCustom.cmake", escape = "none")]
struct Customisation<'a> {
    tree: &'a Tree,
    runs_hooks: bool,
}

pub fn tests_of(directory: &Path, config: Option<&str>) -> Result<Vec<Test>> {
    let tree = Tree::open(directory, config)?;
    DerivedTree::new(&tree, &tree.test_roots()).tests()
}

fn quoted_path(path: &Path) -> String {
    cmake_quoted(&path.to_string_lossy())
}

impl<'a> DerivedTree<'a> {
    pub fn new(tree: &'a Tree, roots: &'a [PathBuf]) -> Self {
        Self {
            tree,
            roots,
            added: Vec::new(),
            overrides: Vec::new(),
            originals: Originals::Whole,
            resource_file: None,
        }
    }

    /// The tests, in the order in which CTest numbers them.
    pub fn tests(&self) -> Result<Vec<Test>> {
        if self.is_large() { large::tests(self) } else { self.ask_for_tests() }
    }

    pub fn is_large(&self) -> bool {
        large::is_large(self.roots)
    }

    pub(super) fn ask_for_tests(&self) -> Result<Vec<Test>> {
        let output = self.query(&["--show-only=json-v1"])?;
        Test::parse_all(&output).with_context(|| self.cannot_list())
    }

    /// The executables that CTest cannot find, by position. The JSON list leaves them out.
    pub fn missing_executables(&self) -> Result<Vec<(usize, String)>> {
        let output = self.query(&["--show-only"])?;
        let text = String::from_utf8_lossy(&output);
        let (mut missing, mut sought) = (Vec::new(), None);
        for line in text.lines() {
            let number = || line.strip_prefix("  Test")?.trim_start().strip_prefix('#')?.split(':').next();
            if let Some(executable) = line.strip_prefix("Could not find executable ") {
                sought = Some(executable.to_owned());
            } else if let Some(number) = number().and_then(|number| number.parse::<usize>().ok()) {
                missing.extend(number.checked_sub(1).zip(sought.take()));
            }
        }
        Ok(missing)
    }

    /// Writes the tree into `directory`, and gives the command that runs the tests with these
    /// numbers, or all of them. CTest adds the fixtures that they need.
    pub fn write(&self, directory: &Path, numbers: Option<&[usize]>, runs_hooks: bool) -> Result<Command> {
        let write = |name: &str, text: String| {
            fs::create_dir_all(directory)
                .and_then(|()| fs::write(directory.join(name), text))
                .with_context(|| format!("cannot write to {}", directory.display()))
        };
        write(TEST_FILE, self.render()?)?;
        write("CTestCustom.cmake", Customisation { tree: self.tree, runs_hooks }.render()?)?;
        let mut command = Command::new(self.tree.program("ctest"));
        // With this variable CTest prints a test's output unmarked, and it could pass for a result.
        command.current_dir(directory).env_remove("CTEST_OUTPUT_ON_FAILURE");
        command.args(self.tree.config.iter().flat_map(|config| ["-C", config]));
        if let Some(numbers) = numbers {
            let numbers: Vec<_> = numbers.iter().map(usize::to_string).collect();
            write("selection.txt", format!("0,0,0,{}\n", numbers.join(",")))?;
            command.args(["-I", "selection.txt"]);
        }
        Ok(command)
    }

    pub(super) fn query(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let directory = tempfile::tempdir().context("cannot make a temporary directory")?;
        let mut command = self.write(directory.path(), None, false)?;
        command.args(arguments);
        let (mut child, mut reader) = start(command)?;
        let mut output = Vec::new();
        reader.read_to_end(&mut output)?;
        ensure!(child.wait()?.success(), "{}:\n{}", self.cannot_list(), String::from_utf8_lossy(&output));
        Ok(output)
    }

    fn cannot_list(&self) -> String {
        format!("CTest cannot list the tests of {}", self.tree.directory.display())
    }
}
