use std::io::{self, Read};

const READ_BYTES: u64 = 1 << 16;
/// The rest of a longer line is dropped.
const MOST_LINE_BYTES: usize = 1 << 20;

/// Cuts into lines what is still arriving.
#[derive(Default)]
pub(super) struct Lines {
    unread: Vec<u8>,
}

impl Lines {
    /// Visits the lines that one read completes. False if nothing had arrived.
    pub fn read_some(
        &mut self,
        input: impl Read,
        mut visit: impl FnMut(&[u8]) -> io::Result<()>,
    ) -> io::Result<bool> {
        let before = self.unread.len();
        self.unread.reserve(READ_BYTES as usize);
        // An error is "nothing yet", or a reset by a process that has died.
        let _ = input.take(READ_BYTES).read_to_end(&mut self.unread);
        let grew = self.unread.len() > before;
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', &self.unread[before..]).map(|end| before + end) {
            visit(&self.unread[start..end])?;
            start = end + 1;
        }
        self.unread.drain(..start);
        self.unread.truncate(MOST_LINE_BYTES);
        Ok(grew)
    }
}
