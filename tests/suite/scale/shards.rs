use serde_json::json;

use super::*;

fn exec(scratch: &Scratch, results: &str, options: &[&str], variables: &[(&str, &str)]) -> PathBuf {
    let mut command = hth();
    command.args(["exec", "--name=t", "--results"]).arg(scratch.path(results)).args(options);
    run(command.args(["--", &CASES]).env("LOG", scratch.path("log")).envs(variables.iter().copied()))
        .exits(0);
    scratch.path(results)
}

fn merged(directories: &[&PathBuf]) -> Ran {
    run(hth().arg("summary").args(directories))
}

/// Runs each shard of `tree` as its own machine would, and gives their results.
fn run_shards(scratch: &Scratch, tree: &Path, total: usize, options: &[&str]) -> Vec<PathBuf> {
    let shard = |index| {
        let results = scratch.path(&format!("results-{index}-of-{total}"));
        let mut command = hth_run(tree);
        command.arg(format!("--shard={index}/{total}")).arg("--results").arg(&results).args(options);
        let ran = run(command.env("LOG", scratch.path("log")));
        assert!(ran.status == 0 || ran.says("the other shards hold all").status == 3);
        results
    };
    (1..=total).map(shard).collect()
}

/// Every eighth case is slow, which is the worst for dealing in turn.
fn seconds(name: &str) -> f64 {
    if name.trim_start_matches("Suite.case").parse::<usize>().unwrap() % 8 == 0 { 10.0 } else { 0.5 }
}

fn timings(scratch: &Scratch, entries: &[(&str, usize)]) -> String {
    let timed = |entry, name: String| json!({"entry": entry, "seconds": seconds(&name), "name": name});
    let cases = entries
        .iter()
        .flat_map(|&(entry, count)| each_once(count).into_iter().map(move |name| timed(entry, name)));
    let file =
        scratch.write("timings.json", &format!("\u{feff}{}", json!({"cases": cases.collect::<Vec<_>>()})));
    format!("--timings={}", file.display())
}

fn assert_balanced(shards: &[PathBuf]) {
    let load =
        |shard: &PathBuf| verdicts(shard).iter().map(|line| seconds(line.split(':').next().unwrap())).sum();
    let loads: Vec<f64> = shards.iter().map(load).collect();
    let ideal = loads.iter().sum::<f64>() / loads.len() as f64;
    assert!(loads.iter().all(|&load| load <= 1.1 * ideal), "{loads:?}");
}

#[test]
fn each_case_runs_once_whatever_history_a_machine_has() {
    let scratch = Scratch::new();
    exec(&scratch, "1", &["--jobs=2"], &[("CASES", "500")]);
    fs::remove_file(scratch.path("log")).unwrap();
    let shard =
        |index| exec(&scratch, index, &[&format!("--shard={index}/3"), "--jobs=2"], &[("CASES", "500")]);
    let shards = ["1", "2", "3"].map(shard);
    assert_eq!(scratch.lines("log"), each_once(500));
    merged(&shards.each_ref()).exits(0).says("Test Suites: 1").says("Passed: 500");
}

#[test]
fn shared_timings_balance_one_entry_and_cover_its_new_cases() {
    let scratch = Scratch::new();
    let timings = timings(&scratch, &[("t", 200)]);
    let shard =
        |index| exec(&scratch, index, &[&format!("--shard={index}/4"), &timings], &[("CASES", "203")]);
    let shards = ["1", "2", "3", "4"].map(shard);
    assert_eq!(scratch.lines("log"), each_once(203));
    assert_balanced(&shards);
    merged(&shards.each_ref()).exits(0);
}

#[test]
fn a_missing_repeated_or_foreign_shard_is_named() {
    let scratch = Scratch::new();
    let [one, two, three] =
        ["1", "2", "3"].map(|index| exec(&scratch, index, &[&format!("--shard={index}/3")], &[]));
    merged(&[&one, &three]).exits(3).says("shard 2/3 is missing");
    merged(&[&one, &two, &two, &three]).exits(3).says("shard 2/3 is given 2 times");
    let timings = timings(&scratch, &[("t", 20)]);
    let foreigners: [(&[&str], &[_], _); 6] = [
        (&["--shard=2/4"], &[], "shard 2/4 is foreign: the others are of a split in 3"),
        (&["--shard=2/3"], &[("CASES", "21")], "shard 2/3 is foreign: it selected other cases"),
        (&["--shard=2/3", "--filter=-*7"], &[], "shard 2/3 is foreign: it selected other cases"),
        (&["--shard=2/3"], &[("HTH_SHARD_ID", "yesterday")], "shard 2/3 is foreign: it tested another build"),
        (&["--shard=2/3", &timings], &[], "shard 2/3 is foreign: it was dealt with other --timings"),
        (&[], &[], "a run of the whole entry is foreign"),
    ];
    for (options, variables, message) in foreigners {
        merged(&[&exec(&scratch, "foreign", options, variables), &one, &three]).exits(3).says(message);
    }
}

#[test]
fn a_run_is_split_by_case_and_keeps_what_belongs_together() {
    let scratch = Scratch::new();
    let tree = scratch.tree(
        "tree",
        r#"add_test(suite @CASES@)
           foreach(name a b c writer reader)
             add_test(${name} sh -c "echo ${name} >>\"$LOG\"")
           endforeach()
           add_test(prepare true)
           set_tests_properties(prepare PROPERTIES FIXTURES_SETUP data)
           set_tests_properties(suite PROPERTIES FIXTURES_REQUIRED data)
           set_tests_properties(reader PROPERTIES DEPENDS writer)"#,
    );
    let shards = run_shards(&scratch, &tree, 3, &[]);
    assert_eq!(
        scratch.lines("log"),
        [each_once(20), ["a", "b", "c", "reader", "writer"].map(Into::into).into()].concat()
    );
    for shard in &shards {
        let has = |name: &str| verdicts(shard).contains(&format!("{name}: passed"));
        assert!(has("prepare") && has("reader") == has("writer"));
    }
    let [one, two, three] = &shards[..] else { panic!() };
    merged(&[one, two, three]).exits(0);
    merged(&[one, three]).exits(3).says("shard 2/3 is missing").says("Not Run: 1\n");
    merged(&[one, two, three, three]).exits(3).says("shard 3/3 is given 2 times");
    let others = run_shards(&scratch, &tree, 2, &[]);
    merged(&[one, two, three, &others[1]]).exits(3).says("shard 2/2 is foreign").says("results-2-of-2");
    run(hth_run(&tree).args(["--shard=2/3", "-E", "^a$", "--results"]).arg(two).env("LOG", "/dev/null"))
        .exits(0);
    merged(&[one, two, three]).exits(3).says("shard 2/3 is foreign: it had other entries");
}

#[test]
fn shared_timings_balance_a_run_and_leave_small_entries_whole() {
    let scratch = Scratch::new();
    let entries = [("huge", 600), ("small", 2), ("middling", 90), ("new", 9)];
    let test = |(name, count)| {
        format!(
            "add_test({name} @CASES@)\nset_tests_properties({name} PROPERTIES ENVIRONMENT CASES={count})\n"
        )
    };
    let tree = scratch.tree("tree", &entries.map(test).concat());
    let shards = run_shards(&scratch, &tree, 5, &[&timings(&scratch, &entries[..3])]);
    assert_balanced(&shards);
    merged(&Vec::from_iter(&shards)).exits(0).says("Passed: 701");
    assert_eq!(shards.iter().filter(|shard| summary(shard).to_string().contains("\"small\"")).count(), 1);
}

#[test]
fn more_shards_than_cases_still_merge() {
    let scratch = Scratch::new();
    let shards =
        run_shards(&scratch, &scratch.tree("tree", "add_test(t @CASES@)"), 4, &["--filter=*case7:*case8"]);
    merged(&Vec::from_iter(&shards)).exits(0).says("Total Tests: 2\n");
}

#[test]
fn folded_and_overlapping_entries_run_each_case_once() {
    let scratch = Scratch::new();
    let tree = scratch.tree(
        "tree",
        "foreach(n RANGE 19)\nadd_test(t${n} @CASES@ --gtest_filter=Suite.case${n})\nendforeach()",
    );
    let project =
        Project::new("NONE", &format!("hip_test_add(t COMMAND \"{}\" CATEGORIES tiers.yaml)", *CASES));
    project.write(
        "tiers.yaml",
        "test_categories:\n  quick:\n    test_patterns: ['*1*']\n  full:\n    test_patterns: ['*']\n",
    );
    project.configure(&[]).exits(0);
    for tree in [&tree, &project.build] {
        let shards = run_shards(&scratch, tree, 3, &["--fold"]);
        assert_eq!(scratch.lines("log"), each_once(20));
        merged(&Vec::from_iter(&shards)).exits(0).says("Passed: 20");
        fs::remove_file(scratch.path("log")).unwrap();
    }
}

#[test]
fn the_shards_of_an_entry_are_one_entry_through_every_door() {
    let scratch = Scratch::new();
    let declared =
        format!("hip_test_add(t COMMAND \"{}\" SHARDS 3 ENGINE E)\nhip_test_add(u COMMAND true)", *CASES);
    let project = Project::new("NONE", &declared);
    project.configure(&[]).exits(0);
    for mut door in [project.ctest_command(), hth_run(&project.build)] {
        run(&mut door).exits(0);
        merged(&[&project.build]).exits(0).says("Test Suites: 2").says("Passed: 21");
        let ran = run(door.envs([("DEVICE", "/no/such/file"), ("SKIPS", "1")]));
        assert_ne!(ran.says("no case passed on the engine E").status, 0);
        merged(&[&project.build]).exits(1).says("Crashed/Error: 1\n");
    }
    project.ctest(&["-R", "shard-2"]).exits(0);
    merged(&[&project.build]).exits(3).says("shard 1/3 is missing");

    let shards = run_shards(&scratch, &project.build, 2, &[]);
    assert_eq!(scratch.lines("log"), each_once(20));
    merged(&Vec::from_iter(&shards)).exits(0).says("Passed: 21");
}

#[test]
fn bad_timings_are_refused_by_name() {
    let scratch = Scratch::new();
    let (tree, file) = (scratch.tree("tree", "add_test(t true)"), scratch.write("times.json", "t 3.0\n"));
    run(hth_run(&tree).args(["--shard=1/2", "--timings"]).arg(&file))
        .exits(2)
        .says("times.json holds no timings");
}

#[test]
fn timings_balance_the_shards_of_an_entry_and_failed_still_finds_its_cases() {
    let scratch = Scratch::new();
    let project = Project::new(
        "NONE",
        &format!("hip_test_add(t COMMAND \"{}\" SHARDS 4 ENVIRONMENT CASES=64)", *CASES),
    );
    project.configure(&[]).exits(0);
    run(hth_run(&project.build).arg(timings(&scratch, &[("t", 64)])).env("BROKEN_FROM", "50")).exits(1);
    let latest = hip_test_hierarchy::journal::RunDir::latest(&project.build).unwrap().unwrap();
    for shard in hip_test_hierarchy::journal::read_run(&latest).unwrap().entries {
        assert_eq!(shard.cases.iter().map(|case| seconds(&case.name)).sum::<f64>(), 27.0);
    }
    run(hth_run(&project.build).arg("--failed")).exits(0).says("Passed: 14\n");
}

#[test]
fn an_entry_that_does_not_run_spoils_no_shard() {
    let scratch = Scratch::new();
    let tree = scratch.tree(
        "tree",
        "add_test(off @CASES@)\nset_tests_properties(off PROPERTIES DISABLED ON)\nadd_test(on true)",
    );
    run(hth_run(&tree).args(["-R", "off"])).exits(3).omits("CTest itself failed");
    let declared = format!(
        "set(GPU_TARGETS gfx942)\nhip_test_add(t COMMAND \"{}\" SHARDS 2 ARCHS gfx94)\nhip_test_add(u COMMAND true)",
        *CASES
    );
    let project = Project::new("NONE", &declared);
    project.configure(&[]).exits(0);
    for (tree, total) in [(&tree, "Total Tests: 2\n"), (&project.build, "Total Tests: 1\n")] {
        let shards = ["1/2", "2/2"].map(|shard| {
            let results = scratch.path(shard);
            run(hth_run(tree)
                .args(["--shard", shard, "--results"])
                .arg(&results)
                .env("AMDGPU_FAMILIES", "gfx1100"));
            results
        });
        merged(&Vec::from_iter(&shards)).exits(0).says(total);
    }
}

#[test]
fn a_shard_does_not_make_an_entry_unchanged() {
    let scratch = Scratch::new();
    let tree = scratch.tree("tree", "add_test(t @CASES@)");
    run(hth_run(&tree).args(["--shard", "1/2"])).exits(0).says("Passed: 10");
    run(hth_run(&tree).args(["--changed", "--cases"])).exits(0).says("Passed: 20");
}

#[test]
fn ctests_own_repeats_are_rounds_and_not_further_shards() {
    let declared =
        format!("hip_test_add(t COMMAND \"{}\" SHARDS 2 ENGINE E)\nhip_test_add(u COMMAND true)", *CASES);
    let project = Project::new("NONE", &declared);
    project.configure(&[]).exits(0);
    let mut ctest = project.ctest_command();
    run(ctest.args(["--repeat", "until-fail:2"])).exits(0).says("Total Tests: 21");
    merged(&[&project.build]).exits(0).says("Total Tests: 21");
    run(ctest.envs([("DEVICE", "/no/such/file"), ("SKIPS", "1")]))
        .exits(8)
        .says("no case passed on the engine E");
}

#[test]
fn the_tiers_of_an_executable_take_their_cases_in_the_order_of_the_file() {
    let declared =
        format!("hip_test_add(t COMMAND \"{}\" CATEGORIES tiers.yaml)\nhip_test_add(u COMMAND true)", *CASES);
    let project = Project::new("NONE", &declared);
    project.write(
        "tiers.yaml",
        "test_categories:\n  quick:\n    test_patterns: ['*1*']\n  full:\n    test_patterns: ['*']\n",
    );
    project.configure(&[]).exits(0);
    // CTest would start the slowest entry first.
    fs::create_dir_all(project.build.join("Testing/Temporary")).unwrap();
    fs::write(project.build.join("Testing/Temporary/CTestCostData.txt"), "t_full_suite 1 99\n---\n").unwrap();
    let ran = project.ctest(&["-j4"]);
    ran.exits(0).says("11 to quick [t_full_suite]").says("Passed: 21");
    assert!(
        ran.stdout.find(": t_quick_suite ...").unwrap() < ran.stdout.find("Start 2: t_full_suite").unwrap()
    );
}

#[test]
fn entries_of_one_case_each_are_dealt_whole() {
    let scratch = Scratch::new();
    let declared = format!("hip_test_add(t COMMAND \"{}\" CATEGORIES tiers.yaml SHARDS 2)", *CASES);
    let project = Project::new("NONE", &declared);
    project.write(
        "tiers.yaml",
        "test_categories:\n  quick:\n    test_patterns: ['*case1']\n  full:\n    test_patterns: ['*case?']\n",
    );
    project.configure(&["-DHTH_ENTRY_PER_CASE=ON"]).exits(0);
    let shards = run_shards(&scratch, &project.build, 2, &[]);
    assert_eq!(scratch.lines("log"), each_once(10));
    merged(&Vec::from_iter(&shards)).exits(0).says("Passed: 10");
}

#[test]
fn the_summary_of_a_green_run_with_local_shards_is_green() {
    let declarations =
        format!("hip_test_add(t COMMAND \"{}\" SHARDS 2)\nhip_test_add(plain COMMAND true SHARDS 2)", *CASES);
    let project = Project::new("NONE", &declarations);
    project.configure(&[]).exits(0);
    run(&mut hth_run(&project.build)).exits(0);
    merged(&[&project.build]).exits(0).says("Passed: 21");
    run(hth_run(&project.build).env("BROKEN_FROM", "19")).exits(1);
    run(hth_run(&project.build).arg("--failed")).exits(0);
    merged(&[&project.build]).exits(0).says("Total Tests: 1\n");
}

#[test]
fn a_baseline_that_lacks_a_shard_says_so() {
    let scratch = Scratch::new();
    let (half, whole) = (exec(&scratch, "half", &["--shard=1/2"], &[]), exec(&scratch, "whole", &[], &[]));
    let ran = run(hth().arg("summary").arg(whole).arg("--baseline").arg(half));
    ran.exits(0).says("the baseline is incomplete: t: shard 2/2 is missing");
}

#[test]
fn a_shard_that_is_killed_in_its_clean_up_is_not_green() {
    let scratch = Scratch::new();
    let tree = scratch.tree(
        "tree",
        r#"add_test(t true)
           add_test(check sh -c [[sleep 0.2; kill -KILL $(cut -d' ' -f4 /proc/$PPID/stat); sleep 300]])
           set_tests_properties(t PROPERTIES FIXTURES_REQUIRED F)
           set_tests_properties(check PROPERTIES FIXTURES_CLEANUP F)"#,
    );
    assert_eq!(hth_run(&tree).arg("--shard=1/1").output().unwrap().status.code(), None);
    merged(&[&tree]).exits(3).says("the run was killed");
}

#[test]
fn depends_holds_through_a_fixture() {
    let scratch = Scratch::new();
    let tree = scratch.tree(
        "tree",
        "foreach(name generate early late user reader a b c d)\nadd_test(${name} true)\nendforeach()
         set_tests_properties(early PROPERTIES FIXTURES_SETUP F DEPENDS generate)
         set_tests_properties(user PROPERTIES FIXTURES_REQUIRED F)
         set_tests_properties(reader PROPERTIES DEPENDS early)
         set_tests_properties(late PROPERTIES FIXTURES_SETUP G)
         set_tests_properties(a b c d PROPERTIES FIXTURES_REQUIRED G)
         add_test(tidy true)
         set_tests_properties(tidy PROPERTIES FIXTURES_CLEANUP \"F;G\")",
    );
    let shards = run_shards(&scratch, &tree, 5, &[]);
    let mut held: Vec<_> =
        shards.iter().map(|shard| verdicts(shard).join(" ").replace(": passed", "")).collect();
    held.sort();
    assert_eq!(
        held,
        ["a late tidy", "b late tidy", "c late tidy", "d late tidy", "early generate reader tidy user"]
    );
}

#[test]
fn a_shard_of_another_build_or_manner_is_foreign_even_if_no_entry_is_split() {
    let scratch = Scratch::new();
    let program = scratch.path("tree/program");
    let tree = scratch.tree("tree", &format!("add_test(a \"{0}\")\nadd_test(b \"{0}\")", program.display()));
    let is_built_as = |source| run(Command::new("cp").arg(source).arg(&program)).exits(0).status;
    is_built_as("/bin/true");
    let first = run_shards(&scratch, &tree, 2, &[]).remove(0);
    let with_second = |options: &[&str]| {
        let second = scratch.path("second");
        run(hth_run(&tree).args(["--shard=2/2", "--results"]).arg(&second).args(options)).exits(0);
        merged(&[&first, &second])
    };
    with_second(&[]).exits(0);
    for option in ["--repeat=2", "--launcher=env"] {
        with_second(&[option]).exits(3).says("shard 2/2 is foreign: it had another --repeat, --launcher");
    }
    is_built_as("/bin/echo");
    with_second(&[]).exits(3).says("shard 2/2 is foreign: it tested another build");
}

#[test]
fn an_entry_that_ctest_cannot_start_is_reported_once() {
    let scratch = Scratch::new();
    let tree =
        scratch.tree("tree", "add_test(t @CASES@)\nset_tests_properties(t PROPERTIES REQUIRED_FILES absent)");
    let shards = ["1/2", "2/2"].map(|shard| {
        run(hth_run(&tree).args(["--shard", shard, "--results"]).arg(scratch.path(shard))).exits(3);
        scratch.path(shard)
    });
    merged(&Vec::from_iter(&shards)).exits(3).says("Total Tests: 1\n");
}

#[test]
fn a_fixture_runs_in_some_shard_though_its_user_is_disabled() {
    let scratch = Scratch::new();
    let tree = scratch.tree(
        "tree",
        "foreach(name up down off other)\nadd_test(${name} true)\nendforeach()
         set_tests_properties(up PROPERTIES FIXTURES_SETUP F)
         set_tests_properties(down PROPERTIES FIXTURES_CLEANUP F)
         set_tests_properties(off PROPERTIES FIXTURES_REQUIRED F DISABLED ON)",
    );
    let shards = ["1/3", "2/3", "3/3"].map(|shard| {
        run(hth_run(&tree).args(["--shard", shard, "--results"]).arg(scratch.path(shard)));
        verdicts(&scratch.path(shard)).join(", ")
    });
    assert_eq!(shards, ["down: passed, up: passed", "off: disabled", "other: passed"]);
}

#[test]
fn a_program_that_a_fixture_makes_is_no_other_build() {
    let project = Project::new(
        "NONE",
        "hip_test_add(make COMMAND cp /bin/true app PROPERTIES FIXTURES_SETUP F)
         foreach(name a b)
           hip_test_add(${name} COMMAND ${CMAKE_BINARY_DIR}/app FRAMEWORK command PROPERTIES FIXTURES_REQUIRED F)
         endforeach()",
    );
    project.configure(&[]).exits(0);
    merged(&Vec::from_iter(&run_shards(&Scratch::new(), &project.build, 2, &[]))).exits(0);
}
