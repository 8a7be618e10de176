//! Each test process is in a job object with its descendants. Closing the job ends them, so they
//! also end when the shim is killed.

use std::{
    cell::RefCell,
    io,
    os::windows::{
        io::{AsRawHandle, HandleOrNull, OwnedHandle},
        process::CommandExt,
    },
    process::{self, Command},
    ptr,
    rc::Rc,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, Instant},
};

use windows_sys::Win32::{
    Foundation::HANDLE,
    System::{
        Console::SetConsoleCtrlHandler,
        Diagnostics::Debug::{
            SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SEM_NOOPENFILEERRORBOX, SetErrorMode,
        },
        JobObjects::*,
        Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED, WaitForMultipleObjects},
    },
};

pub(super) use super::exception::name as fault_name;
use super::{Exit, dialog, exception};

/// `WaitForMultipleObjects` takes no more.
const MOST_AWAITED: usize = 64;
const DIALOG_INTERVAL: Duration = Duration::from_secs(1);

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

// The standard library keeps the handle of a child's first thread to itself.
#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtResumeProcess(process: HANDLE) -> i32;
}

/// Starts processes so that none of their descendants outlives them.
#[derive(Clone)]
pub struct Supervisor {
    running: Rc<RefCell<Vec<HANDLE>>>,
}

impl Supervisor {
    /// Also takes over Ctrl-C and Ctrl-Break: see [`Self::interruption`].
    pub fn start() -> io::Result<Self> {
        // SAFETY: the handler only stores to an atomic. Children inherit the error mode.
        unsafe {
            SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
            checked(SetConsoleCtrlHandler(Some(note_interruption), 1))?;
        }
        Ok(Self { running: Rc::default() })
    }

    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        let job = new_job()?;
        // Suspended, it starts nothing outside the job. In its own group, Ctrl-C is not its crash.
        let process = command.creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP).spawn()?;
        let handle = process.as_raw_handle();
        self.running.borrow_mut().push(handle);
        let child = Child { process, job, supervisor: self.clone(), exit: None, searched: Instant::now() };
        // SAFETY: `child` owns both handles.
        unsafe {
            checked(AssignProcessToJobObject(child.job.as_raw_handle(), handle))?;
            if NtResumeProcess(handle) < 0 {
                return Err(io::Error::other("the new process could not be resumed"));
            }
        }
        Ok(child)
    }

    /// Sleeps until a child ends or the time is up.
    pub fn pause(&self, longest: Duration) {
        let running = self.running.borrow();
        let count = running.len().min(MOST_AWAITED) as u32;
        if count == 0 {
            return thread::sleep(longest);
        }
        // SAFETY: a child withdraws its handle before closing it.
        unsafe { WaitForMultipleObjects(count, running.as_ptr(), 0, longest.as_millis().max(1) as u32) };
    }

    /// What asked the run to stop, if anything has.
    pub fn interruption(&self) -> Option<String> {
        INTERRUPTED.load(Ordering::Relaxed).then(|| "Ctrl-C or Ctrl-Break".to_owned())
    }
}

/// A process and its descendants, all of which end with it.
pub struct Child {
    process: process::Child,
    job: OwnedHandle,
    supervisor: Supervisor,
    exit: Option<Exit>,
    /// When it was last searched for an error dialog.
    searched: Instant,
}

impl Child {
    /// Look at [`Supervisor::interruption`] after this, before taking the exit for the child's fault.
    pub fn try_wait(&mut self) -> io::Result<Option<Exit>> {
        if self.exit.is_some() {
            return Ok(self.exit);
        }
        if let Some(status) = self.process.try_wait()? {
            self.kill();
            let exit = exception::classify(status.code().unwrap_or(1));
            // Ctrl-Break reaches every group.
            if exit == exception::BROKEN_OFF {
                self.supervisor.await_interruption();
            }
            self.withdraw();
            self.exit = Some(exit);
        } else if self.searched.elapsed() > DIALOG_INTERVAL {
            self.searched = Instant::now();
            if dialog::is_shown_by(&self.family()) {
                self.end_with(exception::BLOCKED_BY_DIALOG);
            }
        }
        Ok(self.exit)
    }

    pub fn kill(&mut self) {
        self.end_with(1);
    }

    /// What the last `try_wait` found.
    pub fn exit(&self) -> Option<Exit> {
        self.exit
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    /// The IDs of the process and its descendants.
    pub fn family(&self) -> Vec<u32> {
        /// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room.
        #[repr(C)]
        struct List {
            assigned: u32,
            listed: u32,
            ids: [usize; 256],
        }
        let mut list = List { assigned: 0, listed: 0, ids: [0; _] };
        // SAFETY: the size is that of `list`. A longer list is cut, and a failure leaves it empty.
        unsafe {
            QueryInformationJobObject(
                self.job.as_raw_handle(),
                JobObjectBasicProcessIdList,
                (&raw mut list).cast(),
                size_of::<List>() as u32,
                ptr::null_mut(),
            )
        };
        list.ids.iter().take(list.listed as usize).map(|&id| id as u32).collect()
    }

    fn end_with(&self, code: u32) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.job.as_raw_handle(), code) };
    }

    fn withdraw(&self) {
        self.supervisor.running.borrow_mut().retain(|&handle| handle != self.process.as_raw_handle());
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if self.exit.is_none() {
            self.kill();
            // It is outside the job if `spawn` failed half-way.
            let _ = self.process.kill().and_then(|()| self.process.wait());
            self.withdraw();
        }
    }
}

fn new_job() -> io::Result<OwnedHandle> {
    // SAFETY: the result is null, or a handle that nothing else owns.
    let job = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(ptr::null(), ptr::null())) };
    let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    // SAFETY: the size is that of `limits`.
    checked(unsafe {
        SetInformationJobObject(
            job.as_raw_handle(),
            JobObjectExtendedLimitInformation,
            (&raw const limits).cast(),
            size_of_val(&limits) as u32,
        )
    })?;
    Ok(job)
}

extern "system" fn note_interruption(_event: u32) -> i32 {
    INTERRUPTED.store(true, Ordering::Relaxed);
    1
}

pub(super) fn checked(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
