//! Keeps users' text text, in XML and Markdown.

use std::{
    borrow::Cow,
    fmt::{self, Display, Write},
};

use super::text::one_line;

/// Fit for an attribute or for content. What XML 1.0 cannot hold at all is spelt as an escape.
#[derive(Clone, Copy)]
pub struct Xml<T>(T);

impl<T: Display> Display for Xml<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(XmlWriter(formatter), "{}", self.0)
    }
}

struct XmlWriter<'a, 'b>(&'a mut fmt::Formatter<'b>);

impl Write for XmlWriter<'_, '_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let is_special = |c| matches!(c, ..' ' | '&' | '<' | '>' | '"' | '\u{fffe}' | '\u{ffff}');
        let mut written = 0;
        for (at, special) in text.match_indices(is_special) {
            self.0.write_str(&text[written..at])?;
            written = at + special.len();
            match special {
                "&" => self.0.write_str("&amp;"),
                "<" => self.0.write_str("&lt;"),
                ">" => self.0.write_str("&gt;"),
                "\"" => self.0.write_str("&quot;"),
                // A parser turns these into spaces in an attribute.
                "\t" | "\n" | "\r" => write!(self.0, "&#{};", special.as_bytes()[0]),
                _ => special.escape_default().fmt(self.0),
            }?;
        }
        self.0.write_str(&text[written..])
    }
}

/// To the millisecond: the JUnit schema allows no more, and no sign or exponent.
pub struct Seconds(f64);

impl Display for Seconds {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let milliseconds = (self.0 * 1000.0).round() as u64;
        write!(formatter, "{}.{:03}", milliseconds / 1000, milliseconds % 1000)
    }
}

/// `text` with its middle left out if it has more than `most` bytes.
pub(super) fn shortened(text: &str, most: usize) -> Cow<'_, str> {
    if text.len() <= most {
        return text.into();
    }
    let (head, tail) = (text.floor_char_boundary(most / 2), text.ceil_char_boundary(text.len() - most / 2));
    format!("{} […] {}", &text[..head], &text[tail..]).into()
}

/// More backticks than `text` has in a row. Only in code does GitHub leave `@name` and `#1` alone.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

fn code_span(text: &str) -> String {
    let text = one_line(text);
    // GitHub's parser takes no fence of more than 80 backticks.
    let text = shortened(&text, 200).replace(&"`".repeat(40), "[…]");
    let fence = fence(&text, 1);
    let padding = if text.is_empty() || text.contains(['`', ' ']) { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

fn code_block(text: &str) -> String {
    let text = shortened(text.trim_end(), 6000).replace(&"`".repeat(40), "[…]");
    let fence = fence(&text, 3);
    format!("{fence}text\n{text}\n{fence}")
}

/// For templates: `use super::escape::filters`.
pub(super) mod filters {
    use askama::{Result, Values, filter_fn};

    use super::{Display, Seconds, Xml};

    #[filter_fn]
    pub fn xml<T: Display>(value: T, _: &dyn Values) -> Result<Xml<T>> {
        Ok(Xml(value))
    }

    #[filter_fn]
    pub fn seconds(value: &f64, _: &dyn Values) -> Result<Seconds> {
        Ok(Seconds(*value))
    }

    #[filter_fn]
    pub fn code(value: impl Display, _: &dyn Values) -> Result<String> {
        Ok(super::code_span(&value.to_string()))
    }

    /// Code in a table, where a bar ends the cell even inside backticks.
    #[filter_fn]
    pub fn cell(value: impl Display, _: &dyn Values) -> Result<String> {
        Ok(super::code_span(&value.to_string()).replace('|', "\\|"))
    }

    #[filter_fn]
    pub fn code_block(value: impl Display, _: &dyn Values) -> Result<String> {
        Ok(super::code_block(&value.to_string()))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use pulldown_cmark::{Event, Options, Parser};

    use super::*;

    const HOSTILE: &str = "[a `|<>&\"'*_#@\\[\\]()\\\\\n\r\t\u{1b}\u{0}\u{ffff}é-]{0,30}";

    fn markdown_events(text: &str) -> Vec<Event<'_>> {
        Parser::new_ext(text, Options::all()).filter(|event| !matches!(event, Event::End(_))).collect()
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn xml_gives_back_what_it_can_hold(text in HOSTILE) {
            let escaped = Xml(&text).to_string();
            let is_raw = |c: char| c.is_control() || "<>\"\u{ffff}".contains(c);
            prop_assert!(!escaped.contains(is_raw));
            let spelt = text.replace('\0', "\\u{0}").replace('\u{1b}', "\\u{1b}").replace('\u{ffff}', "\\u{ffff}");
            prop_assert_eq!(quick_xml::escape::unescape(&escaped).unwrap(), spelt);
        }

        #[test]
        fn a_code_span_is_one_piece_of_code(text in HOSTILE) {
            let line = format!("x {}", code_span(&text));
            let events = markdown_events(&line);
            let expected = one_line(&text);
            prop_assert!(matches!(&events[2..], [Event::Code(code)] if code.trim() == expected.trim()), "{events:?}");
        }

        #[test]
        fn a_code_block_cannot_be_left(text in "[a `~<\n]{0,40}") {
            let page = format!("{}\n\n---", code_block(&text));
            let events = markdown_events(&page);
            prop_assert_eq!(events.last(), Some(&Event::Rule));
            prop_assert!(events[1..events.len() - 1].iter().all(|event| matches!(event, Event::Text(_))));
        }
    }
}
