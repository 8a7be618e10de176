//! What CTest has logged so far, for a command that CTest itself runs after its tests.

use std::{
    collections::HashSet,
    fs::File,
    io::{BufRead, BufReader},
    path::Path,
};

use crate::rocm::glob_under;

/// How many tests have run, ours or not. `None` if the CTest started in `directory` has no log open.
pub fn tests_in_open_log(directory: &Path) -> Option<usize> {
    let logs = glob_under(directory, "Testing/Temporary/LastTest*.log.tmp*");
    let newest = logs.iter().max_by_key(|log| log.metadata().and_then(|log| log.modified()).ok())?;
    let lines = BufReader::new(File::open(newest).ok()?).split(b'\n').map_while(Result::ok);
    // A set, since --repeat logs a test again.
    Some(lines.filter(|line| is_heading(line)).collect::<HashSet<_>>().len())
}

/// `3/12 Testing: name`
fn is_heading(line: &[u8]) -> bool {
    let count = line.iter().take_while(|byte| byte.is_ascii_digit() || **byte == b'/').count();
    count >= 3 && line[count..].starts_with(b" Testing: ")
}
