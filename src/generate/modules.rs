//! The hand-written CMake, carried in the binary so that it is a whole installation.

use std::path::Path;

use anyhow::Result;
use include_dir::{Dir, DirEntry, include_dir};

use super::{
    quote::{cmake, slashed},
    write_if_changed,
};

static MODULES: Dir = include_dir!("$CARGO_MANIFEST_DIR/cmake");

pub fn write(directory: &Path) -> Result<()> {
    write_all(&MODULES, directory)?;
    let program = cmake(&slashed(std::env::current_exe()?));
    let note = directory.join("HipTestHierarchy/detail_written_from.cmake");
    write_if_changed(&note, &format!("set(written_from {program})\n"))
}

fn write_all(modules: &Dir, directory: &Path) -> Result<()> {
    modules.entries().iter().try_for_each(|entry| match entry {
        DirEntry::Dir(inner) => write_all(inner, directory),
        DirEntry::File(file) => {
            write_if_changed(&directory.join(file.path()), file.contents_utf8().unwrap_or_default())
        }
    })
}
