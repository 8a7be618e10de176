use std::fmt;

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Status(i32),
    /// A signal, or on Windows an exception code.
    Fault(i32),
}

impl Exit {
    pub const SUCCESS: Self = Self::Status(0);
}

impl fmt::Display for Exit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Status(status) => write!(formatter, "exited with status {status}"),
            Self::Fault(code) => write!(formatter, "was ended by {}", super::platform::fault_name(code)),
        }
    }
}
