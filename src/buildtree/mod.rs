//! Asks CTest and CMake about an existing tree.

mod ctest;
mod open_log;

pub use ctest::{Ctest, Test};
pub use open_log::tests_in_open_log;
