use std::{
    fs,
    io::{ErrorKind, Write},
    path::Path,
};

use anyhow::{Context, Result};
use serde::{Serialize, de::DeserializeOwned};

/// `None` if the file does not exist.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let parsed = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        bytes => bytes.and_then(|bytes| Ok(Some(serde_json::from_slice(&bytes)?))),
    };
    parsed.with_context(|| format!("cannot read {}", path.display()))
}

pub fn replace_json(path: &Path, value: &impl Serialize) -> Result<()> {
    replace_file(path, &serde_json::to_vec(value)?)
}

/// A reader sees the old content or the new, never a part.
pub fn replace_file(path: &Path, content: &[u8]) -> Result<()> {
    let directory = path.parent().unwrap_or(path);
    let replace = || -> Result<()> {
        fs::create_dir_all(directory)?;
        // Unlike tempfile's own files, this one is as readable as the other results.
        let mut file = tempfile::Builder::new().make_in(directory, |path| fs::File::create_new(path))?;
        file.write_all(content)?;
        Ok(file.persist(path).map(drop)?)
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}
