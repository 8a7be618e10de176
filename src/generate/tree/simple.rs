//! `hip_test_simple_tree`: `*.hip` programs, checked against a reference output.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};

use super::{Layout, Program, program, watched};
use crate::{
    config::{
        declarations::{Declarations, Tree},
        read_option_sets,
    },
    generate::{Plan, quote::slashed},
};

pub(super) fn layout(tree: &Tree, declarations: &Declarations, plan: &mut Plan) -> Result<Layout> {
    let root = &tree.root;
    let found = program::in_tree(tree, declarations, watched(root, "*.hip", plan))?;
    ensure!(!found.is_empty(), "{} has no tests; put each program there as <name>.hip", root.display());
    let homes = found.iter().filter_map(|program| program.first_source().parent());
    let mut present = BTreeSet::<PathBuf>::new();
    for directory in BTreeSet::from_iter(homes.chain([root.as_path()])) {
        present.extend(
            ["*.options", "*.reference_output"].map(|pattern| watched(directory, pattern, plan)).concat(),
        );
    }

    let (mut programs, mut unused) = (Vec::new(), present.clone());
    for program in found {
        // A program's name ends at the first dot of its source's, and its files may have either.
        let (source, named) = (program.first_source(), Path::new(&program.stem));
        let whole_stem = source
            .file_stem()
            .map(Path::new)
            .filter(|stem| stem.to_string_lossy().starts_with(&format!("{}.", program.stem)));
        let stems = [
            source.with_file_name(whole_stem.unwrap_or(named)),
            source.with_file_name(named),
            root.join(named),
        ];
        let mut beside = |ending: &str| {
            let file = stems
                .iter()
                .find_map(|stem| present.get(Path::new(&format!("{}{ending}", stem.display()))))?;
            unused.remove(file);
            Some(file)
        };
        let builds = match beside(".options") {
            Some(file) => {
                plan.inputs.insert(slashed(file));
                let sets = read_option_sets(file)?.into_iter().enumerate();
                sets.map(|(index, options)| with_options(&program, index, &options)).collect()
            }
            None => vec![program.clone()],
        };
        for mut build in builds {
            let number = &build.stem[program.stem.len()..];
            let reference = beside(&format!("{number}.reference_output")).or(beside(".reference_output"));
            build.flags.push("--framework=command".into());
            build.flags.extend(reference.map(|file| format!("--reference-output={}", slashed(file))));
            programs.push(build);
        }
    }
    // llvm-test-suite keeps the files of its other tests there too.
    if !tree.is_explicit && declarations.llvm_test_suite.is_none() {
        plan.notes.extend(
            unused.iter().map(|file| format!("{} belongs to no program, and is ignored", slashed(file))),
        );
    }
    Ok(Layout { kind: "simple", programs, ..Layout::default() })
}

fn with_options(program: &Program, index: usize, options: &[String]) -> Program {
    let mut build = program.clone();
    build.stem += &format!("-{index}");
    build.name += &format!("-{index}");
    for part in &mut build.parts {
        // They become items of a CMake list.
        part.compile_options.extend(options.iter().map(|option| option.replace(';', "\\;")));
    }
    build
}
