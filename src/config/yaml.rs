//! A YAML document as a tree that remembers its lines.

use std::{fmt, path::Path};

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, SeqAccess, Visitor},
};
use serde_saphyr::{DuplicateKeyPolicy, NonFiniteFloatPolicy, Spanned};

/// Limits, with aliases expanded. Real files have some 1,500 values, five levels deep.
const MOST_NODES: usize = 250_000;
const MOST_DEPTH: usize = 32;
const MOST_TEXT_BYTES: usize = 16 << 20;

/// Something to say about one line of a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Remark {
    pub line: u64,
    pub message: String,
}

impl Remark {
    pub fn in_file(&self, path: &Path) -> anyhow::Error {
        anyhow::anyhow!("{}:{}: {}", path.display(), self.line, self.message)
    }
}

/// A scalar, and the line that defines it.
#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    pub text: String,
    pub line: u64,
}

impl Word {
    pub fn remark(&self, message: impl Into<String>) -> Remark {
        Remark { line: self.line, message: message.into() }
    }
}

#[derive(Debug)]
pub struct Node {
    pub line: u64,
    pub value: Value,
}

#[derive(Debug)]
pub enum Value {
    Null,
    Text(String),
    List(Vec<Node>),
    /// In file order, with repeated keys.
    Map(Vec<(Word, Node)>),
}

pub fn parse(text: &str) -> Result<Node, Remark> {
    let options = serde_saphyr::options! {
        duplicate_keys: DuplicateKeyPolicy::PassThrough,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_nodes: MOST_NODES,
            max_depth: MOST_DEPTH,
            max_total_scalar_bytes: MOST_TEXT_BYTES,
            enforce_alias_anchor_ratio: false,
        },
    };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| Remark {
        line: error.location().map_or(1, |location| location.line().max(1)),
        message: match error.budget_breach() {
            Some(_) => format!(
                "with its aliases expanded, the file is over a limit ({MOST_NODES} values, {MOST_DEPTH} \
                 levels, 16 MiB); split it"
            ),
            None => format!("invalid YAML: {error}"),
        },
    })
}

impl Node {
    pub fn remark(&self, message: impl Into<String>) -> Remark {
        Remark { line: self.line, message: message.into() }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    /// The pairs of a map; none for any other value.
    pub fn pairs(&self) -> &[(Word, Node)] {
        match &self.value {
            Value::Map(pairs) => pairs,
            _ => &[],
        }
    }

    /// The last value of a key.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.pairs().iter().rev().find(|(word, _)| word.text == key).map(|(_, node)| node)
    }

    /// The scalars of a list. Lists nest wherever an alias stands among other items.
    pub fn words(&self) -> Result<Vec<Word>, Remark> {
        match &self.value {
            Value::Null => Ok(Vec::new()),
            Value::Text(text) => Ok(vec![Word { text: text.clone(), line: self.line }]),
            Value::List(items) => Ok(items
                .iter()
                .map(Self::words)
                .collect::<Result<Vec<_>, _>>()?
                .into_iter()
                .flatten()
                .collect()),
            Value::Map(_) => {
                Err(self.remark("expected text, found a map; put text that holds `: ` in quotes"))
            }
        }
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let spanned = Spanned::<Value>::deserialize(deserializer)?;
        Ok(Self { line: spanned.defined.line().max(1), value: spanned.value })
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("text, a number, a list or a map")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(Value::Text(value.to_string()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(Value::Text(value.to_string()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(Value::Text(value.to_string()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(Value::Text(format!("{value:?}")))
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(Value::Text(value.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            items.push(item);
        }
        Ok(Value::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let mut pairs = Vec::new();
        while let Some((key, node)) = map.next_entry::<Spanned<String>, Node>()? {
            pairs.push((Word { text: key.value, line: key.defined.line() }, node));
        }
        Ok(Value::Map(pairs))
    }
}
