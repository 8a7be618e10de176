//! What an ELF file asks of the loader.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use object::{
    Endianness, ReadCache, elf,
    read::elf::{Dyn, FileHeader},
};

/// Empty for any other kind of file.
#[derive(Default)]
pub struct Dynamic {
    pub needed: Vec<String>,
    /// Searched before `LD_LIBRARY_PATH`.
    rpath: Vec<PathBuf>,
    /// Searched after it.
    pub runpath: Vec<PathBuf>,
}

impl Dynamic {
    pub fn of(file: &Path) -> Self {
        read(file).unwrap_or_default()
    }

    /// The libraries that the file finds by itself, under the names by which it looks for them.
    pub fn own_libraries(&self) -> Vec<PathBuf> {
        let directories = self.rpath.iter().chain(&self.runpath);
        let find =
            |name| directories.clone().map(|directory| directory.join(name)).find(|path| path.is_file());
        self.needed.iter().filter_map(find).collect()
    }
}

fn read(file: &Path) -> Option<Dynamic> {
    let data = &ReadCache::new(File::open(file).ok()?);
    let header = elf::FileHeader64::<Endianness>::parse(data).ok()?;
    let endian = header.endian().ok()?;
    let sections = header.sections(endian, data).ok()?;
    let (entries, strings) = sections.dynamic(endian, data).ok()??;
    let strings = sections.strings(endian, data, strings).ok()?;
    let texts = |tag| {
        let tagged = entries.iter().filter(move |entry| entry.tag(endian) == tag);
        tagged.filter_map(|entry| {
            Some(String::from_utf8_lossy(entry.string(endian, strings).ok()?).into_owned())
        })
    };
    let origin = fs::canonicalize(file).ok()?.parent()?.display().to_string();
    let directories = |tag| {
        let list: String = texts(tag).collect();
        let list = list.replace("${ORIGIN}", &origin).replace("$ORIGIN", &origin);
        list.split(':').filter(|directory| !directory.is_empty()).map(PathBuf::from).collect()
    };
    Some(Dynamic {
        needed: texts(elf::DT_NEEDED).collect(),
        rpath: directories(elf::DT_RPATH),
        runpath: directories(elf::DT_RUNPATH),
    })
}
