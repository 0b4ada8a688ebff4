"""MATLAB code gets MATLAB's meaning on Octave."""

import pytest
from harness import RawClient, extension_file, text, tool, write

LABEL = """
    function s = label(name, n)
        arguments
            name (1,1) string
            n double {mustBePositive} = 1
        end
        s = name + n;
    end
"""


@pytest.fixture
def lab(tmp_path):
    return tmp_path / "Zoë's lab"


@pytest.fixture
def serve(functray, lab):
    def serve(*tools):
        file = extension_file(lab, *tools)
        return functray.stdio("--engine", "octave", "--extension-file", file)

    return serve


def test_strings_join_and_compare_whatever_their_length(serve, lab):
    code = r"""
        function r = greet(name, mode)
            r = "Hello " + name;
            if mode == "path"
                r = "C:\new\" + name;
            end
        end
    """
    client = serve(tool("greet", code, name="string", mode="string"))
    before = (lab / "greet.m").read_bytes()
    for name in ("Alice", "Robert", "", "50% \\n 日本"):
        assert client.value("greet", {"name": name, "mode": "pith"}) == f"Hello {name}"
    assert client.value("greet", {"name": "a", "mode": "path"}) == r"C:\new\a"
    assert (lab / "greet.m").read_bytes() == before


def test_strings_inside_objects_and_arrays_are_strings(serve):
    code = (
        "function r = both(pair, list)\n r = {pair.a + pair.b, list(1) + pair.n, pair.n + 1};\nend"
    )
    fields = {"a": {"type": "string"}, "b": {"enum": ["cd"]}, "n": {"type": "number"}}
    pair = {"type": "object", "properties": fields}
    names = {"type": "array", "items": fields["a"]}
    client = serve(tool("both", code, None, {"language": "matlab"}, pair=pair, list=names))
    given = {"pair": {"a": "ab", "b": "cd", "n": 1}, "list": ["x"]}
    assert client.value("both", given) == ["abcd", "x1", 2]


def test_called_files_are_adapted_from_any_folder_and_after_an_edit(serve, lab):
    code = """
        function r = report(name)
            cd(tempdir);
            each = @label;
            r = {each(name), units.tag(name), hidden(name), mfilename('fullpath')};
        end
    """
    write(lab / "label.m", LABEL)
    write(lab / "+units/tag.m", "function s = tag(name)\n s = name + 2;\nend")
    write(lab / "private/hidden.m", "function s = hidden(name)\n s = name + 3;\nend")
    client = serve(tool("report", code, name="string"))
    assert client.value("report", {"name": "a"}) == ["a1", "a2", "a3", str(lab / "report")]
    write(lab / "private/hidden.m", "function s = hidden(name)\n s = name + 30;\nend")
    assert client.value("report", {"name": "a"})[2] == "a30"


def test_an_error_names_the_users_file_and_line(serve, lab):
    write(lab / "label.m", LABEL)
    client = serve(tool("outer", "function r = outer(n)\n r = label('a', n);\nend", n="number"))
    message = client.error("outer", {"n": -1})
    assert "Invalid value for 'n'" in message
    assert f"{lab / 'label.m'}:4" in message and f"{lab / 'outer.m'}:2" in message
    assert "functray_" not in message


def test_octave_code_runs_untouched(serve):
    client = serve(
        tool("own", 'function r = own()\n r = {"a" + 1, "\\x41"};\nendfunction'),
        tool("marked", 'function r = marked()\n r = "a" + 1;\nend', [], {"language": "octave"}),
    )
    assert client.value("own") == [98, "A"]
    assert client.value("marked") == 98


def test_string_arrays_go_in_and_come_out_as_lists(serve):
    code = """
        function r = shout(words)
            r = {class(words), strjoin(words, "-"), upper(words), [words(1); missing], string(NaN)};
        end
    """
    client = serve(tool("shout", code, words={"type": "array", "items": {"type": "string"}}))
    returned = client.value("shout", {"words": ["a", "bc"]})
    assert returned == ["string", "a-bc", ["A", "BC"], ["a", None], None]


def test_a_class_calls_its_own_sources_adapted_function(functray, tmp_path):
    pump = "classdef Pump{0}\n methods\n function s = name(p)\n s = tag();\n end\n end\nend"
    flags = []
    for source, tag in [("a", 's = "Pump " + 1;'), ("b", "s = 'plain';")]:
        write(tmp_path / source / f"Pump{source}.m", pump.format(source))
        write(tmp_path / source / "tag.m", f"function s = tag()\n {tag}\nend")
        asks = tool(
            f"ask_{source}", f"function r = ask_{source}()\n r = name(Pump{source}());\nend"
        )
        flags += ["--extension-file", extension_file(tmp_path / source, asks)]
    client = functray.stdio("--engine", "octave", *flags)
    assert [client.value(name) for name in ["ask_a", "ask_b"] * 2] == ["Pump 1", "plain"] * 2


def test_a_computed_name_never_finds_an_old_copy(functray, lab):
    write(lab / "pick.m", "function r = pick()\n r = \"Got \" + feval(['in' 'ner']);\nend")
    write(lab / "inner.m", 'function r = inner()\n r = "old " + 1;\nend')
    client = functray.stdio("--engine", "octave", "--functions", lab)
    assert client.value("pick") == "Got old 1"
    write(lab / "inner.m", "function r = inner()\n r = 2;\nend")
    assert client.value("pick") == "Got 2"


def test_a_plain_file_has_the_dialect_that_it_shows(functray, lab):
    write(lab / "label.m", LABEL)
    write(lab / "greet.m", 'function r = greet(name)\n r = "Hello " + name;\nend')
    write(lab / "digit.m", 'function r = digit(n)\n r = [char("0" + n), "\\n"]; # Octave\nend')
    write(lab / "pair.m", "function r = pair(a, b)\n r = string(a) + b;\nend")
    write(lab / "caller.m", "function r = caller()\n r = [label('a') '!'];\nendfunction")
    client = functray.stdio("--engine", "octave", "--functions", lab)
    assert client.value("greet", {"name": "Robert"}) == "Hello Robert"
    assert client.value("digit", {"n": 7}) == "7\n"
    assert client.value("pair", {"a": "ab", "b": "cd"}) == "abcd"
    assert client.value("caller") == "a1!"


def test_an_undecided_dialect_is_refused_until_it_is_declared(functray, lab):
    write(lab / "quarter.m", 'function r = quarter()\n\n r = "Q" + 3;\nend')
    write(lab / "caller.m", "function r = caller()\n r = quarter();\nend")
    write(lab / "either.m", 'function r = either(n)\n r = sprintf("%d\\n", n + 1);\nend')
    flags = ["--engine", "octave", "--functions", lab]
    assert f"{lab / 'quarter.m'}:3" in functray.fail("check", *flags)
    client = functray.stdio(*flags)
    for name in ("quarter", "caller"):
        refusal = client.error(name)
        assert f"{lab / 'quarter.m'}:3" in refusal and "--language" in refusal
    assert client.value("either", {"n": 1}) == "2\n"
    for language, expected in [("matlab", "Q3"), ("octave", 84)]:
        assert functray.stdio(*flags, "--language", language).value("caller") == expected


def test_a_saved_source_keeps_its_language(functray, lab):
    write(lab / "quarter.m", 'function r = quarter()\n r = "Q" + 3;\nend')
    functray.run("source", "add", "--functions", lab, "--language", "matlab")
    functray.run("source", "add", "--functions", lab, "--category", "dates")
    assert "--language matlab" in functray.run("source", "list").stdout
    assert functray.stdio("--engine", "octave").value("quarter") == "Q3"
    assert "needs a source" in functray.fail("check", "--language", "octave")


def test_a_tools_language_goes_before_its_sources(functray, lab):
    def counting(name, **signature):
        code = f"function r = {name}(word)\n r = numel(word);\nend"
        return tool(name, code, ["word"], signature, word="string")

    tools = [counting("silent"), counting("own", language="octave")]
    flags = ["--engine", "octave", "--extension-file", extension_file(lab, *tools)]
    assert "silent.m:2" in functray.stdio(*flags).error("silent", {"word": "abc"})
    extension_file(lab, *tools, counting("theirs", language="matlab"))
    for language, expected in [("matlab", [1, 3, 1]), ("octave", [3, 3, 1])]:
        client = functray.stdio(*flags, "--language", language)
        names = ("silent", "own", "theirs")
        assert [client.value(name, {"word": "abc"}) for name in names] == expected


def test_octave_code_in_an_extension_file_or_evaluated_is_not_changed(functray, serve):
    code = r"""
        function r = lines(t)
            puts("hi\n");
            r = [sum(t == "\n"), isstring(t), exist("string")];
        end
    """
    assert serve(tool("lines", code, t="string")).value("lines", {"t": "a\nb\n"}) == [2, 0, 0]
    client = RawClient(functray.spawn())
    client.call("evaluate_matlab_code", {"code": 't = "a" + newline;'})
    counting = r'printf("%d\n", sum(t == "\n"))'
    assert text(client.call("evaluate_matlab_code", {"code": counting})) == "1"
    assert text(client.call("evaluate_matlab_code", {"code": "disp(class(t))"})) == "string"
    assert "Line 1" in client.error("evaluate_matlab_code", {"code": r'sum(t == "\n")'})


def test_evaluated_code_and_scripts_are_adapted(functray, lab):
    write(lab / "label.m", LABEL)
    script = write(lab / "report.m", 'disp(mfilename + " " + label(unit, 2))')
    client = RawClient(functray.spawn())
    client.call("evaluate_matlab_code", {"code": 'unit = "m";'})
    assert text(client.call("evaluate_matlab_code", {"code": "disp(unit + 3)"})) == "m3"
    assert text(client.call("run_matlab_file", {"script_path": str(script)})) == "report m2"
    message = client.error("evaluate_matlab_code", {"code": "label(unit, -1)"})
    assert f"in label ({lab / 'label.m'}:4)" in message


def test_evaluated_code_calls_the_file_in_the_current_folder(functray, tmp_path):
    for folder in ("one", "two"):
        write(tmp_path / folder / "where.m", f'function s = where(n)\n s = "{folder}" + n;\nend')
    client = RawClient(functray.spawn())

    def evaluate(code, **more):
        return text(client.call("evaluate_matlab_code", {"code": code, **more}))

    assert evaluate("disp(where(1))", project_path=str(tmp_path / "one")) == "one1"
    evaluate("cd ../two")
    assert evaluate("disp(where(2))") == "two2"


def test_two_sources_each_run_their_own_copy(functray, tmp_path):
    flags = []
    for name in ("one", "two"):
        write(tmp_path / name / "inner.m", f'function s = inner()\n s = "{name}" + "1";\nend')
        outer = tool("outer", "function r = outer()\n r = inner() + 2;\nend")
        flags += ["--extension-file", extension_file(tmp_path / name, outer)]
    client = functray.stdio("--engine", "octave", *flags)
    assert [client.value(name) for name in sorted(client.tools()) * 2] == ["one12", "two12"] * 2


def test_the_functions_at_a_scripts_end_are_its_own_from_its_first_line(functray, lab):
    code = """
        clear all; close all; clc
        disp(twice("a") + cellfun(@twice, {2}))
        fail()
        function y = twice(x)
            y = add(x, x);
        end
        function c = add(a, b), c = a + b; end;
        function fail()
            error("no good")
        end
    """
    script = write(lab / "job.m", code)
    client = RawClient(functray.spawn())
    said = client.error("run_matlab_file", {"script_path": str(script)})
    assert said.split("\n")[:2] == ["aa4", "no good"]
    assert f"{script}:9" in said and f"{script}:3" in said
    write(script, code.replace("a + b", "a + b + b").replace("fail()\n", "\n", 1))
    assert text(client.call("run_matlab_file", {"script_path": str(script)})) == "aaa6"
    assert "undefined" in client.error("evaluate_matlab_code", {"code": "twice(1)"})
    inline = "disp(half(4))\nfunction y = half(x)\n y = x / 2;\nend"
    assert text(client.call("evaluate_matlab_code", {"code": inline})) == "2"


def test_checking_accepts_both_languages_and_finds_the_real_error(functray, lab):
    client = RawClient(functray.spawn())
    matlab = """
        function checked(options)
            arguments % of the caller
                options.Root (1,1) string = "C:"
            end
            disp(options.Root + "\\")
        end
    """
    octave = 'disp("say \\"hi")\n'
    for code, lines in [
        (matlab, []),
        (matlab.replace("disp(", "disp(*"), [5]),
        (octave, []),
        (octave + "x = (;", [2]),
    ]:
        file = str(write(lab / "checked.m", code))
        found = client.call("check_matlab_code", {"script_path": file})["structuredContent"]
        assert [issue["line"] for issue in found["code_issues"]] == lines
        assert all(file in issue["description"] for issue in found["code_issues"])


def test_matlabs_unit_tests_do_not_seem_to_pass(functray, lab):
    file = write(lab / "sumTest.m", "%% adds\nassert(1 + 1 == 3)")
    client = RawClient(functray.spawn())
    assert "No test ran" in client.error("run_matlab_test_file", {"script_path": str(file)})
