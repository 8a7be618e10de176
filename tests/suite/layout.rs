//! The shape of the source.

use std::fs;

use fancy_regex::Regex;

use crate::support::repository;

/// The top-level modules that a file's `crate::` paths name.
fn imports(source: &str) -> Vec<&str> {
    fn first_word(text: &str) -> &str {
        text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
    }
    let mut found = Vec::new();
    for path in source.split("crate::").skip(1) {
        found.push(first_word(path));
        let mut depth = 0;
        for (at, mark) in path.match_indices(['{', '}', ',']).filter(|_| path.starts_with('{')) {
            depth += i32::from(mark == "{") - i32::from(mark == "}");
            match depth {
                0 => break,
                1 if mark != "}" => found.push(first_word(&path[at + 1..])),
                _ => {}
            }
        }
    }
    found.retain(|word| !word.is_empty());
    found
}

fn modules_in(file: &str, pattern: &str) -> Vec<String> {
    let text = fs::read_to_string(repository().join(file)).unwrap();
    Regex::new(pattern)
        .unwrap()
        .captures_iter(&text)
        .map(|found| found.unwrap().get(1).unwrap().as_str().to_owned())
        .collect()
}

#[test]
fn modules_import_only_from_those_before_them() {
    assert_eq!(imports("use crate::{a::{X, y::Z}, b,\n c::C};\nf(crate::d::e(), g);"), ["a", "b", "c", "d"]);
    let order = modules_in("docs/architecture.md", r"(?m)^\| `(\w+)/` \|");
    assert_eq!(order, modules_in("src/lib.rs", r"pub mod (\w+);"));
    for (position, module) in order.iter().enumerate() {
        let root = repository().join("src").join(module);
        for file in glob::glob(&format!("{}/**/*.rs", glob::Pattern::escape(root.to_str().unwrap()))).unwrap()
        {
            let file = file.unwrap();
            let source = fs::read_to_string(&file).unwrap();
            let later = imports(&source)
                .into_iter()
                .find(|import| order[position + 1..].iter().any(|name| name == import));
            assert_eq!(later, None, "imported by {}", file.display());
        }
    }
}
