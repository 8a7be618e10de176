//! Tests that drive the real `hth`, CMake, compilers and frameworks. They share one executable,
//! which links once.

mod driver;
mod generator;
mod shared_data;
mod shim;
mod support;
