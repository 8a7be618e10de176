//! `hth summary` and `hth run --failed` after plain `ctest`, whose failures a shim may never see.

use super::*;
use crate::support::verdicts;

const DECLARATIONS: &str = r#"
hip_test_add(passes COMMAND true)
add_test(NAME fickle COMMAND sh -c "test -z \"$BREAK\"")
set_tests_properties(fickle PROPERTIES FIXTURES_SETUP served)
hip_test_add(unserved COMMAND true PROPERTIES FIXTURES_REQUIRED served)
"#;

#[test]
fn what_ctest_alone_saw_fail_is_red_and_runs_again() {
    for cmake in ["cmake-oldest", "cmake-newest"] {
        let project = configured(Project::new("NONE", DECLARATIONS).using(cmake, "Ninja"));
        let failing = |selection| run(project.ctest_command().args(["-R", selection]).env("BREAK", "1"));
        failing(".").exits(8).says("Failed: 2");
        assert_eq!(verdicts(&project.build), ["fickle: failed", "passes: passed", "unserved: failed"]);

        project.ctest(&["-R", "fickle|passes"]).exits(0);
        assert_eq!(verdicts(&project.build), ["passes: passed"]);

        failing("fickle").exits(8);
        hth_run(&project, &["--failed", "--no-build"]).exits(0);
        assert_eq!(verdicts(&project.build), ["fickle: passed", "unserved: passed"]);
    }
}
