//! The raw records that `cmake/HipTestHierarchy/detail_record.cmake` writes.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};

use crate::model::normal;

/// One call of a public CMake function.
#[derive(Clone, Debug, Default)]
pub struct Call {
    pub command: String,
    /// The file that CMake was reading.
    pub file: PathBuf,
    pub source_directory: PathBuf,
    pub binary_directory: PathBuf,
    pub arguments: Vec<String>,
    /// How many calls of this command with this first argument came before it in its file.
    pub repeat: usize,
    variables: HashMap<String, String>,
}

impl Call {
    /// A recorded variable, unless it is empty.
    pub fn variable(&self, name: &str) -> Option<&str> {
        let value = self.variables.get(name)?;
        (!value.is_empty() && !value.ends_with("NOTFOUND")).then_some(value)
    }

    pub fn list(&self, name: &str) -> Vec<String> {
        split_list(self.variable(name).unwrap_or_default())
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.variable(name).is_some_and(is_true)
    }

    /// Resolves a path against the caller's source directory, without `.` and `..`.
    pub fn path(&self, text: &str) -> PathBuf {
        normal(&self.source_directory.join(text))
    }
}

/// A target that a declaration names.
#[derive(Clone, Debug)]
pub struct Target {
    pub is_executable: bool,
    pub has_file: bool,
    /// The target itself, or what an imported one depends on.
    pub made_by: Vec<String>,
    /// `TEST_LAUNCHER`, then `CROSSCOMPILING_EMULATOR`.
    pub launcher: Vec<String>,
}

/// One directory of the project.
#[derive(Clone, Debug)]
pub struct Directory {
    pub binary: PathBuf,
    /// It called `_hth_use_directory`, and expects its entry files.
    pub is_used: bool,
    /// It has tests of its own, from `add_test` or a discovery script.
    pub has_foreign_tests: bool,
    pub targets: Vec<String>,
}

#[derive(Default)]
pub struct Records {
    pub calls: Vec<Call>,
    pub targets: HashMap<String, Target>,
    pub directories: Vec<Directory>,
}

pub fn parse(text: &str) -> Result<Records> {
    let mut records = Records::default();
    let mut seen = HashMap::new();
    for record in text.split('\x1e').skip(1) {
        match record.split('\x1f').collect::<Vec<_>>()[..] {
            ["call", command, file, source, binary, ref arguments @ ..] => {
                let count = seen.entry((command, file, arguments.first().copied())).or_insert(0);
                records.calls.push(Call {
                    command: command.into(),
                    file: file.into(),
                    source_directory: Path::new(source).into(),
                    binary_directory: Path::new(binary).into(),
                    arguments: arguments.iter().map(|&argument| argument.into()).collect(),
                    repeat: std::mem::replace(count, *count + 1),
                    variables: HashMap::new(),
                });
            }
            ["variable", name, value] => {
                let call = records.calls.last_mut().context("a variable is recorded before any call")?;
                call.variables.insert(name.into(), value.into());
            }
            ["target", name, kind, imported, launcher, emulator, after] => {
                let target = Target {
                    is_executable: kind == "EXECUTABLE",
                    has_file: ["EXECUTABLE", "SHARED_LIBRARY", "MODULE_LIBRARY", "STATIC_LIBRARY"]
                        .contains(&kind),
                    made_by: if is_true(imported) { split_list(after) } else { vec![name.into()] },
                    launcher: [split_list(launcher), split_list(emulator)].concat(),
                };
                records.targets.insert(name.into(), target);
            }
            ["directory", binary, used, has_tests, targets] => records.directories.push(Directory {
                binary: binary.into(),
                is_used: is_true(used),
                has_foreign_tests: is_true(has_tests),
                targets: split_list(targets),
            }),
            _ => bail!("cannot read the record {record:.80?}: remove ASCII 30 and 31 from the arguments"),
        }
    }
    Ok(records)
}

pub fn split_list(list: &str) -> Vec<String> {
    list.split(';').filter(|item| !item.is_empty()).map(str::to_owned).collect()
}

fn is_true(value: &str) -> bool {
    !["", "0", "OFF", "NO", "FALSE", "N", "IGNORE"].iter().any(|word| value.eq_ignore_ascii_case(word))
}
