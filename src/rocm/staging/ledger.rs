//! What was staged in a directory, so that the next shim need not read any DLL.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::name_of;
use crate::os::change_stamp;

const FILE: &str = ".hth-staged.json";

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Ledger {
    copies: BTreeMap<String, Staged>,
    pub listing: Option<Listing>,
}

/// The DLLs of an installation's `bin` that matched, for as long as nothing enters or leaves it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Listing {
    pub bin: Source,
    pub patterns: Vec<String>,
    pub files: Vec<PathBuf>,
}

#[derive(Serialize, Deserialize)]
struct Staged {
    source: Source,
    stamp: [i64; 2],
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Source {
    path: PathBuf,
    stamp: [i64; 2],
}

impl Source {
    pub fn of(file: &Path) -> io::Result<Self> {
        Ok(Self { path: file.into(), stamp: change_stamp(file)? })
    }
}

impl Ledger {
    /// One that is missing, damaged or being written vouches for nothing.
    pub fn read(directory: &Path) -> Self {
        fs::read(directory.join(FILE))
            .ok()
            .and_then(|text| serde_json::from_slice(&text).ok())
            .unwrap_or_default()
    }

    pub fn write(&self, directory: &Path) -> io::Result<()> {
        fs::write(directory.join(FILE), serde_json::to_vec(self)?)
    }

    /// FAT keeps no change time, and leaves a directory's other times alone.
    pub fn files_of(&self, bin: &Source, patterns: &[String]) -> Option<Vec<PathBuf>> {
        let listing = self.listing.as_ref().filter(|_| bin.stamp[0] != 0)?;
        (listing.bin == *bin && listing.patterns == patterns).then(|| listing.files.clone())
    }

    /// The name of each copy, and its source.
    pub fn copies(&self) -> impl Iterator<Item = (&str, &Path)> {
        self.copies.iter().map(|(name, staged)| (name.as_str(), staged.source.path.as_path()))
    }

    /// `copy` had the content of `file`, and neither has changed since.
    pub fn vouches_for(&self, copy: &Path, file: &Path) -> bool {
        self.copies
            .get(&name_of(copy))
            .is_some_and(|staged| Source::of(file).is_ok_and(|source| source == staged.source))
            && self.is_untouched(copy)
    }

    pub fn is_untouched(&self, copy: &Path) -> bool {
        self.copies
            .get(&name_of(copy))
            .is_some_and(|staged| change_stamp(copy).is_ok_and(|stamp| stamp == staged.stamp))
    }

    pub fn note(&mut self, copy: &Path, source: Source) -> io::Result<()> {
        self.copies.insert(name_of(copy), Staged { source, stamp: change_stamp(copy)? });
        Ok(())
    }

    pub fn forget(&mut self, name: &str) {
        self.copies.remove(name);
    }
}
