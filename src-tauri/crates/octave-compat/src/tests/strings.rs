use super::*;

#[test]
fn plus_joins_as_string_formats() {
    check(&[
        (r#"disp("a" + "b" + 'c')"#, "abc"),
        (
            r#"disp("a" + 1.5 + " " + pi + " " + 1234.56789 + " " + 1e-5)"#,
            "a1.5 3.1416 1234.5679 1e-05",
        ),
        (r#"disp("" + 30 + " " + -0 + " " + 123456789012 + " " + -Inf)"#, "30 0 123456789012 -Inf"),
        (r#"disp("" + true + (1 > 2) + int8(-5) + single(0.1) + (1 - 2i))"#, "truefalse-50.11-2i"),
        (r#"disp("" + intmax('uint64'))"#, "18446744073709551615"),
        (r#"disp(1 + 2 + "a" + 1 + 2)"#, "3a12"),
        (r#"disp("a" + 2 * 3 + 2^-1 + [4]')"#, "a60.54"),
        (r#"disp(strjoin("n" + (1:3), ' '))"#, "n1 n2 n3"),
        (r#"disp(strjoin(["a", "b"] + "!", ' '))"#, "a! b!"),
        (r#"disp("say ""hi"" " + "it's 100%")"#, r#"say "hi" it's 100%"#),
        (r#"disp("日本" + "語🙂")"#, "日本語🙂"),
        (r#"disp(string(5) + string(6))"#, "56"),
        (r#"disp("a" + struct())"#, "error: Conversion to string from struct is not possible."),
        ("disp('a' + 1)", "98"),
    ]);
}

#[test]
fn comparisons_take_the_whole_text() {
    check(&[
        (
            r#"m = "fast"; disp([m == "fast", m == "slow", m == 'fastest', m ~= "f"])"#,
            "  1  0  0  1",
        ),
        (r#"disp([~(m == "x") && m ~= "y", m + "er" == "faster"])"#, "  1  1"),
        (r#"disp(m == ["slow" "fast"])"#, "  0  1"),
        (r#"disp({'fast', 'x'} ~= m)"#, "  0  1"),
        (r#"t = 'a'; disp(t(1:0) == "")"#, "1"),
        ("m == 1", "error: Comparison between string and double is not supported."),
        ("disp(char(m) == 'a')", "  0  1  0  0"),
    ]);
}

#[test]
fn a_list_of_strings_keeps_them_apart() {
    check(&[
        (r#"days = ["Mon", "Tue" "Wed"]; disp(days(2) + numel(days) + days(end))"#, "Tue3Wed"),
        (r#"for day = days, fprintf("%s;", day), end"#, "Mon;Tue;Wed;"),
        ("for (day = [\"a\", \"bc\"]) % each\ndisp(day + 1)\nend", "a1\nbc1"),
        (r#"disp([ismember("on", days), any(strcmp("Tue", days))])"#, "  0  1"),
        (r#"days(end + 1) = "Thu"; days = [days "Fri"]; disp(strjoin(days(4:5), "-"))"#, "Thu-Fri"),
        (r#"s.grid = ["a" "bb"; "c" "d"] + "!"; disp(s.grid(1, 2) + s.grid(2))"#, "bb!c!"),
        (r#"disp(validatestring("cub", ["linear", "cubic"]))"#, "cubic"),
        (r#"one = string(25); for each = [one, one(1)], disp(each), end"#, "25\n25"),
        (r#"none = string.empty; none(end + 1) = "ab"; disp(none(1))"#, "ab"),
        ("disp(size([double.empty(0, 2); 1 2])); disp(class(logical.empty))", "   1   2\nlogical"),
        (r#"all = []; for k = 1:2, all = [all, "n" + k]; end, disp(all(2) + numel(all))"#, "n22"),
        (r#"some = days(2:3); disp(strjoin([some(2), days(1)], "-"))"#, "Wed-Mon"),
        (r#"disp(["Octave's ", "sentence"])"#, "Octave's sentence"),
    ]);
}

#[test]
fn backslashes_stay_until_a_function_reads_them() {
    check(&[
        (r#"disp("C:\new\table")"#, r"C:\new\table"),
        (r#"disp("C:\" + "it's")"#, r"C:\it's"),
        (r#"fprintf("a\tb\n%s", "c\n")"#, "a\tb\nc\\n"),
        (r#"format = "%d\n"; fprintf("x" + format + "y", 1)"#, "x1\ny"),
        (r#"fprintf(["a\n", "b"])"#, "a\nb"),
        (r#"disp(regexp("ab12", "\d+", "match", "once"))"#, "12"),
        (r#"disp(regexprep("a.b", "(\w)\.", "$1\t"))"#, "a\tb"),
        (r#"disp(strjoin({'a', 'b'}, "\n"))"#, "a\nb"),
        (r#"disp(size("a\n"'))"#, "   3   1"),
        (r#"disp "C:\new""#, r"C:\new"),
    ]);
}

#[test]
fn syntax_around_strings_is_understood() {
    check(&[
        ("x = [1 2]'; disp(\"a\" + x(1)' + 'b') % \"c\" + 1", "a1b"),
        ("disp(\"a\" + ... it's \"b\"\r\n  1 ...\r\n + 2)\r\n", "a12"),
        ("%{\n\" isn't code\n%}\ndisp(\"a\" + 1)", "a1"),
        (r#"c = {"a" + 1, "b" +2 "c"+3}; disp(numel(c)); disp(c{4})"#, "4\nc3"),
        (r#"if "a" == "ab" disp(1), else disp(2), end"#, "2"),
        (r#"switch "a" + 1, case "a" + 1, disp(x(end)), end"#, "2"),
        (r#"s.end = "a"; disp(s.end + 1)"#, "a1"),
        (r#"s = struct(Name="a" + 1, Size=2); disp(s.Name + s.Size)"#, "a12"),
    ]);
}

#[test]
fn a_variable_is_a_string_only_while_it_holds_one() {
    check(&[
        (r#"a = "x"; b = a; disp(b + 1)"#, "x1"),
        ("disp(a + b)", "xx"),
        ("if false, a = 'y'; end, disp(a + 1)", "x1"),
        ("a = 'x'; disp(a + 1)", "121"),
        ("function y = twice(x)\ny = x + x;\nend\ndisp(twice(b) + 1)", "xx1"),
        (r#"v = 1; for k = 1:3, disp(v + 1); v = "s"; end"#, "2\ns1\ns1"),
        (r#"for k = 1:2, if k == 1, w = "a"; else, w = 'a'; end, disp(w + 1), end"#, "a1\n98"),
        (r#"t = 1; try, t = "a"; error('no'); t = 2; catch, disp(t + 1), end"#, "a1"),
        (r#"t = 1; while true, t = "a"; if k, break, end, t = 2; end, disp(t + 1)"#, "a1"),
        (r#"s.name = "a"; s.code = 'a'; s.n = 1; disp(s.name + 1); disp(s.code + s.n)"#, "a1\n98"),
        (r#"s.in.deep{2} = "a"; t = s.in; disp(t.deep{2} + 1)"#, "a1"),
        (r#"c = {"a", 2}; disp(c{1} + c{2}); disp(c{2} + c{2})"#, "a2\n4"),
        (r#"f = @(p, q) p + q; disp(f("a", 1)); disp(f(1, 2))"#, "a1\n3"),
        (r#"r = cellfun(@(p) p + 1, {"a"}, 'UniformOutput', false); disp(r{1} + 2)"#, "a12"),
        (r#"disp(upper(b) + sprintf("%d", 1) + 2)"#, "X12"),
        (
            r#"list = [b, "b"]; list(1) + "c""#,
            "error: Octave has no string arrays. Keep the texts in a cell array.",
        ),
    ]);
}

#[test]
fn other_code_stays_byte_for_byte() {
    for code in [
        "x = 'a' + 1; y = x' + x.'; % \"a\" + 1\r\nif x == y, hold on, end",
        r#"n = "5"; n = str2double(n); for k = 1:9, n = n + k; end"#,
        r#"o.name = "a"; o.step = 2; t = 0; while t ~= 8, t = t + o.step; end"#,
        r#"f = @(x) x + 1; g = @(m) disp(m); g("a"); f(1)"#,
        r#"x = "a\n" + 1; # Octave"#,
        r#"x = "a\n"; x += 1;"#,
        r#"if x != "a\n", end"#,
        r#"disp("say \"hi\"\n")"#,
        r#"x = "\"%s\"\n";"#,
        r#"if (x == "a\n") x++; end"#,
        r#"y = size("a\n")(2);"#,
        "x = \"never closed + 1",
    ] {
        let adapted = Workspace::default().adapt_with_calls(code, None, &[]);
        assert_eq!(adapted, (code.to_owned(), Adaptation::default()));
    }
}

#[test]
fn a_script_knows_its_file_and_problems_have_lines() {
    let script = Path::new("work/report.m");
    let code = "disp(mfilename)\nnames = [\"a\", 'b'];\nnames + 1";
    let (adapted, Adaptation { problems, .. }) =
        Workspace::default().adapt_with_calls(code, Some(script), &[]);
    assert!(adapted.starts_with("disp(functray_mfilename('work/report.m'))\n"), "{adapted}");
    assert_eq!(
        problems.iter().map(|it| (&*it.file, it.line)).collect::<Vec<_>>(),
        [(script, Some(3))]
    );
}
