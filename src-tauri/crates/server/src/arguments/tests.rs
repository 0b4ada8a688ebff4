use std::path::Path;

use functray_catalog::{Declaration, Source, SourceKind};
use serde_json::json;

use super::*;

/// What the parameter `x` arrives as, with arrays by their class and shape.
fn arriving(language: Language, schema: Json, given: Json) -> String {
    fn spelled(value: &Value) -> String {
        match value {
            Value::Array(array) => format!("{}{:?}", array.class, array.shape),
            Value::List(items) => {
                format!("[{}]", Vec::from_iter(items.iter().map(spelled)).join(","))
            }
            Value::Float(number) => format!("{number:?}"),
            other => other.to_string(),
        }
    }
    let object = |json: Json| serde_json::from_value::<JsonObject>(json).unwrap();
    let declaration = Declaration {
        input_schema: object(json!({"type": "object", "properties": {"x": schema}})).into(),
        signature: Signature { language, positional: vec!["x".into()], ..Signature::default() },
        ..Declaration::default()
    };
    let file = Path::new("f.m");
    let function = Function::new(&Source::new(SourceKind::Functions, file), file, declaration);
    match prepare(&function, object(json!({"x": given}))) {
        Ok(arguments) => spelled(arguments.positional[0].as_ref().unwrap()),
        Err(refusal) => refusal,
    }
}

#[track_caller]
fn check(language: Language, schema: Json, given: Json, expected: &str) {
    assert_eq!(arriving(language, schema, given), expected);
}

fn list(kind: &str) -> Json {
    json!({"type": "array", "items": {"type": kind}})
}

#[test]
fn a_number_takes_its_declared_type_only_where_nothing_is_lost() {
    let check = |schema, given, expected| check(Language::Python, schema, given, expected);
    check(list("number"), json!([1, 2.5, u64::MAX]), "[1.0,2.5,18446744073709551615]");
    check(list("integer"), json!([1, 2.0]), "[1,2]");
    check(list("integer"), json!([1.5]), r#"x/0: 1.5 is not of type "integer"."#);
    check(list("integer"), json!([1e19]), "1e+19 is too large to be passed as an exact integer.");
    check(json!({"anyOf": [list("integer"), list("number")]}), json!([1.5, 2]), "[1.5,2]");

    let record = |kind| json!({"type": "object", "additionalProperties": {"type": kind}});
    check(
        json!({"anyOf": [record("integer"), record("number")]}),
        json!({"a": 1.5}),
        r#"{"a":1.5}"#,
    );
}

#[test]
fn nan_and_infinity_are_numbers_within_bounds() {
    let check = |schema, given, expected| check(Language::Python, schema, given, expected);
    check(list("number"), json!(["NaN", "-Inf"]), "[NaN,-inf]");
    check(list("string"), json!(["NaN"]), r#"["NaN"]"#);
    check(json!({"type": "number", "minimum": 0}), json!("Inf"), "inf");
    check(
        json!({"type": "number", "minimum": 0}),
        json!("NaN"),
        r#"x: "NaN" is not of type "number"."#,
    );
}

#[test]
fn matlab_gets_even_lists_as_arrays() {
    let check = |schema, given, expected| check(Language::Matlab, schema, given, expected);
    check(json!({}), json!([[1], [2]]), "double[2, 1]");
    check(json!({}), json!([[true, false], [1, 2, 3], "a"]), r#"[logical[1, 2],double[1, 3],"a"]"#);
    check(list("number"), json!([]), "double[0, 0]");
    check(list("string"), json!([]), "[]");
}
