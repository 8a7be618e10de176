//! Tiers overlap. Within a run, a case belongs to the first category that claims it, and so runs once.

use std::{
    collections::{BTreeMap, HashMap},
    env,
    fs::File,
    io::{Read, Write},
    path::PathBuf,
};

use anyhow::{Context, Result};

use super::catalog::Catalog;
use crate::{
    config::categories::Category,
    journal::{Journal, RunDir},
    model::{Entry, short_digest},
};

pub(super) struct Claims {
    /// Shared by the entries that would run a case in the same way. A line per claim.
    path: PathBuf,
    category: String,
    is_pinned: bool,
}

impl Claims {
    pub fn new(entry: &Entry, category: &Category, run: &RunDir) -> Result<Self> {
        let Entry { identity, command, environment, launcher, conditions, .. } = entry;
        let place = (&identity.variant, &identity.component, &identity.scope, &identity.engine);
        let how = (launcher, command, &category.arguments, environment, env::current_dir()?);
        let digest = short_digest(format!("{:?}", (place, &conditions.categories, how)));
        let path = run.path().join(digest + ".claims");
        Ok(Self { path, category: category.id(), is_pinned: identity.engine.is_some() })
    }

    /// Keeps the cases that no other category has claimed, and claims them.
    pub fn take(
        &self,
        catalog: &Catalog,
        mut cases: Vec<usize>,
        journal: &mut Journal,
    ) -> Result<Option<Vec<usize>>> {
        let lost = self
            .exchange(catalog, &mut cases)
            .with_context(|| format!("cannot write {}", self.path.display()))?;
        if lost.is_empty() {
            return Ok(Some(cases));
        }
        let counts: Vec<_> = lost.iter().map(|(owner, count)| format!("{count} to {owner}")).collect();
        let message = format!("leaves cases to other categories of this run: {}", counts.join(", "));
        // The first claim answers for the engine. What is left after it may rightly be all skips.
        if cases.is_empty() || self.is_pinned {
            journal.excluded(message)?
        } else {
            journal.note(message)?
        }
        Ok(Some(cases).filter(|cases| !cases.is_empty()))
    }

    fn exchange(&self, catalog: &Catalog, cases: &mut Vec<usize>) -> Result<BTreeMap<String, usize>> {
        let mut file = File::options().read(true).append(true).create(true).open(&self.path)?;
        file.lock()?;
        let mut text = String::new();
        file.read_to_string(&mut text)?;
        let claims: Vec<(String, Vec<String>)> = text.lines().flat_map(serde_json::from_str).collect();
        let others = claims.iter().filter(|(owner, _)| *owner != self.category);
        let owners: HashMap<&str, &String> =
            others.flat_map(|(owner, names)| names.iter().map(move |name| (&**name, owner))).collect();

        let mut lost = BTreeMap::new();
        cases.retain(|&case| {
            let owner = owners.get(catalog.name(case));
            owner.inspect(|&&owner| *lost.entry(owner.clone()).or_default() += 1).is_none()
        });
        let names: Vec<_> = cases.iter().map(|&case| catalog.name(case)).collect();
        file.write_all((serde_json::to_string(&(&self.category, names))? + "\n").as_bytes())?;
        Ok(lost)
    }
}
