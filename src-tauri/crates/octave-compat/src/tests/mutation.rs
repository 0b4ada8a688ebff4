//! The adapter must not panic, whatever a file holds.

use proptest::{prelude::*, sample::Index};

use super::*;

const OCTAVE: &str = r#"## Résumé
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
    switch a, case {"x", b}, s = a + b; otherwise, s = mean(a.b("c"), @median); end
end
"#;

const PIECES: &str = "( ) [ ] { } ' \" \\ , ; = == + - @ ~ ! . ... % # %{ %} : é \n \r\n \r \t 1 1e- . a \"a\" \
                      end function arguments if else for while do until switch case try catch return \
                      classdef methods global varargin nargin exist( narginchk( isempty(x) mustBeMember \
                      mfilename feval( string (Output) (Repeating) eval( run load";

fn mutated() -> impl Strategy<Value = String> {
    let seeds = prop::sample::select(vec![arguments::SOLVE, OCTAVE, STRINGS, SCRIPT]);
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

fn adapt(text: &str) {
    for dialect in [None, Some(Dialect::Matlab)] {
        let around =
            rewrite::Surroundings { dialect, string_positions: [0].into(), ..Default::default() };
        rewrite::rewrite(Path::new("f.m"), text, &around);
    }
    let Ok(adapted) = evaluated(text) else { return };
    let added_lines = adapted.matches('\n').count() - text.matches('\n').count();
    // Checks of outputs may follow the last line.
    assert!(added_lines == 0 || text.contains("Output"), "{adapted}");
}

proptest! {
    #![proptest_config(functray_testing::seeded())]

    #[test]
    fn mutated_files_keep_their_lines(text in mutated()) {
        adapt(&text);
    }
}

#[test]
fn varargin_may_be_misplaced() {
    adapt("function f(varargin, b)\nend");
}

#[test]
fn long_and_deep_code_does_not_overflow_the_stack() {
    for piece in ["(", "@() ", "-", "~", "\"a\" + ", "a.", "a || ", "if x\n", "a = b;\n", "x' * "] {
        let long = piece.repeat(20_000);
        adapt(&format!("function f(x)\n% {long}\nif {long} x, end"));
    }
    let deep = format!("{}\"a\"{}", "f(@() -".repeat(60), " + 1)".repeat(60));
    adapt(&format!("function f(x)\nif {deep}, end"));
}
