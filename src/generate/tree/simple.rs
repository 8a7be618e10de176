//! `hip_test_simple_tree`: `*.hip` programs, checked against a reference output.

use std::{collections::HashSet, path::PathBuf};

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
    let present: HashSet<PathBuf> = ["*.options", "*.reference_output"]
        .into_iter()
        .flat_map(|pattern| watched(root, pattern, plan))
        .collect();
    let beside = |name: &str, extension: &str| present.get(&root.join(format!("{name}.{extension}")));

    let mut programs = Vec::new();
    for program in found {
        let builds = match beside(&program.stem, "options") {
            Some(file) => {
                plan.inputs.insert(slashed(file));
                let sets = read_option_sets(file)?.into_iter().enumerate();
                sets.map(|(index, options)| with_options(&program, index, &options)).collect()
            }
            None => vec![program.clone()],
        };
        for mut build in builds {
            let reference =
                [&build.stem, &program.stem].into_iter().find_map(|name| beside(name, "reference_output"));
            build.flags.push("--framework=command".into());
            build.flags.extend(reference.map(|file| format!("--reference-output={}", slashed(file))));
            programs.push(build);
        }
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
