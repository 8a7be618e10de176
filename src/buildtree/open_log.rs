//! What CTest has logged so far, for a command that CTest itself runs after its tests.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    time::SystemTime,
};

use crate::rocm::glob_under;

const OPEN_LOG: &str = "LastTest*.log.tmp*";

/// How many tests have run, ours or not. `None` if the CTest started in `directory` has no log open.
pub fn tests_in_open_log(directory: &Path) -> Option<usize> {
    let (_, log) = newest(directory, OPEN_LOG)?;
    let lines = BufReader::new(File::open(log).ok()?).split(b'\n').map_while(Result::ok);
    // A set, since --repeat logs a test again.
    Some(lines.filter(|line| is_heading(line)).collect::<HashSet<_>>().len())
}

/// The names of the tests that the CTest started in `directory` counts as failed.
pub fn failures_in_open_log(directory: &Path) -> Vec<String> {
    let list = newest(directory, "LastTestsFailed*.log").zip(newest(directory, OPEN_LOG));
    // A green run leaves an earlier run's list in place.
    let list = list.filter(|((listed, _), (logged, _))| listed >= logged);
    let text = list.and_then(|((_, list), _)| fs::read(list).ok()).unwrap_or_default();
    String::from_utf8_lossy(&text).lines().filter_map(|line| Some(line.split_once(':')?.1.into())).collect()
}

fn newest(directory: &Path, pattern: &str) -> Option<(SystemTime, PathBuf)> {
    let logs = glob_under(directory, &format!("Testing/Temporary/{pattern}"));
    logs.into_iter().filter_map(|log| Some((log.metadata().ok()?.modified().ok()?, log))).max()
}

/// `3/12 Testing: name`
fn is_heading(line: &[u8]) -> bool {
    let count = line.iter().take_while(|byte| byte.is_ascii_digit() || **byte == b'/').count();
    count >= 3 && line[count..].starts_with(b" Testing: ")
}
