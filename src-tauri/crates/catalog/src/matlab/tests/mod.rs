mod kinds;
mod mutations;

use serde_json::{Value, json};

use super::*;

#[track_caller]
fn declaration(text: &str) -> Declaration {
    let mut reading = read(Path::new("tools/f.m"), text);
    assert_eq!(reading.problems, []);
    let saved_on_windows = read(Path::new("tools/f.m"), &text.replace('\n', "\r\n"));
    assert_eq!(saved_on_windows.declarations, reading.declarations);
    reading.declarations.pop().expect("a function")
}

#[track_caller]
fn check_help(text: &str, title: &str, description: &str) {
    let found = declaration(text);
    assert_eq!((found.title.as_str(), found.description.as_str()), (title, description));
}

/// `expected` has the parts of the schema that say which parameters may be left out.
#[track_caller]
fn check_optional(parameters: &str, body: &str, expected: Value) {
    let mut schema =
        declaration(&format!("function y = f({parameters})\n{body}\nend")).input_schema.parse();
    let properties = schema["properties"].as_object().unwrap().clone();
    schema.retain(|key, _| key == "required" || key == "dependentRequired");
    for (name, property) in properties {
        schema.extend(property.get("default").map(|default| (name, default.clone())));
    }
    assert_eq!(Value::from(schema), expected, "{body}");
}

#[test]
fn help_is_found_where_each_language_keeps_it() {
    let matlab = "function f\n%F Add things.\n%   F adds.\n%\n%     Indented.\n\n% Not help.\n";
    check_help(matlab, "Add things", "Add things.\nF adds.\n\n  Indented.");
    check_help("% Copyright 2020\n\n% Before\nfunction f\nx = 1; % no", "Before", "Before");
    check_help("% Header\nfunction f %#ok\n%#codegen\n% f - After\n", "After", "After");
    check_help("function f(x)\narguments\nx % of x\nend\n% Late help\n", "Late help", "Late help");
    check_help("function f\n%{\nIn a block.\n%}\n", "In a block", "In a block.");
    check_help("%%%%%%%%\n% Boxed\n% ------\n% Copyright me\nfunction f", "Boxed", "Boxed");
    check_help("## Octave's.\nfunction f\n  ## A remark.\nendfunction", "Octave's", "Octave's.");
    check_help("function f\nx = 1;\n% A remark.", "f", "Calls f.");
}

#[test]
fn texinfo_becomes_plain_text() {
    let text = "########\n##\n## Copyright (C) 2020\n##\n########\n
## -*- texinfo -*-
## @deftypefn  {} {@var{y} =} f (@var{x})
## @deftypefnx {Function File} {} f (@dots{}, @
##    @var{n})
## Scale @var{x} by
## @tex
## $\\pi$.
## @end tex
## @ifnottex
## @code{pi}.  Takes @code{@{1, @@sin@}}.
## @end ifnottex
## @seealso{g, h}
## @end deftypefn

function y = f (x)
endfunction";
    let description =
        "Scale x by\npi.  Takes {1, @sin}.\nSee also: g, h.\n\nUsage:\ny = f (x)\nf (..., n)";
    check_help(text, "Scale x by pi", description);
}

#[test]
fn help_gives_the_category_and_describes_parameters() {
    let found = declaration(
        "function f(load, span, E, n, größe)
        % Bend a beam.
        %   Inputs:
        %     LOAD - Force in newtons,
        %            downwards.
        %     span (m): Length.
        %     E     Modulus.
        %   @param n Points.
        %   category:  Structures ",
    );
    assert_eq!(found.category.as_deref(), Some("Structures"));
    assert!(!found.description.contains("Structures"));
    let expected = json!({
        "load": {"description": "Force in newtons, downwards."},
        "span": {"description": "Length. (m)"},
        "E": {"description": "Modulus."},
        "n": {"description": "Points."},
        "groe": {},
    });
    assert_eq!(found.input_schema.parse()["properties"], expected);
}

#[test]
fn the_signature_follows_the_header_and_the_file() {
    let found = declaration("function [a, b varargout] = other(x, ~, varargin)\nend");
    let expected = Signature {
        function: "f".into(),
        positional: vec!["x".into(), "arg2".into()],
        rest: Some("varargin".into()),
        outputs: Outputs::Named(vec!["a".into(), "b".into()]),
        most_outputs: Some(usize::MAX),
        ..Signature::default()
    };
    assert_eq!(found.signature, expected);
    assert_eq!(declaration("function [y] = f").signature.outputs, Outputs::One);
    assert_eq!(declaration("function varargout = f()").signature.outputs, Outputs::Unasked);
    assert_eq!(declaration("function f\nx != 1;").signature.language, Language::Octave);
    let packaged = read(Path::new("+no/lib/+geo/+deep/area.m"), "function area");
    assert_eq!(packaged.declarations[0].signature.function, "geo.deep.area");
}

#[test]
fn a_parameter_is_optional_where_the_body_allows() {
    let all = json!({"required": ["a", "b", "c"]});
    check_optional("a, b, c", "y = a;", all.clone());
    check_optional("a, b, c", "if nargin < 3, error('Too few.'), end", all.clone());
    check_optional("a, b, c", "narginchk(3, 3); if nargin > 2, y = c; end", all.clone());
    check_optional("a, b, c", "if nargin > 2, y = 1; end, y = c;", all);
    let c_is = |default: Value| json!({"required": ["a", "b"], "c": default});
    check_optional("a, b, c", "if nargin < 3, c = -1e-3; end, y = b;", c_is(json!(-0.001)));
    check_optional("a, b, c", "if ~exist('c', 'var') c = 'x'; end", c_is(json!("x")));
    check_optional(
        "a, b, c",
        "n = nargin; if n == 2, c = [1 2; 3 4]; end",
        c_is(json!([[1, 2], [3, 4]])),
    );
    check_optional("a, b, c = true", "y = a;", c_is(json!(true)));
    let two = json!({"required": ["a", "b"]});
    check_optional("a, b, c", "if nargin > 2 && c, y = 1; end", two.clone());
    check_optional("a, b, c", "if nargin == 2, y = a; return, end, y = c;", two.clone());
    check_optional("a, b, c", "if nargin < 3, c = 1; if a, c = 2; end, end", two.clone());
    check_optional("a, b, c", "if (nargin < 3), (c = find (a)) || (c = 1); endif, y = c;", two);
    let switched = "switch nargin\ncase 1, b = 1; c = 2;\ncase 2, c = 2;\ncase 3\notherwise, error('No.')\nend";
    check_optional("a, b, c", switched, json!({"required": ["a"], "b": 1, "c": 2}));
}

#[test]
fn a_gap_that_nothing_can_fill_is_ruled_out() {
    let c_needs_b = json!({"required": ["a"], "dependentRequired": {"c": ["b"]}, "c": 0});
    let c_default = "if nargin < 3, c = 0; end";
    check_optional(
        "a, b, c",
        &format!("if nargin < 2, b = a; end, {c_default}"),
        c_needs_b.clone(),
    );
    check_optional("a, b, c", "arguments\na\nb = a\nc = 0\nend", c_needs_b);
    let empty_will_do = format!("if nargin < 2 || isempty(b), b = a; end, {c_default}");
    check_optional("a, b, c", &empty_will_do, json!({"required": ["a"], "c": 0}));
    let both_or_neither = json!({"required": ["a"], "dependentRequired": {"b": ["c"], "c": ["b"]}});
    check_optional("a, b, c", "if nargin == 1, b = a; c = a; end, y = c;", both_or_neither);
    check_optional("a = pi, varargin", "", json!({"dependentRequired": {"varargin": ["a"]}}));
}

#[test]
fn a_line_of_an_arguments_block_becomes_a_schema() {
    let number = json!({"type": "number"});
    for (line, expected) in [
        ("x", json!({})),
        (
            "x (1,1) double {mustBePositive} % Metres",
            json!({"type": "number", "exclusiveMinimum": 0, "description": "Metres"}),
        ),
        (
            "% Above\nx (1, 1) {mustBeInteger, mustBeLessThan(x, 9)} = 3",
            json!({"type": "integer", "exclusiveMaximum": 9, "default": 3, "description": "Above"}),
        ),
        (
            "x (1,1) {mustBeInRange(x, -1, 1, 'exclude-upper')}",
            json!({"type": "number", "minimum": -1, "exclusiveMaximum": 1}),
        ),
        ("x (1,1) uint8", json!({"type": "integer", "minimum": 0, "maximum": 255})),
        ("x (1,1) logical = 1", json!({"type": "boolean", "default": true})),
        (
            "x double = 2 * ...\n pi",
            json!({"type": ["number", "array"], "items": {}, "description": "(default: 2 * pi)"}),
        ),
        ("x (1,:) double = 0", json!({"type": "array", "items": number, "default": [0]})),
        (
            "x (:,1) double",
            json!({"type": "array", "items": {"type": ["number", "array"], "items": {}}}),
        ),
        (
            "x (:,2) double",
            json!({"type": "array", "items": {"type": "array", "items": number, "minItems": 2, "maxItems": 2}}),
        ),
        (
            r#"x string {mustBeMember(x, ["a" "b"])} = "a""#,
            json!({"type": "string", "enum": ["a", "b"], "default": "a"}),
        ),
        (
            "x (1,:) char {mustBeMember(x, {'a', 'it''s'})}",
            json!({"type": "string", "enum": ["a", "it's"]}),
        ),
        ("x {mustBeMember(x, [1, 2])}", json!({"type": "number", "enum": [1, 2]})),
        (r#"x string = "C:\new""#, json!({"type": "string", "default": r"C:\new"})),
        (
            r#"x (1,:) string = ["a", "b"]"#,
            json!({"type": "array", "items": {"type": "string"}, "default": ["a", "b"]}),
        ),
        ("x struct", json!({"type": "object"})),
    ] {
        let found = declaration(&format!("function f(x)\narguments\n{line}\nend\nend"));
        assert_eq!(found.input_schema.parse()["properties"]["x"], expected, "{line}");
    }
}

#[test]
fn options_are_named_and_repeating_arguments_are_the_rest() {
    let found = declaration(
        "function y = f(x, more, options)
        arguments, x, end
        arguments (Repeating), more (1,1) double, end
        arguments, options.x = 1; options.Mode char, end
        arguments (Output), y double, end
        end",
    );
    let named = found.signature.named.iter().map(|it| (it.property.as_str(), it.keyword.as_str()));
    assert_eq!(named.collect::<Vec<_>>(), [("x_2", "x"), ("Mode", "Mode")]);
    assert_eq!(found.signature.rest.as_deref(), Some("more"));
    assert_eq!(found.input_schema.parse()["required"], json!(["x"]));
}

#[test]
fn a_caller_may_choose_the_outputs_where_their_number_matters() {
    for (text, most) in [
        ("function f(x)", None),
        ("function y = f(x)\ny = g(x);\nfunction y = g(x)\ny = nargout;", None),
        ("function y = f(x)\nif nargout == 0, plot(x), end", Some(1)),
        ("function [a, b, c] = f(x)", Some(3)),
        ("function varargout = f(x)", Some(usize::MAX)),
    ] {
        assert_eq!(declaration(text).signature.most_outputs, most, "{text}");
    }
}

#[test]
fn a_short_form_needs_only_the_parameters_that_it_uses() {
    let unpack = "if nargin < 3, box = w; w = box.w; h = box.h; d = box.d; end, y = w * h * d;";
    let w_alone = json!({"required": ["w"], "dependentRequired": {"d": ["h"]}});
    check_optional("w, h, d", unpack, w_alone.clone());
    check_optional("w, h, d", "if nargin < 3, y = w.h; else, y = w * h * d; end", w_alone);
    let may_use_h = "if nargin < 3, d = w; end, if w > 0, y = h * d; end";
    check_optional("w, h, d", may_use_h, json!({"required": ["w", "h"]}));
}

#[test]
fn scripts_and_classes_are_left_out_with_the_reason() {
    for (text, reasons) in [
        ("", &[][..]),
        ("% only help", &[]),
        ("x = 1;\nfunction f\nend", &[IS_SCRIPT]),
        ("1;\nfunction f(", &[IS_SCRIPT]),
        ("classdef f\nend", &[CLASSES_OFF]),
        ("classdef f\nmethods", &[CLASSES_OFF]),
    ] {
        let reading = read(Path::new("f.m"), text);
        assert!(reading.declarations.is_empty() && reading.problems.is_empty() && !reading.broken);
        assert_eq!(reading.left_out.iter().map(|it| &it.reason).collect::<Vec<_>>(), reasons);
    }
}

#[test]
fn words_that_were_not_decoded_reach_no_agent() {
    let text = b"function f(x)\n% \x95\x5c\n% Category: M\xe9ca\n% x - Depth in \xb5m, at most 5";
    let reading = read(Path::new("f.m"), &String::from_utf8_lossy(text));
    let found = &reading.declarations[0];
    assert_eq!((found.title.as_str(), &found.category), ("f", &None));
    assert_eq!(found.description, "…\nx - Depth in … at most 5");
    assert_eq!(
        found.input_schema.parse()["properties"]["x"]["description"],
        "Depth in … at most 5"
    );
    assert_eq!(reading.problems.iter().map(|it| it.line).collect::<Vec<_>>(), [Some(2)]);
    check_help("function f\n% Plain.\n\n% By J\u{fffd}rg", "Plain", "Plain.");
}

#[test]
fn a_file_in_mid_edit_is_broken_at_its_line() {
    for (text, line, cause) in [
        ("function f\nx = [1, 2\nend", 2, "This `[` is never closed."),
        ("function f\nx = g(1]);", 2, "This `(` is never closed."),
        ("function f\nx = 1);", 2, "This `)` closes nothing."),
        ("function f\nx = 'abc;\nend", 2, "This text has no closing quote."),
        ("function f\nif x\nfor k = 1:2\nend", 2, "This `if` has no `end`."),
        ("function f\nif x\nendfunction", 2, "This `if` has no `end`."),
        ("function f\nend\nend", 3, "This `end` closes nothing."),
        ("function y =", 1, "This function has no name."),
    ] {
        let reading = read(Path::new("f.m"), text);
        assert!(reading.broken, "{text}");
        assert_eq!(
            (reading.problems[0].line, reading.problems[0].cause.as_str()),
            (Some(line), cause)
        );
    }
    let unnamable = read(Path::new("f - Copy.m"), "function f");
    assert!(
        unnamable.declarations.is_empty() && unnamable.problems[0].cause.contains("`f - Copy`")
    );
}

#[test]
fn a_long_matrix_keeps_the_lines_after_it_and_is_no_default() {
    let rows = "1 -2.5e3;\n\n3, 4 % a note ]\n5 6\n7 8\n".repeat(2_000);
    let text = format!("function f(x)\nif nargin < 1, x = [\n{rows}]; end\n");
    assert_eq!(declaration(&text).input_schema.parse()["properties"]["x"].get("default"), None);
    for line_end in ["\n", "\r\n", "\r"] {
        let reading = read(Path::new("f.m"), &format!("{text}y = (").replace('\n', line_end));
        assert_eq!(reading.problems[0].line, Some(10_004));
    }
}
