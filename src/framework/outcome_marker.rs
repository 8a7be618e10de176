//! A command that exits 0 whatever it has shown, and says in its output what that was.

use std::{io, path::Path};

use memchr::memmem;

use super::log;
use crate::{
    model::{Outcome, OutcomeMarker, Verdict},
    os::Exit,
};

/// The verdict and its reason, unless the markers leave the exit status to decide.
pub(super) fn judge(
    markers: &[OutcomeMarker],
    exit: Exit,
    log: &Path,
) -> io::Result<Option<(Verdict, String)>> {
    if markers.is_empty() || matches!(exit, Exit::Fault(_)) {
        return Ok(None);
    }
    let mut seen = vec![false; markers.len()];
    log::for_each_piece(std::fs::File::open(log)?, |piece| {
        seen.iter_mut().zip(markers).for_each(|(seen, marker)| *seen = *seen || holds(piece, marker));
    })?;
    let printed = markers.iter().zip(seen).filter_map(|(marker, seen)| seen.then_some(marker));
    let printed = printed.max_by_key(|marker| marker.outcome).map(|marker| (marker.outcome, &marker.text));
    Ok(match (printed, exit == Exit::SUCCESS) {
        (Some((Outcome::Incomplete, text)), _) => {
            Some((Verdict::Failed, format!("incomplete: it printed {text}")))
        }
        (Some((Outcome::Blocked, text)), _) => {
            Some((Verdict::Blocked, format!("blocked: it printed {text}")))
        }
        (Some((Outcome::TimingOnly, text)), true) => Some((
            Verdict::NotRun,
            format!("timing only: it printed {text}, so its results were not checked"),
        )),
        (None, true) => {
            Some((Verdict::Failed, "it exited with status 0, but printed no outcome marker".into()))
        }
        _ => None,
    })
}

/// `DONE` is not in `NOT_DONE`, but `INCOMPLETE` is in `SWEEP_INCOMPLETE`: doubt never makes a pass.
fn holds(output: &[u8], marker: &OutcomeMarker) -> bool {
    let joins =
        |byte: &u8| byte.is_ascii_alphanumeric() || marker.outcome == Outcome::Complete && *byte == b'_';
    memmem::find_iter(output, &marker.text).any(|start| {
        let (before, after) = (&output[..start], &output[start + marker.text.len()..]);
        (!before.last().is_some_and(joins) || ends_with_colour(before)) && !after.first().is_some_and(joins)
    })
}

fn ends_with_colour(text: &[u8]) -> bool {
    let code = text.strip_suffix(b"m").unwrap_or_default();
    let numbers = code.iter().rev().take_while(|byte| byte.is_ascii_digit() || **byte == b';').count();
    code[..code.len() - numbers].ends_with(b"\x1b[")
}
