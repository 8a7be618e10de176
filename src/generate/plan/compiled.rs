//! The targets that we compile ourselves: those of the trees.

use indexmap::IndexMap;

/// One tree, built for one variant.
#[derive(Debug, Default)]
pub struct Suite {
    /// An interface library with the flags below and the shared objects. `<name>-alone` has only the flags.
    pub name: String,
    pub output_directory: String,
    pub cxx_standard: String,
    /// `hth compile` and its arguments.
    pub launcher: Vec<String>,
    pub include_directories: Vec<String>,
    pub system_include_directories: Vec<String>,
    pub compile_options: Vec<String>,
    pub link_options: Vec<String>,
    /// Further link options for an executable with relocatable device code.
    pub device_link_options: Vec<String>,
    pub libraries: Vec<String>,
    /// Compiled once, and linked into every executable.
    pub shared_sources: Vec<String>,
    pub executables: Vec<Executable>,
    /// Targets that fail when one of their executables did not build, with those executables' targets.
    /// As for an executable, `<name>.build` builds the same and goes on past an error.
    pub verifiers: IndexMap<String, Vec<String>>,
    pub is_in_all: bool,
}

#[derive(Debug, Default)]
pub struct Executable {
    /// The file's name, without its suffix.
    pub file: String,
    /// The target that users build, which fails when `target` has.
    pub name: String,
    /// The target that compiles and links, and goes on past an error.
    pub target: String,
    /// Where it differs from the suite's.
    pub output_directory: Option<String>,
    pub sources: Vec<String>,
    /// Options for single sources, by the name of the target property that each source reads.
    pub source_options: Vec<(String, Vec<String>)>,
    pub link_options: Vec<String>,
    pub libraries: Vec<String>,
    /// It is linked without the shared sources.
    pub has_own_main: bool,
    pub companions: Vec<String>,
}

/// What a source needs beyond being listed.
#[derive(Debug, Default)]
pub struct SourceSettings {
    /// CMake would not take it for C++ by its name.
    pub needs_language: bool,
    /// The target property with its options, which may differ for each target.
    pub options_property: Option<String>,
}
