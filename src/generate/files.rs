use std::{
    env, fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use crate::{config::declarations::Call, model::safe_label};

pub fn write_if_changed(path: &Path, text: &str) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| fs::write(path, text))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Makes `line` the last of a file that the project may write too. `start` begins a new file.
pub fn append_line(path: &Path, start: &str, line: &str) -> Result<()> {
    let own =
        fs::read(path).map_or_else(|_| start.into(), |bytes| String::from_utf8_lossy(&bytes).into_owned());
    write_if_changed(path, &format!("{}\n{line}\n", own.replace(line, "").trim_end()))
}

/// Puts this program in the tree. The rename leaves a running copy undisturbed.
pub fn copy_shim(shim: &Path) -> Result<()> {
    let copy = || -> std::io::Result<()> {
        let program = env::current_exe()?;
        let stamp = |path: &Path| fs::metadata(path).and_then(|file| Ok((file.len(), file.modified()?)));
        let wanted = stamp(&program)?;
        if stamp(shim).is_ok_and(|found| found == wanted) {
            return Ok(());
        }
        let directory = shim.parent().unwrap_or(shim);
        fs::create_dir_all(directory)?;
        let mut fresh = tempfile::NamedTempFile::new_in(directory)?;
        std::io::copy(&mut fs::File::open(&program)?, fresh.as_file_mut())?;
        fresh.as_file().set_modified(wanted.1)?;
        fresh.as_file().set_permissions(fs::metadata(&program)?.permissions())?;
        Ok(fresh.into_temp_path().persist(shim)?)
    };
    copy().with_context(|| format!("cannot write {}", shim.display()))
}

/// Searches `PATH` once, as CMake's cache does: a build that configures again may have another.
pub fn find_program(name: &str, project: &Call) -> Option<PathBuf> {
    let note = project.binary_directory.join("CMakeFiles/hth/programs").join(safe_label(name));
    let remembered = fs::read_to_string(&note).ok().and_then(|path| which::which(path).ok());
    let found = remembered.or_else(|| which::which(name).ok())?;
    write_if_changed(&note, &found.to_string_lossy()).ok()?;
    Some(found)
}
