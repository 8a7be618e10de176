use pulldown_cmark::{Event, Options, Parser};

use super::*;

fn failing_at(name: &str, line: u32, output: &str) -> CaseResult {
    let place = Evidence { file: Some("a.cc".into()), line: Some(line), ..Evidence::saying("wrong") };
    let evidence = Evidence { output: output.into(), ..place };
    CaseResult { evidence: Some(Box::new(evidence)), ..case(name, Verdict::Failed, 0.0) }
}

#[test]
fn shows_counts_and_failures_with_users_text_only_as_code() {
    let page = Results::of_every_kind().report("markdown");
    insta::assert_snapshot!(page.exits(1).stdout);
    let events: Vec<_> = Parser::new_ext(&page.stdout, Options::all()).collect();
    assert!(!events.iter().any(|event| matches!(event, Event::Html(_) | Event::InlineHtml(_))));
    let whole = |event: &&Event| matches!(event, Event::Code(code) if **code == *HOSTILE);
    // A cell of the table, then the case and its entry among the failures and among the slowest.
    assert_eq!(events.iter().filter(whole).count(), 5);
}

#[test]
fn fits_a_job_summary_however_much_fails() {
    let (results, output) = (Results::new(), "x".repeat(50_000));
    let output = |line| if line < 100 { &*output } else { "" };
    results
        .entry(named("all"), (0..3000).map(|line| failing_at(&format!("{line:é>1000}"), line, output(line))));
    let page = results.report("markdown");
    assert!(page.says("and 2870 more").stdout.len() < 1 << 20);
}

#[test]
fn annotations_point_at_the_line_in_the_checkout() {
    let results = Results::of_every_kind();
    results.file("src/gemm.cc", "");
    let mut command = hth();
    command.arg("summary").arg(results.path()).arg("--format=annotations");
    let ran = run(command.env("GITHUB_WORKSPACE", results.path()));
    let first = ran.exits(1).stdout.lines().next().unwrap();
    let (properties, message) = first.strip_prefix("::error ").unwrap().split_once("::").unwrap();
    assert!(properties.starts_with("file=src/gemm.cc,line=12,title=failed%3A </script>"), "{properties}");
    assert_eq!(properties.matches(',').count(), 2);
    assert_eq!(message, format!("{}%0A::error::second line", HOSTILE.replace('%', "%25")));
}

#[test]
fn annotations_share_a_line_and_say_what_did_not_fit() {
    let results = Results::new();
    results.entry(named("typed"), (0..36).map(|index| failing_at(&format!("case{index}"), index / 3, "")));
    let ran = results.report("annotations");
    assert_eq!(ran.stdout.matches("::error ").count(), 10);
    ran.says("line=1,title=failed%3A case3 [typed] and 2 more::wrong").says("::notice::2 more places");
}
