//! The keys of each dialect, and how to tell a file's dialect when nothing names it.

use crate::{
    config::yaml::{Node, Value},
    model::Dialect,
};

/// What a key of a category sets.
#[derive(Clone, Copy)]
pub(super) enum Field {
    Labels,
    Patterns,
    Exclude,
    ExcludeWindows,
    ExcludeLinux,
    ExcludeTests,
    TestLabels,
    Markers,
    Arguments,
    DataFile,
    Workers,
    Runs,
    Prose,
}

impl Dialect {
    pub(super) fn keys(self) -> impl Iterator<Item = (&'static str, Field)> + Clone {
        use Field::*;
        let own: &[_] = match self {
            Self::Gtest => &[
                ("test_patterns", Patterns),
                ("exclude", Exclude),
                ("exclude_windows", ExcludeWindows),
                ("exclude_linux", ExcludeLinux),
                ("extra_args", Arguments),
                ("test_yaml", DataFile),
            ],
            Self::Catch2 => &[
                ("test_tags", Patterns),
                ("exclude_tags", Exclude),
                ("exclude_tags_windows", ExcludeWindows),
                ("exclude_tags_linux", ExcludeLinux),
            ],
            Self::Ctest => &[
                ("test_patterns", Patterns),
                ("test_labels", TestLabels),
                ("exclude", Exclude),
                ("exclude_tests", ExcludeTests),
            ],
            Self::Pytest => &[
                ("test_paths", Patterns),
                ("pytest_markers", Markers),
                ("exclude_markers", Exclude),
                ("pytest_args", Arguments),
                ("parallel_workers", Workers),
                ("runs", Runs),
            ],
        };
        let shared = [("labels", Labels), ("description", Prose), ("notes", Prose), ("test_files", Prose)];
        own.iter().copied().chain(shared)
    }

    pub(super) fn guess(root: &Node) -> Self {
        let Some(categories) = root.get("test_categories") else { return Self::Ctest };
        let bodies = || categories.pairs().iter().map(|(_, body)| body);
        let values = |key| bodies().filter_map(move |body| body.get(key)).filter(|node| !node.is_null());
        let has = |keys: &[&'static str]| keys.iter().any(|key| values(key).next().is_some());
        let is_regex =
            |text: &str| text.starts_with(".*") || text.contains(['(', '|', '^', '$', '[', '\\', ' ']);
        let mut patterns = values("test_patterns").flat_map(|node| node.words().unwrap_or_default());
        if has(&["test_tags", "exclude_tags"]) {
            Self::Catch2
        } else if has(&["test_paths", "pytest_markers", "exclude_markers", "runs"]) {
            Self::Pytest
        } else if has(&["test_labels", "exclude_tests"])
            || root.get("general_exclude").is_some()
            || bodies().any(|body| matches!(body.value, Value::List(_)))
            || patterns.any(|pattern| is_regex(&pattern.text))
        {
            Self::Ctest
        } else {
            Self::Gtest
        }
    }
}
