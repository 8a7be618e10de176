//! Which DLLs a process has loaded, and which the loader would pick for one.

use std::{
    collections::{HashSet, VecDeque},
    env,
    ffi::OsString,
    fs::File,
    os::windows::{
        ffi::OsStringExt,
        io::{AsRawHandle, HandleOrNull, OwnedHandle},
    },
    path::{Path, PathBuf},
    process::Command,
    ptr,
};

use object::{LittleEndian, ReadCache, read::pe::PeFile64};
use windows_sys::Win32::System::{
    ProcessStatus::{K32EnumProcessModules, K32GetMappedFileNameW, K32GetModuleFileNameExW},
    SystemInformation::GetSystemWindowsDirectoryW,
    Threading::{OpenProcess, PROCESS_QUERY_INFORMATION, PROCESS_VM_READ},
};

pub use super::exception::is_loader_fault;
use super::{Linked, same_variable};

pub const HOW_TO_STEER: &str =
    "let the installation's DLLs be staged, and link the major version that it has";

/// Empty for a process that is still starting, or has ended.
pub fn loaded_by(process: u32, is_wanted: fn(&Path) -> bool) -> Vec<PathBuf> {
    let access = PROCESS_QUERY_INFORMATION | PROCESS_VM_READ;
    // SAFETY: the result is null, or a handle that nothing else owns.
    let opened = unsafe { HandleOrNull::from_raw_handle(OpenProcess(access, 0, process)) };
    let Ok(process) = OwnedHandle::try_from(opened) else { return Vec::new() };
    let process = process.as_raw_handle();
    let (mut modules, mut bytes) = ([ptr::null_mut(); 1024], 0);
    // SAFETY: the size is that of `modules`.
    unsafe { K32EnumProcessModules(process, modules.as_mut_ptr(), size_of_val(&modules) as u32, &mut bytes) };
    let modules = modules.into_iter().take_while(|module| !module.is_null());
    // SAFETY: `path_from` passes a buffer and its length.
    let path =
        |module| path_from(|text, room| unsafe { K32GetModuleFileNameExW(process, module, text, room) });
    // That call walks the whole list each time. This one is quick, but gives a device's path.
    // SAFETY: as above.
    let mapped =
        |module| path_from(|text, room| unsafe { K32GetMappedFileNameW(process, module, text, room) });
    modules
        .filter(|&module| mapped(module).is_none_or(|file| is_wanted(&file)))
        .filter_map(path)
        .filter(|file| is_wanted(file))
        .collect()
}

/// Follows the imports of `executable` in the loader's search order, with the `PATH` of `command`.
pub fn linked_by(executable: &Path, command: &Command) -> Linked {
    let set_path = command.get_envs().find(|(name, _)| same_variable(&name.to_string_lossy(), "PATH"));
    let path = set_path.map_or_else(|| env::var_os("PATH"), |(_, value)| value.map(Into::into));
    let mut directories = Vec::from_iter(executable.parent().map(PathBuf::from));
    directories.extend(system_directories());
    directories.extend(env::current_dir());
    directories.extend(path.iter().flat_map(env::split_paths));

    let (mut linked, mut known) = (Linked::default(), HashSet::new());
    let mut importers = VecDeque::from([executable.to_owned()]);
    while let Some(importer) = importers.pop_front() {
        for name in imports(&importer).unwrap_or_default() {
            let lower = name.to_ascii_lowercase();
            // API sets are names that the system maps, and not files.
            if lower.starts_with("api-ms-") || lower.starts_with("ext-ms-") || !known.insert(lower) {
                continue;
            }
            match directories.iter().map(|directory| directory.join(&name)).find(|file| file.is_file()) {
                Some(file) => {
                    importers.push_back(file.clone());
                    linked.found.push(file);
                }
                None => linked.missing.push((name, importer.clone())),
            }
        }
    }
    linked
}

/// What the loader searches after the executable's directory, and before `PATH`.
pub fn system_directories() -> Vec<PathBuf> {
    // SAFETY: `path_from` passes a buffer and its length.
    let windows = path_from(|text, room| unsafe { GetSystemWindowsDirectoryW(text, room) });
    windows
        .into_iter()
        .flat_map(|windows| [windows.join("System32"), windows.join("System"), windows])
        .collect()
}

fn imports(file: &Path) -> Option<Vec<String>> {
    let data = &ReadCache::new(File::open(file).ok()?);
    let table = PeFile64::parse(data).ok()?.import_table().ok()??;
    let (mut descriptors, mut names) = (table.descriptors().ok()?, Vec::new());
    while let Ok(Some(descriptor)) = descriptors.next() {
        names.push(String::from_utf8_lossy(table.name(descriptor.name.get(LittleEndian)).ok()?).into_owned());
    }
    Some(names)
}

/// Calls a function that fills a buffer and returns the length.
pub(super) fn path_from(fill: impl FnOnce(*mut u16, u32) -> u32) -> Option<PathBuf> {
    let mut text = [0; 4096];
    let length = fill(text.as_mut_ptr(), text.len() as u32) as usize;
    (1..text.len()).contains(&length).then(|| OsString::from_wide(&text[..length]).into())
}
