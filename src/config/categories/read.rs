//! From a YAML tree to a checked [`CategoryFile`].

use std::{collections::HashSet, path::Path};

use indexmap::IndexMap;

use super::{Category, CategoryFile, Dialect, Patterns, dialect::Field};
use crate::{
    config::yaml::{self, Node, Remark, Value, Word},
    model::safe_label,
};

pub(super) type Result<T> = std::result::Result<T, Remark>;

/// Each category is an entry and two targets per declaration.
const MOST_CATEGORIES: usize = 256;
const SECTIONS: [&str; 4] = ["test_categories", "execution_settings", "exclude_gpu", "general_exclude"];

pub(super) fn file(path: &Path, text: &str, dialect: Option<Dialect>) -> Result<CategoryFile> {
    let root = yaml::parse(text)?;
    let mut file = CategoryFile {
        path: path.to_owned(),
        dialect: dialect.unwrap_or_else(|| Dialect::guess(&root)),
        categories: Vec::new(),
        sections: Vec::new(),
        gpu_exclusions: Vec::new(),
        environment: Vec::new(),
        warnings: Vec::new(),
    };
    let lines: Vec<_> = text.lines().collect();
    let holds_anchor =
        |key: &Word| lines.get((key.line as usize).wrapping_sub(1)).is_some_and(|line| line.contains(" &"));
    let bare = file.dialect == Dialect::Ctest && root.get("test_categories").is_none();
    for (key, node) in file.map(&root)? {
        match key.text.as_str() {
            "test_categories" => {
                file.map(node)?.into_iter().try_for_each(|(name, body)| file.add_category(name, body))?
            }
            "general_exclude" if file.dialect == Dialect::Ctest => {
                for (name, body) in file.map(node)? {
                    let section = file.fill(named(name)?, body)?;
                    file.sections.push(section);
                }
            }
            "execution_settings" | "exclude_gpu" => {}
            _ if bare => file.add_category(key, node)?,
            _ if holds_anchor(key) => {}
            _ => file.unknown(key, SECTIONS),
        }
    }
    if file.categories.is_empty() {
        return Err(root.remark("there is no category; define some under `test_categories:`"));
    }
    root.get("execution_settings").map_or(Ok(()), |node| file.read_settings(node))?;
    root.get("exclude_gpu").map_or(Ok(()), |node| file.read_gpu_exclusions(node))?;
    file.warnings.sort();
    file.warnings.dedup();
    Ok(file)
}

impl CategoryFile {
    /// Of a repeated key, the last wins, as it does in Python.
    pub(super) fn map<'a>(&mut self, node: &'a Node) -> Result<Vec<(&'a Word, &'a Node)>> {
        if !matches!(node.value, Value::Map(_) | Value::Null) {
            return Err(node.remark("expected `key: value` pairs here"));
        }
        let mut pairs = IndexMap::new();
        for (key, value) in node.pairs() {
            if let Some((lost, _)) = pairs.insert(&key.text, (key, value)) {
                let message =
                    format!("`{}` is repeated on line {}, which replaces this one", key.text, key.line);
                self.warnings.push(lost.remark(message));
            }
        }
        Ok(pairs.into_values().collect())
    }

    pub(super) fn unknown<'a>(&mut self, key: &Word, known: impl IntoIterator<Item = &'a str>) {
        let known = known.into_iter().collect::<Vec<_>>().join(", ");
        let message = format!("unknown key `{}`; here the {} dialect reads {known}", key.text, self.dialect);
        self.warnings.push(key.remark(message));
    }

    fn add_category(&mut self, name: &Word, body: &Node) -> Result<()> {
        let category = self.fill(named(name)?, body)?;
        if self.dialect == Dialect::Gtest && category.patterns.is_empty() {
            return Err(name.remark(format!(
                "`{}` has no `test_patterns`; write \"*\" for every case, or choose another dialect than gtest",
                name.text
            )));
        }
        match body.get("runs").filter(|runs| self.dialect == Dialect::Pytest && !runs.is_null()) {
            Some(runs) => self.add_runs(&category, runs)?,
            None => self.categories.push(category),
        }
        if self.categories.len() > MOST_CATEGORIES {
            return Err(name.remark(format!("the file is over the limit of {MOST_CATEGORIES} categories")));
        }
        Ok(())
    }

    fn add_runs(&mut self, category: &Category, runs: &Node) -> Result<()> {
        let runs: Vec<(Word, &Node)> = match &runs.value {
            Value::List(items) => {
                let name = |run: &Node| scalar(run.get("name").ok_or(run.remark("give this run a `name`"))?);
                items.iter().map(|run| Ok((name(run)?, run))).collect::<Result<_>>()?
            }
            _ => self.map(runs)?.into_iter().map(|(name, run)| (name.clone(), run)).collect(),
        };
        let mut names = HashSet::new();
        for (name, body) in runs.into_iter().take(MOST_CATEGORIES + 1) {
            if !names.insert(name.text.clone()) {
                return Err(name.remark(format!("two runs are named `{}`; rename one", name.text)));
            }
            let run =
                self.fill(Category { run: Some(label(&name)?), line: name.line, ..category.clone() }, body)?;
            self.categories.push(run);
        }
        Ok(())
    }

    fn fill(&mut self, mut category: Category, body: &Node) -> Result<Category> {
        let dialect = self.dialect;
        let patterns = |node: &Node| checked(dialect, node);
        if dialect == Dialect::Ctest && matches!(body.value, Value::List(_)) {
            return Ok(Category { patterns: patterns(body)?, ..category });
        }
        let mut data_file = None;
        for (key, node) in self.map(body)? {
            match dialect.keys().find(|(name, _)| *name == key.text).map(|(_, field)| field) {
                Some(Field::Labels) => {
                    category.labels = node.words()?.iter().map(label).collect::<Result<_>>()?
                }
                Some(Field::Patterns) => category.patterns = patterns(node)?,
                Some(Field::Exclude) => category.exclude = patterns(node)?,
                Some(Field::ExcludeWindows) => category.exclude_windows = patterns(node)?,
                Some(Field::ExcludeLinux) => category.exclude_linux = patterns(node)?,
                Some(Field::ExcludeTests) => category.exclude_tests = patterns(node)?,
                Some(Field::TestLabels) => category.test_labels = node.words()?,
                Some(Field::Markers) => category.markers = node.words()?,
                Some(Field::Arguments) => category.arguments = arguments(node)?,
                Some(Field::DataFile | Field::Workers) if node.is_null() => {}
                Some(Field::DataFile) => data_file = Some(scalar(node)?),
                Some(Field::Workers) => category.workers = Some(scalar(node)?.text),
                Some(Field::Runs | Field::Prose) => {}
                None if node.is_null() || (key.text == "name" && category.run.is_some()) => {}
                None => self.unknown(key, dialect.keys().map(|(name, _)| name)),
            }
        }
        if let Some(Word { text, line }) = data_file {
            category.arguments.splice(..0, ["--yaml".to_owned(), text]);
            if category.patterns.is_empty() {
                category.patterns.push(Word { text: "*".into(), line });
            }
        }
        match dialect {
            Dialect::Gtest => split_negatives(&mut category),
            Dialect::Catch2 => {
                for list in
                    [&mut category.exclude, &mut category.exclude_windows, &mut category.exclude_linux]
                {
                    list.retain(|tag| tag.text != "[]");
                }
            }
            Dialect::Ctest | Dialect::Pytest => {}
        }
        Ok(category)
    }
}

fn named(name: &Word) -> Result<Category> {
    if ["check", "check-verbose"].contains(&name.text.as_str()) {
        return Err(name.remark(format!("`{}` is reserved for a target; rename the category", name.text)));
    }
    Ok(Category { name: label(name)?, line: name.line, ..Category::default() })
}

fn label(word: &Word) -> Result<String> {
    if word.text.is_empty() || safe_label(&word.text) != word.text {
        return Err(word.remark(format!("`{}` is not a name; use letters, digits and `_.-`", word.text)));
    }
    Ok(word.text.clone())
}

pub(super) fn scalar(node: &Node) -> Result<Word> {
    match &node.value {
        Value::Text(text) => Ok(Word { text: text.clone(), line: node.line }),
        _ => Err(node.remark("expected one value here")),
    }
}

pub(super) fn checked(dialect: Dialect, node: &Node) -> Result<Vec<Word>> {
    let words = node.words()?;
    Patterns::new(dialect, &words)?;
    Ok(words)
}

fn arguments(node: &Node) -> Result<Vec<String>> {
    match &node.value {
        Value::Text(line) => shlex::split(line).ok_or_else(|| node.remark("a quote is not closed")),
        _ => Ok(node.words()?.into_iter().map(|word| word.text).collect()),
    }
}

/// To GoogleTest, `A-B` is A without B.
fn split_negatives(category: &mut Category) {
    let only_negatives = category.patterns.iter().all(|pattern| pattern.text.starts_with('-'));
    category.patterns.retain_mut(|pattern| {
        let Some((positive, negative)) = pattern.text.split_once('-') else { return true };
        category.exclude.push(Word { text: negative.into(), line: pattern.line });
        pattern.text = if only_negatives { "*" } else { positive }.into();
        !pattern.text.is_empty()
    });
}
