use std::collections::HashSet;

use wildmatch::WildMatch;

/// A selection of cases in GoogleTest's syntax: `POSITIVE[:POSITIVE…][-NEGATIVE[:NEGATIVE…]]`.
#[derive(Clone, Debug)]
pub struct Filter {
    text: String,
    positive: Patterns,
    negative: Patterns,
}

/// Exact names are looked up, so that a filter of thousands of them stays linear.
#[derive(Clone, Debug)]
struct Patterns {
    exact: HashSet<String>,
    wild: Vec<WildMatch>,
}

impl Patterns {
    fn new(text: &str) -> Self {
        let (wild, exact): (Vec<_>, Vec<_>) = text
            .split(':')
            .filter(|pattern| !pattern.is_empty())
            .partition(|pattern| pattern.contains(['*', '?']));
        Self {
            exact: exact.into_iter().map(str::to_owned).collect(),
            wild: wild.into_iter().map(WildMatch::new).collect(),
        }
    }

    fn matches(&self, name: &str) -> bool {
        self.exact.contains(name) || self.wild.iter().any(|pattern| pattern.matches(name))
    }
}

impl Filter {
    pub fn new(text: &str) -> Self {
        let (positive, negative) = text.split_once('-').unwrap_or((text, ""));
        Self {
            text: text.to_owned(),
            positive: Patterns::new(if positive.is_empty() { "*" } else { positive }),
            negative: Patterns::new(negative),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn selects(&self, name: &str) -> bool {
        self.positive.matches(name) && !self.negative.matches(name)
    }

    /// In words, for a filter that is called `owner`.
    pub fn ruling(&self, owner: &str, name: &str) -> String {
        format!("{owner} {} {} it", self.text, if self.selects(name) { "selects" } else { "excludes" })
    }

    /// The positive patterns that match none of `names`, sorted.
    pub fn idle_patterns(&self, names: &[&str]) -> Vec<String> {
        let mut exact: HashSet<&str> = self.positive.exact.iter().map(String::as_str).collect();
        for name in names {
            exact.remove(name);
        }
        let wild =
            self.positive.wild.iter().filter(|pattern| !names.iter().any(|name| pattern.matches(name)));
        let mut idle: Vec<_> =
            exact.into_iter().map(str::to_owned).chain(wild.map(WildMatch::to_string)).collect();
        idle.sort();
        idle
    }
}

impl From<&str> for Filter {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_googletest_syntax() {
        let filter = Filter::new("Gemm.*:Conv.Fwd?-*.Slow:Conv.Fwd3");
        let names = ["Gemm.Fast", "Gemm.Slow", "Conv.Fwd2", "Conv.Fwd3", "Conv.Fwd22", "gemm.Fast"];
        let selected: Vec<_> = names.into_iter().filter(|name| filter.selects(name)).collect();
        assert_eq!(selected, ["Gemm.Fast", "Conv.Fwd2"]);
        assert!(Filter::new("-A.B").selects("A.C"));
    }

    #[test]
    fn names_positive_patterns_that_match_nothing() {
        assert_eq!(Filter::new("A.*:B.*:A.x:A.y-C.*").idle_patterns(&["A.x"]), ["A.y", "B.*"]);
    }
}
