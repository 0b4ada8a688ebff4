use std::{fs, path::Path};

use functray_base::ErrorCode;
use functray_testing::check_generated;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::extension::format::ExtensionFile;

/// Odd layout, other letter case, unknown fields, and a number that a double cannot hold.
const FILE: &str = r#"{"schemaVersion": 1.0,
   "Tools": [
      { "name": "fit", "TITLE": "Fit", "description": "Fits \u00e9", "x-owner": "lab",
        "inputSchema": {"type": "object", "required": ["n", "x"], "properties": {
            "x": {"type": "array", "items": {"type": "number"}},
            "n": {"type": "integer", "default": 9007199254740993, "maximum": 1e30}}}},
      {"name": "ping", "title": "Ping", "description": "Pings", "inputSchema": {"type": "object"}}
   ],
   "signatures": {
      "fit": {"function": "fit", "input": {"order": ["x","n"], "nameValue": []}},
      "ping": {"function": "ping"}
   }
}"#;

fn edited(text: &str, edit: impl FnOnce(&mut ToolForm)) -> functray_base::Result<String> {
    let mut tool = tools(text).unwrap().remove(0);
    edit(&mut tool);
    change_tool(text, 0, &tool)
}

/// The edit makes exactly these replacements, whatever the line ends.
#[track_caller]
fn check(edit: impl Fn(&mut ToolForm), replacements: &[(&str, &str)]) {
    let expected = replacements.iter().fold(FILE.to_owned(), |text, (old, new)| {
        assert_eq!(text.matches(old).count(), 1, "{old}");
        text.replace(old, new)
    });
    for line_end in ["\n", "\r\n"] {
        let result = edited(&FILE.replace('\n', line_end), &edit).unwrap();
        assert_eq!(result, expected.replace('\n', line_end));
    }
}

fn served(file: &Path, text: &str) -> Vec<String> {
    let reading = read(file, text);
    assert_eq!(reading.problems, [], "{text}");
    reading.declarations.into_iter().map(|tool| tool.name).collect()
}

#[test]
fn an_edit_touches_only_its_own_values() {
    check(|_| {}, &[]);
    check(|tool| tool.title = "A \"fit\"\n".into(), &[(r#""Fit""#, r#""A \"fit\"\n""#)]);
    check(
        |tool| tool.name = "line".into(),
        &[(r#""name": "fit""#, r#""name": "line""#), (r#""fit": {"#, r#""line": {"#)],
    );
    check(|tool| tool.parameters.swap(0, 1), &[(r#"["x","n"]"#, r#"["n", "x"]"#)]);
    check(|tool| tool.parameters[1].required = false, &[(r#"["n", "x"]"#, r#"["x"]"#)]);
    check(|tool| tool.parameters[1].default = "2".into(), &[("9007199254740993", "2")]);
}

#[test]
fn parameters_that_swap_names_keep_their_own_schemas() {
    let swap = |tool: &mut ToolForm| {
        (tool.parameters[0].name, tool.parameters[1].name) = ("n".into(), "x".into());
    };
    let expected = [
        (r#""x": {"type": "array""#, r#""n": {"type": "array""#),
        (r#""n": {"type": "integer""#, r#""x": {"type": "integer""#),
        (r#"["x","n"]"#, r#"["n", "x"]"#),
    ];
    check(swap, &expected);
}

#[test]
fn an_edit_that_would_lose_something_is_refused() {
    let refusal = |edit: fn(&mut ToolForm)| edited(FILE, edit).unwrap_err().message;
    assert_eq!(refusal(|tool| tool.name = "ping".into()), "The name `ping` is taken in this file.");
    assert_eq!(
        refusal(|tool| tool.parameters[1].name = "x".into()),
        "Two parameters are named `x`."
    );
    assert!(refusal(|tool| tool.parameters[1].default = "two".into()).contains("must be JSON"));
    for text in ["[]", "{", r#"{"a": 1 "b": 2}"#, &"[".repeat(100_000), r#"{"Tools": {"a": 1}}"#] {
        assert_eq!(add_tool(text).unwrap_err().code, ErrorCode::Invalid);
    }
}

#[test]
fn removing_a_tool_takes_its_signature() {
    let text = remove_tool(FILE, 0).unwrap();
    assert_eq!(served(Path::new("tools.json"), &text), ["ping"]);
    assert!(!text.contains("fit") && text.contains(r#""schemaVersion": 1.0"#), "{text}");
}

#[test]
fn renaming_one_of_two_twins_leaves_both_with_a_signature() {
    let twins = FILE.replace(r#""name": "ping""#, r#""name": "fit""#);
    let text = edited(&twins, |tool| tool.name = "line".into()).unwrap();
    let functions: Vec<_> = tools(&text).unwrap().into_iter().map(|tool| tool.function).collect();
    assert_eq!(functions, ["fit", "fit"]);
}

#[test]
fn functions_of_both_languages_become_valid_tools() {
    let folder = tempfile::tempdir().unwrap();
    let (file, lab) = (folder.path().join("tools.json"), folder.path().join("my lab"));
    fs::create_dir_all(lab.join("+rig")).unwrap();
    let (python, matlab) = (lab.join("stats.py"), lab.join("+rig/span.m"));
    fs::write(&python, "def clip(x: float, *rest, top: int = 3):\n    'Clip a value.'\n").unwrap();
    fs::write(&matlab, "function [low, high] = span(x)\n%SPAN Range of x.\nend\n").unwrap();

    let mut text = String::new();
    for code in [&python, &matlab, &python] {
        text = add_function(&file, &text, code, &functions_in(code).unwrap()[0].name).unwrap();
    }
    let names = served(&file, &text);
    let written: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(written["paths"], json!(["my lab"]));
    let input = json!({ "order": ["x"], "named": ["top"] });
    let clip = json!({ "function": "stats.clip", "language": "python", "input": input });
    assert_eq!(written["signatures"]["clip_2"], clip);
    let span = &written["signatures"][&names[1]];
    assert_eq!(
        (&span["function"], &span["output"]["names"]),
        (&json!("rig.span"), &json!(["low", "high"]))
    );
}

#[test]
fn saving_keeps_the_mark_and_refuses_to_overwrite_what_it_has_not_seen() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("tools.json");
    let before_it_existed = Document::open(&file).unwrap();
    fs::write(&file, "\u{feff}{}\r\n").unwrap();
    assert_eq!(before_it_existed.save().unwrap_err().code, ErrorCode::Conflict);

    let first = Document { text: "{ }\r\n".into(), ..Document::open(&file).unwrap() };
    let saved = first.clone().save().unwrap();
    assert_eq!(fs::read_to_string(&file).unwrap(), "\u{feff}{ }\r\n");
    assert_eq!(first.save().unwrap_err().code, ErrorCode::Conflict);
    saved.save().unwrap();

    fs::write(&file, b"% caf\xe9").unwrap();
    assert!(Document::open(&file).unwrap().save().unwrap_err().message.contains("not in UTF-8"));
}

#[test]
fn the_published_schema_is_current_and_accepts_what_the_form_writes() {
    let settings = schemars::generate::SchemaSettings::draft07();
    let schema = settings.into_generator().into_root_schema_for::<ExtensionFile>().to_value();
    check_generated("docs/extension-file.schema.json", &format!("{schema:#}\n"));
    let written = serde_json::from_str(&add_tool("").unwrap()).unwrap();
    assert!(jsonschema::is_valid(&schema, &written));
    assert!(!jsonschema::is_valid(&schema, &json!({ "tools": [{ "name": "untitled" }] })));
}

proptest! {
    #![proptest_config(functray_testing::seeded())]

    #[test]
    fn the_form_reads_back_what_it_wrote(
        texts in prop::array::uniform4("(?s).{1,8}"),
        flags in any::<[bool; 3]>(),
    ) {
        let [name, description, parameter, default] = texts;
        let text = add_tool(FILE).unwrap();
        let mut tool = ToolForm { name, description, ..tools(&text).unwrap().remove(2) };
        tool.annotations.read_only_hint = flags[0];
        tool.parameters.push(ParameterForm {
            name: parameter.clone(),
            kind: "string".into(),
            default,
            required: flags[1],
            named: flags[2],
            ..ParameterForm::default()
        });
        let mut read_back = tools(&change_tool(&text, 2, &tool).unwrap()).unwrap();
        tool.parameters[0].was = Some(parameter);
        prop_assert_eq!(read_back.pop(), Some(tool));
        prop_assert_eq!(read_back, tools(FILE).unwrap());
    }
}
