//! The XML report that an entry asks GoogleTest for. It writes only one, so where we need that, the
//! entry gets a copy.

use std::{
    fs, io,
    path::{self, Path, PathBuf},
};

use crate::model::Entry;

/// Where GoogleTest would write it.
pub(super) fn destination(entry: &Entry) -> Option<PathBuf> {
    let flag = entry.command[1..].iter().rev().find_map(|arg| arg.to_str()?.strip_prefix("--gtest_output="));
    Some(match flag.or(entry.declared("GTEST_OUTPUT").map(String::as_str))?.strip_prefix("xml")? {
        "" | ":" => "test_detail.xml".into(),
        rest if rest.ends_with(path::is_separator) => {
            let program = Path::new(&entry.command[0]).file_stem()?.display();
            format!("{}{program}.xml", rest.strip_prefix(':')?).into()
        }
        rest => rest.strip_prefix(':')?.into(),
    })
}

pub(super) fn deliver(report: &Path, destination: &Path) -> io::Result<()> {
    destination.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::copy(report, destination).map(drop)
}
