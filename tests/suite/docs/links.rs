use std::fs;

use pulldown_cmark::{Event, Tag};

use super::{Page, assert_none, every_page, manual, text_until_end};
use crate::support::repository;

/// The anchors that GitHub gives to the headings.
fn anchors(page: &Page) -> Vec<String> {
    let (mut events, mut anchors) = (page.events(), Vec::new());
    while events.any(|event| matches!(event, Event::Start(Tag::Heading { .. }))) {
        let mut anchor = text_until_end(&mut events).to_lowercase().replace(' ', "-");
        anchor.retain(|c| c.is_alphanumeric() || "-_".contains(c));
        anchors.push(anchor);
    }
    anchors
}

fn links(page: &Page) -> impl Iterator<Item = String> {
    page.events().filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. }) if !dest_url.contains("://") => Some(dest_url.into_string()),
        _ => None,
    })
}

fn leads_somewhere(page: &Page, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let path =
        repository().join(if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) });
    if anchor.is_empty() {
        return path.exists();
    }
    fs::read_to_string(&path)
        .is_ok_and(|text| anchors(&Page { path, text }).iter().any(|each| each == anchor))
}

#[test]
fn links_lead_to_files_and_headings() {
    let all = every_page();
    assert!(leads_somewhere(&all[0], "docs/cmake.md#hip_test_add"));
    assert!(!leads_somewhere(&all[0], "docs/cmake.md#no-such-heading"));
    let mut faults = Vec::new();
    for page in &all {
        let broken = links(page).filter(|link| !leads_somewhere(page, link));
        faults.extend(broken.map(|link| format!("{}: {link}", page.path.display())));
    }
    assert_none(&faults);
}

#[test]
fn the_files_of_ours_that_pages_name_exist() {
    let mut faults = Vec::new();
    for page in manual() {
        for word in page.text.split(|c: char| c.is_whitespace() || "`(),;".contains(c)) {
            let is_ours = ["benches/", "scripts/", "examples/", "tests/suite/", ".ci/"]
                .iter()
                .any(|top| word.starts_with(top));
            if is_ours
                && !word.contains(['<', '*', '…'])
                && !repository().join(word.trim_end_matches(['.', ':'])).exists()
            {
                faults.push(format!("{}: {word}", page.path.display()));
            }
        }
    }
    assert_none(&faults);
}
