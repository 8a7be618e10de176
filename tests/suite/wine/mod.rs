//! The Windows build of `hth`, under Wine. `scripts/test-windows` builds it and runs these tests.

mod command_lines;
mod conformance;
mod interruption;
mod processes;
mod staging;
mod trees;

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Ran, conformance::eventually, run, summary};

const RUNTIME: &str = "amdhip64_7.dll";

/// A path under the directory that the script fills.
fn built(relative: &str) -> PathBuf {
    Path::new(&env::var_os("HTH_WINDOWS").expect("run scripts/test-windows")).join(relative)
}

fn hth_exe() -> PathBuf {
    built("").parent().unwrap().join("x86_64-pc-windows-msvc/debug/hth.exe")
}

/// Wine's drive Z is the host's root.
fn windows_path(path: &Path) -> String {
    format!("Z:{}", path.display()).replace('/', "\\")
}

/// A scratch directory on a machine whose driver has left build 600 of the runtime in System32.
struct Machine {
    _directory: TempDir,
    root: PathBuf,
}

impl Machine {
    fn new() -> Self {
        static DRIVER: std::sync::Once = std::sync::Once::new();
        DRIVER.call_once(|| {
            let stale = built("wine/drive_c/windows/system32").join(RUNTIME);
            fs::copy(built("programs/runtime-600").join(RUNTIME), stale).unwrap();
        });
        let directory = tempfile::tempdir().unwrap();
        let root = directory.path().join("my work");
        fs::create_dir(&root).unwrap();
        Self { _directory: directory, root }
    }

    fn at(&self, relative: &str) -> PathBuf {
        self.root.join(relative)
    }

    fn path(&self, relative: &str) -> String {
        windows_path(&self.at(relative))
    }

    fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.at(relative).parent().unwrap()).unwrap();
        fs::write(self.at(relative), content).unwrap();
    }

    /// Copies one of the test programs or DLLs into a directory.
    fn put(&self, program: &str, directory: &str) {
        let name = program.rsplit('/').next().unwrap();
        self.write(&format!("{directory}/{name}"), fs::read(built("programs").join(program)).unwrap());
    }

    fn install_rocm(&self, root: &str, build: u32) {
        self.put(&format!("runtime-{build}/{RUNTIME}"), &format!("{root}/bin"));
        for file in
            ["bin/AMD_COMGR0700.dll", "bin/rocblas.dll", "lib/amdhip64.lib", "include/hip/hip_runtime.h"]
        {
            self.write(&format!("{root}/{file}"), root);
        }
    }

    fn wine(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new("wine");
        command.arg(program.as_ref()).current_dir(&self.root).env("LC_ALL", "C.UTF-8");
        for name in ["ROCM_PATH", "ROCM_HOME", "HIP_PATH", "VIRTUAL_ENV", "CONDA_PREFIX", "HTH_RUN"] {
            command.env_remove(name);
        }
        command
    }

    fn exec_command(&self, args: &[&str]) -> Command {
        let mut command = self.wine(hth_exe());
        command.args(["exec", "--verbose", "--results", "results"]).args(args);
        command
    }

    fn exec(&self, args: &[&str]) -> Ran {
        run(&mut self.exec_command(args))
    }

    /// The runtimes of each entry, as the JSON report has them.
    fn runtimes(&self, results: &str) -> Vec<Value> {
        let report = summary(&self.at(results));
        report["entries"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|entry| entry["runtimes"].as_array().unwrap().clone())
            .collect()
    }

    fn dlls_in(&self, directory: &str) -> Vec<String> {
        let names = fs::read_dir(self.at(directory))
            .unwrap()
            .map(|file| file.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<_> =
            names.filter(|name| name.ends_with(".dll") || name.contains("scrap")).collect();
        names.sort();
        names
    }
}
