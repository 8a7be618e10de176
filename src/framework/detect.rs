//! Tells the framework from the executable's constants. Starting it to ask could cost a device
//! context, and would run a plain program an extra time.

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
    path::Path,
};

use memchr::memmem::Finder;
use object::{Object, ObjectSection, ReadCache};

use super::{empty_run::GTEST_HELP, log};
use crate::model::FrameworkKind;

/// For each framework, a line of its help text, and a symbol for when it is a shared library. The
/// first that is present wins: Catch2 and doctest suites may link GoogleTest for its mocks.
const SIGNATURES: [(&str, FrameworkKind); 7] = [
    ("hth itself holds every signature", FrameworkKind::Command),
    ("list all/matching test cases", FrameworkKind::Catch2),
    ("_ZN5Catch7AutoReg", FrameworkKind::Catch2),
    ("lists all matching tests by name", FrameworkKind::Doctest),
    ("_ZN7doctest6detail7regTest", FrameworkKind::Doctest),
    (GTEST_HELP, FrameworkKind::Gtest),
    ("_ZN7testing8internal", FrameworkKind::Gtest),
];

pub fn framework(executable: &Path) -> FrameworkKind {
    first_present(executable, &SIGNATURES).unwrap_or(FrameworkKind::Command)
}

/// The value of the first text that is among the constants. A script has none.
pub(super) fn first_present<T: Copy>(executable: &Path, texts: &[(&str, T)]) -> Option<T> {
    let mut file = &File::open(executable).ok()?;
    let headers = ReadCache::new(file);
    let object = object::File::parse(&headers).ok()?;
    // Device code and debug information are most of a GPU executable, and are in other sections.
    let sections = [".rodata", ".dynstr", ".rdata"].map(|name| object.section_by_name(name)?.file_range());
    let finders: Vec<_> = texts.iter().map(|(text, _)| Finder::new(text)).collect();
    let mut best = texts.len();
    for (start, length) in sections.into_iter().flatten() {
        file.seek(SeekFrom::Start(start)).ok()?;
        log::for_each_piece(file.take(length), |piece| {
            best = finders[..best].iter().position(|finder| finder.find(piece).is_some()).unwrap_or(best);
        })
        .ok()?;
    }
    texts.get(best).map(|(_, value)| *value)
}
