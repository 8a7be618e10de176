//! A compile or link command as CMake writes it for GCC and Clang.

use std::{
    path::Path,
    process::{Command, Output},
};

use anyhow::{Context, Result};

pub struct Invocation {
    /// What stands before the compiler: ccache, or llvm-test-suite's timeit.
    wrappers: Vec<String>,
    compiler: String,
    arguments: Vec<String>,
}

impl Invocation {
    pub fn new(
        mut command: Vec<String>,
        project_compiler: &str,
        replacement: Option<String>,
    ) -> Result<Self> {
        let at = command.iter().position(|word| Path::new(word) == Path::new(project_compiler));
        let at =
            at.with_context(|| format!("the command does not name {project_compiler}; configure again"))?;
        let mut arguments = command.split_off(at);
        let named = arguments.remove(0);
        if arguments.iter().any(|word| word == "-forward-unknown-to-host-compiler") {
            respell_for_nvcc(&mut arguments);
        }
        Ok(Self { wrappers: command, compiler: replacement.unwrap_or(named), arguments })
    }

    pub fn compiler(&self) -> &str {
        &self.compiler
    }

    pub fn has(&self, flag: &str) -> bool {
        self.arguments.iter().any(|word| word == flag)
    }

    pub fn is_hip(&self) -> bool {
        self.has("-xhip")
    }

    pub fn product(&self) -> Option<&Path> {
        self.after("-o")
    }

    /// `None` for a link.
    pub fn source(&self) -> Option<&Path> {
        self.after("-c")
    }

    pub fn depfile(&self) -> Option<&Path> {
        self.after("-MF")
    }

    /// The objects of a link.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.arguments.iter().filter(|word| word.ends_with(".o") || word.ends_with(".obj")).map(Path::new)
    }

    /// The arguments that do not concern one source in particular.
    pub fn shared_flags(&self) -> Vec<&str> {
        let (mut flags, mut words) = (Vec::new(), self.arguments.iter().map(String::as_str));
        while let Some(word) = words.next() {
            match word {
                "-o" | "-c" | "-MF" | "-MT" | "-x" => _ = words.next(),
                "-MD" => {}
                _ => flags.push(word),
            }
        }
        flags
    }

    /// Runs the command, with `extra` ahead of its own arguments.
    pub fn run(&self, extra: &[String]) -> Result<Output> {
        let mut words = self.wrappers.iter().chain([&self.compiler]).chain(extra).chain(&self.arguments);
        let program = words.next().unwrap_or(&self.compiler);
        Command::new(program).args(words).output().with_context(|| format!("cannot start {program}"))
    }

    fn after(&self, flag: &str) -> Option<&Path> {
        self.arguments.windows(2).rfind(|pair| pair[0] == flag).map(|pair| Path::new(&pair[1]))
    }
}

fn respell_for_nvcc(arguments: &mut Vec<String>) {
    // CMake says this for a .hip file, and nvcc takes only one language.
    if let Some(at) = arguments.windows(2).position(|pair| pair == ["-x", "c++"]) {
        arguments.drain(at..at + 2);
    }
    // The linker would list nvcc's temporary files, and so the link would never be up to date.
    arguments.retain(|word| !word.starts_with("-Wl,--dependency-file"));
    for word in arguments {
        if let Some(year) = word.strip_prefix("-std=gnu++") {
            *word = format!("-std=c++{year}");
        } else if let Some(options) = word.strip_prefix("-Wl,") {
            *word = format!("-Xlinker={options}");
        } else if ["-Os", "-Oz", "-Og", "-Ofast", "-Werror"].contains(&word.as_str()) {
            *word = format!("-Xcompiler={word}");
        }
    }
}
