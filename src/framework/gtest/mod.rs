//! GoogleTest: listed by its own flag, selected by a flag file, followed through its result stream
//! where it has one.

mod busy_file;
mod console;
mod filter;
mod final_report;
mod lines;
mod listing;
mod own_report;
mod socket;
mod stream;
mod streamless;
mod transcript;

use std::{cell::Cell, ffi::OsString, fs, path::PathBuf, rc::Rc};

use anyhow::Result;

use self::{busy_file::BusyFile, listing::Listing};
use super::{
    Files, Follower, Framework, Launch, ListedCase, RunToEnd, Selection, option_with_path, prefixes::Prefixes,
};
use crate::{
    model::{Entry, Evidence},
    os::{IS_WINDOWS, Setting},
};

pub(super) struct Gtest {
    args: Vec<OsString>,
    has_own_filter: bool,
    has_own_shard: bool,
    runs_disabled: bool,
    has_own_report: bool,
    own_xml_report: Option<PathBuf>,
    prefixes: Option<Prefixes>,
    /// Until a case closes it.
    has_stream: Rc<Cell<bool>>,
}

impl Gtest {
    pub fn new(entry: &Entry) -> Self {
        let args = entry.command[1..].to_vec();
        let flags = args.iter().map(|arg| arg.to_string_lossy().to_ascii_uppercase());
        let settings: Vec<_> = flags.chain(entry.environment.iter().map(|(name, _)| name.clone())).collect();
        let sets = |name| settings.iter().any(|setting| setting.contains(name));
        let flag = |value| OsString::from(format!("--gtest_also_run_disabled_tests{value}"));
        Self {
            runs_disabled: ["", "=1", "=true"].into_iter().any(|value| args.contains(&flag(value)))
                || entry.declared("GTEST_ALSO_RUN_DISABLED_TESTS").is_some_and(|value| value != "0"),
            args,
            has_own_filter: sets("GTEST_FILTER") || sets("GTEST_FLAGFILE"),
            has_own_shard: sets("GTEST_TOTAL_SHARDS"),
            has_own_report: sets("GTEST_OUTPUT"),
            own_xml_report: own_report::destination(entry),
            prefixes: None,
            has_stream: Rc::new(Cell::new(!IS_WINDOWS)),
        }
    }

    fn listing(&self, more: &[OsString], files: &Files, run: &mut RunToEnd) -> Result<Option<Listing>> {
        let flags = ["--gtest_list_tests".into(), option_with_path("--gtest_output=xml:", &files.report())];
        run([&self.args, more, &flags].concat())?;
        Ok(match listing::from_xml(files)? {
            None if files.report().exists() => listing::from_console(&files.log)?,
            listing => listing,
        })
    }
}

impl Framework for Gtest {
    fn list(&mut self, files: &Files, run: &mut RunToEnd) -> Result<Option<Vec<ListedCase>>> {
        let Some(Listing { mut cases, is_partial }) = self.listing(&[], files, run)? else { return Ok(None) };
        let names = cases.iter().map(|case| case.name.clone());
        if !is_partial && !self.has_own_filter {
            self.prefixes = Some(Prefixes::new(names));
        } else if cases.len() >= listing::LONG {
            // Prefixes must keep clear of the cases that the entry's own filter hides.
            fs::remove_file(files.report())?;
            let all = self.listing(&["--gtest_filter=*".into()], files, run)?.filter(|all| !all.is_partial);
            self.prefixes =
                all.map(|all| Prefixes::among(names, all.cases.into_iter().map(|case| case.name)));
        }
        if self.runs_disabled {
            cases.iter_mut().for_each(|case| case.disabled = false);
        }
        Ok(Some(cases))
    }

    /// GoogleTest opens the XML file once the console's listing is whole.
    fn listing_is_ready(&self) -> fn(&Files) -> Option<bool> {
        if self.has_own_shard {
            return |_| Some(false); // the console lists the other shards too
        }
        |files| files.report().exists().then(|| matches!(listing::from_console(&files.log), Ok(Some(_))))
    }

    fn may_run_disabled(&self) -> bool {
        true
    }

    fn launch(&self, selection: Option<Selection>, files: &Files) -> Result<Launch> {
        let mut args = self.args.clone();
        args.push("--gtest_color=no".into());
        // A variable, because before 1.11 the flag would be unknown and nothing would run.
        let mut environment = vec![Setting::Set("GTEST_FAIL_FAST".into(), "1".into())];
        // A disabled case is asked for only to see whether it runs, which is nothing to report.
        let is_probe =
            selection.is_some_and(|it| it.positions.iter().any(|&position| it.listing[position].disabled));
        args.extend(is_probe.then(|| "--gtest_output=".into()));
        let busy_file = BusyFile::new(files);
        environment.push(busy_file.setting());
        let follower: Box<dyn Follower> = if !self.has_stream.get() {
            let follower = streamless::Streamless::new(
                files,
                busy_file,
                selection,
                self.own_xml_report.clone().filter(|_| !is_probe),
            );
            args.extend(follower.flags());
            Box::new(follower)
        } else {
            let follower = socket::Socket::listen(&files.log, busy_file, self.has_stream.clone())?;
            args.push(format!("--gtest_stream_result_to={}", follower.address()?).into());
            Box::new(follower)
        };
        if let Some(selection) = selection {
            // The listing was the shard already, and a shard of it would leave cases out.
            environment
                .extend(["GTEST_TOTAL_SHARDS", "GTEST_SHARD_INDEX"].map(|name| Setting::Remove(name.into())));
            fs::write(files.selection(), filter::flag(selection, self.prefixes.as_ref()))?;
            args.push(option_with_path("--gtest_flagfile=", &files.selection()));
        }
        Ok(Launch { args, environment, follower, runs_namesakes: true })
    }

    fn writes_own_report(&self) -> bool {
        self.has_own_report
    }

    fn args_to_reproduce(&self, selection: Selection) -> Vec<OsString> {
        let others = self.args.iter().filter(|arg| !arg.to_string_lossy().starts_with("--gtest_filter="));
        others.cloned().chain([filter::flag(selection, self.prefixes.as_ref()).into()]).collect()
    }

    fn capacity(&self, selection: Selection) -> usize {
        selection.longest_start(|start| filter::is_cheap(start, self.prefixes.as_ref()))
    }
}

/// A failure outside any case, with what was said there.
fn fault(place: &str, said: Option<Evidence>) -> Evidence {
    let said = said.unwrap_or_default();
    Evidence { message: format!("{place} failed\n{}", said.message), ..said }
}
