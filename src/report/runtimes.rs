//! Which HIP runtime the entries loaded.

use std::io::{self, Write};

use indexmap::IndexMap;

use super::text::one_line;
use crate::model::EntryResult;

/// Beyond this many, the entries of a runtime are counted; the JSON report has each one's.
const MOST_NAMED: usize = 3;

pub(super) fn write(out: &mut dyn Write, entries: &[EntryResult]) -> io::Result<()> {
    let mut users = IndexMap::<_, Vec<&str>>::new();
    for entry in entries {
        for runtime in &entry.runtimes {
            let file = (runtime.copy_of.as_ref().unwrap_or(&runtime.path), runtime.copy_of.is_some());
            users.entry(file).or_default().push(&entry.identity.name);
        }
    }
    for ((path, is_copy), names) in users {
        let names =
            if names.len() > MOST_NAMED { format!("{} entries", names.len()) } else { names.join(", ") };
        let how = if is_copy { "a copy of " } else { "" };
        writeln!(out, "HIP runtime: {how}{} [{}]", one_line(&path.to_string_lossy()), one_line(&names))?;
    }
    Ok(())
}
