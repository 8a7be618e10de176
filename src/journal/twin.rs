//! Where the results of a read-only installed tree go, with whatever else its tests write.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use super::TREE_RESULTS;
use crate::{
    model::short_digest,
    os::{self, scratch},
};

/// The file that marks an installed tree, relative to its root.
pub const INSTALLED_ROOT: &str = "hth/root.cmake";

const MOST_COPIED: u64 = 16 << 20;

/// A directory that has the tree's directories, and a link or a copy for each of its files.
pub struct Twin {
    tree: PathBuf,
    pub path: PathBuf,
}

impl Twin {
    /// None unless `tree` is installed and read-only.
    pub fn of(tree: &Path) -> Result<Option<Self>> {
        if !tree.join(INSTALLED_ROOT).exists() || tempfile::tempfile_in(tree).is_ok() {
            return Ok(None);
        }
        let tree = dunce::canonicalize(tree)?;
        let home =
            scratch::private_directory().context("the tests are read-only, and need a TMPDIR to write to")?;
        // Each installation touches this file, and so gets a new twin.
        let installed = os::change_stamp(&tree.join(INSTALLED_ROOT))?;
        Ok(Some(Self { path: home.join(short_digest(format!("{tree:?}{installed:?}"))), tree }))
    }

    /// Adds what is missing. Several runs of CTest may ask at once.
    pub fn complete(&self) -> Result<()> {
        let complete = || {
            fs::create_dir_all(&self.path)?;
            let lock = File::create(self.path.with_extension("lock"))?;
            lock.lock().and_then(|()| self.fill(Path::new("")))
        };
        complete().with_context(|| format!("cannot write {}", self.path.display()))
    }

    fn fill(&self, directory: &Path) -> io::Result<()> {
        for child in fs::read_dir(self.tree.join(directory))? {
            let child = child?;
            let (relative, original) = (directory.join(child.file_name()), child.path());
            let (twin, metadata) = (self.path.join(&relative), child.metadata()?);
            if relative == Path::new(TREE_RESULTS) || relative == Path::new("Testing") || twin.is_file() {
                continue;
            }
            if metadata.is_dir() {
                fs::create_dir_all(twin).and_then(|()| self.fill(&relative))?;
            } else if metadata.len() > MOST_COPIED
                || relative.starts_with("hth")
                || which::which(&original).is_ok()
            {
                scratch::link_file(&original, &twin)?;
            } else {
                // It may be the output of a test that ran before the installation, and will run again.
                let draft = self.path.with_extension("draft");
                fs::write(&draft, fs::read(original)?).and_then(|()| fs::rename(draft, twin))?;
            }
        }
        Ok(())
    }
}

/// The results directory of a build or install tree.
pub fn tree_results(tree: &Path) -> Result<PathBuf> {
    Ok(Twin::of(tree)?.map_or_else(|| tree.into(), |twin| twin.path).join(TREE_RESULTS))
}
