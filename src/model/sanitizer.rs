/// The line, if it opens the report of a sanitizer. Some of them let the process go on and exit 0.
pub fn sanitizer_report(line: &str) -> Option<&str> {
    let names_tool = |lead: &str| {
        let tool = line.split_once(lead).and_then(|(_, rest)| rest.split_once(": "));
        tool.is_some_and(|(tool, _)| tool.ends_with("Sanitizer") && !tool.contains(' '))
    };
    let is_located = |place: &str| {
        let mut parts = place.rsplitn(3, ':');
        parts.by_ref().take(2).all(|number| number.parse::<u32>().is_ok()) && parts.next().is_some()
    };
    let is_report = names_tool("==ERROR: ")
        || line.contains("WARNING: ThreadSanitizer: ")
        || line.contains("WARNING: MemorySanitizer: ")
        || line.split_once(": runtime error: ").is_some_and(|(place, _)| is_located(place));
    is_report.then(|| line.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_reports_from_talk_of_them() {
        for report in [
            "==12==ERROR: AddressSanitizer: heap-use-after-free on address 0x1",
            "==12==ERROR: LeakSanitizer: detected memory leaks",
            "WARNING: ThreadSanitizer: data race (pid=12)",
            "/src/a b.cc:3:14: runtime error: signed integer overflow",
        ] {
            assert_eq!(sanitizer_report(report), Some(report));
        }
        for talk in [
            "built with AddressSanitizer: yes",
            "caught: runtime error: no device",
            "a.lua:3: runtime error: x",
        ] {
            assert_eq!(sanitizer_report(talk), None);
        }
    }
}
