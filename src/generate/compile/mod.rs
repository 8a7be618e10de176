//! The launcher in front of each compile and link command of a tree. It swaps in the variant's
//! compiler, saves time where that is safe, and lets the build go on past a source that fails.

mod depfile;
pub mod failure;
mod invocation;
pub mod preamble;
mod precompiled;

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process::Output,
};

use anyhow::{Context, Result};
pub use invocation::Invocation;
use serde::{Deserialize, Serialize};

use crate::model::short_digest;

/// The savings that the generator found worth trying. None changes what a program does.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Shortcuts {
    /// For each source, the first includes that it shares with others.
    pub preambles: BTreeMap<PathBuf, Vec<String>>,
    /// Support sources, which seldom hold device code.
    pub host_first: BTreeSet<PathBuf>,
}

/// `Ok(false)` fails the build. A plain compile or link error does not: see [`failure`].
pub fn run(invocation: &Invocation, shortcuts_file: &Path) -> Result<bool> {
    let Some(product) = invocation.product() else {
        return Ok(show(&invocation.run(&[])?)?.status.success());
    };
    failure::clear(product)?;
    if let Some(errors) = failure::of_inputs(invocation.inputs()) {
        failure::note(product, &errors)?;
        return Ok(true);
    }
    let output = match invocation.source() {
        Some(source) => compile(invocation, source, shortcuts_file)?,
        None => invocation.run(&[])?,
    };
    show(&output)?;
    match output.status.code() {
        Some(0) => {}
        Some(_) => failure::note(product, &[output.stdout, output.stderr].concat())?,
        None => return Ok(false),
    }
    Ok(true)
}

fn compile(invocation: &Invocation, source: &Path, shortcuts_file: &Path) -> Result<Output> {
    let text =
        fs::read(shortcuts_file).with_context(|| format!("cannot read {}", shortcuts_file.display()))?;
    let shortcuts: Shortcuts = serde_json::from_slice(&text)?;
    // A compiler under test changes more often than its tests do.
    let mut inputs = Vec::from_iter(which::which(invocation.compiler()).ok());

    // Whatever goes wrong with a shortcut, the plain command has the last word.
    let mut done = None;
    if invocation.has("-fgpu-rdc") {
        // Relocatable device code is linked across objects, so every pass matters.
    } else if shortcuts.host_first.contains(source) {
        done = without_device_passes(invocation)?;
    } else if let Some(includes) = shortcuts.preambles.get(source)
        && preamble::of(source).starts_with(includes)
        && let Some(ready) = precompiled::prepare(invocation, includes, &shortcuts_file.with_extension(""))?
    {
        done = Some(invocation.run(&ready.flags)?).filter(|output| output.status.success());
        inputs.extend(ready.headers);
    }
    let output = done.map_or_else(|| invocation.run(&[]), Ok)?;
    if let (true, Some(file)) = (output.status.success(), invocation.depfile()) {
        depfile::extend(file, &inputs)?;
    }
    Ok(output)
}

/// Clang embeds device code only in an object that registers a kernel or a device variable.
fn without_device_passes(invocation: &Invocation) -> Result<Option<Output>> {
    if !invocation.is_hip() {
        return Ok(None);
    }
    // Without a device pass the driver gives each object the same ID, and they would not link.
    let id =
        format!("-cuid={}", short_digest(&*invocation.product().unwrap_or(Path::new("")).to_string_lossy()));
    let output = invocation.run(&["--cuda-host-only".into(), "-Xclang".into(), id])?;
    let object = invocation.product().and_then(|object| fs::read(object).ok());
    let is_whole =
        object.is_some_and(|bytes| memchr::memmem::find(&bytes, b"__hipRegisterFatBinary").is_none());
    Ok((output.status.success() && is_whole).then_some(output))
}

fn show(output: &Output) -> io::Result<&Output> {
    io::stdout().write_all(&output.stdout)?;
    io::stderr().write_all(&output.stderr)?;
    Ok(output)
}
