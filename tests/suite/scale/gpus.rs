use super::*;

const GFX90A: u32 = 90010;
const GFX942: u32 = 90402;

/// Notes the variables that a test would choose its device by. With `alone`, fails if another test
/// has the same GPU.
const SCRIPT: &str = r#"
echo "$1 rocr=$ROCR_VISIBLE_DEVICES hip=$HIP_VISIBLE_DEVICES cuda=$CUDA_VISIBLE_DEVICES $CTEST_RESOURCE_GROUP_0_GPUS" >>"$LOG"
case $1 in
  alone) mkdir "$LOG-$ROCR_VISIBLE_DEVICES" && sleep 0.1 && rmdir "$LOG-$ROCR_VISIBLE_DEVICES" ;;
  together) while [ "$(wc -l <"$LOG")" -lt 4 ]; do sleep 0.05; done ;;
esac"#;

fn project(declarations: &str) -> Project {
    let macros = "macro(probe name how)\nhip_test_add(${name} COMMAND sh ${CMAKE_SOURCE_DIR}/probe.sh ${how} \
                  FRAMEWORK command TIMEOUT 30 ${ARGN})\nendmacro()";
    let project = Project::new("NONE", &format!("{macros}\n{declarations}"));
    project.write("probe.sh", SCRIPT);
    project
}

fn on_machine<'a>(command: &'a mut Command, scratch: &Scratch, gpus: &[u32]) -> &'a mut Command {
    let _ = fs::remove_file(scratch.path("log"));
    command.env("HTH_KFD_TOPOLOGY", scratch.topology(gpus)).env("LOG", scratch.path("log"))
}

#[test]
fn every_door_keeps_entries_apart_and_within_the_inherited_mask() {
    for cmake in ["cmake-oldest", "cmake-newest"] {
        let scratch = Scratch::new();
        let project =
            project("foreach(n RANGE 5)\nprobe(t${n} alone GPUS 1)\nendforeach()").using(cmake, "Ninja");
        project.configure(&[]).exits(0);
        for mut door in [project.ctest_command(), project.build_command("check"), hth_run(&project.build)] {
            on_machine(&mut door, &scratch, &[GFX942; 8]).env("ROCR_VISIBLE_DEVICES", "2,5");
            run(door.env("CTEST_PARALLEL_LEVEL", "8")).exits(0).says("Passed: 6");
            let mut seen = scratch.lines("log");
            seen.dedup();
            assert_eq!(seen, [2, 5].map(|gpu| format!("alone rocr={gpu} hip=0 cuda=0 id:0,slots:1")));
        }
        let gpu = summary(&project.build)["entries"][0]["gpus"][0].as_str().unwrap().to_owned();
        assert!(gpu.ends_with(" gpu 2") || gpu.ends_with(" gpu 5"), "{gpu}");
    }
}

#[test]
fn entries_share_a_gpu_by_their_shares() {
    let scratch = Scratch::new();
    let project = project(
        "foreach(n RANGE 3)\nprobe(t${n} together GPUS 0.25)\nendforeach()\nprobe(whole once GPUS 1)",
    );
    project.configure(&[]).exits(0);
    run(on_machine(project.ctest_command().args(["-j8", "-R", "^t"]), &scratch, &[GFX942])).exits(0);
    assert_eq!(scratch.lines("log"), ["together rocr=0 hip=0 cuda=0 id:0,slots:25"; 4]);
    run(on_machine(project.ctest_command().args(["-R", "whole"]), &scratch, &[GFX942])).exits(0);
    assert_eq!(scratch.lines("log"), ["once rocr=0 hip=0 cuda=0 id:0,slots:100"]);
}

#[test]
fn an_entry_that_needs_more_gpus_than_exist_is_blocked() {
    let scratch = Scratch::new();
    let project = project("probe(pair once GPUS 2)\nprobe(many once GPUS 4)\nprobe(host once GPUS 0)");
    project.configure(&[]).exits(0);
    let ran = run(on_machine(&mut hth_run(&project.build), &scratch, &[]));
    ran.exits(3).says("needs 2 GPUs, and 0 are visible").says("Blocked: 2");
    for mut door in [hth_run(&project.build), project.ctest_command()] {
        let ran = run(on_machine(&mut door, &scratch, &[GFX942; 3]));
        assert_ne!(ran.says("needs 4 GPUs, and 3 are visible").status, 0);
        assert_eq!(verdicts(&project.build), ["host: passed", "many: blocked", "pair: passed"]);
        assert_eq!(scratch.lines("log")[1], "once rocr=0,1 hip=0,1 cuda=0,1 id:0,slots:1");
    }
}

#[test]
fn derived_and_installed_entries_keep_the_request() {
    let scratch = Scratch::new();
    let declared = format!("hip_test_add(t COMMAND \"{}\" GPUS 1 SHARDS 2 CATEGORIES tiers.yaml)", *CASES);
    let project =
        project(&format!("{declared}\nprobe(many once GPUS 4)\nhip_test_install(DESTINATION tests)"));
    project.write("tiers.yaml", "test_categories:\n  quick:\n    test_patterns: ['*']\n");
    project.configure(&[&format!("-DCMAKE_INSTALL_PREFIX={}", scratch.path("prefix").display())]).exits(0);
    project.build("install").exits(0);
    for tree in [project.build.clone(), scratch.path("prefix/tests")] {
        run(on_machine(project.ctest_command().current_dir(&tree), &scratch, &[GFX942; 2]))
            .says("Passed: 20");
        let entries = summary(&tree)["entries"].as_array().unwrap().clone();
        let gpus: Vec<_> = entries.iter().map(|entry| entry["gpus"].as_array().unwrap().len()).collect();
        assert_eq!((gpus, count(&tree, "blocked")), (vec![0, 1, 1], 1));
    }
}

#[test]
fn bad_requests_are_configure_errors() {
    project("probe(t once GPUS 1.5)").configure(&[]).exits(1).says("GPUS is 1.5");
    project("probe(t once GPUS 1 PROPERTIES RESOURCE_GROUPS gpus:1)")
        .configure(&[])
        .exits(1)
        .says("GPUS sets");
}

#[test]
fn a_foreign_tree_gets_the_resource_file_that_it_expects() {
    let scratch = Scratch::new();
    let tree = scratch.tree(
        "tree",
        r#"add_test(t sh -c [[echo $CTEST_RESOURCE_GROUP_0_GFX90A >"$LOG"]])
           set_tests_properties(t PROPERTIES RESOURCE_GROUPS 1,gfx90a:1)"#,
    );
    run(on_machine(&mut hth_run(&tree), &scratch, &[GFX942, GFX90A])).exits(0);
    assert_eq!(scratch.lines("log"), ["id:1,slots:1"]);
    let ran = run(on_machine(&mut hth_run(&tree), &scratch, &[GFX942, GFX942]));
    ran.exits(3).says("Blocked: 1").says("Insufficient resources");
    run(on_machine(hth_run(&tree).env("ROCR_VISIBLE_DEVICES", ""), &scratch, &[GFX90A])).exits(3);
}

fn exec_probe(scratch: &Scratch, variables: &[(&str, &str)], id: Option<&str>) -> Command {
    let mut command = hth();
    command.args(["exec", "--gpus=1", "--", "sh"]).arg(scratch.write("probe.sh", SCRIPT)).arg("once");
    if let Some(id) = id {
        command.envs([("CTEST_RESOURCE_GROUP_COUNT", "1"), ("CTEST_RESOURCE_GROUP_0", "gpus")]);
        command.env("CTEST_RESOURCE_GROUP_0_GPUS", format!("id:{id},slots:1"));
    }
    command.envs(variables.iter().copied());
    command
}

#[test]
fn nvidia_gpus_are_masked_within_cudas_own_variable() {
    let scratch = Scratch::new();
    let lister = scratch.write(
        "bin/nvidia-smi",
        "#!/bin/sh\nfor n in 0 1 2; do echo \"GPU $n: H100 (UUID: GPU-$n$n)\"; done",
    );
    run(Command::new("chmod").arg("+x").arg(lister)).exits(0);
    let path = format!("{}:{}", scratch.path("bin").display(), std::env::var("PATH").unwrap());
    let variables = [("PATH", &*path), ("CUDA_VISIBLE_DEVICES", "2,GPU-00")];
    run(hth().arg("gpus").envs(variables)).exits(0).says("0: H100 (GPU 22)\n1: H100 (GPU 00)\n");
    run(on_machine(&mut exec_probe(&scratch, &variables, Some("1")), &scratch, &[])).exits(0);
    assert_eq!(scratch.lines("log"), ["once rocr= hip= cuda=GPU-00 id:0,slots:1"]);
}

#[test]
fn an_allocation_outside_the_mask_runs_nothing() {
    let scratch = Scratch::new();
    for id in ["2", "first"] {
        let mut command = exec_probe(&scratch, &[("ROCR_VISIBLE_DEVICES", "2,5")], Some(id));
        run(on_machine(&mut command, &scratch, &[GFX942; 8])).exits(3).says("not the index of a GPU within");
        assert!(scratch.lines("log").is_empty());
    }
}

#[test]
fn slurms_repeated_mask_still_shows_hip_its_gpu() {
    let scratch = Scratch::new();
    let mut command =
        exec_probe(&scratch, &[("ROCR_VISIBLE_DEVICES", "1"), ("CUDA_VISIBLE_DEVICES", "1")], None);
    run(on_machine(&mut command, &scratch, &[GFX942; 2])).exits(0);
    assert_eq!(scratch.lines("log"), ["once rocr=1 hip=0 cuda=0 "]);
}

#[test]
fn doctor_finds_the_gpus_that_tests_would_get() {
    let scratch = Scratch::new();
    let lister = scratch.write("bin/nvidia-smi", "#!/bin/sh\necho 'GPU 0: NVIDIA H100 (UUID: GPU-aa11)'\n");
    fs::set_permissions(lister, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let mut doctor = hth();
    doctor.args(["doctor", "--rocm-path=none"]).env_clear().env("PATH", scratch.path("bin"));
    doctor.env("HTH_KFD_TOPOLOGY", scratch.topology(&[]));
    run(&mut doctor).says("ok       NVIDIA GPU: NVIDIA H100\n").omits("hides every GPU");
    run(doctor.env("CUDA_VISIBLE_DEVICES", "1")).says("PROBLEM  a device mask hides every GPU");
    scratch.topology(&[90402; 2]);
    run(&mut doctor).says("ok       AMD GPU: gfx942\n").omits("NVIDIA").omits("hides every GPU");
}

#[test]
fn merged_shards_count_a_blocked_entry_once() {
    let declarations = format!(
        "hip_test_add(many COMMAND \"{0}\" GPUS 64)\nhip_test_add(split COMMAND \"{0}\" GPUS 64 SHARDS 2)",
        *CASES
    );
    let project = Project::new("NONE", &declarations);
    project.configure(&[]).exits(0);
    let in_tree = |words: &str| run(hth().args(words.split(' ')).current_dir(&project.build));
    for shard in 1..=3 {
        in_tree(&format!("run --shard={shard}/3 --results={shard}")).exits(3).says("Blocked: 3");
    }
    in_tree("summary 1 2 3").exits(3).says("Blocked: 3");
}

#[test]
fn an_entrys_own_mask_always_leaves_it_a_gpu() {
    let scratch = Scratch::new();
    let project = project(
        "probe(fits fits GPUS 1 ENVIRONMENT HIP_VISIBLE_DEVICES=0)
         probe(beyond beyond GPUS 1 ENVIRONMENT HIP_VISIBLE_DEVICES=1)
         hip_test_add(skips COMMAND echo HIP_SKIP_THIS_TEST GPUS 1 PROPERTIES ENVIRONMENT HIP_VISIBLE_DEVICES=0)",
    );
    project.configure(&[]).exits(0);
    let mut command = hth_run(&project.build);
    run(on_machine(command.arg("-j1").env("ROCR_VISIBLE_DEVICES", "2,5"), &scratch, &[GFX942; 8])).exits(0);
    assert_eq!(
        scratch.lines("log"),
        ["beyond rocr=2,5 hip=1 cuda= id:0,slots:1", "fits rocr=2 hip=0 cuda=0 id:0,slots:1"]
    );
    assert!(summary(&project.build)["entries"][0]["gpus"][0].as_str().unwrap().ends_with(" gpu 5"));
}

#[test]
fn trees_in_one_run_agree_on_what_a_whole_gpu_is() {
    let scratch = Scratch::new();
    let whole = project("probe(whole alone GPUS 1)\nprobe(another alone GPUS 1)");
    let shared = project("probe(half alone GPUS 0.5)");
    let trees = [&whole, &shared].map(|project| {
        project.configure(&[]).exits(0);
        format!("subdirs(\"{}\")\n", project.build.display())
    });
    for order in [trees.concat(), trees[1].clone() + &trees[0]] {
        let mut command = hth_run(&scratch.tree("both", &order));
        run(on_machine(command.args(["-j4", "--keep-going"]), &scratch, &[GFX942]))
            .exits(0)
            .says("Passed: 3");
    }
}
