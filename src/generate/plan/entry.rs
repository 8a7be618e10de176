use std::path::PathBuf;

use indexmap::{IndexMap, IndexSet};

use crate::{
    config::declarations::Declarations,
    generate::{quote::slashed, variants::Variant},
    model::{GpuNeed, Identity},
};

/// One CTest or LIT test. Its strings may hold generator expressions.
#[derive(Clone, Debug, Default)]
pub struct PlannedEntry {
    pub identity: Identity,
    /// The build directory whose CTest file holds it.
    pub directory: PathBuf,
    pub labels: IndexSet<String>,
    /// Flags of `hth exec` beyond the identity, each one word: `--timeout=60`.
    pub flags: Vec<String>,
    /// The executable and its arguments.
    pub command: Vec<String>,
    pub working_directory: String,
    /// CTest properties beyond the labels and the working directory.
    pub properties: IndexMap<String, String>,
    /// The targets to build before it runs.
    pub needs: Vec<String>,
    /// Those of its fixtures.
    pub fixture_needs: Vec<String>,
}

impl PlannedEntry {
    /// Call it before adding the entry's own environment, which then beats the variant's.
    pub fn set_variant(&mut self, variant: &Variant) {
        self.identity.variant = Some(variant.name.clone());
        self.labels.insert(variant.name.clone());
        self.flags.extend(variant.archs.iter().map(|arch| format!("--built-for={arch}")));
        self.flags.extend(variant.rocm_root().map(|root| format!("--rocm-path={}", slashed(root))));
        self.flags
            .extend(variant.declared.environment.iter().map(|assignment| format!("--env={assignment}")));
    }

    /// Has a target built before the entry runs.
    pub fn need(&mut self, target: &str, declarations: &Declarations) {
        match declarations.targets.get(target) {
            Some(known) => self.needs.extend(known.made_by.clone()),
            None => self.needs.push(target.into()),
        }
    }

    /// Also tells the shim of a target that the command does not name.
    pub fn depend_on(&mut self, target: &str, declarations: &Declarations) {
        self.need(target, declarations);
        self.flags.push(match declarations.targets.get(target).is_some_and(|known| known.has_file) {
            true => format!("--depends=$<TARGET_FILE:{target}>"),
            false => format!("--depends={target}"),
        });
    }

    /// The entry keeps its name and labels, so each selection that would have run it says why it did
    /// not. It loses all that could name a target, which need not exist.
    pub fn exclude(&mut self, reason: String) {
        self.flags = vec![format!("--excluded={reason}")];
        self.command = vec![self.identity.name.clone()];
        self.working_directory = slashed(&self.directory);
        self.properties.clear();
        self.needs.clear();
    }

    /// What follows `hth exec --results DIR`.
    pub fn shim_arguments(&self) -> Vec<String> {
        let mut words: Vec<_> = self.identity.flags().chain(self.flags.iter().cloned()).collect();
        words.push("--".into());
        words.extend(self.command.iter().cloned());
        words
    }

    /// The value of the flag `--name=`.
    pub fn flag(&self, name: &str) -> Option<&str> {
        self.flags.iter().find_map(|flag| flag.strip_prefix("--")?.strip_prefix(name)?.strip_prefix('='))
    }

    pub fn gpus(&self) -> Option<GpuNeed> {
        self.flag("gpus")?.parse().ok()
    }

    pub fn label_list(&self) -> String {
        self.labels.iter().map(String::as_str).collect::<Vec<_>>().join(";")
    }
}
