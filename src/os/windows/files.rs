use std::{
    fs::File,
    io,
    os::windows::{ffi::OsStrExt, fs::OpenOptionsExt, io::AsRawHandle},
    path::{Path, PathBuf},
};

use windows_sys::Win32::Storage::FileSystem::{
    FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS, FILE_READ_ATTRIBUTES, FileBasicInfo,
    GetFileInformationByHandleEx, GetShortPathNameW,
};

use super::{loader::path_from, platform::checked};

/// Differs once the file has been written or replaced, even if its modification time was put back.
pub fn change_stamp(path: &Path) -> io::Result<[i64; 2]> {
    // Opening it to read would wake the virus scanner. The flag admits directories.
    let file = File::options()
        .access_mode(FILE_READ_ATTRIBUTES)
        .custom_flags(FILE_FLAG_BACKUP_SEMANTICS)
        .open(path)?;
    let mut times = FILE_BASIC_INFO::default();
    let (buffer, size) = ((&raw mut times).cast(), size_of_val(&times) as u32);
    // SAFETY: the size is that of `times`.
    checked(unsafe { GetFileInformationByHandleEx(file.as_raw_handle(), FileBasicInfo, buffer, size) })?;
    Ok([times.ChangeTime, times.LastWriteTime])
}

/// A path of the same new file that survives a test's `argv`, which is in the ANSI code page.
pub fn path_for_argument(path: PathBuf) -> PathBuf {
    let shortened = || {
        let directory: Vec<_> = path.parent()?.as_os_str().encode_wide().chain([0]).collect();
        // SAFETY: `directory` ends with a zero, and `path_from` passes a buffer and its length.
        let short = path_from(|text, room| unsafe { GetShortPathNameW(directory.as_ptr(), text, room) })?;
        Some(short.join(path.file_name()?))
    };
    if path.as_os_str().is_ascii() { path } else { shortened().unwrap_or(path) }
}
