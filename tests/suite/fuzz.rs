//! Damages a good file of each format that we read, at random. Whatever comes of it must be a
//! result or an error, never a panic or a hang. `PROPTEST_CASES` makes the search longer.

use std::{env, fs, path::Path, process::Command};

use hip_test_hierarchy::config::declarations::Declarations;
use proptest::{
    prelude::*,
    sample::Index,
    test_runner::{Config, RngSeed, TestRunner},
};

use crate::support::{
    HTH, Project,
    conformance::{Bench, executable},
    hth, repository, run,
};

const QUICK_CASES: u32 = 40;
const NOISE: [&str; 24] = [
    "\n",
    "\r",
    "\0",
    "\u{feff}",
    "é",
    "\"",
    "\\",
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    "*",
    ":",
    ",",
    "#",
    "-",
    " ",
    "0",
    "null",
    "1e308",
    "18446744073709551615",
    "99999999999999999999",
];

#[derive(Clone, Debug)]
enum Damage {
    Insert(Index, &'static str),
    SetByte(Index, u8),
    Delete(Index, usize),
    Cut(Index),
    ReplaceNumber(Index, &'static str),
    CopyLine { from: Index, to: Index },
    DeleteLine(Index),
}

impl Damage {
    fn any() -> impl Strategy<Value = Self> {
        let (place, noise) = (any::<Index>, || prop::sample::select(&NOISE[..]));
        prop_oneof![
            3 => (place(), noise()).prop_map(|(at, text)| Self::Insert(at, text)),
            2 => (place(), any::<u8>()).prop_map(|(at, byte)| Self::SetByte(at, byte)),
            2 => (place(), 1..20usize).prop_map(|(at, length)| Self::Delete(at, length)),
            1 => place().prop_map(Self::Cut),
            3 => (place(), prop::sample::select(&["0", "-1", "1e308", "18446744073709551615"][..]))
                .prop_map(|(at, number)| Self::ReplaceNumber(at, number)),
            2 => (place(), place()).prop_map(|(from, to)| Self::CopyLine { from, to }),
            2 => place().prop_map(Self::DeleteLine),
        ]
    }

    fn apply(&self, mut bytes: Vec<u8>) -> Vec<u8> {
        let length = bytes.len();
        if length == 0 {
            return bytes;
        }
        let mut lines: Vec<_> = bytes.split_inclusive(|&byte| byte == b'\n').collect();
        match self {
            Self::Insert(at, text) => drop(bytes.splice(at.index(length)..at.index(length), text.bytes())),
            Self::SetByte(at, byte) => bytes[at.index(length)] = *byte,
            Self::Delete(at, count) => {
                drop(bytes.drain(at.index(length)..length.min(at.index(length) + count)))
            }
            Self::Cut(at) => bytes.truncate(at.index(length)),
            Self::ReplaceNumber(at, number) => {
                let is_in_number = |at: &usize| bytes[*at].is_ascii_digit() || bytes[*at] == b'.';
                let start = (at.index(length)..length)
                    .skip_while(is_in_number)
                    .find(|&at| bytes[at].is_ascii_digit());
                if let Some(start) = start {
                    let end = (start..length).find(|at| !is_in_number(at)).unwrap_or(length);
                    bytes.splice(start..end, number.bytes());
                }
            }
            Self::CopyLine { from, to } => {
                lines.insert(to.index(lines.len()), *from.get(&lines));
                return lines.concat();
            }
            Self::DeleteLine(at) => {
                lines.remove(at.index(lines.len()));
                return lines.concat();
            }
        }
        bytes
    }
}

fn damaging(good: &[u8], read: impl Fn(Vec<u8>)) {
    let cases = env::var("PROPTEST_CASES").map_or(QUICK_CASES, |cases| cases.parse().unwrap());
    let config =
        Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&prop::collection::vec(Damage::any(), 1..4), |damages| {
        read(damages.iter().fold(good.to_vec(), |bytes, damage| damage.apply(bytes)));
        Ok(())
    });
    outcome.unwrap();
}

/// Damages `file`, which `hth` reads when it is given any of these lines of arguments.
fn fuzz(bench: &Bench, file: &str, lines: &[&str]) {
    let try_all = |allowed: &[i32]| {
        for line in lines {
            let mut capped = Command::new("sh");
            capped.args(["-c", &format!("ulimit -v 2000000; ulimit -t 20; exec {HTH} {line}")]);
            let ran = run(capped.current_dir(bench.path("")).env("TMPDIR", bench.path("")));
            assert!(allowed.contains(&ran.status), "hth {line} exited {}: {}", ran.status, ran.text());
        }
    };
    try_all(&[0, 1, 3, 77]);
    let good = fs::read(bench.path(file)).unwrap();
    damaging(&good, |bytes| {
        fs::write(bench.path(file), bytes).unwrap();
        try_all(&[0, 1, 2, 3, 77]);
    });
    fs::write(bench.path(file), good).unwrap();
}

fn with_copy_of(source: impl AsRef<Path>, name: &str) -> Bench {
    let bench = Bench::new();
    run(Command::new("cp").arg("-r").arg(repository().join(source)).arg(bench.path(name))).exits(0);
    bench
}

#[test]
fn results() {
    let bench = with_copy_of("tests/results-format-1", "r");
    run(Command::new("cp").args(["-r", "r", "before"]).current_dir(bench.path(""))).exits(0);
    let formats =
        ["text", "json", "junit", "markdown", "html"].map(|format| format!("summary r --format={format}"));
    let formats: Vec<_> = formats.iter().map(String::as_str).chain(["summary r --baseline=before"]).collect();
    fuzz(&bench, "r/runs/20270104T060000Z-1/leak@1.jsonl", &formats);
    fuzz(&bench, "r/runs/20270104T060000Z-1/run.json", &["summary r", "summary r before"]);
    fuzz(&bench, "r/runs.txt", &["summary r"]);
}

#[test]
fn shards_timings_and_history() {
    let bench = Bench::new();
    let cases = ["S.A=true", "S.B=true", "S.C=true"];
    run(&mut bench.script("gtest", &cases, &["--name=true", "--jobs=2"])).exits(0);
    bench.write(
        "timings.json",
        &run(hth().arg("summary").arg(bench.path("results")).arg("--format=json")).stdout,
    );
    fuzz(&bench, "timings.json", &["exec --results=out --shard=1/2 --timings=timings.json -- true"]);
    fuzz(&bench, "results/history/true.json", &["exec --results=results --jobs=2 -- true"]);

    for shard in [1, 2] {
        let mut command = bench.script("gtest", &cases, &["--name=e", &format!("--shard={shard}/2")]);
        run(command.env("HTH_RUN", "split")).exits(0);
    }
    fuzz(&bench, "results/runs/split/e@1.jsonl", &["summary results"]);
}

#[test]
fn category_files() {
    let bench = with_copy_of("examples/mixed/test_categories.yaml", "pytest.yaml");
    fuzz(&bench, "pytest.yaml", &["lint pytest.yaml"]);
    bench.write(
        "c.yaml",
        "test_categories:\n  quick:\n    test_patterns: &all ['tr*', 'Gemm.*']\n    exclude: [A.b]\n    \
         labels: [quick]\n  full:\n    test_patterns: *all\nexclude_gpu:\n  exclude_gpu_gfx11X_linux:\n    \
         test_patterns: ['.*Slow']\n    labels: [quick, ex_gpu_gfx11X]\nexecution_settings:\n  \
         default_timeout: 300\n  timeout_multiplier: 2\n  category_timeouts: {quick: 60}\n",
    );
    fuzz(
        &bench,
        "c.yaml",
        &[
            "lint --dialect=gtest c.yaml -- true",
            "lint --dialect=ctest c.yaml",
            "exec --dialect=gtest --categories=c.yaml --category=quick -- true",
        ],
    );
}

#[test]
fn lists_of_cases_and_reference_output() {
    let bench = Bench::new();
    bench.write(
        "list",
        "#define COMMON\n{\"DisabledTests\": [\n#if defined gfx90a || !defined(windows) && defined COMMON\n\
         \"tr(u|a){1,2}e?x*\",\n#elif defined linux\n\"true\", // why\n#endif\n\"é*\"\n]}\n",
    );
    fuzz(&bench, "list", &["exec --disabled-list=list --known-failures=list -- true"]);
    bench.write("expected", "é 1\nexit 0\n");
    fuzz(&bench, "expected", &["exec --reference-output=expected -- echo é 1"]);
}

#[test]
fn profiles_and_a_projects_cmake_lists() {
    let bench = with_copy_of("src/config/hipdnn.yaml", "profile.yaml");
    bench.write("CTestTestfile.cmake", "add_test(t true)");
    fuzz(&bench, "profile.yaml", &["targets -B . --profile=profile.yaml"]);
    let bench = with_copy_of("tests/existing/discovered/CMakeLists.txt", "CMakeLists.txt");
    fuzz(&bench, "CMakeLists.txt", &["init"]);
}

#[test]
fn declarations() {
    let project = Project::new(
        "NONE",
        "hip_test_variant(host HOST)\nhip_test_group(smoke BUDGET 30)\n\
         hip_test_add(a COMMAND true COMPONENT c SCOPE unit ENGINE E TIMEOUT 5 SHARDS 2 GPUS 1 GROUPS smoke)\n\
         hip_test_add(b COMMAND true ARCHS gfx90a:xnack+ ENVIRONMENT A=1 ISOLATION case)",
    );
    project.configure(&[]).exits(0);
    let good = fs::read_to_string(project.build.join("hth/declarations")).unwrap();
    assert!(Declarations::parse(&good).is_ok());
    damaging(good.as_bytes(), |bytes| drop(Declarations::parse(&String::from_utf8_lossy(&bytes))));
}

#[test]
fn executables() {
    let bench = Bench::new();
    let good = fs::read(which::which("true").unwrap()).unwrap();
    // The launcher keeps the damaged file from running. Its headers are at both ends.
    let (head, rest) = good.split_at(1024);
    let (middle, tail) = rest.split_at(rest.len() - 2048);
    damaging(&[head, tail].concat(), |bytes| {
        let (head, tail) = bytes.split_at(bytes.len().min(head.len()));
        fs::write(bench.path("damaged"), [head, middle, tail].concat()).unwrap();
        let mut shim = Command::new(HTH);
        shim.current_dir(bench.path("")).args(["exec", "--results=r", "--launcher=true", "--", "./damaged"]);
        run(&mut shim).exits(0);
        hip_test_hierarchy::rocm::needs_runtime(&bench.path("damaged"));
    });
}

#[test]
fn a_frameworks_report() {
    for (framework, options) in [("catch2", "-r xml -o report.xml"), ("doctest", "-r=xml --out=report.xml")] {
        let bench = Bench::new();
        let mut original = Command::new(executable(framework));
        original.args(options.split(' ')).current_dir(bench.path("")).env("CONFORMANCE_SCENARIO", "scripted");
        run(original.env("CONFORMANCE_SCRIPT", "S.A=true\nS.B=false\nS.C=true")).exits(1);
        bench.write(
            "replay",
            "for last; do :; done; case $last in *.xml) cp report.xml \"${last#--out=}\";; esac",
        );
        fuzz(&bench, "report.xml", &[&format!("exec --results=r --framework={framework} -- sh replay")]);
    }
}
