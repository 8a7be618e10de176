//! The manual cannot drift: its links lead somewhere, and its snippets run.

mod cmake;
mod command_lines;
mod links;
mod shell;

use std::{fs, path::PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

use crate::support::repository;

struct Page {
    /// From the root of the repository.
    path: PathBuf,
    text: String,
}

fn pages(patterns: &[&str]) -> Vec<Page> {
    let root = glob::Pattern::escape(repository().to_str().unwrap());
    let files = patterns.iter().flat_map(|pattern| glob::glob(&format!("{root}/{pattern}")).unwrap());
    let page = |file: PathBuf| Page {
        path: file.strip_prefix(repository()).unwrap().into(),
        text: fs::read_to_string(&file).unwrap(),
    };
    files.map(|file| page(file.unwrap())).collect()
}

fn manual() -> Vec<Page> {
    pages(&["README.md", "docs/*.md"])
}

fn every_page() -> Vec<Page> {
    pages(&["*.md", "docs/*.md", "examples/*/README.md", "tests/*/README.md"])
}

impl Page {
    fn events(&self) -> Parser<'_> {
        Parser::new_ext(&self.text, Options::ENABLE_TABLES)
    }

    fn snippets(&self, language: &str) -> Vec<String> {
        let mut events = self.events();
        let opens = |event: &Event| matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(name))) if **name == *language);
        let mut snippets = Vec::new();
        while events.any(|event| opens(&event)) {
            snippets.push(text_until_end(&mut events));
        }
        snippets
    }

    /// The lines that a reader would type into a POSIX shell.
    fn shell_lines(&self) -> Vec<String> {
        let prompted = self.snippets("console").concat().replace("\\\n", "");
        let plain = self.snippets("sh").concat().replace("\\\n", "");
        let lines = plain.lines().chain(prompted.lines().filter_map(|line| line.strip_prefix("$ ")));
        lines.map(|line| line.replace(" ...", "").replace(['[', ']'], "")).collect()
    }
}

/// The text of the element that has just started.
fn text_until_end(events: &mut Parser) -> String {
    let inside = events.take_while(|event| !matches!(event, Event::End(_)));
    inside
        .filter_map(|event| match event {
            Event::Text(text) | Event::Code(text) => Some(text.into_string()),
            _ => None,
        })
        .collect()
}

#[track_caller]
fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}
