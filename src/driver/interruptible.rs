use std::{
    io::{self, Read},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::Duration,
};

use crate::os::Supervisor;

/// A pipe that also ends when a signal asks the run to stop.
pub struct Interruptible<'a> {
    pieces: Receiver<Vec<u8>>,
    piece: io::Cursor<Vec<u8>>,
    supervisor: &'a Supervisor,
}

impl<'a> Interruptible<'a> {
    pub fn new(mut pipe: impl Read + Send + 'static, supervisor: &'a Supervisor) -> Self {
        let (sender, pieces) = mpsc::sync_channel(256);
        thread::spawn(move || {
            let mut buffer = [0; 1 << 16];
            while let Ok(length @ 1..) = pipe.read(&mut buffer)
                && sender.send(buffer[..length].to_vec()).is_ok()
            {
                // CTest writes line by line. Waking for each would take time from the tests.
                if length < buffer.len() / 16 {
                    thread::sleep(Duration::from_millis(16));
                }
            }
        });
        Self { pieces, piece: io::Cursor::default(), supervisor }
    }
}

impl Read for Interruptible<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.piece.read(buffer)?;
            if length > 0 || self.supervisor.interruption().is_some() {
                return Ok(length);
            }
            match self.pieces.recv_timeout(Duration::from_millis(50)) {
                Ok(piece) => self.piece = io::Cursor::new(piece),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
            }
        }
    }
}
