//! What surrounds the string class. Its values are in the black-box table of MATLAB's results.

use super::*;

#[test]
fn what_a_string_cannot_do_fails_and_says_so() {
    check(&[
        (r#""a" - 1"#, "error: A string cannot be used with minus."),
        (r#"if "a", end"#, "error: A string cannot be used as a condition."),
        (r#"x = 1:3; s = "1"; x(s)"#, "error: A string cannot be used as an index."),
        (r#""a" == 1"#, "error: Comparison between string and double is not supported."),
        (r#""a" + struct()"#, "error: Conversion to string from struct is not possible."),
        (
            r#"["a" "b"] + ["a" "b" "c"]"#,
            "error: Arrays of size [1 2] and [1 3] are not compatible.",
        ),
        (r#"s = "a"; s.upper"#, "error: A string has no fields. Call upper as a function."),
        ("char(string(missing))", "error: A <missing> string cannot be converted to char."),
        (r#"split(["a b" "c"])"#, "error: Each text must give the same number of pieces."),
        (r#"extractAfter("ab", 3)"#, "error: A position is outside the text."),
        (
            r#"contains("a", "a", "Loud", 1)"#,
            "error: The only option here is IgnoreCase, with its value.",
        ),
    ]);
}

#[test]
fn numeric_functions_refuse_a_string_by_themselves() {
    let attempt = |name| {
        format!(r#"for n = 1:2, try, c = {{"1", "1"}}; {name}(c{{1:n}}); disp('{name}'), end, end"#)
    };
    let code: Vec<_> = library::NUMERIC.split(' ').map(attempt).collect();
    check(&[(&code.join("\n"), "")]);
}

#[test]
fn library_functions_are_given_text_at_any_depth() {
    check(&[
        (r#"s = "3"; disp(class(str2num(s))); disp(dec2bin(base2dec(s, 10)))"#, "double\n11"),
        (
            r#"o.a = {"x", struct('b', ["y" "z"])}; disp(jsonencode(o))"#,
            r#"{"a":["x",{"b":["y","z"]}]}"#,
        ),
        (r#"how = "nearest"; disp(interp1([0 1], [0 10], 0.2, how))"#, "0"),
        (r#"disp(str2num("1" + 4 / 2)); disp(str2num(3 - 1 + "0"))"#, "12\n20"),
        (r#"name = "name"; disp(exist(name, "var"))"#, "1"),
        (r#"f = @isvarname; disp(f("a")); disp(func2str(f))"#, "1\nisvarname"),
        (r#"f = @(x) mean(x) + "a"; disp(func2str(f))"#, r#"@(x) mean (x) + "a""#),
        (r#"name = "isvarname"; disp(feval(name, name))"#, "1"),
        (r#"s = "it"; error("my:id", "%s broke\n", s)"#, "error: it broke"),
        (r#"s = "a"; x = 1:4; disp(x(median(x(end - 2:end)) + median(end) - 4))"#, "3"),
    ]);
}

#[test]
fn strings_are_shown() {
    check(&[
        (r#"s = "a""#, r#"s = "a""#),
        (r#""a" + 1"#, r#"ans = "a1""#),
        (r#"f = @(x) mean(x) + "a""#, "f =\n\n@(x) mean (x) + \"a\""),
        (r#"s = ["a" missing]"#, "s = 1x2 string array\n    \"a\"    <missing>"),
        (r#"disp("a" + 1), disp(["a"; "b"])"#, "a1\n    \"a\"\n    \"b\""),
        (r#"c = {"a"}, disp(struct('s', "b"))"#, "c =\n{\n  [1,1] = a\n}\n\n    s = b"),
    ]);
}

#[test]
fn octave_code_notices_nothing_of_the_runtime() {
    let shown = "s.a = {1}, s.a, c = {s}, {2}, struct('b', 1), display(s), display({3}), f = @sin, @(x) x + 1, display(f)";
    let mut octave = Command::new("octave-cli");
    let usual =
        octave.args(["--quiet", "--norc", "--no-history", "--eval", shown]).output().unwrap();
    let usual = String::from_utf8_lossy(&usual.stdout).replace("\r\n", "\n");
    check(&[
        (shown, usual.trim_end()),
        (
            r#"printf("%d", exist("string"), exist("strlength"), isstring("a"), ischar("a"))"#,
            "0001",
        ),
    ]);
}

#[test]
fn backslashes_stay_until_a_function_reads_them() {
    check(&[
        (r#"disp("C:\new\table")"#, r"C:\new\table"),
        (r#"disp("C:\" + "it's")"#, r"C:\it's"),
        (r#"fprintf("a\tb\n%s", "c\n")"#, "a\tb\nc\\n"),
        (r#"format = "%d\n"; fprintf("x" + format + "y", 1)"#, "x1\ny"),
        (r#"disp(regexprep("a.b", "(\w)\.", "$1\t"))"#, "a\tb"),
        (r#"disp(strjoin(["a", "b"], "\n"))"#, "a\nb"),
        (r#"disp(join(["a", "b"], "\n"))"#, r"a\nb"),
        (r#"disp(count("a\nb", "\n"))"#, "1"),
        (r#"disp "C:\new""#, r"C:\new"),
    ]);
}

#[test]
fn syntax_around_strings_is_understood() {
    check(&[
        ("x = [1 2]'; disp(\"a\" + x(1)' + 'b') % \"c\" + 1", "a1b"),
        ("disp(\"a\" + ... it's \"b\"\r\n  1 ...\r\n + 2)\r\n", "a12"),
        ("%{\n\" isn't code\n%}\ndisp(\"a\" + 1)", "a1"),
        (r#"c = {"a" + 1, "b" +2 "c"+3 "d"'}; disp(numel(c)); disp(c{4})"#, "5\nc3"),
        (r#"if"a" == "ab" disp(1), else disp(2), end"#, "2"),
        (r#"switch("a" + 1), case"a" + 1, disp(x(end)), end"#, "2"),
        ("for (day = [\"a\", \"bc\"]) % each\ndisp(day + 1)\nend", "a1\nbc1"),
        (r#"for c = {"a", 2} disp(class(c)), end"#, "cell\ncell"),
        (r#"s = struct(Name="a" + 1, Size=2); disp(s.Name + s.Size)"#, "a12"),
        (r#"count = count("aba", "a"); disp(count(1))"#, "2"),
        (r#"f = {@(split) split(1) + "a", split("b c")}; disp(f{1}(2) + f{2}(2))"#, "2ac"),
        ("disp(size([double.empty(0, 2); 1 2])); disp(class(int8.empty))", "   1   2\nint8"),
    ]);
}

#[test]
fn the_workspace_is_shared_by_both_dialects() {
    check_with(
        &["s", "t", "m", "count"],
        &[
            (r#"s = "ab"; t = "cd"; m = containers.Map(); count = [4 5];"#, ""),
            (r#"printf("%d %s\n", numel(s), class(t)); t = [t "e"];"#, "2 char"),
            ("disp(s + count(2)); disp(class(t)); m(s) = 1; disp(m('ab'))", "ab5\nchar\n1"),
            ("function y = twice(x)\ny = x + x;\nend", ""),
            ("disp(twice(s))", "abab"),
        ],
    );
}

#[test]
fn code_that_is_made_at_run_time_is_refused_if_it_has_strings() {
    let refusal = "error: Code that is made at run time has double quotes, and cannot be adapted for \
                   Octave. Write the call out, or use single quotes there.";
    check(&[
        (r#"eval("x = " + 2 + ";"); disp(x)"#, "2"),
        (r#"eval('disp(''"'') % "a"')"#, "\""),
        (r#"eval('x = "a" + 1')"#, refusal),
        (r#"f = str2func('@() "a" + 1');"#, refusal),
    ]);
}

#[test]
fn code_without_strings_stays_byte_for_byte() {
    for code in [
        "x = 'a' + 1; y = mean(x') + x.'; % \"a\" + 1\r\nfor k = y, hold on, end",
        r#"disp("plain"); n = interp1(x, y, 2, "linear"); switch n, case "a", end"#,
        r#"x = "a\n" + 1; # Octave"#,
        r#"x = "a\n"; x += 1;"#,
        r#"disp("say \"hi\"\n")"#,
        r#"y = size("a\n")(2);"#,
        r#"puts("hi\n")"#,
        "x = \"never closed + 1",
    ] {
        assert_eq!(evaluated(code).as_deref(), Ok(code));
    }
}

#[test]
fn a_numeric_loop_stays_as_it_is_beside_strings() {
    let numeric = "for k = 1:n, x(k) = sin(k) + max(x(k - 1), s.a(k)) * mean(2 * k); end";
    let adapted = evaluated(&format!(r#"x = 0; s.a = 1; name = "a" + 1; {numeric}"#)).unwrap();
    assert!(adapted.ends_with(numeric), "{adapted}");
}
