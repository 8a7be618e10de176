//! Components, scopes and engines, on a tree with hipDNN's names.

use std::fs;

use super::{command, configured, foreign, hth_run};
use crate::support::{Project, hth, repository, run, verdicts};

fn superbuild() -> Project {
    let mut project = Project::new("NONE", "");
    project.source = repository().join("tests/existing/superbuild");
    configured(project)
}

#[test]
fn targets_are_printed_as_hipdnns_script_prints_them() {
    let project = superbuild();
    let targets = |arguments: &[&str]| run(command("targets", &project.build).args(arguments));
    assert_eq!(
        targets(&[]).exits(0).stdout,
        "hipdnn:hipdnn-unit-check\n\
         hipdnn:hipdnn-integration-check\n\
         miopen:miopen-provider-unit-check\n\
         miopen:miopen-provider-external-integration-check\n\
         miopen:command:/bin/echo --test-article 'my plugin.so' --test-engine MIOPEN_ENGINE\n\
         miopen:command:/bin/echo --test-engine MIOPEN_ENGINE:2\n\
         hip-kernel:dnn-providers/hip-kernel-provider/src/unit-check\n"
    );
    let unit = targets(&["--component", "miopen", "--scope", "unit"]);
    assert_eq!(unit.exits(0).stdout, "miopen:miopen-provider-unit-check\n");
    targets(&["--component", "hipdnn", "--scope", "external-integration"]).exits(3).says("no component has");
    targets(&["--component", "mopen"]).exits(2).says("components: hip-kernel, hipdnn, miopen");
}

#[test]
fn a_run_stops_after_a_red_component_unless_it_keeps_going() {
    let project = superbuild();
    let ran = hth_run(&project, &["--scope", "unit", "--keep-going"]);
    ran.exits(1).says("hipdnn: PASS\n").says("hip-kernel: PASS\n");
    let log = ran.stdout.lines().find_map(|line| line.strip_prefix("miopen: FAIL (see ")?.strip_suffix(')'));
    let log = fs::read_to_string(log.unwrap()).unwrap();
    assert!(log.contains("the plugin is broken") && !log.contains("hipdnn_backend_tests ..."), "{log}");

    let ran = hth_run(&project, &["--scope", "unit"]);
    ran.exits(1).says("hipdnn: PASS\n").says("hip-kernel: NOT RUN");
    assert_eq!(verdicts(&project.build), ["hipdnn_backend_tests: passed", "miopen_plugin_tests: failed"]);
}

#[test]
fn selects_by_component_scope_engine_label_and_name() {
    let project = superbuild();
    let quick = "miopen-provider-external-integration_quick_suite";
    let full = "miopen-provider-external-integration_full_suite";
    let selections: [(&[&str], &[&str]); 5] = [
        (&["--component", "hipdnn", "--scope", "integration"], &["hipdnn_public_backend_tests"]),
        (&["--component", "hip-kernel-provider", "--scope", "all"], &["hip_kernel_provider_tests"]),
        (&["--engine", "MIOPEN_ENGINE"], &[full, quick]),
        (&["-L", "^integration", "-L", "ENGINE", "-E", "full"], &[quick]),
        (&["-R", "backend", "--exclude-label", "unit"], &["hipdnn_public_backend_tests"]),
    ];
    for (arguments, names) in selections {
        hth_run(&project, arguments).exits(0);
        let passed: Vec<_> = names.iter().map(|name| format!("{name}: passed")).collect();
        assert_eq!(verdicts(&project.build), passed, "{arguments:?}");
    }
    hth_run(&project, &["--engine", "MIOPEN_ENGINE:2"])
        .exits(1)
        .says("no case passed on the engine MIOPEN_ENGINE:2");
}

#[test]
fn bad_selections_and_trees_say_what_exists() {
    let project = superbuild();
    hth_run(&project, &["--component", "hipdnn"]).exits(0);
    let ran = hth_run(&project, &["-L", "unit", "-L", "ENGINE"]);
    ran.exits(3).says("-L unit selects 3 of 7 entries").says("labels: MIOPEN_ENGINE, ");
    run(hth().arg("summary").arg(&project.build)).exits(3);
    hth_run(&project, &["--engine", "MIOPEN"]).exits(3).says("engines: MIOPEN_ENGINE, MIOPEN_ENGINE:2");
    hth_run(&project, &["--component", "hipblaslt"]).exits(2).says("no component hipblaslt").says("miopen");
    hth_run(&project, &["-R", "("]).exits(2);

    let parent = project.build.parent().unwrap();
    run(&mut command("run", parent)).exits(2).says("is not a configured").says("my build");
    run(&mut command("run", &parent.join("typo"))).exits(2).says("does not exist").says("my build");
    assert!(!parent.join("hth").exists() && !parent.join("typo").exists());
    hth_run(&configured(foreign("NONE", "")), &[]).exits(3).says("no tests in");
    let broken = foreign("NONE", "message(FATAL_ERROR no)");
    broken.configure(&[]).exits(1);
    hth_run(&broken, &[]).exits(2).says("failed to configure");
}

#[test]
fn a_profile_names_another_projects_components() {
    let project = superbuild();
    let profile = project.build.join("profile.yaml");
    let targets = || run(command("targets", &project.build).arg("--profile").arg(&profile));
    fs::write(
        &profile,
        "\u{feff}components:\r\n  core:\r\n    prefix: hipdnn\r\n\r\nscopes:\r\n  unit: [unit_test]\r\n",
    )
    .unwrap();
    assert_eq!(targets().exits(0).stdout, "core:hipdnn-unit-check\ncore:hipdnn-integration-check\n");
    fs::write(&profile, "components:\n  core:\n    prefx: hipdnn\n").unwrap();
    targets().exits(2).says("profile.yaml is not a profile").says("line 3").says("prefx");
}

#[test]
fn declared_components_and_engines_are_selected_too() {
    let project = configured(Project::new(
        "NONE",
        "hip_test_add(unit COMMAND true COMPONENT miopen-provider SCOPE unit)
         hip_test_add(outer COMMAND /bin/echo x COMPONENT miopen-provider SCOPE external-integration ENGINE A)
         hip_test_add(other COMMAND false COMPONENT other SCOPE unit ENGINE AB)
         add_test(NAME plain COMMAND true)",
    ));
    hth_run(&project, &["--engine", "A"]).exits(0).says("miopen-provider: PASS");
    assert_eq!(verdicts(&project.build), ["outer: passed"]);
    hth_run(&project, &["--component", "miopen", "--scope", "unit"]).exits(0);
    assert_eq!(verdicts(&project.build), ["unit: passed"]);
    let ran = hth_run(&project, &["--keep-going"]);
    assert_eq!(
        ran.exits(1).says("other: FAIL").says("p: PASS").stdout.matches("Detailed Test Summary").count(),
        1
    );
    let targets = run(command("targets", &project.build).args(["--scope", "external-integration"]));
    assert_eq!(
        targets.exits(0).stdout,
        "miopen-provider:miopen-provider-external-integration-check\nmiopen-provider:command:/bin/echo x\n"
    );
}
