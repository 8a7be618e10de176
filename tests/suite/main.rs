//! Tests that drive the real `hth`, CMake, compilers and frameworks. They share one executable,
//! which links once.

mod abuse;
mod docs;
mod driver;
mod fuzz;
mod generator;
mod installation;
mod layout;
mod python;
mod reports;
mod runtime_proof;
mod scale;
mod shared_data;
mod shim;
mod stops;
mod superbuilds;
mod support;
mod wine;
