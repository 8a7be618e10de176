use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};

pub const TEST_FILE: &str = "CTestTestfile.cmake";
const CACHE_FILE: &str = "CMakeCache.txt";

/// Deep enough for `<prefix>/bin/<project>` and for the projects of a superbuild.
const SEARCH_DEPTH: usize = 4;

/// A build tree, a directory inside one, or an installed tree.
pub struct Tree {
    pub directory: PathBuf,
    /// Where `CMakeCache.txt` is. An installed tree has none.
    pub build_root: Option<PathBuf>,
    pub config: Option<String>,
    cache: HashMap<String, String>,
}

/// A build target, and the binary directory that defines it.
pub struct Target {
    pub name: String,
    pub directory: PathBuf,
}

impl Tree {
    pub fn open(directory: &Path, config: Option<&str>) -> Result<Self> {
        ensure!(directory.is_dir(), "{}", not_configured(directory, "does not exist"));
        let directory = dunce::canonicalize(directory)?;
        let build_root = directory.ancestors().find(|ancestor| ancestor.join(CACHE_FILE).exists());
        // A prefix inside a build directory is no part of that build.
        let build_root = build_root.filter(|_| directory.join("CMakeFiles").is_dir()).map(Path::to_owned);
        let cache = build_root.as_deref().map(read_cache).transpose()?.unwrap_or_default();
        let mut tree = Self { directory, build_root, config: None, cache };
        if tree.build_root.is_some() {
            let is_generated = tree.directory.join("cmake_install.cmake").exists()
                || tree.build_root.iter().any(|root| root.join("CMakeFiles/TargetDirectories.txt").exists());
            ensure!(is_generated, "{}", not_configured(&tree.directory, "failed to configure"));
        } else if tree.test_roots().is_empty() {
            bail!(not_configured(&tree.directory, "is not a configured build tree or an installed tree"));
        }
        tree.config = tree.choose_config(config)?;
        Ok(tree)
    }

    pub fn cached(&self, variable: &str) -> Option<&str> {
        self.cache.get(variable).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// `cmake` or `ctest` of the version that made the tree.
    pub fn program(&self, name: &str) -> PathBuf {
        let variable = if name == "ctest" { "CMAKE_CTEST_COMMAND" } else { "CMAKE_COMMAND" };
        self.cached(variable).map(Path::new).filter(|path| path.exists()).unwrap_or(Path::new(name)).into()
    }

    pub fn is_multi_config(&self) -> bool {
        let generator = self.cached("CMAKE_GENERATOR").unwrap_or_default();
        ["Multi-Config", "Visual Studio", "Xcode"].iter().any(|kind| generator.contains(kind))
    }

    /// The topmost directories with tests. A superbuild or a prefix may have none at its root.
    pub fn test_roots(&self) -> Vec<PathBuf> {
        let mut roots = Vec::new();
        let mut level = vec![self.directory.clone()];
        for _ in 0..=SEARCH_DEPTH {
            let (found, others): (Vec<_>, _) = level.into_iter().partition(|path| has_tests(path));
            roots.extend(found);
            level =
                others.iter().flat_map(|path| subdirectories(path)).filter(|path| is_part(path)).collect();
        }
        roots
    }

    /// Whether CTest, started in `root`, reads the tests of `directory`.
    pub fn reaches(root: &Path, directory: &Path) -> bool {
        directory.starts_with(root)
            && directory.ancestors().take_while(|ancestor| ancestor.starts_with(root)).all(has_tests)
    }

    /// Every generator lists its targets in this file, so they are known without running CMake.
    pub fn targets(&self) -> Vec<Target> {
        let file = self.build_root.as_ref().map(|root| root.join("CMakeFiles/TargetDirectories.txt"));
        let text = file.and_then(|file| fs::read_to_string(file).ok()).unwrap_or_default();
        let written_root = self.cached("CMAKE_CACHEFILE_DIR").unwrap_or_default();
        let target = |line: &str| {
            let (directory, name) = line.strip_suffix(".dir")?.rsplit_once("/CMakeFiles/")?;
            let relative = Path::new(directory).strip_prefix(written_root).ok()?;
            Some(Target { name: name.to_owned(), directory: self.build_root.as_ref()?.join(relative) })
        };
        text.lines().filter_map(target).collect()
    }

    /// The limit that `include(CTest)` gives to entries without one of their own.
    pub fn default_timeout(&self) -> Option<f64> {
        let settings = fs::read_to_string(self.directory.join("DartConfiguration.tcl")).ok()?;
        settings.lines().find_map(|line| line.strip_prefix("TimeOut:")?.trim().parse().ok())
    }

    fn choose_config(&self, wanted: Option<&str>) -> Result<Option<String>> {
        let wanted = wanted.filter(|config| !config.is_empty());
        if !self.is_multi_config() {
            return Ok(wanted.map(str::to_owned));
        }
        let known: Vec<_> = self.cached("CMAKE_CONFIGURATION_TYPES").unwrap_or_default().split(';').collect();
        let from_environment = std::env::var("CMAKE_CONFIG_TYPE").ok();
        let wanted = wanted.or(from_environment.as_deref()).or(self.cached("CMAKE_DEFAULT_BUILD_TYPE"));
        let Some(wanted) = wanted else { return Ok(known.first().map(|&config| config.to_owned())) };
        match known.iter().find(|config| config.eq_ignore_ascii_case(wanted)) {
            Some(&config) => Ok(Some(config.to_owned())),
            None => bail!("the tree has no configuration {wanted}; give -C one of: {}", known.join(", ")),
        }
    }
}

fn has_tests(directory: &Path) -> bool {
    directory.join(TEST_FILE).exists()
}

/// Other builds, fetched dependencies and our own derived trees hold no tests of this tree.
fn is_part(directory: &Path) -> bool {
    let name = directory.file_name().unwrap_or_default().to_string_lossy();
    !name.starts_with('.')
        && !["CMakeFiles", "_deps", "runs"].contains(&&*name)
        && !directory.join(CACHE_FILE).exists()
}

fn subdirectories(directory: &Path) -> Vec<PathBuf> {
    let children = fs::read_dir(directory).into_iter().flatten().flatten();
    let mut paths: Vec<_> = children
        .filter(|child| child.file_type().is_ok_and(|kind| kind.is_dir()))
        .map(|c| c.path())
        .collect();
    paths.sort();
    paths
}

fn read_cache(root: &Path) -> Result<HashMap<String, String>> {
    let file = root.join(CACHE_FILE);
    let bytes = fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
    let variable = |line: &str| {
        let (name, rest) = line.split_once(':')?;
        Some((name.to_owned(), rest.split_once('=')?.1.to_owned()))
    };
    Ok(String::from_utf8_lossy(&bytes).lines().filter_map(variable).collect())
}

fn not_configured(directory: &Path, fault: &str) -> String {
    let shown = directory.display();
    let parent = directory.parent().filter(|parent| parent.is_dir()).unwrap_or(Path::new("."));
    let nearby = [directory, parent].into_iter().flat_map(subdirectories);
    let builds: Vec<_> = nearby
        .filter(|path| path.join(CACHE_FILE).exists() && path != directory)
        .map(|path| path.display().to_string())
        .collect();
    let cure = "configure with `cmake -S <source> -B <tree>`, then name the tree with -B";
    match builds.is_empty() {
        true => format!("{shown} {fault}; {cure}"),
        false => format!("{shown} {fault}; {cure}\nbuild trees nearby: {}", builds.join(", ")),
    }
}
