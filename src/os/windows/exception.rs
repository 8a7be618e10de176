//! Windows has no signals: a process that faults exits with the code of its exception.

use super::Exit;

/// The code with which we end a process that waits in an error dialog.
pub const BLOCKED_BY_DIALOG: u32 = 0xC000_0420;
/// How Ctrl-C or Ctrl-Break ends a process that has no handler.
pub const BROKEN_OFF: Exit = Exit::Fault(CONTROL_C_EXIT as i32);
const CONTROL_C_EXIT: u32 = 0xC000_013A;

const LOADER_FAULTS: [(u32, &str); 5] = [
    (0xC000_007B, "STATUS_INVALID_IMAGE_FORMAT"),
    (0xC000_0135, "STATUS_DLL_NOT_FOUND"),
    (0xC000_0138, "STATUS_ORDINAL_NOT_FOUND"),
    (0xC000_0139, "STATUS_ENTRYPOINT_NOT_FOUND"),
    (0xC000_0142, "STATUS_DLL_INIT_FAILED"),
];

const OTHER_FAULTS: [(u32, &str); 22] = [
    (0x4000_0015, "STATUS_FATAL_APP_EXIT"),
    (0x8000_0002, "STATUS_DATATYPE_MISALIGNMENT"),
    (0x8000_0003, "STATUS_BREAKPOINT"),
    (0xC000_0005, "STATUS_ACCESS_VIOLATION"),
    (0xC000_0006, "STATUS_IN_PAGE_ERROR"),
    (0xC000_0008, "STATUS_INVALID_HANDLE"),
    (0xC000_0017, "STATUS_NO_MEMORY"),
    (0xC000_001D, "STATUS_ILLEGAL_INSTRUCTION"),
    (0xC000_008E, "STATUS_FLOAT_DIVIDE_BY_ZERO"),
    (0xC000_0090, "STATUS_FLOAT_INVALID_OPERATION"),
    (0xC000_0094, "STATUS_INTEGER_DIVIDE_BY_ZERO"),
    (0xC000_0095, "STATUS_INTEGER_OVERFLOW"),
    (0xC000_0096, "STATUS_PRIVILEGED_INSTRUCTION"),
    (0xC000_00FD, "STATUS_STACK_OVERFLOW"),
    (CONTROL_C_EXIT, "STATUS_CONTROL_C_EXIT"),
    (0xC000_0374, "STATUS_HEAP_CORRUPTION"),
    (0xC000_0409, "STATUS_STACK_BUFFER_OVERRUN, which abort() also gives"),
    (0xC000_0417, "STATUS_INVALID_CRUNTIME_PARAMETER"),
    (BLOCKED_BY_DIALOG, "STATUS_ASSERTION_FAILURE, or an error dialog of the C runtime"),
    (0xC000_0602, "STATUS_FAIL_FAST_EXCEPTION"),
    (0xC06D_007E, "a delay-loaded DLL is missing"),
    (0xE06D_7363, "an uncaught C++ exception"),
];

fn meaning(code: i32) -> Option<&'static str> {
    LOADER_FAULTS.iter().chain(&OTHER_FAULTS).find(|(known, _)| *known == code as u32).map(|(_, name)| *name)
}

/// `exit(-1)` sets the high bits too, and is no fault.
pub fn classify(code: i32) -> Exit {
    let is_fault = code as u32 >> 28 == 0xC || meaning(code).is_some();
    if is_fault { Exit::Fault(code) } else { Exit::Status(code) }
}

pub fn name(code: i32) -> String {
    let meaning = meaning(code).map(|meaning| format!(" ({meaning})"));
    format!("exception 0x{code:08X}{}", meaning.unwrap_or_default())
}

pub fn is_loader_fault(exit: Exit) -> bool {
    LOADER_FAULTS.iter().any(|(code, _)| exit == Exit::Fault(*code as i32))
}
