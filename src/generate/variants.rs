//! Turns declared and discovered variants into checked ones.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::plan::{Plan, is_target_name};
use crate::{
    config::declarations::{Call, Declarations, DeclaredVariant, Discovery},
    model::safe_label,
    rocm::{Installation, discover, topology},
};

/// Built for when nothing names an architecture and the machine has no GPU.
const DEFAULT_ARCH: &str = "gfx90a";

#[derive(Clone, Debug)]
pub enum Platform {
    Host,
    Amd(Installation),
    Nvidia(Installation),
}

impl Platform {
    /// As hip-tests spells it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Host => "host",
            Self::Amd(_) => "amd",
            Self::Nvidia(_) => "nvidia",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub name: String,
    pub platform: Platform,
    /// The architectures that it builds for; none on the host.
    pub archs: Vec<String>,
    pub declared: DeclaredVariant,
}

impl Variant {
    /// The installation whose libraries its executables load.
    pub fn rocm_root(&self) -> Option<&Path> {
        match &self.platform {
            Platform::Amd(installation) => Some(&installation.root),
            Platform::Host | Platform::Nvidia(_) => None,
        }
    }

    fn check(declared: &DeclaredVariant) -> Result<Self> {
        let name = declared.name.clone();
        ensure!(is_target_name(&name), "{name:?} cannot end a target's name; use letters, digits and _.+-");
        let (platform, archs) = match (&declared.rocm_path, &declared.cuda_archs[..]) {
            (None, []) => (Platform::Host, Vec::new()),
            (Some(root), []) => {
                let installation = Installation::at(root)?;
                installation.runtime()?;
                (Platform::Amd(installation), amd_archs(declared)?)
            }
            (root, archs) => {
                let root = root.clone().or_else(|| discover::on_system(Path::new("/")).pop());
                let root = root.context("found no HIP headers; name their installation with ROCM_PATH")?;
                let header = "include/hip/nvidia_detail/nvidia_hip_runtime_api.h";
                let installation = Installation::at(&root)?;
                ensure!(
                    root.join(header).is_file(),
                    "{} lacks the NVIDIA platform: {header} is missing",
                    root.display()
                );
                let spell = |arch: &String| format!("sm_{}", arch.trim_start_matches("sm_"));
                (Platform::Nvidia(installation), archs.iter().map(spell).collect())
            }
        };
        Ok(Self { name, platform, archs, declared: declared.clone() })
    }

    fn describe(&self) -> String {
        match &self.platform {
            Platform::Host => format!("variant {} is plain C++ on the host, without ROCm", self.name),
            Platform::Amd(installation) | Platform::Nvidia(installation) => {
                format!(
                    "variant {} is {}, for {}",
                    self.name,
                    installation.root.display(),
                    self.archs.join(", ")
                )
            }
        }
    }
}

fn amd_archs(declared: &DeclaredVariant) -> Result<Vec<String>> {
    let named =
        [declared.archs.clone(), declared.call.list("AMDGPU_ARCHS"), declared.call.list("GPU_TARGETS")];
    let mut archs: Vec<String> = named.into_iter().find(|archs| !archs.is_empty()).unwrap_or_default();
    archs = archs
        .iter()
        .flat_map(|list| list.split([',', ' ']))
        .filter(|arch| !arch.is_empty())
        .map(Into::into)
        .collect();
    if archs.is_empty() {
        archs = topology::machine_archs()?.iter().map(ToString::to_string).collect();
    }
    if archs.is_empty() {
        archs.push(DEFAULT_ARCH.into());
    }
    Ok(archs)
}

pub fn plan(declarations: &Declarations, plan: &mut Plan) -> Result<()> {
    for declared in &declarations.variants {
        add(declared, plan).with_context(|| declared.call.to_string())?;
    }
    for discovery in &declarations.discoveries {
        add_discovered(discovery, plan).with_context(|| discovery.call.to_string())?;
    }
    Ok(())
}

fn add(declared: &DeclaredVariant, plan: &mut Plan) -> Result<()> {
    let variant = Variant::check(declared)?;
    if let Some(first) = plan.variants.iter().find(|first| first.name == variant.name) {
        bail!(
            "two variants have the name {}; declare one under another name with hip_test_variant\n  {}\n  {}, from {}",
            variant.name,
            variant.describe(),
            first.describe(),
            first.declared.call
        );
    }
    plan.notes.push(variant.describe());
    plan.variants.push(variant);
    Ok(())
}

fn add_discovered(discovery: &Discovery, plan: &mut Plan) -> Result<()> {
    let call = &discovery.call;
    let mut roots = named_roots(call)?;
    let is_from_system = roots.is_empty();
    if is_from_system && call.is_on("HTH_SYSTEM_ROCM") {
        roots = discover::on_system(Path::new("/"));
    }
    let cuda_archs = call.list("CUDA_ARCH");
    let base = DeclaredVariant { call: call.clone(), cuda_archs, ..DeclaredVariant::default() };
    for root in roots {
        let version = Installation::at(&root)?.version().unwrap_or_else(|| {
            let directory = root.file_name().unwrap_or_default().to_string_lossy();
            safe_label(directory.trim_start_matches("rocm-"))
        });
        let name = format!("hip-{version}{}", if base.cuda_archs.is_empty() { "" } else { "-cuda" });
        let is_known = |known: &Variant| {
            let known_root = known.declared.rocm_path.as_ref().map(|root| root.canonicalize().ok());
            known.declared.cuda_archs == base.cuda_archs && known_root == Some(root.canonicalize().ok())
                || is_from_system && known.name == name
        };
        if !plan.variants.iter().any(is_known) {
            add(&DeclaredVariant { name, rocm_path: Some(root), ..base.clone() }, plan)?;
        }
    }
    if plan.variants.is_empty() {
        ensure!(
            discovery.falls_back_to_host && base.cuda_archs.is_empty(),
            "found no ROCm installation, so there is no variant; set ROCM_PATH or TEST_SUITE_EXTERNALS_DIR, \
             or write FALLBACK HOST to build as plain C++"
        );
        plan.notes.push("found no ROCm, so falling back to the host variant; no kernel will run".into());
        add(&DeclaredVariant { name: "host".into(), ..base }, plan)?;
    }
    Ok(())
}

/// A choice made in CMake beats one inherited from the environment.
fn named_roots(call: &Call) -> Result<Vec<PathBuf>> {
    let checked = |root: &str, source: &str| {
        Installation::at(&call.path(root)).map(|found| found.root).with_context(|| format!("in {source}"))
    };
    let mut roots: Vec<_> =
        call.list("ROCM_PATH").iter().map(|root| checked(root, "ROCM_PATH")).collect::<Result<_>>()?;
    let externals = ["TEST_SUITE_HIP_ROOT", "TEST_SUITE_EXTERNALS_DIR"];
    if let Some((name, directory)) = externals.iter().find_map(|name| Some((name, call.variable(name)?))) {
        roots.extend(discover::in_externals(&call.path(directory)).with_context(|| format!("in {name}"))?);
    }
    if let (true, Some(root)) = (roots.is_empty(), call.variable("HTH_INHERITED_ROCM_PATH")) {
        roots.push(checked(
            root,
            "the environment's ROCM_PATH at the first configure (override it with -DROCM_PATH=)",
        )?);
    }
    Ok(roots)
}
