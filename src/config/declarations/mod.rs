//! What a project declared in CMake: one file per public function.

mod added;
mod arguments;
mod executable;
mod gates;
mod group;
mod install;
mod origin;
mod records;
mod run_options;
mod tree;
mod variant;

use std::{collections::HashMap, path::PathBuf};

pub use added::AddedTest;
use anyhow::{Context, Result, bail, ensure};
pub use arguments::{Arguments, Takes, choice_name};
pub use executable::ExecutablePart;
pub use gates::Gates;
pub use group::Group;
pub use install::Install;
pub use records::{Call, Directory, Target};
pub use run_options::RunOptions;
pub use tree::Tree;
pub use variant::{DeclaredVariant, Discovery};

#[derive(Debug, Default)]
pub struct Declarations {
    /// The top-level directory at its end, with the variables that hold for the whole project.
    pub project: Call,
    pub directories: Vec<Directory>,
    pub targets: HashMap<String, Target>,
    pub variants: Vec<DeclaredVariant>,
    pub discoveries: Vec<Discovery>,
    pub catch_trees: Vec<Tree>,
    pub simple_trees: Vec<Tree>,
    /// The roots of the trees that are switched off.
    pub unused_trees: Vec<PathBuf>,
    pub executable_parts: Vec<ExecutablePart>,
    /// Present inside llvm-test-suite, whose lit suite then holds the entries.
    pub llvm_test_suite: Option<Call>,
    pub tests: Vec<AddedTest>,
    pub groups: Vec<Group>,
    pub installs: Vec<Install>,
}

impl Declarations {
    pub fn parse(text: &str) -> Result<Self> {
        let records::Records { mut calls, targets, directories } = records::parse(text)?;
        let project = calls.pop_if(|call| call.command == "project");
        let project =
            project.context("these are not the declarations that HipTestHierarchy.cmake records")?;
        let (modules, program) = (project.variable("HTH_VERSION").unwrap_or("?"), env!("CARGO_PKG_VERSION"));
        ensure!(
            modules == program,
            "the CMake modules are version {modules} and hth is {program}; \
             write matching ones with `hth modules DIR`, or set HTH_EXECUTABLE"
        );
        let mut declarations = Self { project, directories, targets, ..Self::default() };
        for call in &calls {
            declarations.add(call).with_context(|| call.to_string())?;
        }
        Ok(declarations)
    }

    fn add(&mut self, call: &Call) -> Result<()> {
        match call.command.as_str() {
            "hip_test_variant" => self.variants.push(DeclaredVariant::parse(call)?),
            "hip_test_discover_variants" => self.discoveries.push(Discovery::parse(call)?),
            "hip_test_catch_tree" => self.catch_trees.push(Tree::parse(call)?),
            "hip_test_simple_tree" => self.simple_trees.push(Tree::parse(call)?),
            "unused_tree" => self.unused_trees.extend(call.arguments.first().map(|root| call.path(root))),
            "hip_test_executable" => self.executable_parts.push(ExecutablePart::parse(call)?),
            "llvm_test_suite" => self.llvm_test_suite = Some(call.clone()),
            "hip_test_add" => self.tests.push(AddedTest::parse(call)?),
            "hip_test_install" => self.installs.push(Install::parse(call)?),
            "hip_test_group" => self.groups.push(Group::parse(call)?),
            _ => bail!("this hth does not know that function; upgrade it"),
        }
        Ok(())
    }
}
