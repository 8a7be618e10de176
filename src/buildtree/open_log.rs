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
const FAILURES: &str = "LastTestsFailed*.log";

/// The tests that have run, ours or not. `None` if the CTest started in `directory` has no log open.
pub fn tests_in_open_log(directory: &Path) -> Option<HashSet<String>> {
    let (_, log) = newest(directory, OPEN_LOG)?;
    let lines = BufReader::new(File::open(log).ok()?).split(b'\n').map_while(Result::ok);
    Some(lines.filter_map(|line| name_in_heading(&line)).collect())
}

/// The names of the tests that the CTest started in `directory` counts as failed.
pub fn failures_in_open_log(directory: &Path) -> Vec<String> {
    let list = newest(directory, FAILURES).zip(newest(directory, OPEN_LOG));
    // A green run leaves an earlier run's list in place.
    let list = list.filter(|((listed, _), (logged, _))| listed >= logged);
    list.map(|((_, list), _)| names_in(&list)).unwrap_or_default()
}

/// The same, for a CTest that has just ended with a failure.
pub fn last_failures(directory: &Path) -> Vec<String> {
    newest(directory, FAILURES).map(|(_, list)| names_in(&list)).unwrap_or_default()
}

fn names_in(list: &Path) -> Vec<String> {
    let text = fs::read(list).unwrap_or_default();
    String::from_utf8_lossy(&text).lines().filter_map(|line| Some(line.split_once(':')?.1.into())).collect()
}

fn newest(directory: &Path, pattern: &str) -> Option<(SystemTime, PathBuf)> {
    let logs = glob_under(directory, &format!("Testing/Temporary/{pattern}"));
    logs.into_iter().filter_map(|log| Some((log.metadata().ok()?.modified().ok()?, log))).max()
}

/// `3/12 Testing: name`
fn name_in_heading(line: &[u8]) -> Option<String> {
    let count = line.iter().take_while(|byte| byte.is_ascii_digit() || **byte == b'/').count();
    let name = line[count..].strip_prefix(b" Testing: ").filter(|_| count >= 3)?;
    Some(String::from_utf8_lossy(name).trim_end_matches('\r').into())
}
