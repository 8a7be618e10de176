//! CMake's File API, which tells which target makes which file.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

const QUERY: &str = ".cmake/api/v1/query/client-hth";
const REPLY: &str = ".cmake/api/v1/reply";

#[derive(Deserialize)]
struct Codemodel {
    paths: Paths,
    configurations: Vec<Configuration>,
}

#[derive(Deserialize)]
struct Paths {
    build: PathBuf,
}

#[derive(Deserialize)]
struct Configuration {
    name: String,
    targets: Vec<Reference>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reference {
    json_file: String,
}

#[derive(Deserialize)]
struct TargetReply {
    name: String,
    #[serde(default)]
    artifacts: Vec<Artifact>,
}

#[derive(Deserialize)]
struct Artifact {
    path: PathBuf,
}

/// The targets of one configuration, and the files that they make.
#[derive(Default)]
pub struct Artifacts {
    files: HashMap<String, Vec<PathBuf>>,
    makers: HashMap<PathBuf, String>,
}

/// Asks for the code model from the next run of CMake on.
pub(super) fn ask(root: &Path) -> Result<()> {
    let query = root.join(QUERY);
    fs::create_dir_all(&query)
        .and_then(|()| fs::write(query.join("codemodel-v2"), ""))
        .with_context(|| format!("cannot build in {}; pass --no-build to run it as it is", root.display()))
}

/// The latest code model, for whichever client asked.
pub(super) fn codemodel_file(root: &Path) -> Option<PathBuf> {
    let reply = root.join(REPLY);
    let names = fs::read_dir(&reply).ok()?.flatten().map(|file| file.file_name());
    let index = names.filter(|name| name.as_encoded_bytes().starts_with(b"index-")).max()?;
    let index: Value = read(&reply.join(index)).ok()?;
    let is_codemodel = |object: &&Value| object["kind"] == "codemodel" && object["version"]["major"] == 2;
    Some(reply.join(index["objects"].as_array()?.iter().find(is_codemodel)?["jsonFile"].as_str()?))
}

fn read<T: DeserializeOwned>(file: &Path) -> Result<T> {
    let parsed = fs::read(file).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
    parsed.with_context(|| format!("cannot read {}; run CMake on the tree again", file.display()))
}

impl Artifacts {
    pub(super) fn read(root: &Path, config: Option<&str>) -> Result<Self> {
        let file = codemodel_file(root).context("CMake did not describe its targets; pass --no-build")?;
        let Codemodel { paths, configurations } = read(&file)?;
        let wanted = configurations.iter().find(|candidate| Some(candidate.name.as_str()) == config);
        let mut artifacts = Self::default();
        for reference in wanted.or(configurations.first()).iter().flat_map(|chosen| &chosen.targets) {
            let target: TargetReply = read(&file.with_file_name(&reference.json_file))?;
            let files: Vec<_> = target.artifacts.iter().map(|made| paths.build.join(&made.path)).collect();
            artifacts.makers.extend(files.iter().map(|file| (file.clone(), target.name.clone())));
            artifacts.files.insert(target.name, files);
        }
        Ok(artifacts)
    }

    /// The target that makes a file, or a versioned form of it such as `libplugin.so.1.2`.
    pub fn maker(&self, file: &str) -> Option<&str> {
        let unversioned = file.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let library = Some(unversioned).filter(|name| name.ends_with(".so"));
        [Some(file), library]
            .into_iter()
            .flatten()
            .find_map(|file| self.makers.get(Path::new(file)))
            .map(|name| &**name)
    }

    pub fn target(&self, name: &str) -> Option<&str> {
        self.files.get_key_value(name).map(|(name, _)| name.as_str())
    }

    pub fn files(&self, target: &str) -> &[PathBuf] {
        self.files.get(target).map_or(&[], Vec::as_slice)
    }
}
