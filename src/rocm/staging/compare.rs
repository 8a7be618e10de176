use std::{
    fs::File,
    io::{self, ErrorKind, Read},
    path::Path,
};

use object::{Object, ObjectSection, ReadCache, read::pe::PeFile64};

/// How `copy` differs from `file`, if it does. Two nightly builds can carry one version.
pub(super) fn difference(copy: &Path, file: &Path) -> io::Result<Option<String>> {
    let (old, new) = match File::open(copy) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Some("new".into())),
        old => (old?, File::open(file)?),
    };
    Ok(match (version(copy), version(file)) {
        (Some(old), Some(new)) if old != new => Some(format!("version {new} replaces {old}")),
        _ => (!same_content(old, new)?).then(|| "its content had changed".into()),
    })
}

fn same_content(a: File, b: File) -> io::Result<bool> {
    const PIECE: usize = 1 << 18;
    if a.metadata()?.len() != b.metadata()?.len() {
        return Ok(false);
    }
    let mut sides = [a, b].map(|file| (file, Vec::with_capacity(PIECE)));
    loop {
        for (file, piece) in &mut sides {
            piece.clear();
            file.take(PIECE as u64).read_to_end(piece)?;
        }
        let [(_, a), (_, b)] = &sides;
        if a != b || a.is_empty() {
            return Ok(a == b);
        }
    }
}

/// The file version in a DLL's `VS_FIXEDFILEINFO`.
fn version(dll: &Path) -> Option<String> {
    const SIGNATURE: [u8; 4] = 0xFEEF_04BD_u32.to_le_bytes();
    let data = &ReadCache::new(File::open(dll).ok()?);
    let resources = PeFile64::parse(data).ok()?.section_by_name(".rsrc")?.data().ok()?;
    let fields = resources.get(memchr::memmem::find(resources, &SIGNATURE)? + 8..)?.get(..8)?;
    let part = |at: usize| u16::from_le_bytes([fields[at], fields[at + 1]]).to_string();
    Some([2, 0, 6, 4].map(part).join("."))
}
