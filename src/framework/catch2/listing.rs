//! Reads the names of Catch2's cases from its console.

use std::ffi::OsString;

use anyhow::Result;

use crate::{
    framework::{Files, RunToEnd, log, words, xml::unescaped},
    os::Exit,
};

/// v2 lists only on the console. At high verbosity each name has a location, which a banner lacks.
pub(super) fn of_v2(
    mut args: Vec<OsString>,
    files: &Files,
    run: &mut RunToEnd,
) -> Result<Option<Vec<String>>> {
    args.extend(words(["--list-test-names-only", "--verbosity", "high"]));
    let exit = run(args)?;
    let mut names = Vec::new();
    log::for_each_line(&files.log, |line| {
        if let Some((name, _)) = String::from_utf8_lossy(line).rsplit_once("\t@") {
            let unquoted = name
                .strip_prefix('"')
                .and_then(|name| name.strip_suffix('"'))
                .filter(|name| name.starts_with('#'));
            names.push(unquoted.unwrap_or(name).to_owned());
        }
    })?;
    // The exit status is the count, unless a custom main hides it.
    let whole = exit == Exit::Status(names.len().min(255) as i32)
        || !names.is_empty() && matches!(exit, Exit::Status(0 | 1));
    Ok(whole.then_some(names))
}

/// To a file v3 writes each token by itself, which is several times slower. On the console other
/// output may come between the lines, so only the names' own elements are read.
pub(super) fn of_v3(
    mut args: Vec<OsString>,
    files: &Files,
    run: &mut RunToEnd,
) -> Result<Option<Vec<String>>> {
    args.extend(words(["--list-tests", "--reporter", "xml"]));
    run(args)?;
    let (mut names, mut unclosed, mut whole) = (Vec::new(), None::<String>, false);
    log::for_each_line(&files.log, |line| {
        let line = String::from_utf8_lossy(line);
        let text = match unclosed.take() {
            Some(start) => Some(start + "\n" + &line),
            None => line.split_once("  <Name>").map(|(_, rest)| rest.to_owned()),
        };
        match text.as_ref().and_then(|text| text.split_once("</Name>")) {
            Some((name, _)) => names.push(unescaped(name).into_owned()),
            None => unclosed = text,
        }
        whole |= unclosed.is_none()
            && ["</MatchingTests>", "<MatchingTests/>"].iter().any(|end| line.contains(end));
    })?;
    Ok(whole.then_some(names))
}
