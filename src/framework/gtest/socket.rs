//! Receives GoogleTest's result stream on the loopback interface.

use std::{
    cell::Cell,
    io::{self, ErrorKind, Read, Take},
    net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream},
    path::{Path, PathBuf},
    rc::Rc,
    time::Duration,
};

use anyhow::{Context, Result};

use super::{busy_file::BusyFile, console, lines::Lines, stream::Stream};
use crate::{
    framework::{Ending, Event, Follower},
    model::Evidence,
    os::Exit,
};

const GREETING: &str = "gtest_streaming_protocol_version=1.0\n";

pub(super) struct Socket {
    listener: TcpListener,
    /// Connections that have only greeted. The children of death tests never say more; if they could
    /// not connect they would die, and so pass.
    quiet: Vec<Take<TcpStream>>,
    /// The first to report.
    own: Option<TcpStream>,
    /// Later ones. Any user of the machine can reach the port, so with two, neither is believed.
    rivals: Vec<TcpStream>,
    lines: Lines,
    stream: Stream,
    log: PathBuf,
    busy_file: BusyFile,
    /// Cleared when a case has closed the stream.
    is_usable: Rc<Cell<bool>>,
}

impl Socket {
    pub fn listen(log: &Path, busy_file: BusyFile, is_usable: Rc<Cell<bool>>) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
            .context("cannot follow GoogleTest: bring up the loopback interface")?;
        listener.set_nonblocking(true)?;
        Ok(Self {
            listener,
            own: None,
            quiet: Vec::new(),
            rivals: Vec::new(),
            lines: Lines::default(),
            stream: Stream::new(log),
            log: log.to_owned(),
            busy_file,
            is_usable,
        })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    fn read_own(&mut self, events: &mut Vec<Event>) -> io::Result<bool> {
        let Some(own) = &self.own else { return Ok(false) };
        self.lines.read_some(own, |line| self.stream.line(&String::from_utf8_lossy(line), events))
    }
}

impl Follower for Socket {
    fn poll(&mut self, events: &mut Vec<Event>) -> io::Result<bool> {
        while let Ok((connection, _)) = self.listener.accept() {
            connection.set_nonblocking(true)?;
            self.quiet.push(connection.take(GREETING.len() as u64 + 1));
        }
        let is_waiting = |error: io::Error| error.kind() == ErrorKind::WouldBlock;
        let decided =
            self.quiet.extract_if(.., |quiet| !io::copy(quiet, &mut io::sink()).is_err_and(is_waiting));
        for reporter in decided.filter(|connection| connection.limit() == 0).map(Take::into_inner) {
            match self.own {
                None => self.own = Some(reporter),
                Some(_) => self.rivals.push(reporter),
            }
        }
        for rival in &self.rivals {
            let _ = io::copy(&mut rival.take(1 << 20), &mut io::sink()); // only so that it does not block
        }
        self.read_own(events)
    }

    fn finish(&mut self, _: Option<Exit>, events: &mut Vec<Event>) -> Result<Ending> {
        // TCP may still hold the last lines back. They come with the close, or, if a descendant
        // keeps the socket open, after the longest delay of an acknowledgement.
        if let Some(own) = self.own.as_ref().filter(|_| !self.stream.is_complete()) {
            own.set_nonblocking(false)?;
            own.set_read_timeout(Some(Duration::from_millis(250)))?;
            while self.read_own(events)? {}
        }
        let overview = console::overview(&self.log)?;
        // Unlike a crash, a case that closes every descriptor lets the run go on.
        let lost_track = self.own.is_some()
            && !self.stream.is_complete()
            && (overview.failed_to_stream || !self.busy_file.exists());
        self.is_usable.set(self.is_usable.get() && !lost_track);
        let reported_everything = overview.cases_in_all == Some(self.stream.cases_started());
        let mut ending = self.stream.finish(events)?;
        if !self.rivals.is_empty() {
            let cure = "if the command starts several, as mpirun does, give it the framework `command`";
            ending.fault = Some(Evidence::saying(format!("more than one process reported results\n{cure}")));
        }
        Ok(Ending { reported_everything, lost_track, skip_markers: overview.skip_markers, ..ending })
    }

    fn output_of(&self, name: &str) -> io::Result<Option<String>> {
        console::output_of(&self.log, name)
    }
}
