//! Precompiled headers, made by the first compile that wants them, with exactly its flags.
//! CMake's own cannot serve HIP, which needs one for the host and one for each architecture.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    process::Command,
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{Invocation, depfile};
use crate::model::short_digest;

/// Clang leaves out of a precompiled header which device variables the host uses.
const USES_DEVICE_VARIABLES: &[&str] = &["ToSymbol", "FromSymbol", "GetSymbol", "__managed__"];

#[derive(Default)]
pub struct Ready {
    pub flags: Vec<String>,
    /// The object depends on these, though the compiler no longer reads them.
    pub headers: Vec<PathBuf>,
}

/// One run of the compiler's front end.
struct Pass {
    product: String,
    make: Vec<String>,
    include: Vec<String>,
}

/// How the last attempt at a pass ended, and the files that it read.
#[derive(Serialize, Deserialize)]
struct Stamp {
    is_usable: bool,
    inputs: Vec<(PathBuf, Option<(u64, SystemTime)>)>,
}

pub fn prepare(invocation: &Invocation, includes: &[String], directory: &Path) -> Result<Option<Ready>> {
    let text: String = includes.iter().map(|name| format!("#include {name}\n")).collect();
    let key =
        short_digest([&[invocation.compiler(), &text], &invocation.shared_flags()[..]].concat().join("\0"));
    let header = directory.join(format!("{key}.h")).to_string_lossy().into_owned();
    // -Wp would split the path.
    if header.contains(',') {
        return Ok(None);
    }
    write_header(Path::new(&header), &text).with_context(|| format!("cannot write {header}"))?;

    let mut passes = passes(invocation, &header);
    let mut ready = Ready::default();
    while !passes.is_empty() {
        // Compiles that arrive together share the work: each takes a pass that nobody is on.
        let is_free = |pass: &Pass| lock_file(pass).is_ok_and(|lock| lock.try_lock().is_ok());
        let pass = passes.remove(passes.iter().position(is_free).unwrap_or(0));
        let lock = lock_file(&pass).and_then(|lock| lock.lock().map(|()| lock));
        let _lock = lock.with_context(|| format!("cannot lock {}", pass.product))?;
        let stamp = refresh(invocation, &pass, &header, includes)?;
        if !stamp.is_usable {
            return Ok(None);
        }
        ready.flags.extend(pass.include.clone());
        ready.headers.extend(stamp.inputs.into_iter().map(|(path, _)| path));
    }
    ready.headers.sort();
    ready.headers.dedup();
    Ok(Some(ready))
}

fn lock_file(pass: &Pass) -> std::io::Result<File> {
    File::create(format!("{}.lock", pass.product))
}

/// Its name fixes its content. It is dated far back, or it would look newer than its first user.
fn write_header(header: &Path, text: &str) -> std::io::Result<()> {
    if header.exists() {
        return Ok(());
    }
    let directory = header.parent().unwrap_or(header);
    fs::create_dir_all(directory)?;
    let fresh = tempfile::NamedTempFile::new_in(directory)?;
    fs::write(&fresh, text)?;
    fresh.as_file().set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000))?;
    Ok(fresh.persist(header).map(drop)?)
}

fn passes(invocation: &Invocation, header: &str) -> Vec<Pass> {
    let words = |words: &[&str]| words.iter().map(|&word| word.to_owned()).collect();
    if !invocation.is_hip() {
        let (make, include) = (words(&["-x", "c++-header"]), words(&["-include", header]));
        return vec![Pass { product: format!("{header}.gch"), make, include }];
    }
    let pass = |side: &str, make: &[&str]| {
        let product = format!("{header}.{side}.pch");
        let include = vec![format!("-Xarch_{side}"), format!("-Wp,-include-pch,{product}")];
        // The templates that the headers use are a third of what would be left for a small source.
        let emit = ["-fpch-instantiate-templates", "-Xclang", "-emit-pch"];
        Pass { product, make: words(&[make, &emit].concat()), include }
    };
    let flags = invocation.shared_flags();
    // `native`, and an architecture with features, are compiled without.
    let archs = flags.iter().filter_map(|flag| flag.strip_prefix("--offload-arch="));
    let archs: indexmap::IndexSet<_> =
        archs.filter(|arch| arch.starts_with("gfx") && !arch.contains([':', ','])).collect();
    let device =
        archs.iter().map(|arch| pass(arch, &["--cuda-device-only", "-S", &format!("--offload-arch={arch}")]));
    [pass("host", &["--cuda-host-only", "-c"])].into_iter().chain(device).collect()
}

fn refresh(invocation: &Invocation, pass: &Pass, header: &str, includes: &[String]) -> Result<Stamp> {
    let state = |path: &Path| fs::metadata(path).and_then(|file| Ok((file.len(), file.modified()?))).ok();
    let (stamp_file, rule_file) = (format!("{}.json", pass.product), format!("{}.d", pass.product));
    if let Some(stamp) =
        fs::read(&stamp_file).ok().and_then(|bytes| serde_json::from_slice::<Stamp>(&bytes).ok())
        && stamp.inputs.iter().all(|(path, then)| state(path) == *then)
    {
        return Ok(stamp);
    }

    let started = SystemTime::now();
    let mut flags = invocation.shared_flags();
    if pass.make.iter().any(|flag| flag == "--cuda-device-only") {
        flags.retain(|flag| !flag.starts_with("--offload-arch="));
    }
    let mut command = Command::new(invocation.compiler());
    command.args(flags).args(&pass.make).args([header, "-o", &pass.product]);
    // The driver's own -MD would list only what the host reads.
    match invocation.is_hip() {
        true => command.args(
            ["-dependency-file", &rule_file, "-MT", "pch", "-sys-header-deps"]
                .iter()
                .flat_map(|word| ["-Xclang", word]),
        ),
        false => command.args(["-MD", "-MF", &rule_file]),
    };
    let output = command.output().with_context(|| format!("cannot start {}", invocation.compiler()))?;

    let mut inputs = depfile::inputs(&fs::read_to_string(&rule_file).unwrap_or_default());
    let is_usable =
        output.status.success() && !inputs.is_empty() && inputs.iter().all(|path| is_safe(path, includes));
    inputs.extend(which::which(invocation.compiler()).ok());
    let inputs: Vec<_> = inputs.into_iter().map(|path| (path.clone(), state(&path))).collect();
    let was_edited = inputs.iter().any(|(_, state)| state.is_some_and(|(_, modified)| modified > started));
    let stamp = Stamp { is_usable: is_usable && !was_edited, inputs };
    let text = if was_edited { Vec::new() } else { serde_json::to_vec(&stamp)? };
    fs::write(&stamp_file, text).with_context(|| format!("cannot write {stamp_file}"))?;
    Ok(stamp)
}

fn is_safe(header: &Path, includes: &[String]) -> bool {
    let text = String::from_utf8_lossy(&fs::read(header).unwrap_or_default()).into_owned();
    let mentions = |words: &[&str]| words.iter().any(|word| text.contains(word));
    let path = header.to_string_lossy().replace('\\', "/");
    let is_part_of_hip = path.contains("/include/hip/") || path.contains("/__clang_");
    // The source includes these again, which must then do nothing.
    let is_named = |name: &String| header.ends_with(name.trim_matches(['<', '>', '"']));
    let is_standard = ["/include/c++/", "/lib/clang/", "/lib/gcc/"].iter().any(|part| path.contains(part));
    let is_guarded = !includes.iter().any(is_named) || is_standard || has_guard(&text);
    is_guarded && (is_part_of_hip || !mentions(USES_DEVICE_VARIABLES))
}

/// `#pragma once`, or one condition around all its directives that the next line makes false.
fn has_guard(header: &str) -> bool {
    let lines =
        header.lines().filter_map(|line| line.trim_start_matches(['\u{feff}', ' ', '\t']).strip_prefix('#'));
    let directives: Vec<Vec<_>> = lines
        .map(|line| {
            line.split(|c: char| c.is_whitespace() || "()".contains(c))
                .filter(|word| !word.is_empty())
                .collect()
        })
        .collect();
    let mut depth = 0;
    let first_end = directives.iter().position(|directive| {
        depth += i32::from(directive.first().is_some_and(|word| word.starts_with("if")));
        depth -= i32::from(directive.starts_with(&["endif"]));
        depth == 0
    });
    let is_enclosed = match &directives[..] {
        [condition, definition, ..] => match condition[..] {
            ["ifndef", name, ..] | ["if", "!defined", name] => definition.starts_with(&["define", name]),
            _ => false,
        },
        _ => false,
    };
    is_enclosed && first_end == Some(directives.len() - 1)
        || directives.iter().any(|directive| directive.starts_with(&["pragma", "once"]))
}
