//! The files that users write, and the declarations that CMake records.

pub mod case_list;
pub mod categories;
pub mod declarations;
mod option_sets;
mod profile;
mod text;
pub mod yaml;

pub use option_sets::read_option_sets;
pub use profile::Profile;
pub use text::read_text;
