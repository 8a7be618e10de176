//! The one make rule that `-MD` writes.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

pub fn inputs(rule: &str) -> Vec<PathBuf> {
    let (_, list) = rule.split_once(": ").unwrap_or_default();
    let list = list.replace("\\\r\n", " ").replace("\\\n", " ").replace("\\ ", "\0");
    let unescape = |word: &str| word.replace('\0', " ").replace("\\#", "#").replace("$$", "$").into();
    list.split_ascii_whitespace().map(unescape).collect()
}

pub fn extend(file: &Path, more: &[PathBuf]) -> Result<()> {
    let extend = || {
        let mut rule = fs::read(file)?.trim_ascii_end().to_vec();
        rule.extend(continuation(more).bytes());
        fs::write(file, rule)
    };
    extend().with_context(|| format!("cannot update {}", file.display()))
}

fn continuation(more: &[PathBuf]) -> String {
    let escape =
        |path: &PathBuf| path.to_string_lossy().replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$");
    more.iter().map(|path| format!(" \\\n  {}", escape(path))).chain(["\n".into()]).collect()
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn added_paths_read_back(paths in vec("/[a-z #$:é]{1,8}", 0..4)) {
            let paths: Vec<PathBuf> = paths.into_iter().map(Into::into).collect();
            prop_assert_eq!(&inputs(&format!("a.o: a.cc{}", continuation(&paths)))[1..], paths);
        }
    }
}
