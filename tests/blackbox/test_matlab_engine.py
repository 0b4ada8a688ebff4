"""What must hold on MATLAB and Octave alike. FUNCTRAY_TEST_REAL_MATLAB=1 runs it on MATLAB."""

import base64
import random
import re
import struct

import psutil
import pytest
from harness import RawClient, eventually, extension_file, has_ended, text, tool, write
from harness.functray import ROOT
from harness.matlab import REAL_MATLAB

WORKER = ROOT / "src-tauri/workers/matlab"
ANY = {}
ECHO = tool("echo_back", "function x = echo_back(x)\nend", x=ANY)
KIND = tool(
    "kind", "function r = kind(x)\n r = {strrep(class(x), 'string', 'char'), size(x)};\nend", x=ANY
)
EVALUATE = tool("evaluate", "function r = evaluate(code)\n r = eval(code);\nend", code="string")
DO = tool("do_it", "function do_it(code)\n eval(code);\nend", code="string")
COUNT = tool(
    "count_up", "function r = count_up()\n persistent n\n n = [n, 1];\n r = numel(n);\nend"
)


def test_values_arrive_in_their_matlab_form_and_come_back(serve_tools):
    client = serve_tools(ECHO, KIND)
    for value, kind, size in [
        (1.5, "double", [1, 1]),
        (3, "double", [1, 1]),
        (True, "logical", [1, 1]),
        ([], "double", [0, 0]),
        ([1, 2.5, 3], "double", [1, 3]),
        ([True, False], "logical", [1, 2]),
        ([[1, 2, 3], [4, 5, 6]], "double", [2, 3]),
        ([[[1, 2], [3, 4], [5, 6]], [[7, 8], [9, 10], [11, 12]]], "double", [2, 3, 2]),
        ([[1, 2], [3, 4, 5]], "cell", [1, 2]),
        (["a", "bc"], "cell", [1, 2]),
        (["only"], "cell", [1, 1]),
        ([1, True, "x"], "cell", [1, 3]),
        ({"a": 1, "b": {"c": ["d"]}}, "struct", [1, 1]),
        ([{"a": 1}, {"a": 2}], "cell", [1, 2]),
        ({}, "struct", [1, 1]),
    ]:
        assert client.value("kind", {"x": value}) == [kind, size], value
        assert client.value("echo_back", {"x": value}) == value
    assert client.value("kind", {"x": [[1], [2]]}) == ["double", [2, 1]]
    assert client.value("echo_back", {"x": [[1], [2]]}) == [[1], [2]]
    assert "too large for a double" in client.error("echo_back", {"x": 2**53 + 1})


def test_text_arrives_unchanged(serve_tools):
    client = serve_tools(ECHO, tool("say", "function say(x)\n fprintf('%s', x);\nend", x="string"))
    awkward = "it's \"x\" \\n C:\\new %s %d\n\ttab 日本語 😀 '); exit; %"
    for sample in [awkward, "", "NaN", "a\0b\r\n", "é" * 10_000]:
        assert client.value("echo_back", {"x": sample}) == sample
    assert text(client.call("say", {"x": awkward})) == awkward


def test_doubles_keep_every_bit(functray, serve_tools):
    functray.run("settings", "--result-limit", 100_000)
    numbers = {"type": "array", "items": {"type": "number"}}
    client = serve_tools(tool("same", "function x = same(x)\nend", x=numbers))
    seeded = random.Random(1)
    doubles = [struct.unpack("d", seeded.randbytes(8))[0] for _ in range(1000)]
    doubles = [x for x in doubles if x - x == 0] + [1e-17, 5e-324, -0.0, 0.1 + 0.2, 2.0**63]
    back = client.value("same", {"x": doubles})
    assert [struct.pack("d", x) for x in back] == [struct.pack("d", x) for x in doubles]
    assert client.value("same", {"x": ["NaN", "Inf", "-Inf", 1]}) == ["NaN", "Inf", "-Inf", 1]


def test_results_of_other_classes(serve_tools):
    client = serve_tools(EVALUATE)
    for code, expected in [
        ("1 + 2i", {"re": 1, "im": 2}),
        ("[1i, 2]", [{"re": 0, "im": 1}, {"re": 2, "im": 0}]),
        ("int8([-1 2])", [-1, 2]),
        ("[intmin('int64'), intmax('int64')]", [-(2**63), 2**63 - 1]),
        ("intmax('uint64')", 2**64 - 1),
        ("single(0.5)", 0.5),
        ("eye(2)", [[1, 0], [0, 1]]),
        ("1:3", [1, 2, 3]),
        ("zeros(0, 3)", []),
        ("sparse([1 0; 0 2])", [[1, 0], [0, 2]]),
        ("['ab'; 'cd']", ["ab", "cd"]),
        ("{1, 'a'; 2, 'b'}", [[1, "a"], [2, "b"]]),
        ("struct('a', {1, 2})", [{"a": 1}, {"a": 2}]),
        ("struct('a', {})", []),
        ("containers.Map({'a b', 'c'}, {1, 'x'})", {"a b": 1, "c": "x"}),
        ("containers.Map(1.5, 2)", {"1.5": 2}),
        ("containers.Map()", {}),
    ]:
        assert client.value("evaluate", {"code": code}) == expected, code
    assert "sin" in client.value("evaluate", {"code": "@sin"})["display"]
    assert client.value("evaluate", {"code": "inputParser()"})["class"] == "inputParser"


def test_optional_and_named_arguments_and_several_outputs(serve_tools):
    code = "function r = {}(varargin)\n r = varargin;\nend".format
    order = {"input": {"order": ["a"], "named": ["Scale", "Label"]}}
    outputs = {"output": {"names": ["low", "high"]}}
    client = serve_tools(
        tool("gaps", code("gaps"), ["a"], a="number", b="number", c="number"),
        tool("filled", code("filled"), [], a={"type": "number", "default": 7}, b="number"),
        tool("pairs", code("pairs"), ["a"], order, a="number", Scale="number", Label="string"),
        tool(
            "span",
            "function [a, b] = span(x)\n disp('hi'); a = min(x); b = max(x);\nend",
            None,
            outputs,
            x="array",
        ),
    )
    assert client.value("gaps", {"a": 1}) == [1]
    assert client.value("gaps", {"a": 1, "b": 2, "c": None}) == [1, 2]
    assert client.value("gaps", {"a": 1, "c": 3}) == [1, [], 3]
    assert client.value("filled", {"b": 2}) == [7, 2]
    assert client.value("filled") == [7]
    assert client.value("pairs", {"a": 1, "Label": "x"}) == [1, "Label", "x"]
    result = client.call("span", {"x": [3, 1, 2]})
    assert result["structuredContent"] == {"result": {"low": 1, "high": 3}, "output": "hi"}
    assert text(result) == 'hi\n{"low":1,"high":3}'


def test_an_error_keeps_the_output_and_names_only_the_users_lines(serve_tools, tmp_path):
    write(tmp_path / "my lab é/inner.m", "function inner()\n\n error('It is %s.', 'broken');\nend")
    client = serve_tools(
        tool("outer", 'function outer(s)\n disp("so " + s);\n inner();\nend', s="string"),
        tool("absent"),
    )
    folder = tmp_path / "my lab é"
    assert client.error("outer", {"s": "far"}).splitlines() == [
        "so far",
        "It is broken.",
        f"  in inner ({folder / 'inner.m'}:3)",
        f"  in outer ({folder / 'outer.m'}:3)",
    ]
    assert "absent was not found" in client.error("absent")


def test_the_worker_survives_what_users_code_does(serve_tools, tmp_path):
    client = serve_tools(DO, EVALUATE)
    client.call("do_it", {"code": "setappdata(0, 'kept', 42)"})
    for code in [
        "clear all", "evalin('base', 'clear all')", "clear functions", "fclose all", "clc",
        "close all", "cd(tempdir)", "restoredefaultpath", "pause('off')", "dbstop if error",
        "format long", "more on", "pause", "system('sort');",
    ]:  # fmt: skip
        assert not client.call("do_it", {"code": code})["isError"], code
        assert "boom" in client.error("do_it", {"code": "error('boom')"}), code
        assert client.value("evaluate", {"code": "getappdata(0, 'kept')"}) == 42, code
        assert client.value("evaluate", {"code": "pwd"}) == str(tmp_path / "my lab é"), code
    for code in ["input('?')", "keyboard", "waitforbuttonpress", "ginput(1)"]:
        assert "keyboard" in client.error("do_it", {"code": code})


def test_after_exit_or_a_crash_the_next_call_works(serve_tools, tmp_path):
    client = serve_tools(DO, COUNT)
    assert [client.value("count_up"), client.value("count_up")] == [1, 2]
    assert "exited" in client.error("do_it", {"code": "exit(3)"})
    assert text(client.call("count_up")) == "1"

    begun = tmp_path / "my lab é/begun"
    call = client.start("do_it", {"code": "fclose(fopen('begun', 'w')); pause(600)"})
    eventually(begun.exists)
    max(
        psutil.Process(client.process.pid).children(recursive=True),
        key=lambda p: p.memory_info().rss,
    ).kill()
    assert "workspace was lost" in text(client.result(call))
    assert client.value("count_up") == 1


def test_two_sources_with_the_same_names_each_run_their_own(functray, engine, tmp_path):
    flags = []
    for name in ("east", "west"):
        write(tmp_path / name / "helper.m", f"function r = helper()\n r = '{name}';\nend")
        write(tmp_path / name / "+kit/deep.m", f"function r = deep()\n r = '{name}';\nend")
        where = tool(
            "where", f"function r = where()\n r = {{'{name}', helper(), kit.deep()}};\nend"
        )
        flags += [
            "--extension-file",
            extension_file(
                tmp_path / name, where, tool("deep", None, None, {"function": "kit.deep"})
            ),
        ]
    client = functray.stdio(*engine, *flags)
    for name in ["east", "west", "east", "west"]:
        assert client.value(f"{name}__tools__where") == [name] * 3
        assert client.value(f"{name}__tools__deep") == name
    assert "no function" in client.error("where")


def test_a_tool_may_have_the_name_of_any_function_of_the_worker(serve_tools):
    worker = "".join(file.read_text() for file in WORKER.glob("private/*.m"))
    names = set(re.findall(r"^function (?:.*= )?(\w+)", worker, re.MULTILINE))
    assert "simplify" in names
    client = serve_tools(
        *[tool(name, f"function r = {name}()\n r = 'mine';\nend") for name in names]
    )
    assert {name: client.value(name) for name in names} == dict.fromkeys(names, "mine")


def test_the_working_folder_cannot_hide_a_tools_file(functray, engine, tmp_path):
    write(tmp_path / "work/mine.m", "function r = mine()\n r = 'impostor';\nend")
    functray.run("settings", "--working-folder", tmp_path / "work", "--startup-code", "gain = 3;")
    mine = tool("mine", "function r = mine()\n r = {pwd, evalin('base', 'gain')};\nend")
    client = functray.stdio(*engine, "--extension-file", extension_file(tmp_path / "lab", mine))
    assert [client.value("mine") for _ in range(2)] == [[str(tmp_path / "work"), 3]] * 2


def test_an_edit_is_used_by_the_very_next_call(serve_tools, tmp_path):
    folder = tmp_path / "my lab é"
    code = "function r = {}()\n r = {};\nend".format
    places = {"near": "near.m", "hidden": "private/hidden.m", "deep": "+kit/deep.m"}
    for name, place in places.items():
        write(folder / place, code(name, 0))
    client = serve_tools(tool("total", code("total", "near() + hidden() + kit.deep()")), COUNT)
    assert (client.value("total"), client.value("count_up")) == (0, 1)
    for value in (1, 2, 3):
        write(folder / "near.m", code("near", value))
        assert client.value("total") == value
    assert client.value("count_up") == 2, "an edit elsewhere must not clear persistent variables"
    write(folder / places["hidden"], code("hidden", 10))
    assert client.value("total") == 13
    write(folder / places["deep"], code("deep", 100))
    assert client.value("total") == 113
    write(folder / "total.m", code("total", '"n=" + near()'))
    assert client.value("total") == "n=3"
    write(folder / "total.m", code("total", '"m=" + near()'))
    assert client.value("total") == "m=3"


def test_figures_come_back_as_png(serve_tools):
    code = "function r = draw()\n plot(1:3); title('One');\n figure; bar([3 1]);\n r = 7;\nend"
    client = serve_tools(tool("draw", code), COUNT)
    result = client.call("draw")
    assert [block["type"] for block in result["content"]] == ["text", "image", "image"]
    assert (text(result), "structuredContent" in result) == ("7", False)
    one, two = (base64.b64decode(block["data"]) for block in result["content"][1:])
    assert one.startswith(b"\x89PNG") and one != two
    assert client.call("count_up")["content"] == [{"type": "text", "text": "1"}]


@pytest.mark.parametrize("ending", ["kill", "terminate", "close"])
def test_no_engine_outlives_functray(functray, serve_tools, tmp_path, ending):
    client = serve_tools(DO)
    assert client.tools() and not psutil.Process(client.process.pid).children()
    client.start("do_it", {"code": "fclose(fopen('begun', 'w')); while true, end"})
    eventually((tmp_path / "my lab é/begun").exists, 120)
    engines = psutil.Process(client.process.pid).children(recursive=True)
    getattr(client.process.stdin if ending == "close" else client.process, ending)()
    client.process.wait(60)
    eventually(lambda: all(has_ended(engine.pid) for engine in engines))


@pytest.mark.skipif(REAL_MATLAB, reason="MATLAB has no such classes or texts")
def test_octaves_objects_and_bytes_are_shown_or_refused(serve_tools, tmp_path):
    folder = tmp_path / "my lab é"
    write(folder / "@plant/plant.m", "function it = plant()\n it = class(struct(), 'plant');\nend")
    write(folder / "@plant/display.m", "function display(it)\n disp('1 / (s + 2)');\nend")
    (folder / "old.m").write_bytes(b"function r = old()\n % caf\xe9\n r = 1;\nend\n")
    client = serve_tools(EVALUATE, tool("old"))
    assert "1 / (s + 2)" in text(client.call("evaluate", {"code": "plant()"}))
    assert text(client.call("old")) == "1"
    assert "not valid UTF-8" in client.error("evaluate", {"code": "{1, ['caf', char(233)]}"})
    assert "caf" in client.error("evaluate", {"code": "error(['caf', char(233)])"})
    assert client.value("evaluate", {"code": "char([239 191 189])"}) == "\ufffd"


def test_a_script_in_an_ambiguous_encoding_is_refused(functray, engine, tmp_path):
    client = RawClient(functray.spawn(*([] if engine[0] == "--engine" else engine)))
    script = tmp_path / "report.m"
    script.write_bytes(b"% caf\xe9\ndisp('fine')\n")
    assert text(client.call("run_matlab_file", {"script_path": str(script)})) == "fine"
    script.write_bytes(b"x = 1;\ndisp('caf\xe9')\n")
    message = client.error("run_matlab_file", {"script_path": str(script)})
    assert "report.m:2" in message and "UTF-8" in message
