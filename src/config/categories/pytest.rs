//! What a category asks of pytest.

use std::path::Path;

use anyhow::Result;

use super::{Category, CategoryFile, Machine};
use crate::config::yaml::Remark;

#[derive(Debug, PartialEq)]
pub struct PytestSelection {
    /// Relative to pytest's working directory. Some may be absent from an installation.
    pub paths: Vec<String>,
    pub arguments: Vec<String>,
    pub environment: Vec<(String, String)>,
}

impl PytestSelection {
    /// `path` may go on to name a case, after `::`.
    pub fn exists(directory: &Path, path: &str) -> bool {
        directory.join(path.split("::").next().unwrap_or_default()).exists()
    }

    /// `variable` gives the variables of the entry.
    pub fn new(
        file: &CategoryFile,
        category: &Category,
        machine: &Machine,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Self> {
        let variable = |name| variable(name).filter(|value| !value.is_empty());
        let target = variable("AMDGPU_TARGETS").or_else(|| Some(machine.archs.first()?.name().to_owned()));
        let placeholders = [("ROCM_PATH", variable("ROCM_PATH")), ("AMDGPU_TARGETS", target)];
        let fill = |text: &str| {
            let mut text = text.to_owned();
            for (name, value) in &placeholders {
                let placeholder = format!("{{{name}}}");
                if text.contains(&placeholder) {
                    let value = value.as_ref().ok_or_else(|| {
                        let message = format!("`{}` needs {placeholder}; set {name}", category.name);
                        file.error(&Remark { line: category.line, message })
                    })?;
                    text = text.replace(&placeholder, value);
                }
            }
            Ok::<_, anyhow::Error>(text)
        };

        let wanted: Vec<_> = category.markers.iter().map(|marker| format!("({})", marker.text)).collect();
        let mut terms = Vec::from_iter((!wanted.is_empty()).then(|| format!("({})", wanted.join(" or "))));
        terms.extend(category.exclude.iter().map(|marker| format!("not ({})", marker.text)));
        terms.extend(machine.archs.iter().map(|arch| format!("not skip-{}", arch.name())));

        let mut arguments = Vec::new();
        if !terms.is_empty() {
            arguments.extend(["-m".to_owned(), fill(&terms.join(" and "))?]);
        }
        let workers = variable("PYTEST_NUM_WORKERS").or_else(|| category.workers.clone());
        if let Some(workers) = workers.filter(|workers| !["0", "1"].contains(&workers.as_str())) {
            arguments.extend(["-n".to_owned(), workers]);
        }
        for argument in &category.arguments {
            arguments.push(fill(argument)?);
        }
        let environment = file.environment.iter().map(|(name, value)| Ok((name.clone(), fill(value)?)));
        Ok(Self {
            paths: category.patterns.iter().map(|path| path.text.clone()).collect(),
            arguments,
            environment: environment.collect::<Result<_>>()?,
        })
    }
}
