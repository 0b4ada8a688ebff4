use std::path::Path;

use proptest::prelude::*;

use super::read;
use crate::Reading;

/// The second tool is on line 3, and its signature on line 6.
const FILE: &str = r#"{"schemaVersion": 1, "tools": [
{"name": "good", "title": "Good", "description": "d", "inputSchema": {"type": "object"}},
{"name": "t", "title": "T", "description": "D", "inputSchema": {"type": "object", "properties": {"a": {"type": "string"}}, "required": ["a"]}, "annotations": {"readOnlyHint": true}}
], "signatures": {
"good": {"function": "good"}, "orphan": 5,
"t": {"function": "kit.f", "input": {"order": ["a"], "nameValue": []}}
}}"#;

fn reading(text: &str) -> Reading {
    read(Path::new("lab/tools.json"), text)
}

#[track_caller]
fn check(old: &str, new: &str, line: usize, cause: &str) {
    assert_eq!(FILE.matches(old).count(), 1, "{old}");
    let Reading { declarations, problems, broken, .. } = reading(&FILE.replace(old, new));
    let [problem] = &problems[..] else { panic!("{problems:?}") };
    assert!(problem.cause.contains(cause) && problem.line == Some(line), "{problem}");
    assert!(!broken && declarations.len() == 1 && declarations[0].name == "good");
}

#[test]
fn each_invalid_tool_is_one_problem_with_its_line() {
    check(r#""name": "t", "#, "", 3, "missing field `name`");
    check(r#""title": "T", "#, "", 3, "Tool `t` is invalid: missing field `title`");
    check(r#""D""#, r#""""#, 3, "empty `description`");
    check(r#""T""#, "5", 3, "title: invalid type");
    check(r#""object", "properties""#, r#""array", "properties""#, 3, "not of type `object`");
    check(r#""string""#, r#""text""#, 3, "/properties/a/type");
    check(r#""string""#, r#""string", "pattern": "(""#, 3, "invalid `inputSchema`");
    check(r#""type": "string""#, r#""$ref": "other.json""#, 3, "invalid `inputSchema`");
    check(r#""required": ["a"]"#, r#""required": ["b"]"#, 3, "requires `b`");
    check("true", r#""yes""#, 3, "annotations.readOnlyHint");
    check(r#""t": {"#, r#""u": {"#, 3, "no signature");
    check(r#""function": "kit.f", "#, "", 6, "missing field `function`");
    for name in ["f.m()", "1f", "kit..f", "f; exit", "é", ""] {
        check("kit.f", name, 6, "no function name");
    }
    check(r#""kit.f""#, r#""f", "language": "python""#, 6, "no function name");
    check(r#""kit.f""#, r#""f", "language": "perl""#, 6, "unknown variant `perl`");
    check(r#""kit.f""#, r#""f", "timeout": 0"#, 6, "timeout of 0");
    check(r#""kit.f""#, r#""f", "output": {"names": ["x", "x"]}"#, 6, "two outputs");
    check(r#""order": ["a"]"#, r#""order": []"#, 6, "never passes its property `a`");
    check(r#""order": ["a"]"#, r#""order": ["a", "b"]"#, 6, "passes `b`, which is no property");
    check(r#""order": ["a"]"#, r#""order": ["a"], "named": ["a"]"#, 6, "twice");
}

#[test]
fn a_repeated_name_is_a_problem_for_the_later_tool() {
    let first = FILE.lines().nth(1).unwrap();
    let Reading { declarations, problems, .. } =
        reading(&FILE.replace(first, &format!("{first}\n{first}")));
    assert_eq!((declarations.len(), problems[0].line), (2, Some(3)));
}

#[test]
fn a_file_that_does_not_parse_is_broken() {
    for (text, line) in [
        ("", 1),
        ("[]", 1),
        ("{\n\"tools\": [,]\n}", 2),
        ("{\n\n\"tools\": 5}", 3),
        ("{\n", 2),
        (&"[".repeat(9999), 1),
    ] {
        let Reading { problems, broken, .. } = reading(text);
        assert!(broken && problems[0].line == Some(line), "{problems:?}");
    }
}

#[test]
fn what_the_matlab_mcp_server_loads_is_read() {
    for text in ["{}", r#"{"tools": []}"#, r#"{"tools": null, "signatures": null}"#] {
        let Reading { declarations, problems, .. } = reading(text);
        assert!(declarations.is_empty() && problems.is_empty());
    }
    let clean = reading(FILE);
    assert!(clean.problems.is_empty());
    assert_eq!(clean.declarations[0].input_schema.parse()["properties"], serde_json::json!({}));

    let fields = "tools name title description inputSchema type properties required annotations readOnlyHint signatures function input order";
    let shouted = fields.split(' ').fold(FILE.to_owned(), |text, field| {
        text.replace(&format!("\"{field}\""), &format!("\"{}\"", field.to_uppercase()))
    });
    for text in [shouted, FILE.replace('\n', "\r\n")] {
        assert_eq!(reading(&text).declarations, clean.declarations);
    }
}

#[test]
fn a_null_hint_has_its_default() {
    let with =
        |hints: &str| reading(&FILE.replace(r#"{"readOnlyHint": true}"#, hints)).declarations;
    let declarations = with(r#"{"readOnlyHint": null, "destructiveHint": null}"#);
    assert_eq!(declarations.len(), 2);
    assert_eq!(declarations, with("{}"));
}

#[test]
fn a_parameter_keeps_its_case_even_if_named_like_a_field() {
    let declarations = reading(&FILE.replace(r#""a""#, r#""Type""#)).declarations;
    assert_eq!(declarations[1].signature.positional, ["Type"]);
}

proptest! {
    #![proptest_config(functray_testing::seeded())]

    #[test]
    fn no_edit_makes_the_reader_panic_or_fall_silent(edits in prop::collection::vec((0..FILE.len(), 0..12usize, r#"(null|[\[\]{}",:0-9é\n]|"a"|-1e999){0,3}"#), 1..4)) {
        let mut text = FILE.to_owned();
        for (at, length, insert) in edits {
            text.replace_range(text.floor_char_boundary(at)..text.floor_char_boundary(at + length), &insert);
        }
        let Reading { problems, broken, .. } = reading(&text);
        prop_assert!(!broken || !problems.is_empty());
    }
}
