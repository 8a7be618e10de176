//! `GPUS` as CTest's `RESOURCE_GROUPS`. The resource file is made when CTest starts, since only
//! then are the machine and its masks known.

use askama::Template;

use super::quote::filters;
use crate::{model::GpuNeed, rocm::devices::ANY_GPU};

/// Ends a CTest file that has entries which need GPUs.
#[derive(Template)]
#[template(path = "gpus.cmake", escape = "none")]
pub struct GpuRequests<'a> {
    /// The shim and the results directory, each already a CMake argument.
    pub shim: &'a str,
    pub results: &'a str,
    pub slots: u8,
    pub needs: Vec<(&'a str, GpuNeed)>,
}

/// The slots of each GPU in a tree. Unless some entry shares one, it is the single slot that the
/// resource files and tests of other projects expect.
pub fn slots(mut needs: impl Iterator<Item = GpuNeed>) -> u8 {
    if needs.any(GpuNeed::is_shared) { 100 } else { 1 }
}
