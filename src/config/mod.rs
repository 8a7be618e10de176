//! The files that users write, and the declarations that CMake records.

pub mod categories;
pub mod declarations;
mod text;
pub mod yaml;

pub use text::read_text;
