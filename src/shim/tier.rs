//! One category of a category file, applied on the machine that runs.

use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Result, bail, ensure};

use super::{catalog::Catalog, choice::Nothing, claims::Claims};
use crate::{
    config::categories::{
        CaseSelector, Category, CategoryFile, Machine, Membership, PytestSelection, catch2_spec,
    },
    config::yaml::Word,
    framework,
    journal::{Manifest, RunDir},
    model::{Dialect, Entry, FrameworkKind},
};

pub(super) struct Tier {
    path: PathBuf,
    id: String,
    selector: CaseSelector,
    may_be_empty: bool,
    pub claims: Claims,
    pub notes: Vec<String>,
}

impl Tier {
    /// Gives the entry its category's arguments, variables and time limit.
    pub fn adopt(entry: &mut Entry, manifest: &Manifest, run: &RunDir) -> Result<Option<Self>> {
        let conditions = entry.conditions.clone();
        let Some(path) = &conditions.categories else { return Ok(None) };
        if conditions.dialect == Some(Dialect::Ctest) && conditions.category.is_none() {
            return Ok(None);
        }
        let dialect = conditions.dialect.or(framework::named_kind(entry).map(Dialect::of));
        let file = CategoryFile::read(path, dialect)?;
        ensure!(
            file.dialect != Dialect::Ctest,
            "{} is in the ctest dialect, which labels entries and selects no cases; use it in CMake",
            path.display()
        );
        let Some(id) = conditions.category else { bail!("--categories needs --category") };
        let (category, machine) = (file.category(&id)?, Machine::current()?);
        let claims = Claims::new(entry, category, run)?;

        let mut notes = Vec::new();
        if machine.archs.is_empty()
            && file.gpu_exclusions.iter().any(|rule| rule.categories.contains(&category.name))
        {
            notes.push(
                "found no AMD GPU, so no exclude_gpu rule applies; AMDGPU_FAMILIES can name one".into(),
            );
        }
        let (arguments, variables) = match file.dialect {
            Dialect::Pytest => {
                entry.rocm_path = manifest.rocm_path.clone().or(entry.rocm_path.take());
                for_pytest(entry, &file, category, &machine, &mut notes)?
            }
            Dialect::Catch2 => {
                entry.expectations.category_spec = catch2_spec(category, &machine);
                (Vec::new(), file.environment.clone())
            }
            _ => (category.arguments.clone(), file.environment.clone()),
        };
        entry.command.extend(arguments.into_iter().map(Into::into));
        entry.environment.splice(..0, variables);
        Ok(Some(Self {
            selector: CaseSelector::new(&file, category, &machine).map_err(|fault| file.error(&fault))?,
            may_be_empty: conditions.shared_categories && entry.identity.engine.is_none(),
            claims,
            path: file.path.clone(),
            id,
            notes,
        }))
    }

    /// The cases of the category, with those that this machine must not run.
    pub fn members(&self, catalog: &Catalog) -> Result<Vec<usize>, Nothing> {
        let (mut members, mut exclusion, mut any_selected) = (Vec::new(), None, false);
        for (position, case) in catalog.listing.iter().enumerate() {
            match self.selector.judge(&case.name) {
                Membership::Unmatched => {}
                Membership::Excluded(_) => exclusion = exclusion.or(Some(&case.name)),
                Membership::ExcludedOn(..) => {
                    exclusion = Some(&case.name);
                    members.push(position);
                }
                Membership::Selected(_) => {
                    any_selected |= !case.disabled;
                    members.push(position);
                }
            }
        }
        let empty = format!("no case is in the category {}", self.id);
        match exclusion {
            _ if any_selected => Ok(members),
            Some(case) => Err(Nothing::Excluded(format!("nothing is left to run: {}", self.ruling(case)))),
            None if self.may_be_empty => Err(Nothing::Excluded(empty)),
            None => {
                Err(Nothing::Unproven(format!("{empty}; `hth lint` names the patterns that match nothing")))
            }
        }
    }

    pub fn local_exclusion(&self, case: &str) -> Option<String> {
        matches!(self.selector.judge(case), Membership::ExcludedOn(..)).then(|| self.ruling(case))
    }

    /// What the category says of a case, and where.
    pub fn ruling(&self, case: &str) -> String {
        let rule = |pattern: &Word| format!("{} at {}:{}", pattern.text, self.path.display(), pattern.line);
        let says = match self.selector.judge(case) {
            Membership::Selected(None) => format!("selects {case}"),
            Membership::Selected(Some(pattern)) => format!("selects {case} by {}", rule(pattern)),
            Membership::Unmatched => format!("has no pattern for {case}"),
            Membership::Excluded(pattern) => format!("excludes {case} by {}", rule(pattern)),
            Membership::ExcludedOn(place, pattern) => {
                format!("excludes {case} on {place} by {}", rule(pattern))
            }
        };
        format!("the category {} {says}", self.id)
    }
}

type Additions = (Vec<String>, Vec<(String, String)>);

fn for_pytest(
    entry: &mut Entry,
    file: &CategoryFile,
    category: &Category,
    machine: &Machine,
    notes: &mut Vec<String>,
) -> Result<Additions> {
    let variable = |name: &str| {
        let declared = entry.declared(name).cloned();
        let root =
            entry.rocm_path.as_ref().filter(|_| name == "ROCM_PATH").map(|root| root.display().to_string());
        declared.or(root).or_else(|| env::var(name).ok())
    };
    let PytestSelection { paths, mut arguments, environment } =
        PytestSelection::new(file, category, machine, variable)?;
    let timeout =
        variable("PYTEST_TEST_TIMEOUT").and_then(|seconds| seconds.parse().ok()).or(category.timeout);

    // Of two marker expressions pytest obeys only the last.
    if let (Some(own), [flag, markers, ..]) = (own_markers(&entry.command), &mut arguments[..])
        && flag == "-m"
    {
        *markers = format!("({own}) and {markers}");
    }
    let (present, absent): (Vec<_>, Vec<_>) =
        paths.into_iter().partition(|path| PytestSelection::exists(Path::new("."), path));
    ensure!(
        absent.is_empty() || !present.is_empty(),
        "none of the test_paths of {} is in {}; give the entry its WORKING_DIRECTORY",
        category.name,
        env::current_dir()?.display()
    );
    notes.extend(absent.iter().map(|path| format!("the test path {path} does not exist")));
    arguments.extend(present);
    if let Some(timeout) = timeout.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()) {
        entry.timeout = timeout;
    }
    entry.framework.get_or_insert(FrameworkKind::Pytest);
    Ok((arguments, environment))
}

/// The last `-m` among pytest's own arguments, which follow its name or tox's `--`.
fn own_markers(command: &[OsString]) -> Option<&str> {
    let words: Vec<_> = command.iter().filter_map(|word| word.to_str()).collect();
    let opens = |word: &&str| *word == "--" || framework::python_runner(&[word]).is_some();
    let own = &words[words.iter().position(opens)?..];
    let at = own.iter().rposition(|word| word.starts_with("-m"))?;
    let markers = if own[at] == "-m" { own.get(at + 1)? } else { own[at][2..].trim_start_matches('=') };
    Some(markers).filter(|markers| !markers.trim().is_empty())
}
