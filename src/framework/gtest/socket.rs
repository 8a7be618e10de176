//! Receives GoogleTest's result stream on the loopback interface.

use std::{
    io::{self, ErrorKind},
    net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};

use super::{console, lines::Lines, stream::Stream};
use crate::{
    framework::{Ending, Event, Follower},
    os::Exit,
};

pub(super) struct Socket {
    listener: TcpListener,
    /// The first connection is the process's own.
    own: Option<TcpStream>,
    /// The children of death tests connect too. If they could not, they would die, and so pass.
    others: Vec<TcpStream>,
    lines: Lines,
    stream: Stream,
    log: PathBuf,
}

impl Socket {
    pub fn listen(log: &Path) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
            .context("cannot follow GoogleTest: bring up the loopback interface")?;
        listener.set_nonblocking(true)?;
        Ok(Self {
            listener,
            own: None,
            others: Vec::new(),
            lines: Lines::default(),
            stream: Stream::new(log),
            log: log.to_owned(),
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
            match self.own {
                None => self.own = Some(connection),
                Some(_) => self.others.push(connection),
            }
        }
        self.others.retain(|mut other| {
            io::copy(&mut other, &mut io::sink()).is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
        });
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
        let reported_everything = overview.cases_in_all == Some(self.stream.cases_started());
        Ok(Ending { reported_everything, skip_markers: overview.skip_markers, ..self.stream.finish(events)? })
    }

    fn output_of(&self, name: &str) -> io::Result<Option<String>> {
        console::output_of(&self.log, name)
    }
}
