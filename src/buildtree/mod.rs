//! Asks CTest and CMake about an existing tree.

mod ctest;

pub use ctest::{Ctest, Test};
