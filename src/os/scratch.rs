//! Temporary files that a later process must find again.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
};

/// The same for every call by this user, and closed to other users.
#[cfg(unix)]
pub fn private_directory() -> io::Result<PathBuf> {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};

    let user = tempfile::tempfile()?.metadata()?.uid();
    let path = env::temp_dir().join(format!("hth-{user}"));
    fs::DirBuilder::new().recursive(true).mode(0o700).create(&path)?;
    let found = fs::symlink_metadata(&path)?;
    if !found.is_dir() || found.uid() != user || found.mode() & 0o077 != 0 {
        return Err(io::Error::other(format!("{} is open to other users; remove it", path.display())));
    }
    Ok(path)
}

/// Windows gives each user a temporary directory.
#[cfg(windows)]
pub fn private_directory() -> io::Result<PathBuf> {
    let path = env::temp_dir().join("hth");
    fs::create_dir_all(&path).map(|()| path)
}

#[cfg(unix)]
pub fn link_file(original: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original, link)
}

/// A copy, since a link needs a privilege.
#[cfg(windows)]
pub fn link_file(original: &Path, link: &Path) -> io::Result<()> {
    fs::copy(original, link).map(drop)
}
