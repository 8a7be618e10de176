/// One CMake argument with exactly this text. Brackets also protect what a generator expression
/// later turns into.
pub fn cmake_quoted(text: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_.+-/=:,^".contains(&byte);
    if !text.is_empty() && text.bytes().all(is_plain) {
        return text.into();
    }
    // CTest's scripts set no policies, so before CMake 4 they expand `@VARIABLE@` within quotes.
    if !text.contains(|c: char| "\\\"$@".contains(c) || c.is_control()) {
        return format!("\"{text}\"");
    }
    let longest_run = text.split(|c| c != '=').map(str::len).max().unwrap_or(0);
    let fence = "=".repeat(if text.contains(']') { longest_run + 2 } else { 2 });
    // CMake drops a newline that follows the opening bracket.
    let guard = if text.starts_with('\n') { "\n" } else { "" };
    format!("[{fence}[{guard}{text}]{fence}]")
}
