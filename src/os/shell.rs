//! A command for a person to paste: POSIX shell, or PowerShell on Windows.

use std::{env, ffi::OsStr, path::Path};

use super::{IS_WINDOWS, Setting};

/// It names only `settings`: the inherited environment may hold secrets.
pub fn shell_command<'a>(
    directory: &Path,
    settings: &[Setting],
    words: impl Iterator<Item = &'a OsStr>,
) -> String {
    let start = if IS_WINDOWS { powershell_start } else { posix_start };
    format!("{} {}", start(directory, settings).join(" "), shell_words(words))
}

pub fn shell_words<'a>(words: impl Iterator<Item = &'a OsStr>) -> String {
    words.map(if IS_WINDOWS { powershell_word } else { posix_word }).collect::<Vec<_>>().join(" ")
}

/// The words of a command that a person has typed, or `None` if a quote is not closed. On Windows a
/// backslash is part of a path, and escapes nothing.
pub fn split_words(line: &str) -> Option<Vec<String>> {
    let shielded = if IS_WINDOWS { line.replace('\\', "\0") } else { line.into() };
    Some(shlex::split(&shielded)?.iter().map(|word| word.replace('\0', "\\")).collect())
}

fn posix_start(directory: &Path, settings: &[Setting]) -> Vec<String> {
    let assignments = settings.iter().filter_map(|setting| match setting {
        Setting::Set(name, value) => Some(format!("{name}={}", posix_word(value))),
        Setting::Prepend(name, directories) => {
            let directories = posix_word(&env::join_paths(directories).unwrap_or_default());
            Some(format!("{name}={directories}${{{name}:+:${name}}}"))
        }
        Setting::Remove(_) => None,
    });
    [format!("cd {} &&", posix_word(directory.as_ref()))].into_iter().chain(assignments).collect()
}

fn powershell_start(directory: &Path, settings: &[Setting]) -> Vec<String> {
    let assignments = settings.iter().filter_map(|setting| match setting {
        Setting::Set(name, value) => Some(format!("${{env:{name}}}={};", powershell_word(value))),
        Setting::Prepend(name, directories) => {
            let directories = powershell_word(&env::join_paths(directories).unwrap_or_default());
            Some(format!("${{env:{name}}}={directories}+';'+${{env:{name}}};"))
        }
        Setting::Remove(_) => None,
    });
    let enter = format!("cd -LiteralPath {};", powershell_word(directory.as_ref()));
    [enter].into_iter().chain(assignments).chain(["&".to_owned()]).collect()
}

fn posix_word(word: &OsStr) -> String {
    shlex::Quoter::new().allow_nul(true).quote(&word.to_string_lossy()).unwrap_or_default().into_owned()
}

/// PowerShell takes typographic quotes for plain ones.
fn powershell_word(word: &OsStr) -> String {
    let doubled = |text: String, quote: &str| text.replace(quote, &quote.repeat(2));
    format!("'{}'", ["'", "‘", "’", "‚", "‛"].into_iter().fold(word.to_string_lossy().into_owned(), doubled))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powershell_text_stays_text() {
        let start = powershell_start(Path::new("C:/a [b]"), &[Setting::Set("V".into(), "it's $x’".into())]);
        assert_eq!(start.join(" "), "cd -LiteralPath 'C:/a [b]'; ${env:V}='it''s $x’’'; &");
    }
}
