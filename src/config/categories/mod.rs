//! ROCm's `test_categories.yaml`, in its four dialects. `docs/categories.md` describes them.

mod cases;
mod dialect;
mod entries;
mod patterns;
mod pytest;
mod read;
mod settings;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};

pub use self::{
    cases::{CaseSelector, Machine, Membership, catch2_spec},
    entries::{EntryLabeller, EntryLabels},
    patterns::Patterns,
    pytest::PytestSelection,
};
use super::{
    read_text,
    yaml::{Remark, Word},
};
use crate::model::{Arch, Dialect};

/// The standard tiers, smallest first.
pub const TIERS: [&str; 4] = ["quick", "standard", "comprehensive", "full"];

#[derive(Debug)]
pub struct CategoryFile {
    pub path: PathBuf,
    pub dialect: Dialect,
    pub categories: Vec<Category>,
    /// `general_exclude`, whose sections only add labels.
    pub sections: Vec<Category>,
    pub gpu_exclusions: Vec<GpuExclusion>,
    pub environment: Vec<(String, String)>,
    /// What is probably a mistake, though the file can be used.
    pub warnings: Vec<Remark>,
}

/// The keys of every dialect; a dialect leaves the others empty.
#[derive(Clone, Debug, Default)]
pub struct Category {
    pub name: String,
    /// The name of one of a category's `runs`, each of which stands as a category here.
    pub run: Option<String>,
    pub line: u64,
    pub labels: Vec<String>,
    /// Wildcards, tag expressions, regular expressions or paths, by dialect.
    pub patterns: Vec<Word>,
    pub exclude: Vec<Word>,
    pub exclude_windows: Vec<Word>,
    pub exclude_linux: Vec<Word>,
    pub exclude_tests: Vec<Word>,
    pub test_labels: Vec<Word>,
    pub markers: Vec<Word>,
    pub arguments: Vec<String>,
    pub workers: Option<String>,
    /// Seconds for one case in the pytest dialect, and for the whole entry in the others.
    pub timeout: Option<f64>,
}

#[derive(Clone, Debug)]
pub struct GpuExclusion {
    pub arch: Arch,
    /// Spelt as `std::env::consts::OS` does.
    pub os: Option<&'static str>,
    pub patterns: Vec<Word>,
    pub categories: Vec<String>,
}

impl Category {
    /// Unique in its file.
    pub fn id(&self) -> String {
        self.run.as_ref().map_or_else(|| self.name.clone(), |run| format!("{}_{run}", self.name))
    }
}

impl CategoryFile {
    /// Without a dialect, the file's keys and patterns decide.
    pub fn read(path: &Path, dialect: Option<Dialect>) -> Result<Self> {
        read::file(path, &read_text(path)?, dialect).map_err(|fault| fault.in_file(path))
    }

    pub fn category(&self, id: &str) -> Result<&Category> {
        self.categories.iter().find(|category| category.id() == id).ok_or_else(|| {
            let known: Vec<_> = self.categories.iter().map(Category::id).collect();
            anyhow!("{} has no category `{id}`; it has {}", self.path.display(), known.join(", "))
        })
    }

    pub fn error(&self, remark: &Remark) -> anyhow::Error {
        remark.in_file(&self.path)
    }
}
