use std::{
    io::{self, PipeReader},
    process::{Child, Command, Stdio},
};

use anyhow::{Context, Result};

pub const CANNOT_START: &str = "cannot start cmake or ctest; install CMake 3.22 or later";

/// Sends both of a command's streams into one pipe, which ends only once the command is dropped.
pub fn merged_output(command: &mut Command) -> io::Result<PipeReader> {
    let (reader, writer) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    Ok(reader)
}

/// Starts CMake or CTest, for a caller that reads all of its output.
pub fn start(mut command: Command) -> Result<(Child, PipeReader)> {
    let output = merged_output(&mut command)?;
    Ok((command.spawn().context(CANNOT_START)?, output))
}
