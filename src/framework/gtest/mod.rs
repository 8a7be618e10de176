//! GoogleTest: listed as XML, selected by a flag file, followed through its result stream
//! where it has one.

mod console;
mod final_report;
mod lines;
mod socket;
mod stream;
mod streamless;
mod transcript;

use std::{collections::HashSet, ffi::OsString, fs};

use anyhow::Result;
use wildmatch::WildMatch;

use super::{
    Files, Follower, Framework, Launch, ListedCase, RunToEnd, Selection, option_with_path, words,
    xml::{GrowingXml, Node},
};
use crate::{
    model::Evidence,
    os::{IS_WINDOWS, Setting},
};

/// A filter cannot escape these, so each becomes `?`.
const SPECIAL: [char; 5] = [':', '*', '?', '-', '\n'];
/// Since 1.12 GoogleTest looks exact names up, but it tries every wildcard on every case.
const MOST_WILDCARDS: usize = 1000;

pub(super) struct Gtest {
    args: Vec<OsString>,
}

impl Gtest {
    pub fn new(args: Vec<OsString>) -> Self {
        Self { args }
    }
}

impl Framework for Gtest {
    fn list(&mut self, files: &Files, run: &mut RunToEnd) -> Result<Option<Vec<ListedCase>>> {
        let listing =
            words(["--gtest_list_tests"]).chain([option_with_path("--gtest_output=xml:", &files.report())]);
        run(self.args.iter().cloned().chain(listing).collect())?;
        let runs_disabled = ["", "=1", "=true"]
            .iter()
            .any(|value| self.args.contains(&format!("--gtest_also_run_disabled_tests{value}").into()));
        let (mut cases, mut suite) = (Vec::new(), String::new());
        let whole = GrowingXml::read_whole(files.report(), "testsuites", |node| match node {
            Node::Open(tag) if tag.name == "testsuite" => suite = tag.get("name").unwrap_or_default().into(),
            Node::Open(tag) if tag.name == "testcase" => {
                let case = tag.get("name").unwrap_or_default();
                let disabled = [&*suite, &case]
                    .iter()
                    .any(|part| part.starts_with("DISABLED_") || part.contains("/DISABLED_"));
                cases.push(ListedCase {
                    name: [&*suite, &case].join(".").into(),
                    disabled: disabled && !runs_disabled,
                });
            }
            _ => {}
        })?;
        Ok(whole.then_some(cases))
    }

    fn launch(&self, selection: Option<Selection>, files: &Files) -> Result<Launch> {
        let mut args = self.args.clone();
        args.push("--gtest_color=no".into());
        // A variable, because before 1.11 the flag would be unknown and nothing would run.
        let mut environment = vec![Setting::Set("GTEST_FAIL_FAST".into(), "1".into())];
        let follower: Box<dyn Follower> = if IS_WINDOWS {
            let follower = streamless::Streamless::new(files, selection);
            args.push(follower.flag());
            environment.push(follower.setting());
            Box::new(follower)
        } else {
            let follower = socket::Socket::listen(&files.log)?;
            args.push(format!("--gtest_stream_result_to={}", follower.address()?).into());
            Box::new(follower)
        };
        if let Some(selection) = selection {
            fs::write(files.selection(), filter_flag(selection))?;
            args.push(option_with_path("--gtest_flagfile=", &files.selection()));
        }
        Ok(Launch { args, environment, follower, runs_namesakes: true })
    }

    fn args_to_reproduce(&self, selection: Selection) -> Vec<OsString> {
        let others = self.args.iter().filter(|arg| !arg.to_string_lossy().starts_with("--gtest_filter="));
        others.cloned().chain([filter_flag(selection).into()]).collect()
    }

    fn capacity(&self, selection: Selection) -> usize {
        let mut wild = selection.names().enumerate().filter(|(_, name)| name.contains(SPECIAL));
        wild.nth(MOST_WILDCARDS).map_or(selection.positions.len(), |(at, _)| at)
    }
}

/// A failure outside any case, with what was said there.
fn fault(place: &str, said: Option<Evidence>) -> Evidence {
    let said = said.unwrap_or_default();
    Evidence { message: format!("{place} failed\n{}", said.message), ..said }
}

fn filter_flag(selection: Selection) -> String {
    let mut flag = String::from("--gtest_filter=");
    let mut wildcards = Vec::new();
    for (at, name) in selection.names().enumerate() {
        flag += if at == 0 { "" } else { ":" };
        if name.bytes().any(|byte| SPECIAL.contains(&byte.into())) {
            let pattern = name.replace(SPECIAL, "?");
            wildcards.push(WildMatch::new(&pattern));
            flag += &pattern;
        } else {
            flag += name;
        }
    }
    // Keeping out what a `?` lets in is worth a search only in a small batch, such as a case alone.
    if (1..=16).contains(&wildcards.len()) {
        let wanted: HashSet<_> = selection.names().collect();
        let names = selection.listing.iter().map(|case| &*case.name);
        let let_in = names
            .filter(|name| !wanted.contains(name) && wildcards.iter().any(|pattern| pattern.matches(name)));
        let excluded: Vec<_> = let_in.filter(|name| !name.contains([':', '*', '?', '\n'])).collect();
        if !excluded.is_empty() {
            flag += &format!("-{}", excluded.join(":"));
        }
    }
    flag
}
