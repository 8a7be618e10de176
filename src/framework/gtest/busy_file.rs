//! GoogleTest keeps this file for as long as it runs cases, so a crash leaves it behind.

use std::{fs, path::PathBuf};

use crate::{framework::Files, os::Setting};

pub(super) struct BusyFile(PathBuf);

impl BusyFile {
    pub fn new(files: &Files) -> Self {
        Self(files.report().with_extension("busy"))
    }

    pub fn setting(&self) -> Setting {
        Setting::Set("TEST_PREMATURE_EXIT_FILE".into(), self.0.clone().into())
    }

    pub fn exists(&self) -> bool {
        self.0.exists()
    }
}

impl Drop for BusyFile {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0); // it is there only after a crash
    }
}
