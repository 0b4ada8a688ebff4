use std::path::Path;

use functray_catalog::{Declaration, Kind, Kinds, Source, SourceKind};
use serde_json::json;

use super::*;

/// What the parameter `x` arrives as, with arrays by their class and shape.
fn arriving(language: Language, schema: Json, kinds: Kinds, given: Json) -> String {
    fn spelled(value: &Value) -> String {
        match value {
            Value::Array(array) => format!("{}{:?}", array.class, array.shape),
            Value::List(items) => {
                format!("[{}]", Vec::from_iter(items.iter().map(spelled)).join(","))
            }
            Value::Complex(re, im) => format!("{re}+{im}i"),
            Value::Float(number) => format!("{number:?}"),
            other => other.to_string(),
        }
    }
    let object = |json: Json| serde_json::from_value::<JsonObject>(json).unwrap();
    let declaration = Declaration {
        input_schema: object(json!({"type": "object", "properties": {"x": schema}})).into(),
        kinds: vec![("x".into(), kinds)],
        signature: Signature { language, positional: vec!["x".into()], ..Signature::default() },
        ..Declaration::default()
    };
    let file = Path::new("f.m");
    let function = Function::new(&Source::new(SourceKind::Functions, file), file, declaration);
    match read(&function, object(json!({"x": given}))).and_then(|draft| draft.finish(&[])) {
        Ok(arguments) => spelled(arguments.positional[0].as_ref().unwrap()),
        Err(refusal) => refusal,
    }
}

#[track_caller]
fn check(language: Language, schema: Json, given: Json, expected: &str) {
    assert_eq!(arriving(language, schema, Kinds::empty(), given), expected);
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
    check(
        list("integer"),
        json!([1e19]),
        "x: 1e+19 is too large to be passed as an exact integer.",
    );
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

#[test]
fn a_string_is_read_by_the_signs_of_its_parameter() {
    let none = Kinds::empty();
    for (kinds, given, expected) in [
        (Kind::Number.into(), "5", "5"),
        (Kind::Number.into(), " .5", "0.5"),
        (Kind::Number.into(), "-inf", "-inf"),
        (Kind::Number.into(), "[1 NaN; 3 4;]", "double[2, 2]"),
        (Kind::Number.into(), r#"["1", "2"]"#, "double[1, 2]"),
        (Kind::Number.into(), "auto", r#""auto""#),
        (Kind::Boolean.into(), "0", "0"),
        (Kind::Boolean.into(), "False", "false"),
        (Kind::List.into(), "[1, 2]", "[1,2]"),
        (Kind::Record.into(), r#"{"re": 1, "im": 2}"#, r#"{"re":1,"im":2}"#),
        (Kind::Text.into(), "5", r#""5""#),
        (Kind::Text | Kind::Number, "NaN", r#""NaN""#),
        (none, "[1, 2]", "double[1, 2]"),
        (none, "NaN", "NaN"),
        (none, "nan", r#""nan""#),
        (none, r#"{"$value": 5}"#, "5"),
        (none, r#"{"re": 1, "im": 2}"#, "1+2i"),
        (none, r#"["5", "NaN"]"#, r#"["5","NaN"]"#),
        (none, r#"[1, "NaN"]"#, "double[1, 2]"),
    ] {
        assert_eq!(arriving(Language::Matlab, json!({}), kinds, json!(given)), expected, "{given}");
    }
    for given in ["5", "true", "01234", "null"] {
        let refusal = arriving(Language::Matlab, json!({}), none, json!(given));
        assert!(
            refusal.ends_with(&format!(r#"{{"$value": "{given}"}} for the text."#)),
            "{refusal}"
        );
    }
}

#[test]
fn a_string_is_read_by_a_declaration_and_then_checked() {
    let check = |schema, given, expected| check(Language::Python, schema, given, expected);
    check(list("string"), json!(r#"["a"]"#), r#"["a"]"#);
    check(json!({"type": "number"}), json!("5"), "5.0");
    check(json!({"type": "integer"}), json!("1.5"), r#"x: 1.5 is not of type "integer"."#);
    check(json!({"type": "integer"}), json!("Inf"), r#"x: "Inf" is not of type "integer"."#);
    check(json!({"type": ["string", "number"]}), json!("5"), r#""5""#);
    check(json!({"enum": ["1", "2"]}), json!("1"), r#""1""#);
}

#[test]
fn forms_stand_for_values_at_any_depth_and_are_checked() {
    let check = |schema, given, expected| check(Language::Python, schema, given, expected);
    check(json!({}), json!({"$value": null}), "null");
    check(json!({}), json!([{"$value": "NaN"}, "NaN"]), r#"["NaN",NaN]"#);
    check(json!({}), json!({"$value": {"$array": ["NaN"]}}), r#"{"$array":["NaN"]}"#);
    check(json!({}), json!([{"$array": [[1], [2]], "class": "int16"}]), "[int16[2, 1]]");
    check(json!({}), json!({"$array": [300], "class": "uint8"}), "x: 300 is no uint8.");
    check(list("integer"), json!({"$array": [1.5]}), r#"x/0: 1.5 is not of type "integer"."#);
    check(json!({"type": "number"}), json!({"$value": "5"}), r#"x: "5" is not of type "number"."#);

    let as_array = |given| arriving(Language::Python, json!({}), Kind::Array | Kind::Number, given);
    assert_eq!(as_array(json!([1, 2, 3])), "double[3]");
    assert_eq!(as_array(json!([1, (1u64 << 53) + 1])), "int64[2]");
    assert_eq!(as_array(json!({"$value": [1, 2]})), "[1,2]");
}
