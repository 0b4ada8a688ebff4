//! Neither the adapter nor the reader may panic, whatever a file holds.

use functray_catalog::matlab;
use proptest::{prelude::*, sample::Index};

use super::*;

const TEXINFO: &str = r#"## Copyright (C) Someone

## -*- texinfo -*-
## @deftypefn {} {@var{y} =} f (@var{x}, @dots{})
## Résumé of @var{x}, @pxref{a,,b}.
##   x - The value.
## @tex
## $x$
## @end tex
## @end deftypefn
function [y, varargout] = f (x, n = 2, varargin)
  if (nargin < 1 || ! exist ("n", "var")) print_usage (); endif
  switch (nargin) case {1, 2} y = "a\"b"; otherwise y = x'; endswitch
endfunction
"#;

const STRINGS: &str = r#"function [s, t] = f(a, b)
    if nargin < 2, b = 'é'; else, b = "é\"; end
    g = @(x, varargin) x + [a "b"]' == feval("inner", Size=b + 1);
    for k = 1:2, s.(a){k} = mfilename('fullpath') + g(k, t{:}); end
    function inner, try, hold on, catch e, t = string(e.a) + ...
        1; return, end, end
end
"#;

const SCRIPT: &str = r#"days = ["Mon", "Tue"]; none = string.empty(1, 0);
for day = [days none], disp(tag(day, days(end))), end
function s = tag(a, b)
    s = a + b;
end
"#;

const PIECES: &str = "( ) [ ] { } ' \" \\ , ; = == + - @ ~ ! . ... % # %{ %} : é \n \r\n \r \t 1 1e- . a \"a\" \
                      end function arguments if else for while do until switch case try catch return \
                      classdef methods global varargin nargin exist( narginchk( isempty(x) mustBeMember \
                      mfilename feval( string (Output) (Repeating) @{ @ref{ Category:";

fn mutated() -> impl Strategy<Value = String> {
    let seeds = prop::sample::select(vec![arguments::SOLVE, TEXINFO, STRINGS, SCRIPT]);
    let pieces = prop::sample::select(PIECES.split(' ').chain([" "]).collect::<Vec<_>>());
    let changes = prop::collection::vec((any::<Index>(), 0..6usize, pieces), 1..5);
    (seeds, changes).prop_map(|(seed, changes)| {
        let mut letters: Vec<char> = seed.chars().collect();
        for (place, removed, piece) in changes {
            let start = place.index(letters.len());
            letters.splice(start..letters.len().min(start + removed), piece.chars());
        }
        letters.into_iter().collect()
    })
}

fn read_and_adapt(text: &str) {
    let reading = matlab::read(Path::new("f.m"), text);
    for declaration in reading.declarations {
        assert!(jsonschema::meta::is_valid(&declaration.input_schema.parse().into()));
    }
    let (adapted, _) = Workspace::default().adapt_with_calls(text, Some(Path::new("f.m")), &[]);
    let added_lines = adapted.matches('\n').count() - text.matches('\n').count();
    // Checks of outputs may follow the last line.
    assert!(added_lines == 0 || text.contains("Output"), "{adapted}");
}

proptest! {
    #![proptest_config(functray_testing::seeded())]

    #[test]
    fn mutated_files_are_read_and_keep_their_lines(text in mutated()) {
        read_and_adapt(&text);
    }
}

#[test]
fn varargin_may_be_misplaced() {
    read_and_adapt("function f(varargin, b)\nend");
}

#[test]
fn long_and_deep_code_does_not_overflow_the_stack() {
    for piece in ["(", "@() ", "-", "~", "\"a\" + ", "a.", "a || ", "if x\n", "@ref{", "x' * "] {
        let long = piece.repeat(20_000);
        read_and_adapt(&format!("function f(x)\n% -*- texinfo -*-\n% {long}\nif {long} x, end"));
    }
    let deep = format!("{}\"a\"{}", "f(@() -".repeat(60), " + 1)".repeat(60));
    read_and_adapt(&format!("function f(x)\nif {deep}, end"));
}
