use super::*;

fn given_strings(files: &[(&str, &str)]) -> Source {
    let mut source = Source::new(files);
    source.entry.takes_strings = true;
    source
}

fn adapted_stems(adaptation: &Adaptation) -> Vec<&str> {
    let stems = adaptation.files.iter().filter_map(|file| file.original.file_stem());
    stems.map(|stem| stem.to_str().unwrap()).collect()
}

#[test]
fn only_files_that_make_strings_or_must_guard_them_are_copied() {
    let source = given_strings(&[
        ("f.m", "function f(name)\ndisp(add(name, 1)); disp(add(1, 1)); disp(pick(name));\nend"),
        ("lib/add.m", "function c = add(a, b)\nc = a + b;\nend"),
        ("pick.m", "function n = pick(s)\nswitch s, case 'ab', n = 1; otherwise, n = 2; end\nend"),
        ("unused.m", "function unused()\ndisp(\"a\" + 1)\nend"),
    ]);
    source.check(&[("tool(S('ab'))", "ab1\n2\n1")]);
    assert_eq!(adapted_stems(&source.adapt()), ["f", "pick"]);
}

#[test]
fn nested_persistent_and_script_variables_hold_strings() {
    let nested = r#"function f(name)
        persistent last
        function inner(), disp(name + 1); late = name; end
        late = 0; inner(); disp(late + 2); disp(last + 3); last = name;
        setup
        disp(made + 5)
    end"#;
    given_strings(&[("f.m", nested), ("setup.m", "made = name + 4;")])
        .check(&[("tool(S('a'))", "a1\na2\n[](0x0)\na45"), ("tool(S('b'))", "b1\nb2\na3\nb45")]);
}

#[test]
fn octave_files_are_given_text_and_get_text_back() {
    let f = r#"function f()
        s = "ab"; o.list = {s}; each = @own;
        disp(own(s, o)); disp(each("ab", o)); disp(feval("own", s, o)); disp(asks())
    end"#;
    Source::new(&[
        ("f.m", f),
        ("own.m", "function r = own(s, o)\nr = [class(s) class(o.list{1}) \"\\x41\"];\nendfunction"),
        ("asks.m", "function r = asks()\nr = [label(1) \"!\" cellfun(@label, {2}, 'uni', 0){1}];\nendfunction"),
        ("label.m", "function s = label(n)\ns = \"n = \" + n;\nend"),
    ])
    .check(&[("tool()", "charcharA\ncharcharA\ncharcharA\nn = 1!n = 2")]);
}

#[test]
fn classes_are_given_text() {
    let class = "classdef Pump < handle\nproperties\nmode\nend\nmethods
        function p = Pump(mode), p.mode = mode; end
        function show(p, more), fprintf(\"%s %s\\n\", class(p.mode), class(more)); end\nend\nend";
    let f = r#"function f()
        s = "a"; p = Pump(s); p.show(s); p.mode = s; show(p, s); other.mode = s; disp(class(other.mode))
    end"#;
    Source::new(&[("f.m", f), ("Pump.m", class)])
        .check(&[("tool()", "char char\nchar char\nstring")]);
}

#[test]
fn a_class_reaches_the_copies_of_the_functions_that_it_calls() {
    let class = "classdef Pump\nmethods\nfunction s = label(p)\ns = [tag() char(48 + calls())];\nend\nend\nend";
    Source::new(&[
        ("f.m", "function f()\ncalls(); p = Pump(); disp(p.label())"),
        ("Pump.m", class),
        ("tag.m", "function s = tag()\ns = \"P\" + 1;"),
        ("calls.m", "function n = calls()\npersistent all\nall = [all \"x\"]; n = numel(all);"),
    ])
    .check(&[
        ("tool()", "P12"),
        ("clear all; tool()", "P12"),
        ("functray_divert(); disp(tag())", "81"),
    ]);
}

#[test]
fn a_class_that_needs_adapting_refuses_its_callers() {
    let class = |body: &str| {
        format!("classdef Pump\nmethods\nfunction s = label(p)\n{body}\nend\nend\nend")
    };
    let (own, calling) = (class("s = \"P\" + 1;"), class("s = geo.tag();"));
    let constructor = "function p = Pump()\np = class(struct(), 'Pump');";
    let method = "function s = label(p)\n\n\ns = \"P\" + 1;";
    for files in [
        &[("Pump.m", own.as_str())][..],
        &[("Pump.m", &calling), ("+geo/tag.m", "function s = tag()\ns = \"P\" + 1;")],
        &[("@Pump/Pump.m", constructor), ("@Pump/label.m", method)],
    ] {
        let source = Source::new(&[&[("f.m", "function f()\nPump();")], files].concat());
        source.check_problems(&[(4, "in a class")]);
        assert!(matches!(source.adapt().calls[&source.entry.file], Call::Refused(_)));
    }
}

#[test]
fn moved_files_keep_their_packages_private_folders_and_names() {
    let f = r#"function f()
        disp(geo.deep.label(1)); h = @hidden; disp(h()); disp(feval('hidden')); disp(func2str(h))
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
    .check(&[("tool()", "n1\nhidden+A\nhidden+A\nhidden\nf f\n1")]);
}

#[test]
fn a_name_means_the_sibling_before_the_rest_of_the_path() {
    Source::new(&[
        ("lib/f.m", "function f()\ndisp(\"in \" + g() + h())"),
        ("lib/g.m", "function s = g()\ns = 'lib';"),
        ("g.m", "function s = g()\ns = 'top';"),
        ("h.m", "function s = h()\ns = \" and \" + g();"),
    ])
    .check(&[("tool()", "in lib and top")]);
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
fn the_users_function_goes_before_a_method_or_a_supplied_function() {
    Source::new(&[
        ("f.m", "function f()\ndisp(upper(\"a\") + count(\"b\"))"),
        ("upper.m", "function s = upper(s)\ns = s + 1;"),
        ("count.m", "function s = count(s)\ns = s + 2;"),
    ])
    .check(&[("tool()", "a1b2")]);
}

#[test]
fn a_file_that_is_named_at_run_time_is_its_copy_or_is_checked() {
    let source = Source::new(&[
        ("f.m", "function f(name)\ng(1); disp(feval(name, \"a\"))"),
        ("g.m", "function s = g(s)\ns = s + \"!\";"),
        ("plain.m", "function s = plain(s)\ns = ['<' s '>']; % \"quoted\""),
        ("other.m", "function s = other(s)\ns = s + \"!\";"),
    ]);
    let refused = "try, tool('other'), catch e, disp(e.identifier), end";
    source.check(&[
        ("tool('g')", "a!"),
        ("tool('plain')", "<a>"),
        (refused, "functray:notAdapted"),
    ]);
}

#[test]
fn a_script_that_is_given_to_run_is_checked() {
    // Octave's own `run` fails in a folder with a quote in its name, so no `Source` is used.
    let write =
        |text| format!("id = fopen('job.m', 'w'); fprintf(id, '%s', '{text}'); fclose(id);");
    let attempt = |call| format!("try, {call}, catch e, disp(e.identifier), end");
    check(&[
        (&(write("disp(1)") + r#"name = "job.m"; run(name), run job.m"#), "1\n1"),
        (&(write(r#"disp("a" + 1)"#) + &attempt("run(name)")), "functray:notAdapted"),
        (&attempt("run job"), "functray:notAdapted"),
    ]);
}

#[test]
fn an_edit_reaches_the_files_that_it_bears_on() {
    let source = Source::new(&[
        ("f.m", "function y = f()\ny = g() + 1;"),
        ("g.m", "function y = g()\ny = 1;"),
    ]);
    let mut adapter = Adapter::default();
    assert_eq!(source.adapt_with(&mut adapter).files, []);
    source.write("g.m", "function y = g()\ny = \"one\";");
    assert_eq!(adapted_stems(&source.adapt_with(&mut adapter)), ["f", "g"]);
    assert_eq!(source.adapt_with(&mut adapter), source.adapt());
    source.write("private/g.m", "function y = g()\ny = 2;");
    assert_eq!(source.adapt_with(&mut adapter).files, []);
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
    let scratch = tempfile::tempdir().unwrap();
    let mut workspace = Workspace::default();
    let folders = &[source.root.path().into()];
    let cases = [("setup; s = label(unit);", ""), ("disp(s + 2)", "m12")];
    let code = cases.map(|(code, _)| {
        let given = Evaluation { code, folders, ..Evaluation::default() };
        let (code, Adaptation { files, .. }) = workspace.adapt(given).unwrap();
        files.iter().for_each(|file| write_copy(&scratch, file));
        code
    });
    compare(&cases, run(&scratch, &source.setup(), &code));
}

#[test]
fn a_script_knows_its_file() {
    let script = Some(Path::new("work/report.m"));
    let given = Evaluation { code: "disp(mfilename)", script, ..Evaluation::default() };
    let (adapted, _) = Workspace::default().adapt(given).unwrap();
    assert_eq!(adapted, "disp(functray_mfilename('work/report.m'))");
}
