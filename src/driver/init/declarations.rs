//! Turns the commands that register tests into `hip_test_add`.

use std::collections::HashMap;

use super::lists::Call;

pub struct Proposal {
    pub line: usize,
    pub replaces: String,
    /// The arguments of `hip_test_add`, or the property for which the test should stay as it is.
    pub arguments: Result<String, String>,
}

/// Commands that take a target first, and what they say of it.
const FOR_TARGETS: [(&str, &str); 7] = [
    ("gtest_discover_tests", "FRAMEWORK gtest"),
    ("gtest_add_tests", "FRAMEWORK gtest"),
    ("catch_discover_tests", "FRAMEWORK catch2"),
    ("doctest_discover_tests", "FRAMEWORK doctest"),
    ("add_gtest_executable", "FRAMEWORK gtest"),
    ("add_unit_test_target", "COMPONENT ${PROJECT_NAME} SCOPE unit"),
    ("add_integration_test_target", "COMPONENT ${PROJECT_NAME} SCOPE integration"),
];
/// CTest judges such a test by rules of its own, which a declared entry cannot have.
const RULES: [&str; 5] = [
    "WILL_FAIL",
    "PASS_REGULAR_EXPRESSION",
    "FAIL_REGULAR_EXPRESSION",
    "SKIP_REGULAR_EXPRESSION",
    "SKIP_RETURN_CODE",
];
const KEYWORD_PROPERTIES: [&str; 4] = ["LABELS", "ENVIRONMENT", "TIMEOUT", "WORKING_DIRECTORY"];
#[rustfmt::skip]
const KEYWORDS: [&str; 24] = [
    "ADD_TAGS_AS_LABELS", "COMMAND", "COMMAND_EXPAND_LISTS", "CONFIGURATIONS", "DISCOVERY_EXTRA_ARGS", "DISCOVERY_MODE",
    "DISCOVERY_TIMEOUT", "DL_PATHS", "EXTRA_ARGS", "NAME", "NO_PRETTY_TYPES", "NO_PRETTY_VALUES", "OUTPUT_DIR", "PROPERTIES",
    "REPORTER", "SOURCES", "TARGET", "TEST_FILTER", "TEST_LIST", "TEST_PREFIX", "TEST_SPEC", "TEST_SUFFIX",
    "WORKING_DIRECTORY", "XML_OUTPUT_DIR",
];

pub fn propose(calls: &[Call]) -> Vec<Proposal> {
    let mut properties = HashMap::<&str, Vec<&[String]>>::new();
    for call in calls {
        let tests = match call.name.as_str() {
            "set_tests_properties" => call.arguments.split(|word| word == "PROPERTIES").collect(),
            "set_property" if call.arguments.first().is_some_and(|kind| kind == "TEST") => {
                call.arguments[1..].split(|word| word == "PROPERTY").collect()
            }
            _ => Vec::new(),
        };
        if let [tests, settings] = tests[..] {
            let size = if call.name == "set_property" { settings.len().max(1) } else { 2 };
            tests.iter().for_each(|test| {
                properties.entry(test.trim_matches('"')).or_default().extend(settings.chunks(size))
            });
        }
    }
    let proposal = |call: &Call| {
        let (name, start) = opening(call)?;
        let mut settings = properties.get(name.trim_matches('"')).cloned().unwrap_or_default();
        settings.extend(values(call, "PROPERTIES").chunks(2));
        Some(Proposal {
            line: call.line,
            replaces: call.name.clone(),
            arguments: finish(call, start, &settings),
        })
    };
    calls.iter().filter_map(proposal).collect()
}

/// The test's name, and the first arguments of its declaration.
fn opening(call: &Call) -> Option<(&str, String)> {
    if call.name == "add_test" {
        let (name, command) = match values(call, "NAME") {
            [name] => (name, values(call, "COMMAND")),
            _ => call.arguments.split_first()?,
        };
        return Some((name, format!("{name} COMMAND {}", command.join(" "))));
    }
    let (_, keywords) = FOR_TARGETS.iter().find(|(command, _)| *command == call.name)?;
    let target = values(call, "TARGET").first().or(call.arguments.first())?;
    Some((target, format!("{target} {keywords}")))
}

fn finish(call: &Call, mut text: String, settings: &[&[String]]) -> Result<String, String> {
    let filter = values(call, "TEST_FILTER").iter().map(|filter| match filter.strip_prefix('"') {
        Some(quoted) => format!("\"--gtest_filter={quoted}"),
        None => format!("--gtest_filter={filter}"),
    });
    let arguments: Vec<_> =
        filter.chain([values(call, "TEST_SPEC"), values(call, "EXTRA_ARGS")].concat()).collect();
    for (keyword, words) in
        [("ARGS", &arguments[..]), ("WORKING_DIRECTORY", values(call, "WORKING_DIRECTORY"))]
    {
        if !words.is_empty() {
            text += &format!(" {keyword} {}", words.join(" "));
        }
    }
    let mut others = String::new();
    for (property, words) in settings.iter().filter_map(|setting| setting.split_first()) {
        if RULES.contains(&property.as_str()) {
            return Err(property.clone());
        } else if KEYWORD_PROPERTIES.contains(&property.as_str()) {
            let items = words
                .iter()
                .map(|word| if word.starts_with('"') { word.replace(';', "\" \"") } else { word.clone() });
            text += &format!(" {property} {}", items.collect::<Vec<_>>().join(" "));
        } else {
            let items: Vec<_> = words.iter().map(|word| word.trim_matches('"')).collect();
            let value = if let [word] = words { word.clone() } else { format!("\"{}\"", items.join(";")) };
            // Elsewhere in the list it could be the keyword.
            let at = if property == "DEPENDS" { 0 } else { others.len() };
            others.insert_str(at, &format!(" {property} {value}"));
        }
    }
    Ok(if others.is_empty() { text } else { format!("{text} PROPERTIES{others}") })
}

/// What follows a keyword, up to the next one.
fn values<'a>(call: &'a Call, keyword: &str) -> &'a [String] {
    let Some(at) = call.arguments.iter().position(|word| word == keyword) else { return &[] };
    let rest = &call.arguments[at + 1..];
    &rest[..rest.iter().position(|word| KEYWORDS.contains(&word.as_str())).unwrap_or(rest.len())]
}
