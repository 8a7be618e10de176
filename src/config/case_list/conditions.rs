//! The part of the C preprocessor that hip-tests' lists use: `#if defined gfx90a || …`.

use anyhow::{Result, anyhow, bail, ensure};

/// The lines whose conditions hold, each with its number.
pub(super) fn active_lines<'a>(
    text: &'a str,
    is_defined: &dyn Fn(&str) -> bool,
) -> Result<Vec<(usize, &'a str)>, (usize, anyhow::Error)> {
    let mut state = State { is_defined, defined: Vec::new(), blocks: Vec::new(), inactive: 0 };
    let mut active = Vec::new();
    for (line, number) in text.lines().map(str::trim).zip(1..) {
        let was_directive = state.directive(line, number).map_err(|error| (number, error))?;
        if !was_directive && state.inactive == 0 && !line.is_empty() {
            active.push((number, line));
        }
    }
    match state.blocks.last() {
        Some(block) => Err((block.line, anyhow!("this #if is never closed; add #endif"))),
        None => Ok(active),
    }
}

struct State<'a> {
    is_defined: &'a dyn Fn(&str) -> bool,
    defined: Vec<String>,
    blocks: Vec<Block>,
    /// How many of `blocks` are not active.
    inactive: usize,
}

struct Block {
    line: usize,
    active: bool,
    /// One of its branches has been active.
    taken: bool,
}

impl State<'_> {
    /// A `#` with a space after it starts a comment, which is dropped like a directive.
    fn directive(&mut self, line: &str, number: usize) -> Result<bool> {
        let Some(line) = line.strip_prefix('#') else { return Ok(false) };
        let line = line.split("//").next().unwrap_or_default();
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let (holds, continues) = match &*word.to_ascii_lowercase() {
            "define" => {
                self.defined
                    .extend(rest.split_whitespace().next().filter(|_| self.inactive == 0).map(Into::into));
                return Ok(true);
            }
            "if" => (Some(self.holds(rest)?), false),
            "ifdef" => (Some(self.holds(&format!("defined {rest}"))?), false),
            "ifndef" => (Some(self.holds(&format!("!defined {rest}"))?), false),
            "elif" => (Some(self.holds(rest)?), true),
            "else" => (Some(true), true),
            "endif" => (None, true),
            _ => return Ok(true),
        };
        let mut block = Block { line: number, active: true, taken: false };
        if continues {
            block = self
                .blocks
                .pop()
                .ok_or_else(|| anyhow!("#{word} has no #if before it; add one or remove this line"))?;
            self.inactive -= usize::from(!block.active);
        }
        if let Some(holds) = holds {
            (block.active, block.taken) = (holds && !block.taken, holds || block.taken);
            self.inactive += usize::from(!block.active);
            self.blocks.push(block);
        }
        Ok(true)
    }

    fn holds(&self, condition: &str) -> Result<bool> {
        let mut any = false;
        for alternative in condition.split("||") {
            any |= alternative.split("&&").try_fold(true, |all, term| anyhow::Ok(self.term(term)? && all))?;
        }
        Ok(any)
    }

    fn term(&self, term: &str) -> Result<bool> {
        let positive = term.trim().trim_start_matches('!').trim_start();
        let negated = term.trim().starts_with('!');
        let Some(operand) = positive.strip_prefix("defined").map(str::trim) else {
            return match positive {
                "0" | "1" => Ok((positive == "1") != negated),
                _ => bail!(
                    "cannot read `{}`; write `defined NAME`, with `!`, `&&` and `||` but no brackets",
                    term.trim()
                ),
            };
        };
        let name =
            operand.strip_prefix('(').and_then(|name| name.strip_suffix(')')).unwrap_or(operand).trim();
        ensure!(
            !name.is_empty() && !name.contains(['(', ')', ' ']),
            "`defined` takes one name, not `{name}`"
        );
        Ok((self.defined.iter().any(|defined| defined == name) || (self.is_defined)(name)) != negated)
    }
}
