//! The targets that we compile ourselves: those of the trees.

/// One tree, built for one variant.
#[derive(Debug, Default)]
pub struct Suite {
    /// An interface library with the flags below.
    pub name: String,
    pub output_directory: String,
    pub cxx_standard: String,
    /// Words before each compile and link command; they swap in the variant's compiler.
    pub launcher: Vec<String>,
    pub include_directories: Vec<String>,
    pub system_include_directories: Vec<String>,
    pub compile_options: Vec<String>,
    pub link_options: Vec<String>,
    pub link_directories: Vec<String>,
    pub libraries: Vec<String>,
    pub targets: Vec<Compiled>,
    pub is_in_all: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Product {
    #[default]
    Executable,
    /// Objects that the suite's executables share.
    Objects,
}

#[derive(Debug, Default)]
pub struct Compiled {
    pub name: String,
    pub product: Product,
    pub sources: Vec<String>,
    pub compile_options: Vec<String>,
    pub libraries: Vec<String>,
}
