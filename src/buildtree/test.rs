use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// One test, as `ctest --show-only=json-v1` describes it.
#[derive(Clone, Debug, Deserialize)]
pub struct Test {
    pub name: String,
    /// Empty when CTest cannot find the executable.
    #[serde(default)]
    pub command: Vec<String>,
    #[serde(default, deserialize_with = "by_name")]
    pub properties: BTreeMap<String, Value>,
}

fn by_name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<String, Value>, D::Error> {
    #[derive(Deserialize)]
    struct Property {
        name: String,
        value: Value,
    }
    let properties = Vec::<Property>::deserialize(deserializer)?;
    Ok(properties.into_iter().map(|property| (property.name, property.value)).collect())
}

impl Test {
    pub(super) fn parse_all(output: &[u8]) -> Result<Vec<Self>> {
        #[derive(Deserialize)]
        struct Listing {
            tests: Vec<Test>,
        }
        // A project's own CTest scripts may print before and after the list.
        let first_key = memchr::memmem::find(output, b"\"backtraceGraph\"");
        let start = first_key.and_then(|key| memchr::memrchr(b'{', &output[..key]));
        let text = String::from_utf8_lossy(&output[start.context("it printed no list of tests")?..]);
        Ok(Listing::deserialize(&mut serde_json::Deserializer::from_str(&text))?.tests)
    }

    pub fn has(&self, property: &str) -> bool {
        self.properties.contains_key(property)
    }

    pub fn list(&self, property: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.properties
            .get(property)
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
    }

    pub fn number(&self, property: &str) -> Option<f64> {
        self.properties.get(property)?.as_f64()
    }

    pub fn labels(&self) -> impl Iterator<Item = &str> {
        self.list("LABELS")
    }

    pub fn directory(&self) -> &Path {
        Path::new(self.properties.get("WORKING_DIRECTORY").and_then(Value::as_str).unwrap_or("."))
    }

    /// The fixtures that this test sets up or cleans up.
    pub fn serves(&self) -> impl Iterator<Item = &str> {
        self.list("FIXTURES_SETUP").chain(self.list("FIXTURES_CLEANUP"))
    }

    /// The value of `--flag VALUE` or `--flag=VALUE`, before any `--`.
    pub fn option(&self, flag: &str) -> Option<&str> {
        self.options(flag).next()
    }

    /// Each value of an option that may be repeated.
    pub fn options<'a>(&'a self, flag: &str) -> impl Iterator<Item = &'a str> {
        let own = self.command.split(|word| word == "--").next().unwrap_or_default();
        own.iter().enumerate().filter_map(move |(at, word)| match word.strip_prefix(flag)? {
            "" => own.get(at + 1).map(String::as_str),
            rest => rest.strip_prefix('='),
        })
    }

    /// The target behind the placeholder that discovery leaves until an executable is built.
    pub fn unbuilt_target(&self) -> Option<&str> {
        self.name.rsplit_once("_NOT_BUILT").map(|(target, _)| target).filter(|_| self.command.is_empty())
    }
}

/// A listed property as the values to set it to. CTest appends the values of a list.
pub fn settings(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().map(list_item).collect(),
        other => vec![other.to_string()],
    }
}

fn list_item(item: &Value) -> String {
    if let Some(text) = item.as_str() {
        return text.replace(';', "\\;");
    }
    let needs = item["requirements"].as_array().into_iter().flatten();
    let needs = needs.map(|need| format!("{}:{}", need[".type"].as_str().unwrap_or_default(), need["slots"]));
    needs.collect::<Vec<_>>().join(",")
}
