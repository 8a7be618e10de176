//! Microsoft's debug C runtime reports `abort` and `assert` in a message box, whatever the error mode.

use std::{ffi::c_void, mem, ptr};

use windows_sys::{
    Win32::System::LibraryLoader::{GetProcAddress, LOAD_LIBRARY_SEARCH_SYSTEM32, LoadLibraryExW},
    core::{PCWSTR, s, w},
};

type Window = *mut c_void;
type Untyped = unsafe extern "system" fn() -> isize;
type FindWindowEx = unsafe extern "system" fn(Window, Window, PCWSTR, PCWSTR) -> Window;
type GetWindowThreadProcessId = unsafe extern "system" fn(Window, *mut u32) -> u32;

pub fn is_shown_by(processes: &[u32]) -> bool {
    owners().is_some_and(|owners| owners.iter().any(|owner| processes.contains(owner)))
}

/// user32.dll is loaded late: importing it would slow the start of every shim.
fn owners() -> Option<Vec<u32>> {
    // SAFETY: these are the documented signatures, and a stale window handle only fails the call.
    unsafe {
        let user32 = LoadLibraryExW(w!("user32.dll"), ptr::null_mut(), LOAD_LIBRARY_SEARCH_SYSTEM32);
        let find = mem::transmute::<Untyped, FindWindowEx>(GetProcAddress(user32, s!("FindWindowExW"))?);
        let owner_of = GetProcAddress(user32, s!("GetWindowThreadProcessId"))?;
        let owner_of = mem::transmute::<Untyped, GetWindowThreadProcessId>(owner_of);
        let (mut owners, mut window) = (Vec::new(), ptr::null_mut());
        loop {
            window = find(ptr::null_mut(), window, w!("#32770"), w!("Microsoft Visual C++ Runtime Library"));
            let mut owner = 0;
            if window.is_null() || owner_of(window, &mut owner) == 0 {
                return Some(owners);
            }
            owners.push(owner);
        }
    }
}
