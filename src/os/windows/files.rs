use std::{
    fs::File,
    io,
    os::windows::{ffi::OsStrExt, fs::OpenOptionsExt, io::AsRawHandle},
    path::{self, Component, Path, PathBuf, Prefix},
};

use windows_sys::{
    Wdk::{
        Foundation::OBJECT_ATTRIBUTES,
        Storage::FileSystem::{FILE_NETWORK_OPEN_INFORMATION, NtQueryFullAttributesFile},
    },
    Win32::{
        Foundation::{OBJ_CASE_INSENSITIVE, UNICODE_STRING},
        Storage::FileSystem::{
            FILE_ATTRIBUTE_REPARSE_POINT, FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS, FILE_READ_ATTRIBUTES,
            FileBasicInfo, GetFileInformationByHandleEx, GetShortPathNameW,
        },
    },
};

use super::{loader::path_from, platform::checked};

/// Differs once the file has been written or replaced, even if its modification time was put back.
pub fn change_stamp(path: &Path) -> io::Result<[i64; 2]> {
    stamp_by_name(path).map_or_else(|| stamp_by_handle(path), Ok)
}

/// One system call instead of three. Win32's form of it leaves out the change time. `None` for a
/// link, whose own times say nothing about its target, and for a path without a drive letter.
fn stamp_by_name(path: &Path) -> Option<[i64; 2]> {
    let path = path::absolute(path).ok()?;
    let Component::Prefix(prefix) = path.components().next()? else { return None };
    let Prefix::Disk(_) = prefix.kind() else { return None };
    let mut text: Vec<_> = r"\??\".encode_utf16().chain(path.as_os_str().encode_wide()).collect();
    let bytes = size_of_val(&text[..]).try_into().ok()?;
    let name = UNICODE_STRING { Length: bytes, MaximumLength: bytes, Buffer: text.as_mut_ptr() };
    let object = OBJECT_ATTRIBUTES {
        Length: size_of::<OBJECT_ATTRIBUTES>() as u32,
        ObjectName: &name,
        Attributes: OBJ_CASE_INSENSITIVE,
        ..Default::default()
    };
    let mut found = FILE_NETWORK_OPEN_INFORMATION::default();
    // SAFETY: `text` and `name` outlive the call, and the lengths are theirs.
    let status = unsafe { NtQueryFullAttributesFile(&object, &mut found) };
    (status >= 0 && found.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT == 0)
        .then_some([found.ChangeTime, found.LastWriteTime])
}

fn stamp_by_handle(path: &Path) -> io::Result<[i64; 2]> {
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
