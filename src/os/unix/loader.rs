//! Which libraries a process has loaded, and which the loader would pick for one.

use std::{
    ffi::OsStr,
    fs::{self, File},
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    process::Command,
};

use object::{
    Endianness, ReadCache, elf,
    read::elf::{FileHeader, ProgramHeader},
};

use super::{Exit, Linked};

pub const HOW_TO_STEER: &str =
    "look for LD_PRELOAD, the entry's own LD_LIBRARY_PATH, an RPATH, or a link to another major version";

/// Only code counts: a linker maps the libraries that it reads, too.
pub fn loaded_by(process: u32, is_wanted: fn(&Path) -> bool) -> Vec<PathBuf> {
    let maps = fs::read(format!("/proc/{process}/maps")).unwrap_or_default();
    let code = |line: &[u8]| {
        let permissions = line.split(|&byte| byte == b' ').nth(1)?;
        let path = &line[memchr::memchr(b'/', line).filter(|_| permissions.contains(&b'x'))?..];
        Some(OsStr::from_bytes(path.strip_suffix(b" (deleted)").unwrap_or(path)).into())
    };
    maps.split(|&byte| byte == b'\n').filter_map(code).filter(|file: &PathBuf| is_wanted(file)).collect()
}

/// Asks the executable's own loader, in the environment of `command`. None of its code runs.
pub fn linked_by(executable: &Path, command: &Command) -> Linked {
    let listing = || {
        let mut loader = Command::new(interpreter(executable)?);
        loader.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        // `$ORIGIN` is the directory of the real file.
        loader.arg("--list").arg(executable.canonicalize().ok()?).output().ok()
    };
    let listing = listing().map(|output| output.stdout).unwrap_or_default();
    let library = |line: &str| {
        let (names, _address) = line.trim().rsplit_once(" (0x")?;
        Path::new(names.split_once(" => ").map_or(names, |(_, path)| path)).canonicalize().ok()
    };
    Linked {
        found: String::from_utf8_lossy(&listing).lines().filter_map(library).collect(),
        missing: Vec::new(),
    }
}

/// This loader prints what it misses, so none of its faults needs explaining.
pub fn is_loader_fault(_: Exit) -> bool {
    false
}

/// None is searched before `LD_LIBRARY_PATH`.
pub fn system_directories() -> Vec<PathBuf> {
    Vec::new()
}

fn interpreter(executable: &Path) -> Option<PathBuf> {
    let data = &ReadCache::new(File::open(executable).ok()?);
    let header = elf::FileHeader64::<Endianness>::parse(data).ok()?;
    let endian = header.endian().ok()?;
    let segments = header.program_headers(endian, data).ok()?;
    let path = segments.iter().find_map(|segment| segment.interpreter(endian, data).ok()?)?;
    Some(OsStr::from_bytes(path).into())
}
