//! The files that users write, and the declarations that CMake records.

mod text;

pub use text::read_text;
