//! Reads what stands beside the categories: `execution_settings` and `exclude_gpu`.

use super::{
    CategoryFile, Dialect, GpuExclusion,
    read::{Result, checked, scalar},
};
use crate::config::yaml::{Node, Word};

impl CategoryFile {
    pub(super) fn read_settings(&mut self, settings: &Node) -> Result<()> {
        const KEYS: [&str; 5] =
            ["category_timeouts", "default_timeout", "timeout_multiplier", "environment", "parallel_workers"];
        for (key, _) in self.map(settings)?.into_iter().filter(|(key, _)| !KEYS.contains(&key.text.as_str()))
        {
            self.unknown(key, KEYS);
        }
        let setting = |key| settings.get(key).filter(|node| !node.is_null());
        let multiplier = setting("timeout_multiplier").map_or(Ok(1.0), positive_number)?;
        let default = setting("default_timeout").map(positive_number).transpose()?;
        let workers = setting("parallel_workers").map(scalar).transpose()?;
        for category in &mut self.categories {
            category.timeout = default.map(|seconds| seconds * multiplier);
            category.workers = category.workers.take().or_else(|| Some(workers.clone()?.text));
        }
        for (name, node) in setting("category_timeouts").map_or(Ok(Vec::new()), |node| self.map(node))? {
            let seconds = positive_number(node)? * multiplier;
            self.warn_unless_known(name);
            for category in self.categories.iter_mut().filter(|category| category.name == name.text) {
                category.timeout = Some(seconds);
            }
        }
        for (name, node) in setting("environment").map_or(Ok(Vec::new()), |node| self.map(node))? {
            if name.text.is_empty() || name.text.contains('=') {
                return Err(name.remark("write a variable as `NAME: value`"));
            }
            self.environment.push((name.text.clone(), scalar(node)?.text));
        }
        Ok(())
    }

    pub(super) fn read_gpu_exclusions(&mut self, rules: &Node) -> Result<()> {
        const KEYS: [&str; 4] = ["test_patterns", "labels", "description", "notes"];
        for (key, body) in self.map(rules)? {
            let by_cases = matches!(self.dialect, Dialect::Gtest | Dialect::Catch2);
            let Some(arch) = key.text.strip_prefix("exclude_gpu_").filter(|_| by_cases) else {
                self.unknown(key, [if by_cases { "exclude_gpu_<arch>[_windows|_linux]" } else { "nothing" }]);
                continue;
            };
            let for_os = |os| Some((arch.strip_suffix(os)?.strip_suffix('_')?, Some(os)));
            let (arch, os) = for_os("windows").or_else(|| for_os("linux")).unwrap_or((arch, None));
            for (key, _) in self.map(body)?.into_iter().filter(|(key, _)| !KEYS.contains(&key.text.as_str()))
            {
                self.unknown(key, KEYS);
            }
            let mut categories = body.get("labels").map_or(Ok(Vec::new()), Node::words)?;
            categories.retain(|label| !label.text.starts_with("ex_gpu"));
            if categories.is_empty() {
                self.warnings.push(key.remark("this excludes nothing; name its categories under `labels`"));
            }
            categories.iter().for_each(|name| self.warn_unless_known(name));
            self.gpu_exclusions.push(GpuExclusion {
                arch: arch.parse().map_err(|message: String| key.remark(message))?,
                os,
                patterns: body
                    .get("test_patterns")
                    .map_or(Ok(Vec::new()), |node| checked(Dialect::Gtest, node))?,
                categories: categories.into_iter().map(|name| name.text).collect(),
            });
        }
        Ok(())
    }

    fn warn_unless_known(&mut self, name: &Word) {
        if !self
            .categories
            .iter()
            .any(|category| category.name == name.text || category.labels.contains(&name.text))
        {
            self.warnings.push(name.remark(format!("`{}` is not a category of this file", name.text)));
        }
    }
}

fn positive_number(node: &Node) -> Result<f64> {
    let word = scalar(node)?;
    let number = word.text.parse().ok().filter(|number| *number > 0.0 && *number < 1e9);
    number.ok_or_else(|| {
        word.remark(format!("`{}` is not a positive number; write one such as 300", word.text))
    })
}
