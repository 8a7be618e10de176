use std::{fs::File, io::Read, path::Path};

use anyhow::{Context, Result, ensure};

/// Far above the largest real list or category file, which is under 1 MB.
const MOST_BYTES: u64 = 16 << 20;

/// Reads a file that a person wrote, without its byte order mark.
pub fn read_text(path: &Path) -> Result<String> {
    let shown = path.display();
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {shown}"))?;
    ensure!(bytes.len() as u64 <= MOST_BYTES, "{shown} is over the limit of 16 MiB; split it");
    let text = String::from_utf8(bytes).with_context(|| format!("{shown} is not UTF-8; save it as UTF-8"))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}
