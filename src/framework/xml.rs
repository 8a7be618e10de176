//! Reads XML that is still being written, may stop anywhere, and may hold gigabytes of captured
//! output. A document parser would wait for the rest, or hold a whole text node in memory.

use std::{
    borrow::Cow,
    fs::File,
    io::{self, ErrorKind, Read},
    path::PathBuf,
};

use quick_xml::{
    escape::unescape,
    events::attributes::Attributes,
    parser::{ElementParser, Parser},
};

const READ_BYTES: usize = 1 << 16;
const MOST_TAG_BYTES: usize = 16 << 20;

pub(super) enum Node<'a> {
    Open(Tag<'a>),
    /// Also follows an element that closes itself.
    Close(&'a str),
    /// Whole lines where possible.
    Text(&'a str),
}

pub(super) struct Tag<'a> {
    pub name: &'a str,
    attributes: &'a str,
}

impl<'a> Tag<'a> {
    pub fn get(&self, key: &str) -> Option<Cow<'a, str>> {
        let mut attributes = Attributes::new(self.attributes, 0);
        let found =
            attributes.with_checks(false).map_while(Result::ok).find(|attribute| attribute.key.0 == key)?;
        Some(match found.value {
            Cow::Borrowed(raw) => unescaped(raw),
            owned => owned,
        })
    }

    pub fn is(&self, key: &str, value: &str) -> bool {
        self.get(key).is_some_and(|found| found == value)
    }
}

pub(super) fn unescaped(raw: &str) -> Cow<'_, str> {
    unescape(raw).unwrap_or(raw.into())
}

pub(super) struct GrowingXml {
    path: PathBuf,
    file: Option<File>,
    unread: Vec<u8>,
}

impl GrowingXml {
    pub fn new(path: PathBuf) -> Self {
        Self { path, file: None, unread: Vec::new() }
    }

    /// Visits a finished document. True if its root element, named `root`, was closed.
    pub fn read_whole(path: PathBuf, root: &str, mut visit: impl FnMut(Node)) -> io::Result<bool> {
        let (mut xml, mut closed) = (Self::new(path), false);
        while xml.read_some(|node| {
            closed |= matches!(node, Node::Close(name) if name == root);
            visit(node);
        })? {}
        Ok(closed)
    }

    /// False if the file has not grown, or does not exist yet.
    pub fn read_some(&mut self, visit: impl FnMut(Node)) -> io::Result<bool> {
        let file = match &mut self.file {
            Some(file) => file,
            absent => match File::open(&self.path) {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
                file => absent.insert(file?),
            },
        };
        self.unread.reserve(READ_BYTES);
        if file.take(READ_BYTES as u64).read_to_end(&mut self.unread)? == 0 {
            return Ok(false);
        }
        let used = scan(&self.unread, visit);
        self.unread.drain(..used);
        if self.unread.len() > MOST_TAG_BYTES {
            return Err(io::Error::other("the framework wrote a name or tag of over 16 MiB"));
        }
        Ok(true)
    }
}

/// Visits the nodes that are complete, and returns their length.
fn scan(input: &[u8], mut visit: impl FnMut(Node)) -> usize {
    let mut rest = input;
    loop {
        let length = match rest {
            [b'<', b'!', b'[', ..] => memchr::memmem::find(rest, b"]]>").map(|end| end + 3),
            [b'<', b'!', ..] => memchr::memmem::find(rest, b"-->").map(|end| end + 3),
            [b'<', inside @ ..] => ElementParser::default().feed(inside).map(|end| {
                visit_tag(&String::from_utf8_lossy(&inside[..end]), &mut visit);
                end + 2
            }),
            _ => text_length(rest)
                .inspect(|&end| visit(Node::Text(&unescaped(&String::from_utf8_lossy(&rest[..end]))))),
        };
        match length {
            Some(length) => rest = &rest[length..],
            None => return input.len() - rest.len(),
        }
    }
}

fn text_length(text: &[u8]) -> Option<usize> {
    let line_end = || memchr::memrchr(b'\n', text).map(|end| end + 1);
    // Part of an endless line; a space is never inside an entity or a character.
    let word_end = || memchr::memrchr(b' ', text).map_or(text.len(), |end| end + 1);
    memchr::memchr(b'<', text).or_else(line_end).or_else(|| (text.len() > READ_BYTES).then(word_end))
}

fn visit_tag(inside: &str, visit: &mut impl FnMut(Node)) {
    if let Some(name) = inside.strip_prefix('/') {
        visit(Node::Close(name.trim_end()));
    } else if !inside.starts_with('?') {
        let content = inside.trim_end_matches('/');
        let (name, attributes) = content.split_once(char::is_whitespace).unwrap_or((content, ""));
        visit(Node::Open(Tag { name, attributes }));
        if inside.ends_with('/') {
            visit(Node::Close(name));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use quick_xml::escape::escape;

    use super::*;

    /// Feeds `document` a few bytes at a time, and writes down what is seen.
    fn transcript(document: &[u8], step: usize) -> String {
        let (mut seen, mut unread) = (String::new(), Vec::new());
        for piece in document.chunks(step) {
            unread.extend_from_slice(piece);
            let used = scan(&unread, |node| match node {
                Node::Open(tag) => seen += &format!("({} {}|", tag.name, tag.get("name").unwrap_or_default()),
                Node::Close(name) => seen += &format!("|{name})"),
                Node::Text(text) => seen += text,
            });
            unread.drain(..used);
        }
        seen
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn text_survives_however_it_arrives(name in "[ -~é行]*", text in "[ -~é行\n]*", step in 1..40usize) {
            let document = format!("<?xml version='1.0'?><!-- ' --><A x=\">\" name=\"{}\">{}<B/></A>", escape(&name), escape(&text));
            prop_assert_eq!(transcript(document.as_bytes(), step), format!("(A {name}|{text}(B ||B)|A)"));
        }

        #[test]
        fn garbage_is_never_read_past_its_end(garbage in "[<>/!?=&#;\"' \na\u{0}-]*") {
            let used = scan(garbage.as_bytes(), |node| if let Node::Open(tag) = node { tag.get("a"); });
            prop_assert!(used <= garbage.len());
        }
    }
}
