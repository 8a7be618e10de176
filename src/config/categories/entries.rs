//! The labels that a file gives to a whole entry: the ctest dialect.

use indexmap::IndexSet;

use super::{Category, CategoryFile, Patterns, TIERS};
use crate::config::yaml::Remark;

#[derive(Debug, Default)]
pub struct EntryLabels {
    /// The entry's own labels, then the file's.
    pub labels: IndexSet<String>,
    /// The categories that run the entry: it has their label and is not in their `exclude`.
    pub categories: Vec<String>,
}

struct Rule {
    category: Category,
    patterns: Patterns,
    exclude: Patterns,
    withheld: Patterns,
}

pub struct EntryLabeller {
    categories: Vec<Rule>,
    sections: Vec<Rule>,
}

impl EntryLabeller {
    pub fn new(file: &CategoryFile) -> Result<Self, Remark> {
        let rule = |category: &Category| {
            Ok(Rule {
                category: category.clone(),
                patterns: Patterns::new(file.dialect, &category.patterns)?,
                exclude: Patterns::new(file.dialect, &category.exclude)?,
                withheld: Patterns::new(file.dialect, &category.exclude_tests)?,
            })
        };
        Ok(Self {
            categories: file.categories.iter().map(rule).collect::<Result<_, _>>()?,
            sections: file.sections.iter().map(rule).collect::<Result<_, _>>()?,
        })
    }

    pub fn label(&self, entry: &str, own: impl IntoIterator<Item = String>) -> Result<EntryLabels, Remark> {
        let names = |patterns: &Patterns| Ok::<_, Remark>(patterns.first(entry)?.is_some());
        let mut labels: IndexSet<String> = own.into_iter().collect();
        for Rule { category, patterns, exclude, withheld } in &self.categories {
            let by_label = category.test_labels.iter().any(|label| labels.contains(&label.text));
            if (by_label || names(patterns)?) && !names(withheld)? {
                let higher_tiers = TIERS.into_iter().skip_while(|tier| *tier != category.name);
                labels.insert(category.name.clone());
                labels.extend(higher_tiers.map(str::to_owned).chain(category.labels.iter().cloned()));
            }
            if names(exclude)? {
                labels.insert(format!("{}_exclude", category.name));
            }
        }
        for section in &self.sections {
            if names(&section.patterns)? {
                labels.extend(section.category.labels.iter().cloned());
            }
        }
        let runs = |name: &String| labels.contains(name) && !labels.contains(&format!("{name}_exclude"));
        let categories = self.categories.iter().map(|rule| rule.category.name.clone()).filter(runs).collect();
        Ok(EntryLabels { labels, categories })
    }
}
