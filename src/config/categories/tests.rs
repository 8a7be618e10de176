use proptest::prelude::*;

use super::*;

fn parse(text: &str, dialect: Option<Dialect>) -> Result<CategoryFile, Remark> {
    read::file(Path::new("c.yaml"), text, dialect)
}

fn machine(os: &'static str, archs: &str) -> Machine {
    Machine { os, archs: Arch::list(archs).unwrap() }
}

fn selected(file: &CategoryFile, category: &str, machine: &Machine, cases: &[&str]) -> String {
    let selector = CaseSelector::new(file, file.category(category).unwrap(), machine).unwrap();
    let kept = cases.iter().copied().filter(|case| matches!(selector.judge(case), Membership::Selected(_)));
    kept.collect::<Vec<_>>().join(" ")
}

const GTEST: &str = r#"
slow: &slow ["*.Slow"]
test_categories:
  quick: &quick
    test_patterns: ["Gemm.*", "Conv.*-*.Big"]
    exclude: *slow
    exclude_windows: [Gemm.Posix]
    extra_args: --seed 1 --name 'a b'
  full:
    <<: *quick
    test_patterns: ["*"]
    extra_args: [--share, 0.5]
exclude_gpu:
  exclude_gpu_gfx11X: {test_patterns: [*slow, "Conv.*"], labels: [quick, ex_gpu_gfx11X]}
  exclude_gpu_gfx942_windows: {test_patterns: ["*"], labels: [quick]}
execution_settings:
  default_timeout: 10
  timeout_multiplier: 1.5
  category_timeouts: {full: 100}
  environment: {THREADS: 4, MODE: on}
"#;

#[test]
fn gtest_exclusions_follow_the_machine() {
    let cases = ["Gemm.Fast", "Gemm.Slow", "Gemm.Posix", "Conv.Fwd", "Conv.Big", "Pool.Max"];
    for text in [GTEST.to_owned(), GTEST.replace('\n', "\r\n\r\n")] {
        let file = parse(&text, None).unwrap();
        let quick = |os, archs| selected(&file, "quick", &machine(os, archs), &cases);
        assert_eq!(quick("linux", ""), "Gemm.Fast Gemm.Posix Conv.Fwd");
        assert_eq!(quick("windows", ""), "Gemm.Fast Conv.Fwd");
        assert_eq!(quick("linux", "gfx1151"), "Gemm.Fast Gemm.Posix");
        assert_eq!(quick("linux", "gfx942"), "Gemm.Fast Gemm.Posix Conv.Fwd");
        assert_eq!(quick("windows", "gfx94X-dcgpu"), "");
        let full = selected(&file, "full", &machine("linux", "gfx1151"), &cases);
        assert_eq!(full, "Gemm.Fast Gemm.Posix Conv.Fwd Conv.Big Pool.Max");
        assert_eq!(file.warnings, []);
    }
}

#[test]
fn reads_arguments_timeouts_and_variables() {
    let file = parse(GTEST, None).unwrap();
    let [quick, full] = &file.categories[..] else { panic!("{file:?}") };
    assert_eq!(quick.arguments, ["--seed", "1", "--name", "a b"]);
    assert_eq!(full.arguments, ["--share", "0.5"]);
    assert_eq!((quick.timeout, full.timeout), (Some(15.0), Some(150.0)));
    assert_eq!(file.environment, [("THREADS".into(), "4".into()), ("MODE".into(), "on".into())]);
    assert_eq!(quick.exclude[0].line, 2);
}

#[test]
fn catch2_selects_by_tags() {
    let text = r#"test_categories:
      quick: {test_tags: ["[a][b]", "[C] ~[a]"], exclude_tags: ["[gpu]"]}
      full: {test_tags: ["[]"], exclude_tags: ["[]"], exclude_tags_linux: ["[b]"]}"#;
    let file = parse(text, None).unwrap();
    let spec = |id, os| catch2_spec(file.category(id).unwrap(), &machine(os, ""));
    assert_eq!(spec("quick", "linux").unwrap(), "[a][b] ~[gpu],[C] ~[a] ~[gpu]");
    assert_eq!(spec("full", "linux").unwrap(), "~[.] ~[b]");
    assert_eq!(spec("full", "windows"), None);
}

#[test]
fn ctest_labels_cascade_and_exclude() {
    let text = r#"
standard: {test_patterns: ["(?!.* smoke$).*"], exclude: [flaky], exclude_tests: [never], labels: [pr]}
gpu: {test_labels: [hip]}
quick: [a smoke]
general_exclude: {windows: {test_patterns: ["a.*"], labels: [no_windows]}}"#;
    let file = parse(text, None).unwrap();
    let labeller = EntryLabeller::new(&file).unwrap();
    let label = |entry, own: &[&str]| {
        let found = labeller.label(entry, own.iter().map(|label| label.to_string())).unwrap();
        format!("{} / {}", Vec::from_iter(found.labels).join(" "), found.categories.join(" "))
    };
    assert_eq!(label("a smoke", &[]), "quick standard comprehensive full no_windows / standard quick");
    assert_eq!(label("flaky", &[]), "standard comprehensive full pr standard_exclude / ");
    assert_eq!(label("never", &["hip"]), "hip gpu / gpu");
}

#[test]
fn pytest_builds_its_arguments() {
    let text = r#"test_categories:
      emu:
        test_paths: [common]
        pytest_markers: ["{AMDGPU_TARGETS} and fast", unit]
        exclude_markers: [gpu]
        runs: [{name: a, parallel_workers: 4, pytest_args: ["--client={ROCM_PATH}/c"]}, {name: b}]"#;
    let file = parse(text, None).unwrap();
    let select = |id, rocm: &str| {
        let variable = |name: &str| (name == "ROCM_PATH").then(|| rocm.to_owned());
        PytestSelection::new(&file, file.category(id)?, &machine("linux", "gfx942:xnack-"), variable)
    };
    let markers = "((gfx942 and fast) or (unit)) and not (gpu) and not skip-gfx942";
    assert_eq!(select("emu_a", "/r").unwrap().arguments, ["-m", markers, "-n", "4", "--client=/r/c"]);
    assert_eq!(select("emu_b", "").unwrap().paths, ["common"]);
    assert_eq!(
        select("emu_a", "").unwrap_err().to_string(),
        "c.yaml:6: `emu` needs {ROCM_PATH}; set ROCM_PATH"
    );
}

#[test]
fn faults_name_their_line() {
    let start = "test_categories:\n  quick:\n    test_patterns: [a]\n";
    for (dialect, rest, line, message) in [
        (Dialect::Gtest, "    exclude:\n      - *Slow*\n", 5, "invalid YAML"),
        (Dialect::Gtest, "    exclude:\n      - a\n      - \"A:B\"\n", 6, "one pattern per item"),
        (Dialect::Gtest, "    labels: [a b]\n", 4, "is not a name"),
        (Dialect::Gtest, "  full:\n", 4, "has no `test_patterns`"),
        (Dialect::Gtest, "  check: {}\n", 4, "reserved"),
        (Dialect::Gtest, "execution_settings:\n  timeout_multiplier: 1,5\n", 5, "not a positive number"),
        (Dialect::Gtest, "exclude_gpu:\n  exclude_gpu_mi300: {}\n", 5, "not a GPU architecture"),
        (Dialect::Catch2, "    test_tags:\n      - [gpu]\n", 5, "in brackets and in quotes"),
        (Dialect::Ctest, "    exclude: [\"(a\"]\n", 4, "not a regular expression"),
    ] {
        let fault = parse(&format!("{start}{rest}"), Some(dialect)).unwrap_err();
        assert!(fault.line == line && fault.message.contains(message), "{rest}: {fault:?}");
    }
    assert!(parse("", None).unwrap_err().message.contains("no category"));
}

#[test]
fn warns_of_unknown_and_repeated_keys() {
    let text = "test_categories:\n  quick:\n    test_patterns: [a]\n    test_patterns: [b]\n    Exclude: [c]\n\
                exclude_gpus: {a: b}\nexecution_settings: {category_timeouts: {qiuck: 1}}";
    let file = parse(text, None).unwrap();
    assert_eq!(file.warnings.iter().map(|warning| warning.line).collect::<Vec<_>>(), [3, 5, 6, 7]);
    assert_eq!(file.categories[0].patterns[0].text, "b");
}

#[test]
fn refuses_input_past_the_limits() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(","));
    let bomb = format!("a0: &a0 [x]\n{}", (1..12).map(level).collect::<String>());
    let wide = format!("a: &a {}\nb: [{}]", "x".repeat(1 << 16), vec!["*a"; 1000].join(","));
    for text in [bomb, wide, format!("a: {}{}", "[".repeat(100), "]".repeat(100))] {
        let fault = parse(&text, None).unwrap_err();
        assert!(fault.message.contains("over a limit"), "{fault:?}");
    }
    let file = parse(r#"quick: ["(?=a)(a+)+\\1b"]"#, None).unwrap();
    let fault = EntryLabeller::new(&file).unwrap().label(&"a".repeat(60), []).unwrap_err();
    assert!(fault.message.contains("simplify"), "{fault:?}");
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_damaged_file_loads_or_names_one_of_its_lines(at in 0..GTEST.len(), noise in r#"[-:*&\[\]{}"' \né]{0,4}"#) {
        let text = format!("{}{noise}{}", &GTEST[..at], &GTEST[at + 1..]);
        if let Err(fault) = parse(&text, None) {
            prop_assert!((1..=text.lines().count() as u64 + 1).contains(&fault.line), "{fault:?}");
        }
    }
}
