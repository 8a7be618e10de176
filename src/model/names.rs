/// `text` with every character outside `[A-Za-z0-9_.-]` turned into `_`: an engine's label, and
/// safe as part of a file name.
pub fn safe_label(text: &str) -> String {
    let keep = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
    text.chars().map(|c| if keep(c) { c } else { '_' }).collect()
}
