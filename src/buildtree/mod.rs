//! Asks CTest and CMake about an existing tree.
