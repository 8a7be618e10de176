//! Each test process leads a process group. Descendants that leave the group are adopted, and a
//! guardian ends the groups if the shim itself is killed.

use std::{
    cell::Cell,
    ffi::CStr,
    fs,
    io::{self, PipeReader, PipeWriter, Read, Write},
    os::{
        fd::AsRawFd,
        unix::process::{CommandExt, ExitStatusExt},
    },
    process::{self, Command},
    ptr,
    rc::Rc,
    sync::atomic::{AtomicBool, AtomicI32, Ordering},
    time::Duration,
};

use libc::{c_int, pid_t};

use super::Exit;

static INTERRUPTED_BY: AtomicI32 = AtomicI32::new(0);
static CHILD_ENDED: AtomicBool = AtomicBool::new(false);

/// Starts processes so that none of their descendants outlives them.
#[derive(Clone)]
pub struct Supervisor(Rc<Shared>);

struct Shared {
    guardian: PipeWriter,
    /// Children that are not ours to end, such as the `tee` of a shell's `>(tee log)`.
    bystanders: Vec<pid_t>,
    running: Cell<usize>,
}

impl Supervisor {
    /// Also takes over SIGINT, SIGTERM and SIGHUP: see [`Self::interruption`].
    pub fn start() -> io::Result<Self> {
        let guardian = start_guardian()?;
        // SAFETY: this option takes one integer. Without it, only the process groups are ended.
        unsafe { libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1) };
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGCHLD] {
            let handler = note_signal as extern "C" fn(c_int) as libc::sighandler_t;
            // SAFETY: the handler only stores to atomics.
            unsafe {
                if libc::signal(signal, handler) == libc::SIG_IGN && signal == libc::SIGHUP {
                    libc::signal(signal, libc::SIG_IGN); // under nohup
                }
            }
        }
        Ok(Self(Rc::new(Shared { guardian, bystanders: children(), running: Cell::new(0) })))
    }

    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        let process = command.process_group(0).spawn()?;
        self.0.running.set(self.0.running.get() + 1);
        self.0.tell_guardian(process.id() as pid_t);
        Ok(Child { process, supervisor: self.clone(), exit: None, was_killed: false })
    }

    /// Sleeps until a child ends, a signal arrives or the time is up.
    pub fn pause(&self, longest: Duration) {
        if !CHILD_ENDED.swap(false, Ordering::Relaxed) {
            let time =
                libc::timespec { tv_sec: longest.as_secs() as _, tv_nsec: longest.subsec_nanos() as _ };
            // SAFETY: `time` is valid. Unlike `thread::sleep`, this returns on a signal.
            unsafe { libc::nanosleep(&time, ptr::null_mut()) };
        }
    }

    /// What asked the run to stop, if anything has.
    pub fn interruption(&self) -> Option<String> {
        let signal = INTERRUPTED_BY.load(Ordering::Relaxed);
        (signal != 0).then(|| fault_name(signal))
    }
}

impl Shared {
    /// A positive number is a group to watch, and its negative withdraws it.
    fn tell_guardian(&self, message: pid_t) {
        // A guardian that someone has killed is no reason to stop testing.
        let _ = (&self.guardian).write_all(&message.to_ne_bytes());
    }

    /// Ending an orphan hands its own children to us, so this goes on until there are none.
    fn end_orphans(&self) {
        let mut spared = self.bystanders.clone();
        while let Some(orphan) = children().into_iter().find(|child| !spared.contains(child)) {
            // SAFETY: `orphan` is our child, so its number cannot be reused before the wait.
            let ended = unsafe {
                libc::kill(orphan, libc::SIGKILL) == 0 && libc::waitpid(orphan, ptr::null_mut(), 0) > 0
            };
            if !ended {
                spared.push(orphan);
            }
        }
    }
}

/// A process and its descendants, all of which end with it.
pub struct Child {
    process: process::Child,
    supervisor: Supervisor,
    exit: Option<Exit>,
    was_killed: bool,
}

impl Child {
    /// Look at [`Supervisor::interruption`] after this, before taking the exit for the child's fault.
    pub fn try_wait(&mut self) -> io::Result<Option<Exit>> {
        if self.exit.is_none()
            && let Some(status) = self.process.try_wait()?
        {
            let exit = status.signal().map_or(Exit::Status(status.code().unwrap_or(1)), Exit::Fault);
            if is_stop(exit) && !self.was_killed {
                self.supervisor.await_interruption();
            }
            self.kill();
            self.exit = Some(exit);
            let shared = &self.supervisor.0;
            shared.tell_guardian(-(self.process.id() as pid_t));
            shared.running.set(shared.running.get() - 1);
            // While another process runs, an orphan may be one that it still uses.
            if shared.running.get() == 0 {
                shared.end_orphans();
            }
        }
        Ok(self.exit)
    }

    /// What the last `try_wait` found.
    pub fn exit(&self) -> Option<Exit> {
        self.exit
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    /// The IDs of the process and of the descendants that main threads have started.
    pub fn family(&self) -> Vec<u32> {
        const MOST: usize = 256;
        let (mut family, mut visited) = (vec![self.id()], 0);
        while let Some(&parent) = family.get(visited).filter(|_| family.len() < MOST) {
            family.extend(children_of(parent).into_iter().map(|child| child as u32));
            visited += 1;
        }
        family
    }

    pub fn kill(&mut self) {
        if self.exit.is_none() {
            self.was_killed = true;
            // SAFETY: plain integers. The group is the one that this child was started in.
            unsafe { libc::kill(-(self.process.id() as pid_t), libc::SIGKILL) };
            let _ = self.process.kill(); // it may have left its own group
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
        let _ = self.process.wait().and_then(|_| self.try_wait());
    }
}

/// Ended by a signal that is used to stop whole jobs. A shell passes that on as a status.
fn is_stop(exit: Exit) -> bool {
    [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGKILL]
        .into_iter()
        .any(|signal| [Exit::Fault(signal), Exit::Status(128 + signal)].contains(&exit))
}

extern "C" fn note_signal(signal: c_int) {
    match signal {
        libc::SIGCHLD => CHILD_ENDED.store(true, Ordering::Relaxed),
        _ => INTERRUPTED_BY.store(signal, Ordering::Relaxed),
    }
}

fn children() -> Vec<pid_t> {
    children_of(process::id())
}

fn children_of(parent: u32) -> Vec<pid_t> {
    let list = fs::read_to_string(format!("/proc/{parent}/task/{parent}/children")).unwrap_or_default();
    list.split_whitespace().filter_map(|child| child.parse().ok()).collect()
}

fn start_guardian() -> io::Result<PipeWriter> {
    let (reader, writer) = io::pipe()?;
    // SAFETY: the child neither allocates nor returns, so other threads' locks cannot matter.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        0 => guard(reader, writer),
        _ => Ok(writer),
    }
}

/// Waits for the shim to end, however it does, and kills the groups that it left.
fn guard(mut messages: PipeReader, writer: PipeWriter) -> ! {
    let mut groups: [pid_t; 1024] = [0; _];
    // SAFETY: this process never uses these descriptors again. It must not keep CTest's pipes open,
    // nor die with the shim's process group.
    unsafe {
        libc::setpgid(0, 0);
        for descriptor in [0, 1, 2, writer.as_raw_fd()] {
            libc::close(descriptor);
        }
    }
    let mut bytes = [0; size_of::<pid_t>()];
    while messages.read_exact(&mut bytes).is_ok() {
        let message = pid_t::from_ne_bytes(bytes);
        let (old, new) = if message > 0 { (0, message) } else { (-message, 0) };
        if let Some(slot) = groups.iter_mut().find(|slot| **slot == old) {
            *slot = new;
        }
    }
    // SAFETY: plain integers; `_exit` skips the shim's buffers and destructors.
    unsafe {
        for group in groups.into_iter().filter(|&group| group > 0) {
            libc::kill(-group, libc::SIGKILL);
        }
        libc::_exit(0)
    }
}

pub(super) fn fault_name(signal: i32) -> String {
    // SAFETY: strsignal returns a C string that is valid until its next call.
    let description = unsafe { CStr::from_ptr(libc::strsignal(signal)) };
    format!("signal {signal} ({})", description.to_string_lossy())
}
