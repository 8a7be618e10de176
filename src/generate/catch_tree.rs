//! `hip_test_catch_tree`: `<category>/<subdirectory>/*.cc`, one Catch2 executable for each file.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use askama::Template;

use super::{
    Plan,
    programs::{self, Layout, Program, watch},
};
use crate::{config::declarations::Tree, model::safe_label, rocm::glob_under};

/// Directories beside the categories that hold no tests.
const SUPPORT: &[&str] = &["include", "hipTestMain", "external"];

#[derive(Template)]
#[template(path = "catch.hpp", escape = "none")]
struct CatchHeader {
    is_v3: bool,
}

struct Source {
    category: String,
    subdirectory: String,
    path: PathBuf,
}

pub fn plan(tree: &Tree, plan: &mut Plan) -> Result<()> {
    let root = &tree.root;
    watch(root, "*/*/*.cc", plan);
    watch(root, "hipTestMain/*.cc", plan);
    let mut sources: Vec<_> = glob_under(root, "*/*/*.cc").into_iter().filter_map(Source::at).collect();
    ensure!(
        !sources.is_empty(),
        "{} has no tests; put each source at <category>/<subdirectory>/<name>.cc",
        root.display()
    );
    choose(&mut sources, tree, "CATCH_TEST_CATEGORIES", |source| &source.category)?;
    choose(&mut sources, tree, "CATCH_TEST_SUBDIRS", |source| &source.subdirectory)?;

    let mut layout = Layout {
        kind: "catch",
        include_directories: vec![root.join("include")],
        shared_sources: glob_under(root, "hipTestMain/*.cc"),
        programs: sources.into_iter().map(Source::program).collect(),
        is_verbose: tree.call.is_on("HIP_CATCH_TEST_VERBOSE"),
    };
    add_catch2(tree, &mut layout, plan)?;
    programs::plan(tree, &layout, plan)
}

impl Source {
    fn at(path: PathBuf) -> Option<Self> {
        let name = |path: &Path| Some(path.file_name()?.to_string_lossy().into_owned());
        let (category, subdirectory) = (name(path.parent()?.parent()?)?, name(path.parent()?)?);
        (path.is_file() && !SUPPORT.contains(&category.as_str())).then_some(Self {
            category,
            subdirectory,
            path,
        })
    }

    fn program(self) -> Program {
        let file = self.path.file_name().unwrap_or_default().to_string_lossy();
        let stem = file.split('.').next().unwrap_or_default();
        Program {
            name: safe_label(&format!("catch_{}_{}_{stem}", self.category, self.subdirectory)),
            path: vec![safe_label(&self.category), safe_label(&self.subdirectory)],
            flags: vec!["--framework=catch2".into()],
            sources: vec![self.path],
            ..Program::default()
        }
    }
}

/// Keeps the sources that a list option names; an empty list keeps all.
fn choose(sources: &mut Vec<Source>, tree: &Tree, option: &str, part: fn(&Source) -> &String) -> Result<()> {
    let wanted = tree.call.list(option);
    let present: BTreeSet<_> = sources.iter().map(|source| part(source).as_str()).collect();
    for name in &wanted {
        ensure!(
            present.contains(name.as_str()),
            "{option} names {name}, which has no tests in {}; choose among {}",
            tree.root.display(),
            Vec::from_iter(present).join(", ")
        );
    }
    sources.retain(|source| wanted.is_empty() || wanted.contains(part(source)));
    Ok(())
}

/// Makes `<catch.hpp>` and `<catch2/catch.hpp>` work with either major version, and supplies a main.
fn add_catch2(tree: &Tree, layout: &mut Layout, plan: &mut Plan) -> Result<()> {
    let is_v3 = tree.call.variable("CATCH2_LIBRARY_TYPE") != Some("INTERFACE_LIBRARY");
    let directory = plan.directory().join(if is_v3 { "catch2-v3" } else { "catch2-v2" });
    plan.files.insert(directory.join("catch.hpp"), CatchHeader { is_v3: false }.render()? + "\n");
    if is_v3 {
        plan.files.insert(directory.join("catch2/catch.hpp"), CatchHeader { is_v3 }.render()? + "\n");
    }
    if layout.shared_sources.is_empty() {
        let main = directory.join("main.cc");
        plan.files.insert(main.clone(), include_str!("../../templates/catch_main.cc").into());
        layout.shared_sources.push(main);
    }
    layout.include_directories.push(directory);
    Ok(())
}
