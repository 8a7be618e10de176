use std::{
    io,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

/// Differs once the file has been written or replaced, even if its modification time was put back.
pub fn change_stamp(path: &Path) -> io::Result<[i64; 2]> {
    path.metadata().map(|file| [file.ctime(), file.ctime_nsec()])
}

/// Arguments reach a test unchanged.
pub fn path_for_argument(path: PathBuf) -> PathBuf {
    path
}
