//! Trees so large that CTest is asked about only one test of each kind.

use std::fs;

use hip_test_hierarchy::buildtree::tests_of;
use tempfile::TempDir;

use super::{DISCOVERED, command};
use crate::support::{run, verdicts};

fn tree(script: impl AsRef<[u8]>) -> TempDir {
    let tree = tempfile::tempdir().unwrap();
    fs::write(tree.path().join("CTestTestfile.cmake"), script).unwrap();
    tree
}

fn enlarge(tree: &TempDir) {
    fs::write(tree.path().join("padding.cmake"), vec![b'#'; 5 << 20]).unwrap();
}

#[test]
fn no_test_gets_the_properties_of_one_that_only_looks_alike() {
    // `+a` adds the test `a`, and `=a` starts to set its properties as discovery does.
    for calls in [
        "+a) =a LABELS x) +b) =b LABELS x) +c) =c LABELS y)",
        "+a) +b) =a WILL_FAIL ON) set_tests_properties(a b PROPERTIES WILL_FAIL OFF) =b WILL_FAIL ON)",
        "=a WILL_FAIL ON) +a) +b) =b WILL_FAIL ON)",
        "+a) =a LABELS \"x;WILL_FAIL;ON\") +b) =b LABELS x WILL_FAIL ON)",
        "+a) =a LABELS \"x\x1fWILL_FAIL\x1fON\") +b) =b LABELS x WILL_FAIL ON)",
        "+a) =a) +b) set_directory_properties(PROPERTIES LABELS d) =b)",
        "+a) =a WILL_FAIL ON) +b) =b WILL_FAIL ON) +b)",
        "+a) set_tests_properties(a PROPERTIES LABELS x) +b) set_tests_properties(b PROPERTIES LABELS x)",
        "add_test(a bin/true) =a) add_test(b bin/true) =b)",
        "function(set_tests_properties) _set_tests_properties(${ARGV}) endfunction() +a) =a) +b) =b)",
    ] {
        let words = calls.split_inclusive([' ', ')']).map(|word| match word.split_at(1) {
            ("+", rest) => format!("add_test({} /bin/true{}", &rest[..1], &rest[1..]),
            ("=", rest) => {
                format!("set_tests_properties({} PROPERTIES WORKING_DIRECTORY /{}", &rest[..1], &rest[1..])
            }
            _ => word.to_owned(),
        });
        let tree = tree(words.collect::<String>().replace(')', ")\n"));
        let read = || format!("{:#?}", tests_of(tree.path(), None).unwrap());
        let as_small = read();
        enlarge(&tree);
        assert_eq!(read(), as_small, "{calls}");
    }
}

#[test]
fn tests_that_one_file_adds_to_two_directories_each_keep_their_own() {
    let tree = tree("subdirs(a b)");
    fs::write(tree.path().join("common.cmake"), "add_test(${name} /bin/true)").unwrap();
    for name in ["a", "b"] {
        fs::create_dir(tree.path().join(name)).unwrap();
        let script = format!("set(name {name})\ninclude({}/common.cmake)", tree.path().display());
        fs::write(tree.path().join(name).join("CTestTestfile.cmake"), script).unwrap();
    }
    enlarge(&tree);
    let tests = tests_of(tree.path(), None).unwrap();
    assert!(tests.len() == 2 && tests.iter().all(|test| test.directory().ends_with(&test.name)));
}

#[test]
fn beside_folded_tests_one_with_an_odd_name_keeps_its_properties() {
    let program = DISCOVERED.join("gtest_cases");
    let folded = ["Plain.Passes", "Order.Spoils"]
        .map(|case| format!("add_test({case} [[{}]] --gtest_filter={case})\n", program.display()));
    let mut script = folded.concat().into_bytes();
    for name in [&b"[[caf\xe9]]"[..], b"[[@CMAKE_VERSION@]]"] {
        let properties = b" PROPERTIES WORKING_DIRECTORY / WILL_FAIL ON)\n";
        script.extend([b"add_test(", name, b" true)\nset_tests_properties(", name, properties].concat());
    }
    let tree = tree(script);
    enlarge(&tree);
    run(command("run", tree.path()).arg("--fold")).exits(1);
    assert_eq!(
        verdicts(tree.path()),
        ["@CMAKE_VERSION@: failed", "Order.Spoils: passed", "Plain.Passes: passed", "caf\u{fffd}: failed"]
    );
    // With arguments the entries are written anew.
    run(command("run", tree.path()).args(["-R", "@|caf", "--", "more"])).exits(1);
    assert_eq!(verdicts(tree.path()), ["@CMAKE_VERSION@: failed", "caf\u{fffd}: failed"]);
}
