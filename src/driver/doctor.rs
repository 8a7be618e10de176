//! `hth doctor`: checks the machine, and gives the cure for each problem.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Result, anyhow, ensure};
use indexmap::IndexSet;
use tempfile::TempDir;

use super::LIBRARY_PATH;
use crate::{
    framework::STEERING_VARIABLES,
    model::Status,
    os, report,
    rocm::{
        self, Installation,
        devices::{self, Vendor},
        discover, glob_under, topology,
    },
};

const OLDEST_CMAKE: (u32, u32) = (3, 22);
/// Every ROCm release since 5.0 compiles for it, so the probe needs no device.
const PROBE_ARCH: &str = "gfx90a";

enum Finding {
    Fine(String),
    /// Limits what can be tested here, but gives no wrong result. The second text is the cure.
    Warning(String, String),
    Problem(String, String),
}

use Finding::{Fine, Problem, Warning};

/// Red if anything is a problem.
pub fn doctor(rocm_paths: &[PathBuf]) -> Result<Status> {
    let mut findings = vec![cmake("cmake"), cmake("ctest"), build_tool(), host_compiler()];
    let roots = installation_roots(rocm_paths);
    if roots.is_empty() {
        let cure = "install ROCm, or name it with --rocm-path or ROCM_PATH; until then use the host variant";
        findings.push(Warning("ROCm: no installation found".into(), cure.into()));
    }
    for root in &roots {
        match Installation::at(root).and_then(|found| Ok((found.runtime()?, found))) {
            Ok((runtime, installation)) => findings.extend(self::installation(&installation, &runtime)),
            Err(error) => {
                findings.push(Problem(format!("ROCm: {error}"), "repair it, or name another".into()))
            }
        }
    }
    findings.extend(gpus());
    findings.extend(loader_path(&roots));
    let inherited = STEERING_VARIABLES.into_iter().filter(|name| env::var_os(name).is_some());
    findings.extend(inherited.map(|name| {
        Warning(
            format!("{name} is set: the shim ignores it, but other tests obey it"),
            format!("unset {name}"),
        )
    }));

    report::to_stdout(|out| {
        findings.iter().try_for_each(|finding| match finding {
            Fine(text) => writeln!(out, "ok       {text}"),
            Warning(text, cure) => writeln!(out, "warning  {text}\n         cure: {cure}"),
            Problem(text, cure) => writeln!(out, "PROBLEM  {text}\n         cure: {cure}"),
        })
    })?;
    Ok(if findings.iter().any(|finding| matches!(finding, Problem(..))) {
        Status::Red
    } else {
        Status::Green
    })
}

fn cmake(program: &str) -> Finding {
    let (major, minor) = OLDEST_CMAKE;
    let cure = format!("install CMake {major}.{minor} or later, for example with `pip install cmake`");
    let output =
        Command::new(program).arg("--version").output().map(|output| output.stdout).unwrap_or_default();
    let text = String::from_utf8_lossy(&output);
    let Some(version) = text.split_whitespace().nth(2) else {
        return Problem(format!("{program}: not found"), cure);
    };
    let mut numbers = version.split('.').map_while(|number| number.parse().ok());
    match numbers.next().zip(numbers.next()) {
        Some(found) if found >= OLDEST_CMAKE => Fine(format!("{program} {version}")),
        _ => Problem(format!("{program} {version} is too old"), cure),
    }
}

fn build_tool() -> Finding {
    match ["ninja", "make", "nmake"].iter().find_map(|tool| which::which(tool).ok()) {
        Some(tool) => Fine(format!("build tool: {}", tool.display())),
        None => Problem("build tool: neither ninja nor make found".into(), "install Ninja".into()),
    }
}

fn host_compiler() -> Finding {
    match probe(None, &["-c".into()], "#include <vector>\nint main() { return std::vector<int>().size(); }\n")
    {
        Ok((compiler, _)) => Fine(format!("C++ compiler: {compiler}")),
        Err(fault) => {
            Problem(format!("C++ compiler: {fault}"), "install g++ or clang++, or name one in CXX".into())
        }
    }
}

/// Compiles a source with `compiler`, or with the one that `cc` finds. Gives the compiler and the
/// directory that it ran in, or its error.
fn probe(compiler: Option<&Path>, flags: &[String], source: &str) -> Result<(String, TempDir)> {
    let directory = tempfile::tempdir()?;
    let file = if compiler.is_some() { "probe.hip" } else { "probe.cc" };
    fs::write(directory.path().join(file), source)?;
    let system = if os::IS_WINDOWS { "pc-windows-msvc" } else { "unknown-linux-gnu" };
    let target = format!("{}-{system}", env::consts::ARCH);
    let mut build = cc::Build::new();
    build.cpp(true).target(&target).host(&target).opt_level(0).debug(false).out_dir(directory.path());
    build.cargo_metadata(false).cargo_warnings(false).no_default_flags(true).warnings(false);
    compiler.inspect(|compiler| _ = build.compiler(compiler));
    let mut command = build.try_get_compiler()?.to_command();
    succeed(command.current_dir(directory.path()).arg(file).args(flags))?;
    Ok((command.get_program().display().to_string(), directory))
}

fn succeed(command: &mut Command) -> Result<()> {
    let name = command.get_program().display().to_string();
    let output = command.output().map_err(|error| anyhow!("cannot start {name}: {error}"))?;
    let said = String::from_utf8_lossy(&output.stderr);
    let fault = said
        .lines()
        .find(|line| line.contains("error") || line.contains("not found"))
        .or(said.lines().next());
    ensure!(output.status.success(), "{name} failed: {}", fault.unwrap_or("it gave no reason"));
    Ok(())
}

/// Links a program to the runtime, and starts it as the shim would. It calls nothing there.
fn load_runtime(installation: &Installation, runtime: &Path) -> Result<()> {
    let source = "extern \"C\" int hipInit(unsigned);\nint main(int count, char**) { return count > 1 ? hipInit(0) : 0; }\n";
    // The loader's complaint names the missing library; the linker's would name its symbols.
    let lenient = (!os::IS_WINDOWS).then(|| "-Wl,--allow-shlib-undefined".to_owned());
    let flags: Vec<_> =
        [runtime.display().to_string(), "-oprobe.exe".into()].into_iter().chain(lenient).collect();
    let (_, directory) = probe(None, &flags, source)?;
    let program = directory.path().join("probe.exe");
    let mut command = Command::new(&program);
    for setting in rocm::loader_environment(&installation.root, &program)? {
        setting.apply(&mut command)?;
    }
    succeed(&mut command)
}

/// Those that the user names, or else those that a configure would find.
fn installation_roots(named: &[PathBuf]) -> IndexSet<PathBuf> {
    let mut roots = named.to_vec();
    if roots.is_empty() {
        roots.extend(env::var_os("ROCM_PATH").filter(|root| !root.is_empty()).map(PathBuf::from));
        roots.extend(discover::on_system(Path::new("/")));
    }
    roots.into_iter().map(|root| dunce::canonicalize(&root).unwrap_or(root)).collect()
}

fn installation(installation: &Installation, runtime: &Path) -> Vec<Finding> {
    let root = installation.root.display();
    let version = installation.version().unwrap_or("of unknown version".into());
    let mut findings = vec![Fine(format!("ROCm {version} in {root}"))];
    findings.push(match load_runtime(installation, runtime) {
        Ok(()) => Fine(format!("HIP runtime: {} loads", runtime.display())),
        Err(fault) => Problem(
            format!("HIP runtime: {} does not load: {fault}", runtime.display()),
            format!("install what is missing, or add its directory to {LIBRARY_PATH}"),
        ),
    });
    let cure = "install its compiler and device libraries, or name a COMPILER in hip_test_variant".to_owned();
    let projects_own =
        env::var("CXX").ok().filter(|name| name.contains("clang")).and_then(|name| which::which(name).ok());
    let Some(compiler) =
        projects_own.or_else(|| installation.compiler()).or_else(|| which::which("clang++").ok())
    else {
        findings.push(Warning(format!("HIP compiler: {root} has none, and CXX names no Clang"), cure));
        return findings;
    };
    let mut flags = vec![
        "-c".into(),
        format!("--offload-arch={PROBE_ARCH}"),
        format!("--rocm-path={root}"),
        format!("-isystem{root}/include"),
    ];
    flags.retain(|flag| flag != "-isystem/usr/include");
    flags.extend(
        installation.device_libraries().map(|path| format!("--rocm-device-lib-path={}", path.display())),
    );
    let source = "#include <hip/hip_runtime.h>\n__global__ void kernel(int* out) { *out = threadIdx.x; }\n";
    findings.push(match probe(Some(&compiler), &flags, source) {
        Ok((compiler, _)) => Fine(format!("HIP compiler: {compiler} compiles a kernel for {PROBE_ARCH}")),
        Err(fault) => Problem(format!("HIP compiler: {fault}"), cure),
    });
    findings
}

fn gpus() -> Vec<Finding> {
    let (Some(vendor), present @ [_, ..]) = (Vendor::of_machine(), &devices::present()[..]) else {
        if os::IS_WINDOWS {
            let cure = "for entries with GPUS, give CTest a resource file";
            return vec![Warning("GPU: on Windows AMD's are not discovered".into(), cure.into())];
        }
        let cure = "load the GPU's driver; for AMD's, give a container --device /dev/kfd --device /dev/dri";
        return vec![Warning("GPU: none found, so cases that need one cannot pass".into(), cure.into())];
    };
    let mut findings: Vec<_> =
        present.iter().map(|gpu| Fine(format!("{} GPU: {}", vendor.name(), gpu.model))).collect();
    let nodes = topology::gpus().into_iter().map(|gpu| format!("/dev/dri/renderD{}", gpu.render_minor));
    for node in nodes.chain(["/dev/kfd".into()]).filter(|_| vendor == Vendor::Amd) {
        if let Err(error) = fs::File::options().read(true).write(true).open(&node) {
            let cure =
                "join the groups render and video; give a container --device /dev/kfd --device /dev/dri";
            findings.push(Problem(format!("cannot open {node}: {error}"), cure.into()));
        }
    }
    if devices::visible().is_empty() {
        let cure = "correct or unset ROCR_VISIBLE_DEVICES, HIP_VISIBLE_DEVICES and CUDA_VISIBLE_DEVICES";
        findings.push(Problem("a device mask hides every GPU".into(), cure.into()));
    }
    findings
}

/// The loader takes the first HIP runtime on its path, whichever one a test was built against.
fn loader_path(roots: &IndexSet<PathBuf>) -> Option<Finding> {
    let first_runtime = |directory: PathBuf| glob_under(&directory, "*amdhip64*").pop();
    if let Some(runtime) = os::loader::system_directories().into_iter().find_map(first_runtime) {
        return Some(Warning(
            format!("loader: the driver's {} beats every HIP runtime on PATH", runtime.display()),
            "run tests through hth, or call `hth stage` on their directory".into(),
        ));
    }
    let variable = LIBRARY_PATH;
    let directories = env::var_os(variable).unwrap_or_default();
    let runtime = env::split_paths(&directories).find_map(first_runtime);
    let Some(runtime) = runtime else { return Some(Fine(format!("loader: no HIP runtime on {variable}"))) };
    let directory = dunce::canonicalize(runtime.parent()?).ok()?;
    let other = roots.iter().find(|root| !directory.starts_with(root));
    Some(match other {
        None => Fine(format!("loader: {variable} gives the HIP runtime in {}", directory.display())),
        Some(root) => Warning(
            format!(
                "loader: {variable} gives the HIP runtime in {} to tests built against {}",
                directory.display(),
                root.display()
            ),
            format!("take that directory out of {variable}, or pass --rocm-path to hth run"),
        ),
    })
}
