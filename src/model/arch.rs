use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// A GPU architecture or a family of them, in any spelling that ROCm projects use: `gfx942`,
/// `gfx90a:xnack+`, `gfx11`, `gfx115X`, `gfx94X-dcgpu`, `gfx9-4-generic`, `sm_90`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Arch {
    text: String,
    /// What the name of every member starts with.
    stem: String,
    features: Vec<(String, bool)>,
}

impl Arch {
    /// From the kernel's `gfx_target_version`, where 90010 is gfx90a.
    pub fn from_version(major: u64, minor: u64, stepping: u64) -> Self {
        let name = format!("gfx{major}{minor:x}{stepping:x}");
        Self { text: name.clone(), stem: name, features: Vec::new() }
    }

    /// Reads a list separated by semicolons, commas or spaces.
    pub fn list(text: &str) -> Result<Vec<Self>, String> {
        text.split([';', ',', ' ']).filter(|word| !word.is_empty()).map(str::parse).collect()
    }

    pub fn join(archs: &[Self], separator: &str) -> String {
        archs.iter().map(|arch| arch.text.as_str()).collect::<Vec<_>>().join(separator)
    }

    /// As it was written, without features.
    pub fn name(&self) -> &str {
        self.text.split(':').next().unwrap_or_default()
    }

    /// Whether all of `other` is in this family. A feature that only one side names is no obstacle.
    pub fn contains(&self, other: &Self) -> bool {
        let clashes = |(name, on): &(String, bool)| other.features.contains(&(name.clone(), !on));
        other.stem.starts_with(&self.stem) && !self.features.iter().any(clashes)
    }

    /// Whether some GPU is in both, as for `gfx94X` and `gfx942`.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.contains(other) || other.contains(self)
    }
}

fn stem(name: &str) -> Option<String> {
    let (vendor, rest) = name.split_at_checked(3).filter(|(vendor, _)| ["gfx", "sm_"].contains(vendor))?;
    let digits = match rest.strip_suffix("-generic") {
        Some(version) => version.replace('-', ""),
        None => rest.split('-').next()?.trim_end_matches('x').to_owned(),
    };
    let is_version =
        digits.starts_with(|c: char| c.is_ascii_digit()) && digits.chars().all(|c| c.is_ascii_hexdigit());
    is_version.then(|| format!("{vendor}{digits}"))
}

fn feature(text: &str) -> Option<(String, bool)> {
    let name = text.strip_suffix(['+', '-']).filter(|name| !name.is_empty())?;
    Some((name.to_owned(), text.ends_with('+')))
}

impl FromStr for Arch {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.trim().to_ascii_lowercase();
        let mut parts = lower.split(':');
        match parts.next().and_then(stem).zip(parts.map(feature).collect()) {
            Some((stem, features)) => Ok(Self { text: text.trim().to_owned(), stem, features }),
            None => Err(format!(
                "`{text}` is not a GPU architecture; write one such as gfx942 or gfx90a:xnack+, or a family \
                 such as gfx11"
            )),
        }
    }
}

impl TryFrom<String> for Arch {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Arch> for String {
    fn from(arch: Arch) -> Self {
        arch.text
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arch(text: &str) -> Arch {
        text.parse().unwrap()
    }

    fn members(family: &str) -> String {
        let all = "gfx906 gfx90a:xnack+ gfx90a:sramecc+:xnack- gfx942 gfx950 gfx9-4-generic gfx1030 gfx1100 \
                   gfx1151 gfx11-generic gfx1250 sm_90";
        let all = Arch::list(all).unwrap();
        let inside = all.iter().filter(|member| arch(family).contains(member));
        inside.map(Arch::to_string).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn families_hold_their_members() {
        assert_eq!(members("gfx95"), "gfx950");
        assert_eq!(members("gfx11"), "gfx1100 gfx1151 gfx11-generic");
        assert_eq!(members("GFX115X"), "gfx1151");
        assert_eq!(members("gfx94X-dcgpu"), "gfx942 gfx9-4-generic");
        assert_eq!(members("gfx1100"), "gfx1100");
        assert_eq!(members("sm_90"), "sm_90");
    }

    #[test]
    fn features_matter_only_when_they_clash() {
        assert_eq!(members("gfx90a"), "gfx90a:xnack+ gfx90a:sramecc+:xnack-");
        assert_eq!(members("gfx90a:xnack+"), "gfx90a:xnack+");
        assert_eq!(members("gfx942:xnack+"), "gfx942");
    }

    #[test]
    fn a_family_overlaps_its_members_both_ways() {
        assert!(arch("gfx942").overlaps(&arch("gfx94X-dcgpu")));
        assert!(!arch("gfx950").overlaps(&arch("gfx94X-dcgpu")));
    }

    #[test]
    fn refuses_what_is_no_architecture() {
        for text in ["", "gfx", "gfxX", "native", "gfx9z", "gfx90a:xnack", "gfx90a:", "gé", "mi300"] {
            assert!(text.parse::<Arch>().is_err(), "{text}");
        }
    }
}
