//! A step that fails leaves a note in place of its product, and the build goes on. A check target
//! then has a red entry for it beside the results of the others, and a build target fails at its
//! end. The next build tries again, as the product is missing.

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use crate::model::Evidence;

fn note_for(product: &Path) -> PathBuf {
    let mut name = product.as_os_str().to_owned();
    name.push(".errors");
    name.into()
}

fn errors(product: &Path) -> Option<String> {
    fs::read(note_for(product)).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// What the compiler or linker said, if `product` failed to build.
pub fn evidence(product: &Path) -> Option<Evidence> {
    let errors = errors(product)?;
    let is_error =
        |line: &&str| ["error", "undefined", "multiple definition"].iter().any(|word| line.contains(word));
    let first = errors.lines().find(is_error).or(errors.lines().next()).unwrap_or_default();
    Some(Evidence {
        log: Some(note_for(product)),
        ..Evidence::saying(format!("did not build: {first:.300}"))
    })
}

/// Why a file that the build should have made is not there.
pub fn absence(product: &Path) -> Option<Evidence> {
    let why = || evidence(product).unwrap_or_else(|| Evidence::saying("is missing; is it built?"));
    let evidence = (!product.exists()).then(why)?;
    Some(Evidence { message: format!("{} {}", product.display(), evidence.message), ..evidence })
}

pub(super) fn of_inputs<'a>(inputs: impl Iterator<Item = &'a Path>) -> Option<Vec<u8>> {
    let notes: Vec<_> = inputs.filter_map(errors).collect();
    (!notes.is_empty()).then(|| notes.concat().into_bytes())
}

/// Removes the old product too, so that it can never pass for the new one.
pub(super) fn clear(product: &Path) -> Result<()> {
    [product, &note_for(product)].into_iter().try_for_each(|path| match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove {}", path.display())),
    })
}

pub(super) fn note(product: &Path, errors: &[u8]) -> Result<()> {
    clear(product)?;
    let note = note_for(product);
    fs::write(&note, errors).with_context(|| format!("cannot write {}", note.display()))
}
