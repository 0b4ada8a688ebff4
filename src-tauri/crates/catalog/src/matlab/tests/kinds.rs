//! The signs of what a parameter is.

use super::*;
use crate::{
    Kind::{Boolean, List, Number, Record, Text},
    Kinds,
};

/// Each body is that of `f(x, other)`, and shows `expected` of `x`.
#[track_caller]
fn check(expected: impl Into<Kinds>, bodies: &[&str]) {
    let expected = expected.into();
    for body in bodies {
        let found = declaration(&format!("function y = f(x, other)\n{body}\n")).kinds;
        let kinds = found.iter().find(|(name, _)| name == "x").map(|(_, kinds)| *kinds);
        assert_eq!(kinds.unwrap_or_default(), expected, "{body}");
    }
}

#[test]
fn numbers_show_in_arithmetic_order_and_indexing() {
    check(
        Number,
        &[
            "y = x * other;",
            "y = other + x';",
            "y = -x;",
            "y = 2 ^ -(x);",
            "y = 0; y += x;",
            "y = x(1) * x(end);",
            "for k = 1:3, y = y + x(k); end",
            "y = [x, other] / 2;",
            "y = sqrt(x);",
            "y = zeros(x, 1);",
            "y = size(other, x);",
            "if x > other, end",
            "y = x == 3;",
            "for k = 1:x, end",
            "y = x(:, 2);",
            "x(1, 2) = 5;",
            "y = other(x);",
            "y = other{x};",
            "y = other.bus(x, :);",
            "fprintf('%s: %5.2f%%\\n', other, x);",
            "fprintf(x, 'Done\\n');",
            "y = sprintf('%*s', x, other);",
            "switch x, case {1, 2}, end",
            "if ~isnumeric(x), error('No.'), end",
            "if ischar(x), error('No.'), end, y = 2 * x;",
            "validateattributes(x, {'numeric'}, {'positive'});",
            "disp(\"n = \" + x); y = 2 * x;",
            "y = arrayfun(@(k) k * x, other);",
        ],
    );
}

#[test]
fn text_shows_in_formats_file_names_and_comparison() {
    check(
        Text,
        &[
            "y = sprintf('%d of %s', other, x);",
            "fprintf(other, '%s\\n', x);",
            "error('lab:mode', 'No mode %s.', x);",
            "y = fopen(x);",
            "y = fullfile(other, x);",
            "y = strcmpi(other, x);",
            "y = ismember(x, {'a', 'b'});",
            "y = x(1) == '#';",
            "y = x >= 'a';",
            "y = x - '0';",
            "switch x, case 'fast', otherwise, end",
            "switch lower(x), end",
            "y = ['run_' x];",
            "stem = 'run_'; y = [stem, x];",
            "y = other.(x);",
            "y = ischar(x);",
            "if x, y = fopen(x); end",
            "if ~ischar(x), error('No.'), end, y = x(:, 1);",
        ],
    );
}

#[test]
fn records_lists_and_conditions_show_too() {
    check(Record, &["y = x.gain * 2;", "y = x(2).gain;", "x.gain = 1;", "y = isfield(x, 'a');"]);
    check(List, &["y = x{1} * 2;", "y = cellfun(@numel, x);", "y = strjoin(x, ', ');"]);
    check(Boolean, &["if x, end", "y = other > 1 && ~x;", "while x, end", "y = x == true;"]);
    check(Text | Record, &["if ischar(x), x = load(x); end, y = x.bus;"]);
    check(
        Text | Number,
        &[
            "if ischar(x), x = str2double(x); end, y = 2 * x;",
            "if isnumeric(x), y = 1; elseif ~ischar(x), error('No.'), end",
            "if isnumeric(x), x = num2str(x); end, y = ['run_' x];",
        ],
    );
}

#[test]
fn a_use_that_suits_text_and_numbers_is_no_sign() {
    check(
        Kinds::empty(),
        &[
            "y = numel(x) + length(x) * size(x, 1);",
            "if isempty(x), end",
            "y = x(1);",
            "y = x(end:-1:1);",
            "y = [x, other];",
            "y = x == other;",
            "y = sort(x); disp(x); z = double(x);",
            "y = ['run_' num2str(x)];",
            "y = \"Q\" + x;",
            "y = 'a' + x;",
            "y = char(mod(x - 97 + other, 26) + 97);",
            "y = sprintf('%d %s', x);",
            "y = x(other, other) * 2;",
            "m = containers.Map(); y = m(x);",
            "if isKey(other, x), y = other(x); end",
            "y = other.find(x);",
            "y = other.x * 2;",
            "y = @(x) x * 2;",
            "y = plot(other, x=2 * other);",
            "sqrt = @upper; y = sqrt(x);",
        ],
    );
}

#[test]
fn text_that_could_reach_arithmetic_takes_every_sign_away() {
    check(
        Kinds::empty(),
        &[
            "if strcmp(x, 'auto'), y = 1; else, y = 2 * x; end",
            "if ischar(x) && strcmp(x, 'fro'), y = 1; else, y = other .^ x; end",
            "if strcmp(x, 'auto'), x = 8; end, y = solve(x);",
            "if ~(isnumeric(x) || ischar(x)), error('No.'), end, y = 2 * x;",
            "switch x, case 'all', case 1, end",
            "% x - a scalar, or a string\ny = solve(x);",
        ],
    );
}

#[test]
fn only_the_value_that_was_passed_counts() {
    check(
        Kinds::empty(),
        &[
            "x = lookup(x); y = 2 * x;",
            "[x, n] = parse(x); y = 2 * x;",
            "for x = other, y = 2 * x; end",
            "if other, x = one(x); else, x = two(x); end, y = 2 * x;",
            "if other, x = one(x); else, error('No.'); end, y = 2 * x;",
            "switch other, case 1, x = one(x); otherwise, x = two(x); end, y = 2 * x;",
            "z = x; z = lookup(z); y = 2 * z;",
            "y = sqrt(x);\nfunction y = sqrt(s)\ny = s;",
        ],
    );
    check(
        Text,
        &["x = str2double(x); y = 2 * x;", "y = g(1, x);\nfunction y = g(n, s)\ny = upper(s);"],
    );
    check(
        Number,
        &[
            "z = x; x = 'a'; y = 2 * z;",
            "x = x(:)'; y = 2 * x;",
            "if other, x = lookup(other); end, y = 2 * x;",
            "switch other, case 1, case 2, x = 'a'; otherwise, x = 'b'; end, y = 2 * x;",
            "y = g(x);\nfunction y = g(a)\ny = g(a) + h(a);\nfunction y = h(b)\ny = b / 2;",
        ],
    );
}

#[test]
fn a_default_is_a_sign() {
    check(
        Number,
        &[
            "if nargin < 1, x = 2 * pi; end",
            "if isempty(x), x = 1e-6; end",
            "arguments\nx = eps\nother\nend",
        ],
    );
    check(Text, &["if ~exist('x', 'var'), x = 'fast'; end"]);
    check(Boolean, &["if nargin < 1, x = false; end"]);
    check(Record, &["if nargin < 1, x = struct(); end"]);
    check(List, &["if nargin < 1, x = {}; end"]);
    check(Kinds::empty(), &["if nargin < 1, x = []; end", "if nargin < 1, x = ''; end"]);
}

#[test]
fn help_text_is_a_sign() {
    check(
        Number,
        &[
            "%   X : (optional) standard BUS matrix with nb rows",
            "% x - Number of file names",
            "% x - Force in newtons",
            "% x (m): String length",
            "% Invert the matrix X.",
            "% Solve it. X must be a positive integer.",
        ],
    );
    check(
        Text,
        &["%   X : name of the matrix", "% x - character vector", "% The X parameter is a string."],
    );
    check(
        Text | Record,
        &["%   X : either a case struct or a string containing\n%       the name"],
    );
    check(Record, &["% X is a struct which sets the solver, the tolerance, and more."]);
    check(List, &["% x - cell array of names"]);
    check(Boolean, &["% x - true or false"]);
    check(
        Kinds::empty(),
        &[
            "% x - Serial number",
            "% x - Flight path",
            "% x - Vector of names",
            "% If X is a string, it is parsed.",
        ],
    );
}

#[test]
fn only_what_declares_no_type_has_kinds() {
    let found = declaration(
        "function y = f(a, b, c, options)
        arguments
            a double
            b
            c datetime
            options.Gain = []
            options.Name
        end
        y = sprintf('%s', options.Name) * a * b * options.Gain + c;",
    );
    let expected = [("b", Number), ("Gain", Number), ("Name", Text)];
    assert_eq!(found.kinds, expected.map(|(name, kind)| (name.to_owned(), Kinds::only(kind))));
    assert_eq!(found.input_schema.parse()["properties"]["b"], json!({}));
}
