//! What differs between pytest and lit: how our plugin gets in, and how a person runs one case.

use std::{
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;

use super::Attempt;
use crate::{
    model::{Entry, FrameworkKind},
    os::Setting,
};

const PLUGINS: &str = "plugins";
const FILES: [(&str, &str); 7] = [
    ("hth_events.py", include_str!("plugins/hth_events.py")),
    ("hth_pytest.py", include_str!("plugins/hth_pytest.py")),
    ("hth_tox.py", include_str!("plugins/hth_tox.py")),
    ("hth_lit_events.py", include_str!("plugins/hth_lit_events.py")),
    ("lit.cfg.py", include_str!("plugins/lit.cfg.py")),
    // tox finds plugins only through a distribution's entry points.
    ("hth_tox-0.dist-info/METADATA", "Metadata-Version: 2.1\nName: hth-tox\nVersion: 0\n"),
    ("hth_tox-0.dist-info/entry_points.txt", "[tox]\nhth = hth_tox\n"),
];

/// The starts of lit's options that take a value.
const LIT_OPTIONS: [&str; 20] = [
    "--config-prefix",
    "--diagnostic-level",
    "--filter-out",
    "--max-",
    "--min-",
    "--num-shards",
    "--order",
    "--output",
    "--param",
    "--path",
    "--print-result-after",
    "--resultdb-output",
    "--run-shard",
    "--test-output",
    "--threads",
    "--time-trace-output",
    "--timeout",
    "--vg-arg",
    "--workers",
    "--xunit-xml-output",
];
/// The same, where a longer option takes none.
const WHOLE_LIT_OPTIONS: [&str; 8] =
    ["-D", "-j", "-o", "--filter", "--unsupported", "--unsupported-not", "--xfail", "--xfail-not"];

/// lit's inputs must stand together, before, among or after its options.
fn after_lit_inputs(args: &[OsString]) -> usize {
    let word = |at: usize| args[at].to_string_lossy();
    let takes_value = |option: &str| {
        WHOLE_LIT_OPTIONS.contains(&option)
            || !option.contains('=') && LIT_OPTIONS.iter().any(|start| option.starts_with(start))
    };
    let is_input = |&at: &usize| !word(at).starts_with('-') && (at == 0 || !takes_value(&word(at - 1)));
    (0..args.len()).rfind(is_input).map_or(args.len(), |at| at + 1)
}

pub(super) struct Runner<'a> {
    entry: &'a Entry,
    kind: FrameworkKind,
    /// Holds the plugins, the events and our answers.
    directory: tempfile::TempDir,
    /// Where pytest's node IDs start, and the paths among its arguments.
    pub root: Option<PathBuf>,
    pub inputs: Vec<String>,
}

impl<'a> Runner<'a> {
    pub fn new(entry: &'a Entry, kind: FrameworkKind, parent: &Path) -> Result<Self> {
        let directory = tempfile::tempdir_in(parent)?;
        // Below this file coverage.py takes the plugins for a library, and does not measure them.
        fs::write(directory.path().join("pyvenv.cfg"), "")?;
        for (name, text) in FILES {
            let path = directory.path().join(PLUGINS).join(name);
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            fs::write(path, text)?;
        }
        Ok(Self { entry, kind, directory, root: None, inputs: Vec::new() })
    }

    pub fn events(&self) -> PathBuf {
        self.directory.path().join("events")
    }

    /// lit starts each test in processes of its own, so one cannot harm the next.
    pub fn isolates_cases(&self) -> bool {
        self.kind == FrameworkKind::Lit
    }

    pub fn launch(&self, attempt: Attempt) -> Result<(Vec<OsString>, Vec<Setting>)> {
        let mut args = self.entry.command[1..].to_vec();
        let mut settings = vec![
            Setting::Set("HTH_EVENTS".into(), self.events().into()),
            Setting::Set("HTH_ATTEMPT".into(), format!("{attempt:?}").to_lowercase().into()),
        ];
        let plugins = self.directory.path().join(PLUGINS);
        if self.kind == FrameworkKind::Lit {
            args.insert(after_lit_inputs(&args), plugins.into());
            return Ok((args, settings));
        }
        let search = self.variable("PYTHONPATH");
        let search = search.iter().flat_map(env::split_paths).chain([plugins]);
        let plugins = self.variable("PYTEST_PLUGINS").into_iter().chain(["hth_pytest".into()]);
        settings.extend([
            Setting::Set("PYTHONPATH".into(), env::join_paths(search)?),
            Setting::Set("PYTEST_PLUGINS".into(), plugins.collect::<Vec<_>>().join(",".as_ref())),
        ]);
        Ok((args, settings))
    }

    /// The runner obeys these, and they can narrow a run.
    pub fn inherited_options(&self) -> impl Iterator<Item = &'static str> {
        let names: &[_] = match self.kind {
            FrameworkKind::Lit => {
                &["LIT_OPTS", "LIT_FILTER", "LIT_FILTER_OUT", "LIT_NUM_SHARDS", "LIT_XFAIL"]
            }
            _ => &["PYTEST_ADDOPTS"],
        };
        names.iter().copied().filter(|name| env::var_os(name).is_some_and(|value| !value.is_empty()))
    }

    pub fn args_to_reproduce(&self, cases: &[&str]) -> Vec<OsString> {
        let mut args = self.entry.command[1..].to_vec();
        if self.kind == FrameworkKind::Lit {
            let patterns: Vec<_> = cases.iter().map(|case| fancy_regex::escape(case)).collect();
            args.extend(["--verbose".into(), format!("--filter=^({})$", patterns.join("|")).into()]);
        } else if let Some(root) = &self.root {
            for input in &self.inputs {
                args.iter().rposition(|arg| arg == input.as_str()).map(|at| args.remove(at));
            }
            args.extend(cases.iter().map(|case| root.join(case).into()));
        }
        args
    }

    fn variable(&self, name: &str) -> Option<OsString> {
        let value = self.entry.declared(name).map(OsString::from).or_else(|| env::var_os(name));
        value.filter(|value| !value.is_empty())
    }
}
