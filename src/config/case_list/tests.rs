use proptest::prelude::*;

use super::*;

const JSON: &str = r#"#define COMMON
{
  "Info": [__DATE__, "Unit_Info"],
  "DisabledTests": [
  #if defined COMMON
    "=== a comment (with a bracket ===",
    "Unit_Copy - float", "Unit_Graph_*", "Unit_Atomic(Add|Sub)",
  #endif
  #if defined gfx908 || defined(gfx94X)
    "Unit_Mi300",
  #elif defined hip-7.2.0 && !defined gfx1100
    "Unit_New",
  #else
    "Unit_Other",
  #endif
  ]
}"#;

fn parse(text: &str, arch: &str) -> Result<CaseList, String> {
    let mut list = CaseList::default();
    let platform = Platform { variant: Some("hip-7.2.0"), archs: &[arch.parse().unwrap()] };
    list.add(Path::new("list"), text, &platform).map_err(|(line, error)| format!("{line}: {error}"))?;
    Ok(list)
}

fn listed(text: &str, arch: &str, names: &str) -> String {
    let list = parse(text, arch).unwrap();
    names.split(',').filter(|name| list.find(name).is_some()).collect::<Vec<_>>().join(",")
}

#[test]
fn items_match_whole_names() {
    let names =
        "Unit_Info,Unit_Copy - float,Unit_Copy - float4,Unit_Graph_Launch,Unit_AtomicSub,Unit_AtomicOr";
    assert_eq!(listed(JSON, "gfx90a", names), "Unit_Copy - float,Unit_Graph_Launch,Unit_AtomicSub");
    assert_eq!(parse(JSON, "gfx90a").unwrap().find("Unit_Graph_Launch"), Some("list:7"));
}

#[test]
fn conditions_pick_one_branch() {
    for text in
        [JSON.to_owned(), JSON.replace('\n', "\r\n\r\n"), JSON.replace('\n', "\r"), format!("// why\n{JSON}")]
    {
        for (arch, name) in
            [("gfx942:xnack+", "Unit_Mi300"), ("gfx90a", "Unit_New"), ("gfx1100", "Unit_Other")]
        {
            assert_eq!(listed(&text, arch, "Unit_Mi300,Unit_New,Unit_Other"), name);
        }
    }
}

#[test]
fn plain_lines_are_literal_but_for_a_star() {
    let text = "# if only it passed\nA.f(int) \nB.*\n#ifdef gfx11\nC.x\n#endif";
    assert_eq!(listed(text, "gfx90a", "A.f(int),A.fint,B.y,Bxy,C.x"), "A.f(int),B.y");
}

#[test]
fn a_plain_name_may_start_with_a_brace() {
    assert_eq!(
        listed("{1} is one\nA.b\n{} is empty", "gfx90a", "{1} is one,A.b,{} is empty,C"),
        "{1} is one,A.b,{} is empty"
    );
}

#[test]
fn a_broken_list_names_its_line() {
    for (text, start) in [
        ("a\n#if defined X\nb", "2: this #if is never closed"),
        ("a\n#endif", "2: #endif has no #if"),
        ("#if gfx90a\n#endif", "1: cannot read `gfx90a`"),
        ("{\"DisabledTests\": [\n\"a\n]}", "2: this string is not closed"),
        ("{\"DisabledTests\": [\n\"a\"", "2: the list is not closed"),
        ("{\"Disabled\": [\"a\"]}", "1: no list of cases"),
    ] {
        let error = parse(text, "gfx90a").err().unwrap();
        assert!(error.starts_with(start), "{error}");
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_name_can_be_listed(name in "[!-~é]([ -~é]{0,20}[!-~é])?") {
        let text = serde_json::json!({"DisabledTests": [name]}).to_string();
        prop_assert!(parse(&text, "gfx90a").unwrap().find(&name).is_some());
    }

    #[test]
    fn garbage_is_read_or_refused_with_a_line(text in r#"([{\[\]"\\é*?(/ \n]|#if |#else|#endif|defined|!|"DisabledTests")*"#) {
        if let Err(error) = parse(&text, "gfx90a").map(|list| list.find("é").is_some()) {
            prop_assert!(error.starts_with(|c: char| c.is_ascii_digit()));
        }
    }
}
