//! The reader may not panic, whatever a file holds.

use proptest::{prelude::*, sample::Index};

use super::*;

const OCTAVE: &str = r#"## -*- texinfo -*-
## @deftypefn {} {@var{y} =} f (@var{x}, @dots{})
## Résumé of the matrix @var{x}, @pxref{a,,b}.  @var{n} must be a scalar.
##   x - The value, in m.
## @end deftypefn
function [y, varargout] = f (x, n = 2, varargin)
  if (nargin < 1 || ! exist ("n", "var")) print_usage (); endif
  switch (nargin) case {1, 2} y = "a\"b"; otherwise y += x'; endswitch
  do n--; until (! n)
endfunction
"#;

const DECLARED: &str = r#"function [y, t] = f(a, b, more, options)
    % F Solve. Category: x
    arguments
        a (1,:) double {mustBeInRange(a, 0, 1, "exclusive")} % Share
        b = {'x', "y"}
    end
    arguments (Repeating), more (:,2), end
    arguments, options.Mode {mustBeMember(options.Mode, ["a" "b"])} = "a"; options.n; end
    y = g(b{1}, Size=options.n(1, :)) + a;
end
"#;

const PLAIN: &str = r#"function y = f(a, b, c)
    %   B : name of a file, or a struct
    if nargin < 3 || isempty(c), c = [1 2; 3 4]; elseif ~isa(b, 'char'), error('a:b', '%s', b); end
    h = @(a, varargin) a(:)' - '0' + feval('inner', b.(c){end});
    for k = 1:c, [y, ~] = inner(a(k).x, char(b + 1), -c); end
    try, fprintf(a, '%*d%%\n', b, c), catch e, return, end
function [y, z] = inner(p, q, r)
    y = inner(['é' q], isequal(r, {1}), (p));
"#;

const CLASS: &str = r#"classdef (Sealed) f < a.Base & f
    % F A class.
    properties (GetAccess = 'public'), a (1,1) = 1; end
    methods (Static = false)
        function obj = f(x, y), if nargin < 2, y = 1; end, end
        [a, b] = elsewhere(obj)
        function r = h(obj, n), if nargin < 2, n = 1; end, end
    end
    methods (Access = {?g})
        function r = g(obj, varargin), end
    end
end
"#;

const PIECES: &str = "( ) [ ] { } ' \" \\ , ; = == + - * @ @( ~ ! . ... % # %{ %} : é \u{fffd} \n \r \t 1 \
                      1e- a && (:) () end function arguments if else for until switch case catch \
                      return classdef varargin nargin exist( narginchk( isempty(x) sprintf( isa( \
                      (Output) @{ @ref{ Category:";

fn read_soundly(text: &str) -> Reading {
    names_called(text);
    let reading = read_in(Path::new("f.m"), text, &Context { classes: true, ..Context::default() });
    assert!(!reading.broken || reading.problems[0].line.is_some());
    for declaration in &reading.declarations {
        let schema = Value::from(declaration.input_schema.parse());
        assert!(jsonschema::meta::is_valid(&schema), "{schema}");
        for (property, kinds) in &declaration.kinds {
            assert!(schema["properties"].get(property).is_some() && !kinds.is_empty());
        }
    }
    reading
}

proptest! {
    #![proptest_config(functray_testing::seeded())]

    #[test]
    fn any_edit_gives_a_valid_schema_or_a_line(
        text in prop::sample::select(&[OCTAVE, DECLARED, PLAIN, CLASS][..]),
        edits in prop::collection::vec(
            (any::<Index>(), 0..6_usize, prop::sample::select(Vec::from_iter(PIECES.split(' ').chain(["", " "])))),
            0..5,
        ),
    ) {
        let mut letters: Vec<char> = text.chars().collect();
        for (place, length, piece) in &edits {
            let start = place.index(letters.len());
            letters.splice(start..letters.len().min(start + length), piece.chars());
        }
        let reading = read_soundly(&String::from_iter(letters));
        prop_assert!(!edits.is_empty() || reading.declarations.len() == 1 + usize::from(text == CLASS));
    }
}

#[test]
fn varargin_may_be_misplaced() {
    read_soundly("function f(varargin, b)\nend");
}

#[test]
fn long_and_deep_code_does_not_overflow_the_stack() {
    let pieces = ["(", "@() ", "-", "~", "~-", "x + ", "x.", "x || ", "x = ", "if x\n", "@ref{"];
    for long in pieces.map(|piece| piece.repeat(20_000)) {
        read_soundly(&format!("function f(x)\n% -*- texinfo -*-\n% {long}\nif {long} x, end"));
    }
    // Each local function calls the next from deep inside an expression.
    let (open, close) = ("g(@() x || x < 1:x + 2 * ~".repeat(60), ")".repeat(60));
    let function = |n: usize| format!("function f{n}(x)\ny = {open} f{}(x) {close};\n", n + 1);
    assert_eq!(read_soundly(&String::from_iter((0..9).map(function))).declarations.len(), 1);
}
