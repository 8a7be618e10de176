//! llvm-test-suite's `.options` files: each line that is no comment builds the program once more.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::read_text;

pub fn read_option_sets(path: &Path) -> Result<Vec<Vec<String>>> {
    let text = read_text(path)?;
    let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim_start().starts_with('#'));
    let sets = lines.map(|(line, number)| {
        words(line).with_context(|| {
            format!("{}:{number}: the line ends in a backslash; keep each set on one line", path.display())
        })
    });
    let sets: Vec<_> = sets.collect::<Result<_>>()?;
    ensure!(
        !sets.is_empty(),
        "{} has no set of options, so nothing would be tested; add a line or remove it",
        path.display()
    );
    Ok(sets)
}

/// Splits as a shell does, except that a quote may stay open, as in llvm-test-suite's own files.
fn words(line: &str) -> Option<Vec<String>> {
    let line = line.trim_end();
    if line.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1 {
        return None;
    }
    ["", "\"", "'"].iter().find_map(|closer| shlex::split(&format!("{line}{closer}")))
}

#[cfg(test)]
mod tests {
    use super::words;

    #[test]
    fn a_quote_may_stay_open() {
        assert_eq!(words(r#"-O0 -DMSG="\"PASSED!\" "#).unwrap(), ["-O0", r#"-DMSG="PASSED!""#]);
        assert_eq!(words("-mllvm a -mllvm 'b c'").unwrap(), ["-mllvm", "a", "-mllvm", "b c"]);
        assert_eq!(words("-O1 \\"), None);
    }
}
