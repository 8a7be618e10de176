//! The page in Chromium. A script appended to it acts as a user, and notes what is shown.

use std::process::Command;

use super::*;

const PROLOGUE: &str = r#"
    const all = (selector) => [...document.querySelectorAll(selector)];
    const texts = (selector) => all(selector).map((it) => it.textContent).join(" | ");
    const click = (selector, text) => all(selector).find((it) => it.textContent.includes(text)).click();
    const type = (text) => Object.assign(all("input")[0], { value: text }).dispatchEvent(new Event("input"));
    const seen = [];
    const note = (value) => seen.push(String(value));"#;

fn browse(results: &Results, page: &str, address: &str, actions: &str) -> Vec<String> {
    let script = format!(
        "<script>{{ {PROLOGUE} try {{ {actions} }} catch (error) {{ note(error); }}
         document.documentElement.textContent = encodeURIComponent(JSON.stringify(seen)); }}</script>"
    );
    let file = results.file("page.html", &(page.to_owned() + &script));
    let mut chromium = Command::new("chromium");
    // It has no sandbox for root, and must look up no host.
    chromium.args(["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]);
    chromium.args(["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server", "--dump-dom"]);
    chromium.arg(format!("--user-data-dir={}", results.path().join("profile").display()));
    let ran = run(chromium.arg(format!("file://{}#{address}", file.display())));
    let notes = ran.exits(0).stdout.rsplit('>').nth(1).unwrap().trim_end_matches("</html");
    serde_json::from_str(&percent_encoding::percent_decode_str(notes).decode_utf8_lossy()).unwrap()
}

#[test]
fn shows_the_hierarchy_the_matrix_and_the_timeline() {
    let results = Results::new();
    for (variant, square, gpu) in
        [("hip-6.4", Verdict::Passed, "n1 gpu 0"), ("hip-7.2", Verdict::Failed, "n1 gpu 1")]
    {
        let identity = Identity {
            variant: Some(variant.into()),
            group: Some("catch/unit".into()),
            ..named(&format!("kernels-{variant}"))
        };
        results.journal(identity, |journal| {
            journal.gpus(vec![gpu.into()]).unwrap();
            journal.case(&case("Saxpy", Verdict::Passed, 2.0)).unwrap();
            journal.case(&CaseResult::because("Square", square, "nine is not eight")).unwrap();
        });
    }
    results.entry(
        Identity { component: Some("miopen".into()), ..named("conv") },
        [case("Fwd", Verdict::Passed, 3.0)],
    );
    let actions = r##"
        note(texts("h1, #counts button")); note(texts("nav .name")); note(texts("th"));
        note(texts("tr.case td:first-child"));
        click("#differ-label", "differ"); note(texts("tr.case .pill")); click("#differ-label", "differ");
        type("NINE eight"); note(texts("tr.case td:first-child")); type("");
        click("#tabs button", "Slowest"); note(texts("tr.case td:first-child"));
        click("#tabs button", "Timeline"); note(all(".track").map((it) => it.previousSibling.firstChild.data + ": " + it.textContent));
        click(".bar", "conv"); note(texts("tr.case td:first-child")); note(location.hash);"##;
    assert_eq!(
        browse(&results, &results.report("html").exits(1).stdout, "", actions),
        [
            "Tests failed | 4 passed | 1 failed",
            "all | catch | unit | kernels | miopen",
            "case | entry | verdict | hip-6.4 | hip-7.2 | time",
            "Square | Fwd | Saxpy",
            "passed | failed",
            "Square",
            "Fwd | Saxpy | Square",
            "n1 gpu 0: kernels,n1 gpu 1: kernels,no GPU assigned: conv",
            "Fwd",
            "#view=cases&in=miopen&in=conv",
        ]
    );
}

#[test]
fn draws_each_round_of_a_repeated_entry_on_its_own_gpu() {
    let results = Results::new();
    results.file(&results.run.path().join("run.json").to_string_lossy(), r#"{"rounds": 2}"#);
    for gpu in ["gpu 0", "gpu 1"] {
        results.journal(named("gemm"), |journal| {
            journal.gpus(vec![gpu.into()]).unwrap();
            journal.case(&case("a", Verdict::Passed, 0.0)).unwrap();
        });
    }
    let actions =
        r#"note(all(".track").map((it) => it.previousSibling.firstChild.data + ": " + it.textContent));"#;
    let seen = browse(&results, &results.report("html").exits(0).stdout, "view=timeline", actions);
    assert_eq!(seen, ["gpu 0: gemm,gpu 1: gemm"]);
}

#[test]
fn keeps_names_and_output_as_text() {
    let results = Results::of_every_kind();
    let actions = r#"note(texts("tr.case td:first-child")); note(texts("pre")); note(all("img, [src], [href]").length);"#;
    let seen = browse(&results, &results.report("html").stdout, "search=onerror", actions);
    assert_eq!((&*seen[0], &*seen[2]), (HOSTILE, "0"));
    assert!(seen[1].ends_with(&format!("| {HOSTILE}\n")), "{seen:?}");
}

#[test]
fn draws_only_a_page_of_a_hundred_thousand_cases() {
    let results = Results::new();
    results
        .entry(named("large"), (0..100_000).map(|index| case(&format!("Case{index}"), Verdict::Passed, 0.0)));
    let actions = r##"
        note(texts("#matches")); note(all("*").length < 2000);
        type("case99999"); note(texts("tr.case td:first-child"));"##;
    let seen = browse(&results, &results.report("html").exits(0).stdout, "", actions);
    assert_eq!(seen, ["100,000 rows", "true", "Case99999"]);
}

#[test]
fn lists_the_changes_since_a_baseline() {
    let [before, now] = baseline::before_and_after();
    let page = baseline::compare(before.path(), now.path(), "html").stdout;
    let seen = browse(&now, &page, "view=changes&search=slowed", r#"note(texts("td"));"#);
    assert_eq!(seen, ["slowed | gemm | Slower | 1.00 s -> 2.00 s"]);
}
