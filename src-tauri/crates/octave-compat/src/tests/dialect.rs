use super::*;

fn function(body: &str) -> String {
    format!("function y = f(x)\n{body}\nend")
}

/// What becomes of a tool with this source.
fn outcome(source: &Source) -> &'static str {
    let adaptation = source.adapt();
    let is_refused = matches!(adaptation.calls[&source.entry.file], Call::Refused(_));
    assert_eq!(adaptation.needs_dialect, is_refused);
    assert_eq!(adaptation.problems.len(), usize::from(is_refused), "{adaptation:?}");
    match adaptation.files.iter().any(|file| file.original == source.entry.file) {
        _ if is_refused => "undecided",
        true => "adapted",
        false => "untouched",
    }
}

#[track_caller]
fn check_bodies(expected: &str, bodies: &[&str]) {
    for body in bodies {
        assert_eq!(outcome(&Source::undeclared(&[("f.m", &function(body))])), expected, "{body}");
    }
}

#[test]
fn syntax_and_functions_that_only_matlab_has_are_signs() {
    check_bodies(
        "adapted",
        &[
            r#"y = "Hello " + x;"#,
            r#"y = x + "!";"#,
            r#"y = "Total: " + 5;"#,
            "arguments\nx\nend",
            "y = contains(x, 'a');",
            "y = g(x, Size=2);",
            "y = string.empty;",
        ],
    );
}

#[test]
fn syntax_and_functions_that_only_octave_has_are_signs() {
    check_bodies(
        "untouched",
        &[
            r#"y = "Hello " + x; y += 1;"#,
            r#"y = ["a" x]; # joined"#,
            r#"puts(["a" "\n"]);"#,
            r#"y = columns("abc");"#,
            r#"if exist("string"), y = string(x); else, y = substr("abc" + 1, 2); end"#,
        ],
    );
}

#[test]
fn a_file_with_no_sign_is_refused_only_where_the_meanings_differ() {
    check_bodies(
        "undecided",
        &[
            r#"y = x ~= "fast";"#,
            r#"names = ["low", "mid"]; y = names(2);"#,
            r#"y = regexp("this is", "\s+", "split");"#,
            r#"y = "Q" + 3;"#,
            r#"y = sum(x == "\n");"#,
            r#"y = "a\n";"#,
            r#"printf("%c", "abc" + x);"#,
            r#"a = "abc"; b = upper(a); y = numel(b);"#,
            r#"s.name = "abc"; y = s.name(1);"#,
            r#"c = {"a"}; y = iscellstr(c);"#,
            r#"fprintf("%s", "a\n");"#,
            r#"y = strcat("a ", x);"#,
            r#"y = g(x, size=2);"#,
            r#"rows = 2; y = rows(1) + "a";"#,
            "y = local(\"ab\");\nend\nfunction n = local(t)\nn = length(t);",
            r#"if exist('OCTAVE_VERSION'), fflush(1); end, y = x == "a";"#,
            r#"if exist('string'), y = string(x); else, y = ["" x]; end"#,
        ],
    );
    check_bodies(
        "untouched",
        &[
            "y = ['a' x] + 1;",
            r#"y = "ok";"#,
            r#"fprintf("%d\n", x); disp("done"); error("my:id", "Bad %d.\n", x);"#,
            r#"format = "%d\t"; y = upper(sprintf(format, x));"#,
            r#"switch x, case {"a", "b"}, y = 1; case "c", y = strcmp(x, "c"); end"#,
            r#"y.name = "a"; y.n = 1; y.n = y.n + numel(y); y.("b") = isfield(y, "c");"#,
            r#"y = struct("name", "a", "n", 1); z = y.n + 1; legend({"a", "b"}); z = zeros(2, "int8");"#,
            "note(\"ab\");\nend\nfunction note(t)\ndisp(t);",
            "if exist('string'), y = string(x); else, y = isstring(x); end",
            "load count.dat\ny = count(1, 2);",
        ],
    );
}

#[test]
fn the_problem_has_the_line_and_reaches_only_its_callers() {
    let source = Source::undeclared(&[
        ("f.m", &function("y = g(x);")),
        ("g.m", "function y = g(x)\nmode = \"fast\";\n\ny = x == mode;"),
        ("h.m", "function y = h()\ny = 1;"),
    ]);
    source.check_problems(&[(4, "one thing in MATLAB and another in Octave")]);
    let other = Entry { file: source.root.path().join("h.m"), ..Entry::default() };
    let entries = [source.entry.clone(), other.clone()];
    let folders = &[source.root.path().into()];
    let adaptation =
        Adapter::default().adapt(Project { folders, entries: &entries, ..Project::default() });
    assert_eq!(adaptation.calls[&source.entry.file], Call::Refused(adaptation.problems[0].clone()));
    assert_eq!(adaptation.calls[&other.file], Call::WithText);
}

#[test]
fn a_returned_text_is_in_doubt_once_other_code_gets_it() {
    let files = [("f.m", &*function("y = numel(g());")), ("g.m", "function y = g()\ny = \"ok\";")];
    assert_eq!(outcome(&Source::undeclared(&files)), "undecided");
}

#[test]
fn a_declaration_goes_before_the_file_and_the_file_before_its_source() {
    let (matlab, octave) = ("y = strlength(x);", "y = x; # Octave");
    let source = |own: &str, first: &str, second: &str| {
        let own = function(&format!("g(x); h(x); {own}"));
        Source::undeclared(&[("f.m", &own), ("g.m", &function(first)), ("h.m", &function(second))])
    };
    let unclear = r#"y = "Q" + 3;"#;
    source(unclear, matlab, "y = 1;").check(&[("disp(tool('a'))", "Q3")]);
    source(unclear, octave, "y = 1;").check(&[("disp(tool('a'))", "84")]);
    source(r#"y = "Q" + 3; puts("");"#, matlab, matlab).check(&[("disp(tool('a'))", "84")]);

    let mut mixed = source(unclear, matlab, octave);
    assert_eq!(outcome(&mixed), "undecided");
    mixed.declared = Some(Dialect::Matlab);
    mixed.check(&[("disp(tool('a'))", "Q3")]);
    mixed.declared = Some(Dialect::Octave);
    assert_eq!(outcome(&mixed), "untouched");
    mixed.entry.dialect = Some(Dialect::Matlab);
    assert_eq!(outcome(&mixed), "adapted");
}

#[test]
fn a_file_that_no_tool_calls_is_a_sign_too() {
    let files = [("f.m", &*function(r#"y = "Q" + 3;"#)), ("g.m", &*function("y = string(x);"))];
    assert_eq!(outcome(&Source::undeclared(&files)), "adapted");
}

#[test]
fn a_function_of_the_source_is_no_sign() {
    let source = Source::undeclared(&[
        ("f.m", &function(r#"y = contains(x) + "a";"#)),
        ("contains.m", &function("y = 1;")),
    ]);
    assert_eq!(outcome(&source), "undecided");
}

#[test]
fn a_tool_that_matlab_passes_strings_is_in_doubt_where_it_tells_them_from_chars() {
    for (body, expected) in [
        ("y = numel(x);", "undecided"),
        ("y = ['a' x];", "undecided"),
        ("y = x(1);", "undecided"),
        ("y = x + 3;", "undecided"),
        ("y = g(1, x);", "undecided"),
        ("y = g(x, 1);", "untouched"),
        ("y = x + pwd;", "untouched"),
        ("y = sprintf('%s!', upper(x));", "untouched"),
        ("y = numel(x); # Octave", "untouched"),
    ] {
        let helper = "function y = g(a, b)\nfprintf('%s', a); y = ischar(b);";
        let mut source = Source::undeclared(&[("f.m", &function(body)), ("g.m", helper)]);
        source.entry.takes_strings = true;
        source.entry.string_positions = vec![0];
        assert_eq!(outcome(&source), expected, "{body}");
        let call = source.adapt().calls.remove(&source.entry.file);
        assert_eq!(call == Some(Call::WithText), body.contains('#'));
    }
}

#[test]
fn evaluated_code_is_matlab_unless_it_shows_itself_to_be_octave() {
    check(&[
        (r#"disp("Q" + 3)"#, "Q3"),
        (r#"puts("hi\n"); disp("Q" + 3)"#, "hi\n84"),
        (r#"t = "a\nb\n"; disp(sum(t == "\n")) # lines"#, "2"),
    ]);
    let problem = evaluated("t = 'a';\nsum(t == \"\\n\")").unwrap_err();
    assert!(problem.line == Some(2) && problem.cause.contains("one letter in Octave"), "{problem}");
}
