//! Reads a process's output in bounded memory, however large it is.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::Path,
};

use crate::model::{self, Evidence};

const TAIL_BYTES: usize = 4096;
const TAIL_LINES: usize = 30;
const MESSAGE_BYTES: usize = 4096;

/// Visits `input` in pieces that end at a line's end where there is one. The pieces of a longer
/// line overlap, so that no short needle is cut in two.
pub(super) fn for_each_piece(mut input: impl Read, mut visit: impl FnMut(&[u8])) -> io::Result<()> {
    const PIECE: usize = 1 << 16;
    const OVERLAP: usize = 64;
    let mut buffer = Vec::with_capacity(2 * PIECE);
    while input.by_ref().take(PIECE as u64).read_to_end(&mut buffer)? == PIECE {
        let line_end = memchr::memrchr(b'\n', &buffer).map(|at| at + 1);
        visit(&buffer[..line_end.unwrap_or(buffer.len())]);
        buffer.drain(..line_end.unwrap_or(buffer.len() - OVERLAP));
    }
    visit(&buffer);
    Ok(())
}

pub(super) fn for_each_line(path: &Path, mut visit: impl FnMut(&[u8])) -> io::Result<()> {
    for_each_piece(File::open(path)?, |piece| {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', piece).chain((!piece.ends_with(b"\n")).then_some(piece.len())) {
            let line = &piece[start..end];
            visit(line.strip_suffix(b"\r").unwrap_or(line));
            start = end + 1;
        }
    })
}

/// The first report of a sanitizer in a file, with the lines that follow its opening.
pub fn sanitizer_report(path: &Path) -> io::Result<Option<Evidence>> {
    let hints = ["Sanitizer: ", ": runtime error: "].map(memchr::memmem::Finder::new);
    let mut found = None;
    for_each_piece(File::open(path)?, |piece| {
        if found.is_none() && hints.iter().any(|hint| hint.find(piece).is_some()) {
            let text = String::from_utf8_lossy(piece);
            let mut lines = text.lines();
            found = lines.find_map(model::sanitizer_report).map(|opening| {
                let mut evidence = Evidence { log: path.file_name().map(Into::into), ..Evidence::default() };
                extend_message(&mut evidence.message, opening);
                extend_message(&mut evidence.output, &lines.take(TAIL_LINES).collect::<Vec<_>>().join("\n"));
                evidence
            });
        }
    })?;
    Ok(found)
}

/// The last lines of a file.
pub fn tail(path: &Path) -> io::Result<String> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES as u64)))?;
    let mut bytes = Vec::new();
    file.take(TAIL_BYTES as u64).read_to_end(&mut bytes)?;
    Ok(Tail(bytes).text())
}

/// The last lines of what is pushed.
#[derive(Default)]
pub struct Tail(Vec<u8>);

impl Tail {
    pub fn push(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(&bytes[bytes.len().saturating_sub(TAIL_BYTES)..]);
        if self.0.len() > 2 * TAIL_BYTES {
            self.0.drain(..self.0.len() - TAIL_BYTES);
        }
    }

    pub fn push_line(&mut self, line: &str) {
        self.push(line.as_bytes());
        self.push(b"\n");
    }

    pub fn text(&self) -> String {
        let text = String::from_utf8_lossy(&self.0[self.0.len().saturating_sub(TAIL_BYTES)..]);
        let lines: Vec<_> = text.trim_end().trim_start_matches(['\r', '\n']).lines().collect();
        lines[lines.len().saturating_sub(TAIL_LINES)..].join("\n")
    }
}

/// Appends as much of `text` as a message may hold.
pub(super) fn extend_message(message: &mut String, text: &str) {
    let room = MESSAGE_BYTES.saturating_sub(message.len());
    message.push_str(&text[..text.floor_char_boundary(room)]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_needle_is_found_wherever_a_long_line_is_cut() {
        for offset in 65_500..65_540 {
            let input = [vec![b'x'; offset], b"NEEDLE".to_vec(), vec![b'x'; 70_000]].concat();
            let mut found = false;
            for_each_piece(&input[..], |piece| found |= memchr::memmem::find(piece, b"NEEDLE").is_some())
                .unwrap();
            assert!(found, "at {offset}");
        }
    }

    #[test]
    fn a_tail_keeps_the_last_lines() {
        let mut tail = Tail::default();
        (0..10_000).for_each(|number| tail.push(format!("{number}\n").as_bytes()));
        assert_eq!(tail.text().lines().collect::<Vec<_>>().len(), TAIL_LINES);
        assert!(tail.text().ends_with("9998\n9999"));
    }
}
