use std::path::{Component, Path, PathBuf};

use sha2::{Digest, Sha256};

/// `text` with every character outside `[A-Za-z0-9_.-]` turned into `_`: an engine's label, and
/// safe as part of a file name.
pub fn safe_label(text: &str) -> String {
    let keep = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
    text.chars().map(|c| if keep(c) { c } else { '_' }).collect()
}

/// A file name that stands for `data`.
pub fn short_digest(data: impl AsRef<[u8]>) -> String {
    Sha256::digest(data)[..12].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// `path` without `.` and `..`, judged by its text alone, as CMake does.
pub fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        if component != Component::ParentDir || !normal.pop() {
            normal.push(component);
        }
    }
    normal
}
