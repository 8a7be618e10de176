//! Finds the files that tests name, and where each goes in an installed tree.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use super::Job;
use crate::{
    generate::quote::slashed,
    journal::{INSTALLED_ROOT, TREE_RESULTS},
    model::normal,
    os::elf,
};

/// What may end a path inside a longer word.
const SEPARATORS: [char; 6] = [';', ':', ',', ' ', '"', '\''];

/// A word, with its paths taken out.
pub(super) enum Piece<'a> {
    Text(&'a str),
    /// Relative to the installed tree.
    Path(PathBuf),
}

pub(super) struct Mirror {
    build_root: PathBuf,
    /// Each original directory or file, and its place in the installed tree; the longest first.
    roots: Vec<(String, PathBuf)>,
    /// The original of each installed file.
    pub files: BTreeMap<PathBuf, PathBuf>,
    pub directories: BTreeSet<PathBuf>,
    copied_whole: BTreeSet<PathBuf>,
}

impl Mirror {
    pub fn new(job: &Job) -> Self {
        let mut roots = vec![
            (slashed(&job.build_root), PathBuf::new()),
            (slashed(&job.source_root), "hth/source".into()),
        ];
        let outside = job
            .data
            .iter()
            .filter(|path| !path.starts_with(&job.build_root) && !path.starts_with(&job.source_root));
        for (number, path) in outside.enumerate() {
            let place =
                Path::new("hth/data").join(number.to_string()).join(path.file_name().unwrap_or_default());
            roots.push((slashed(path), place));
        }
        roots.sort_by_key(|(original, _)| std::cmp::Reverse(original.len()));
        let (files, directories, copied_whole) = Default::default();
        Self { build_root: job.build_root.clone(), roots, files, directories, copied_whole }
    }

    pub fn place(&self, path: &Path) -> Option<PathBuf> {
        let path = normal(path);
        self.roots
            .iter()
            .find_map(|(original, place)| Some(normal(&place.join(path.strip_prefix(original).ok()?))))
    }

    /// Splits a word at the paths of the project that it holds, and takes in what they name.
    pub fn relocate<'a>(&mut self, mut word: &'a str) -> Result<Vec<Piece<'a>>> {
        let mut pieces = Vec::new();
        while let Some((start, root)) = self.first_root(word) {
            // A separator may be part of a name: the longest path that exists is the one meant.
            let rest = &word[start..];
            let ends: Vec<_> = rest
                .match_indices(SEPARATORS)
                .map(|(at, _)| at)
                .filter(|&at| at >= root)
                .chain([rest.len()])
                .collect();
            let end = ends.iter().rfind(|&&end| Path::new(&rest[..end]).exists()).unwrap_or(&ends[0]);
            let (path, after) = rest.split_at(*end);
            self.add(Path::new(path))?;
            pieces.push(Piece::Text(&word[..start]));
            pieces.push(self.place(Path::new(path)).map_or(Piece::Text(path), Piece::Path));
            pieces.extend(path.ends_with('/').then_some(Piece::Text("/")));
            word = after;
        }
        pieces.push(Piece::Text(word));
        Ok(pieces)
    }

    /// The start and length of the first root that stands in `word` as a path of its own.
    fn first_root(&self, word: &str) -> Option<(usize, usize)> {
        let stands_alone = |start: usize, root: &str| {
            let before =
                word[..start].rsplit(|c| c == '=' || SEPARATORS.contains(&c)).next().unwrap_or_default();
            let next = word[start + root.len()..].chars().next();
            !before.contains('/') && next.is_none_or(|c| c == '/' || SEPARATORS.contains(&c))
        };
        let find = |root: &String| word.match_indices(root).find(|(start, root)| stands_alone(*start, root));
        self.roots
            .iter()
            .filter_map(|(root, _)| find(root))
            .map(|(start, root)| (start, root.len()))
            .min_by_key(|found| found.0)
    }

    /// A path that does not exist may be one that a test writes, so its directory is made.
    pub fn add(&mut self, path: &Path) -> Result<()> {
        let Some(place) = self.place(path).filter(|place| !place.starts_with(TREE_RESULTS)) else {
            return Ok(());
        };
        if path.is_file() {
            if self.files.insert(place, dunce::canonicalize(path)?).is_none() {
                self.libraries_of(path).iter().try_for_each(|library| self.add(library))?;
            }
        } else if path.is_dir() {
            self.directories.insert(place);
            // CMake's own directories hold the whole build.
            if !is_cmakes(path) && self.copied_whole.insert(dunce::canonicalize(path)?) {
                for child in fs::read_dir(path).with_context(|| format!("cannot read {}", path.display()))? {
                    let child = child?.path();
                    if !is_litter(&child) {
                        self.add(&child)?;
                    }
                }
            }
        } else if path.parent().is_some_and(Path::is_dir) {
            self.directories.extend(place.parent().map(Into::into));
        }
        Ok(())
    }

    fn libraries_of(&self, file: &Path) -> Vec<PathBuf> {
        if !file.starts_with(&self.build_root) {
            return Vec::new();
        }
        if file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("exe")) {
            let siblings = file
                .parent()
                .and_then(|directory| fs::read_dir(directory).ok())
                .into_iter()
                .flatten()
                .flatten();
            let is_dll = |path: &PathBuf| {
                path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("dll"))
            };
            return siblings.map(|sibling| sibling.path()).filter(is_dll).collect();
        }
        elf::Dynamic::of(file).own_libraries()
    }
}

fn is_cmakes(directory: &Path) -> bool {
    directory.join("cmake_install.cmake").exists()
}

/// What tools leave in a source directory, other build trees and installed trees included.
fn is_litter(path: &Path) -> bool {
    let names =
        [".git", ".hg", ".tox", ".venv", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"];
    names.iter().any(|name| path.ends_with(name)) || is_cmakes(path) || path.join(INSTALLED_ROOT).exists()
}
