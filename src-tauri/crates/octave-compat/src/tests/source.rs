use super::*;

fn with_text_first(files: &[(&str, &str)]) -> Source {
    let mut source = Source::new(files);
    source.entry.positional = vec![serde_json::json!({"type": "string"})];
    source
}

fn adapted_stems(adaptation: &Adaptation) -> Vec<&str> {
    adaptation
        .files
        .iter()
        .map(|file| file.original.file_stem().unwrap().to_str().unwrap())
        .collect()
}

#[test]
fn greets_a_name_of_any_length() {
    let text = "function greet(name, age)\ndisp(\"Hello \" + name + \", you are \" + age + \" years old!\")\nend";
    with_text_first(&[("greet.m", text)]).check(&[
        ("tool('Alice', 30)", "Hello Alice, you are 30 years old!"),
        ("tool('Robert', 1.5)", "Hello Robert, you are 1.5 years old!"),
    ]);
}

#[test]
fn strings_flow_through_arguments_and_results() {
    let source = with_text_first(&[
        (
            "f.m",
            "function f(name)\n[n, s] = both(name); disp(add(s, n)); disp(add(n, n) + count(n));\nend",
        ),
        (
            "both.m",
            "function [n, s] = both(varargin)\nn = 1; s = local(varargin{:});\nfunction x = local(x)",
        ),
        ("lib/add.m", "function c = add(a, b)\nc = a + b;\nend"),
        ("count.m", "function n = count(n)\nn = n + 1;\nend"),
        ("unused.m", "function unused()\ndisp(\"a\" + 1)\nend"),
    ]);
    source.check(&[("tool('x')", "x1\n4")]);
    assert_eq!(adapted_stems(&source.adapt()), ["f", "add"]);
}

#[test]
fn a_string_argument_of_any_size_is_indexed_by_whole_strings() {
    let text = r#"function f(names, options)
        arguments
            names (1,:) string
            options.Unit string = string.empty
        end
        for name = names, fprintf("%s,", name); end
        disp(names(end) + isempty(options.Unit))
    end"#;
    Source::new(&[("f.m", text)])
        .check(&[("tool({'ab', 'c'})", "ab,c,ctrue"), ("tool('ab', 'Unit', 'm')", "ab,abfalse")]);
}

#[test]
fn a_parameter_with_a_char_default_is_decided_at_run_time() {
    let text = "function f(name)\nif nargin < 1\nname = 'a';\nend\ndisp(name + 1)\nend";
    with_text_first(&[("f.m", text)]).check(&[("tool('a')", "a1"), ("tool()", "98")]);
}

#[test]
fn nested_persistent_and_script_variables_are_followed() {
    let nested = r#"function f(name)
        persistent last
        function inner(), disp(name + 1); late = name; end
        late = 0; inner(); disp(late + 2); disp(last + 3); last = name;
        setup
        disp(made + 5)
    end"#;
    with_text_first(&[("f.m", nested), ("setup.m", "made = name + 4;")])
        .check(&[("tool('a')", "a1\na2\n[](0x0)\na45"), ("tool('b')", "b1\nb2\na3\nb45")]);
}

#[test]
fn moved_files_keep_their_packages_private_folders_and_names() {
    let f = r#"function f()
        disp(geo.deep.label(1)); h = @hidden; disp(h()); disp(feval('hidden'));
        disp([mfilename, ' ', mfilename()]); disp(strcmp(mfilename('fullpath'), fullfile(pwd, 'f')))
    end"#;
    Source::new(&[
        ("f.m", f),
        ("+geo/+deep/label.m", "function s = label(n)\ns = \"n\" + n;\nend"),
        (
            "private/hidden.m",
            "function s = hidden()\n  s = [mfilename() sibling() \"\\x41\"]; # Octave\nendfunction",
        ),
        ("private/sibling.m", "function s = sibling()\ns = '+';\nend"),
        ("lib/sibling.m", "function s = sibling()\ns = 'wrong';\nend"),
    ])
    .check(&[("tool()", "n1\nhidden+A\nhidden+A\nf f\n1")]);
}

#[test]
fn a_handle_reaches_the_adapted_copy() {
    Source::new(&[
        ("f.m", "function f()\nc = arrayfun(@g, 1, 'UniformOutput', false); disp(c{1})\nend"),
        ("g.m", "function s = g(n)\ns = \"n\" + n;\nend"),
    ])
    .check(&[("tool()", "n1")]);
}

#[test]
fn the_second_file_of_a_name_runs_as_itself() {
    Source::new(&[
        ("lib/f.m", "function s = f(n)\nif n == 0, s = \"lib\"; else, s = f(n - 1) + n; end\nend"),
        ("f.m", "function s = f(n)\ns = \"top\" + n;\nend"),
    ])
    .check(&[("disp(tool(2))", "lib12")]);
}

#[test]
fn a_plain_file_is_adapted_only_if_it_shows_itself_to_be_matlab() {
    for (body, adapted) in [
        (r#"y = "Hello " + x;"#, true),
        (r#"y = x + "!";"#, true),
        (r#"g = "Hello"; y = g + x;"#, true),
        (r#"y = "Total: " + 5;"#, true),
        ("arguments\nx\nend", true),
        (r#"y = char("0" + x);"#, false),
        (r#"y = x - "a" + "A";"#, false),
        (r#"y = "abc" + 1;"#, false),
        (r#"y = sum(x == " "); disp("a\n")"#, false),
        (r#"y = "Hello " + x; y += 1;"#, false),
    ] {
        let mut source = with_text_first(&[("f.m", &format!("function y = f(x)\n{body}\nend"))]);
        source.scope = Scope::ShownToBeMatlab;
        assert_eq!(!source.adapt().files.is_empty(), adapted, "{body}");
    }
}

#[test]
fn a_plain_function_is_passed_chars() {
    let text = "function f(x)\ndisp(\"Spaces: \" + sum(x == ' '))\nend";
    let mut source = with_text_first(&[("f.m", text)]);
    source.scope = Scope::ShownToBeMatlab;
    source.check(&[("tool('a b c')", "Spaces: 2")]);
}

#[test]
fn what_cannot_be_adapted_is_a_problem_and_never_a_wrong_result() {
    let source =
        Source::new(&[("f.m", "function f()\ng(\"a\"); g('a');\nfunction g(x)\ndisp(x + 1)")]);
    source.check_problems(&[(4, "a string in some calls and a char array in others")]);
    let refusal = "error: Octave cannot tell whether this is a string or a char array. \
                   Put string(...) or char(...) around it.";
    source.check(&[("tool()", refusal)]);

    let class = "classdef Pump\nproperties\nname char\nend\nmethods\nfunction s = label(p)\ns = \"P\" + 1;\nend\nend\nend";
    Source::new(&[("f.m", "function f()\nPump();"), ("Pump.m", class)])
        .check_problems(&[(7, "in a class")]);
}

#[test]
fn an_edit_reaches_the_files_that_it_bears_on() {
    let source = Source::new(&[
        ("f.m", "function y = f()\ny = g() + 1;"),
        ("g.m", "function y = g()\ny = 1;"),
    ]);
    let mut adapter = Adapter::default();
    assert_eq!(source.adapt_with(&mut adapter), Adaptation::default());
    source.write("g.m", "function y = g()\ny = \"one\";");
    assert_eq!(adapted_stems(&source.adapt_with(&mut adapter)), ["f"]);
    assert_eq!(source.adapt_with(&mut adapter), source.adapt());
    source.write("private/g.m", "function y = g()\ny = 2;");
    assert_eq!(source.adapt_with(&mut adapter), Adaptation::default());
}

#[test]
fn evaluated_code_reaches_adapted_copies_of_what_it_calls() {
    let source = Source::new(&[
        (
            "label.m",
            "function s = label(s, n)\narguments\ns\nn double {mustBeReal} = 1\nend\ns = s + n;",
        ),
        ("setup.m", "unit = \"m\";"),
    ]);
    let (scratch, mut workspace) = (tempfile::tempdir().unwrap(), Workspace::default());
    let cases = [("setup; s = label(unit);", ""), ("disp(s + 2)", "m12")];
    let code = cases.map(|(code, _)| {
        let (code, called) = workspace.adapt_with_calls(code, None, &[source.root.path().into()]);
        called.files.iter().for_each(|file| write_copy(&scratch, file));
        code
    });
    compare(&cases, run(&scratch, &source.setup(), &code));
}

#[test]
fn a_plain_function_calls_the_helper_in_its_own_folder() {
    let mut source = Source::new(&[
        ("lib/f.m", "function f()\ndisp(g(1))"),
        ("lib/g.m", "function s = g(n)\ns = \"lib \" + n;"),
        ("g.m", "function s = g(n)\ns = \"top \" + n;"),
    ]);
    source.check(&[("tool()", "top 1")]);
    source.scope = Scope::ShownToBeMatlab;
    source.check(&[("tool()", "lib 1")]);
}
