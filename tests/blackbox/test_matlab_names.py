"""Each name in MATLAB code leads to the code that it means, as that is now."""

import shutil
import time

import pytest
from harness import extension_file, text, tool, write
from harness.matlab import REAL_MATLAB

on_octave = pytest.mark.skipif(REAL_MATLAB, reason="only Octave runs copies")

CONFIG = """
    classdef Config
        properties (Constant)
            Gain = {};
        end
    end
"""
OLD_STYLE = "function it = Part()\n it = class(struct('{}', 1), 'Part');\nend"


def functions(folder, bodies):
    """Writes functions of one output. Each body is an expression, or statements that set `r`."""
    for place, body in bodies.items():
        body = body if "r = " in body else f"r = {body};"
        write(folder / f"{place}.m", f"function r = {place.split('/')[-1]}(varargin)\n {body}\nend")
    return folder


@pytest.fixture
def serve(functray, engine):
    def serve(*folders):
        return functray.stdio(*engine, *[it for each in folders for it in ("--functions", each)])

    return serve


def test_one_sources_function_does_not_reach_another(serve, tmp_path):
    a = functions(tmp_path / "a", {"median": "-1", "own": "median([1 2 3])", "only_a": "1"})
    b = functions(tmp_path / "b", {"usual": "median([1 2 3])", "stray": "only_a()"})
    client = serve(a, b)
    for _ in range(2):
        assert [text(client.call(name)) for name in ("own", "usual")] == ["-1", "2"]
        assert client.value("only_a") == 1
        assert "only_a" in client.error("stray")


def test_what_a_function_adds_to_the_path_is_its_sources_alone(functray, serve, tmp_path):
    for name in ("extra", "common"):
        functions(tmp_path / name, {name: f"'{name}'"})
    functray.run("settings", "--startup-code", f"addpath('{tmp_path / 'common'}')")
    a = {
        "set_up": f"addpath('{tmp_path / 'extra'}'); r = 1;",
        "use": "[extra(), common()]",
        "wreck": f"rmpath('{tmp_path / 'common'}'); r = 1;",
    }
    b = {"look": "[exist('extra'), exist('common')]"}
    client = serve(functions(tmp_path / "a", a), functions(tmp_path / "b", b))
    client.value("set_up")
    for _ in range(2):
        assert text(client.call("use")) == "extracommon"
        client.value("wreck")
        assert text(client.call("look")) == "[0,2]"


def test_each_source_has_its_own_classes_and_edits_are_seen(serve, tmp_path):
    for name, gain in [("a", 1), ("b", 2)]:
        functions(tmp_path / name, {f"gain_{name}": "[Config.Gain, kit.Config.Gain]", "base": "5"})
        write(tmp_path / name / "Config.m", CONFIG.format(gain))
        write(tmp_path / name / "+kit/Config.m", CONFIG.format(10 * gain))
    functions(tmp_path / "c", {"stray": "Config.Gain"})
    client = serve(*(tmp_path / name for name in "abc"))
    assert [client.value(f"gain_{name}")[1] for name in "abab"] == [10, 20, 10, 20]
    assert "Config" in client.error("stray")
    assert client.value("gain_a") == [1, 10]
    write(tmp_path / "a/Config.m", CONFIG.format("base()"))
    assert client.value("gain_a") == [5, 10]
    functions(tmp_path / "a", {"base": "6"})
    assert client.value("gain_a") == [6, 10]


@on_octave
def test_a_class_that_cannot_be_forgotten_restarts_the_engine(serve, tmp_path):
    lab = functions(tmp_path / "lab", {"parts": "fieldnames(struct(Part()))"})
    write(lab / "@Part/Part.m", OLD_STYLE.format("mass"))
    client = serve(lab)
    assert client.value("parts") == ["mass"]
    write(lab / "@Part/Part.m", OLD_STYLE.format("weight"))
    result = client.call("parts")
    assert "weight" in text(result) and "restarted because a class" in str(result)


METRIC = {
    "scale": "'root'",
    "both": "[scale(), convert()]",
    "metric/scale": "'metric'",
    "metric/convert": "[scale(), fileread('unit.txt')]",
}


@on_octave
@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_file_finds_its_siblings_first(functray, serve, tmp_path, elsewhere):
    lab = functions(tmp_path / "lab", METRIC)
    work = tmp_path / "work" if elsewhere else lab
    write(work / "unit.txt", "!")
    if elsewhere:
        functray.run("settings", "--working-folder", work)
    client = serve(lab)
    assert [text(client.call(name)) for name in ("convert", "both")] == ["metric!", "rootmetric!"]
    if elsewhere:
        functions(work, {"scale": "'work'", "convert": "'work'"})
        assert text(client.call("both")) == "rootmetric!"


def test_a_call_that_no_path_can_serve_is_refused(functray, engine, tmp_path):
    lab = functions(tmp_path / "lab", METRIC)
    # Neither MATLAB nor a tool that is declared as Octave's runs copies.
    convert = tool("convert", None, None, None if REAL_MATLAB else {"language": "octave"})
    file = extension_file(lab, convert)
    write(file, file.read_text().replace("{", '{"paths": ["metric"],', 1))
    message = functray.stdio(*engine, "--extension-file", file).error("convert")
    assert str(lab / "metric/scale.m") in message and str(lab / "scale.m") in message


@pytest.mark.parametrize("name", ["mean", "sum", "numel"])
def test_a_forgotten_file_hides_nothing_outside_its_folder(serve, tmp_path, name):
    bodies = {
        "usual": "[mean([1 3]), sum([1 3]), numel([1 3]), var([1 3]), center_of([1 3])]",
        "computed": "feval(['center', '_of'], [1 3])",
        "old/center_of": "middle()",
        "old/private/middle": "2",
        "old/legacy": f"{name}([1 3])",
        f"old/{name}": "-1",
    }
    client = serve(functions(tmp_path / "lab", bodies))
    for _ in range(2):
        results = [text(client.call(it)) for it in ("usual", "legacy", "computed", name)]
        assert results == ["[2,4,2,2,2]", "-1", "2", "-1"]


def test_a_folder_that_an_extension_file_lists_may_hide_a_function(functray, engine, tmp_path):
    lab = functions(tmp_path / "lab", {"middle": "mean([1 3])", "lib/mean": "-1"})
    file = extension_file(lab, tool("middle"))
    write(file, file.read_text().replace("{", '{"paths": ["lib"],', 1))
    assert functray.stdio(*engine, "--extension-file", file).value("middle") == -1


def test_a_sources_own_functions_do_not_reach_the_worker(serve, tmp_path):
    names = ["numel", "strsplit", "isempty", "typecast", "get"]
    lab = functions(tmp_path / "lab", {**dict.fromkeys(names, "7"), "own": "{numel(1), pwd()}"})
    client = serve(lab, functions(tmp_path / "other", {"usual": "numel(1)"}))
    for _ in range(2):
        assert client.value("own") == [7, str(lab)]
        assert [text(client.call(name)) for name in ("typecast", "usual")] == ["7", "1"]


def test_reload_forgets_code_outside_the_sources_too(functray, engine, tmp_path):
    locked = "mlock(); persistent n; n = [n, 1]; r = numel(n);"
    lab = functions(tmp_path / "lab", {"far": "Config.Gain", "count_up": locked})
    write(tmp_path / "kit/Config.m", CONFIG.format(1))
    functray.run("settings", *engine, "--startup-code", f"addpath('{tmp_path / 'kit'}')")
    functray.run("source", "add", "--functions", lab)
    functray.serve()
    client = functray.stdio()
    assert [client.value(name) for name in ("far", "count_up")] == [1, 1]
    write(tmp_path / "kit/Config.m", CONFIG.format(2))
    functray.run("reload")
    assert [client.value(name) for name in ("far", "count_up")] == [2, 1]


@pytest.mark.parametrize("deleted", ["lab", "work"])
def test_a_folder_that_was_deleted_and_made_again_works(functray, serve, tmp_path, deleted):
    def make(value):
        functions(tmp_path / "lab", {"read": "[inner(), fileread('n.txt')]", "sub/inner": "'n'"})
        write(tmp_path / deleted / "n.txt", value)

    make("1")
    if deleted == "work":
        functray.run("settings", "--working-folder", tmp_path / "work")
    client = serve(tmp_path / "lab")
    assert text(client.call("read")) == "n1"
    # This is about an engine that is waiting for its next request.
    time.sleep(0.3)
    shutil.rmtree(tmp_path / deleted)
    make("2")
    assert text(client.call("read")) == "n2"


def test_a_function_may_delete_its_current_folder(serve, tmp_path):
    body = "folder = tempname(); mkdir(folder); cd(folder); rmdir(folder); r = 1;"
    client = serve(functions(tmp_path / "lab", {"tidy": body}))
    assert [text(client.call("tidy")) for _ in range(2)] == ["1", "1"]


def test_an_edit_in_a_large_source_is_never_stale(serve, tmp_path):
    bodies = {f"filler{n}": "0" for n in range(40)}
    lab = functions(tmp_path / "lab", {**bodies, "top": "helper()", "sub/helper": "0"})
    client = serve(lab)
    for value in range(25):
        functions(lab, {"sub/helper": str(value)})
        assert client.value("top") == value


def test_a_removed_env_value_gives_the_inherited_one_back(functray, keyring, engine, tmp_path):
    functray.env["RIG"] = "inherited"
    functray.run("settings", *engine)
    functray.run("env", "set", "RIG", input="set")
    body = "persistent n; n = [n, 1]; r = {getenv('RIG'), numel(n)};"
    functray.run("source", "add", "--functions", functions(tmp_path / "lab", {"rig": body}))
    functray.serve()
    client = functray.stdio()
    assert client.value("rig") == ["set", 1]
    functray.run("env", "remove", "RIG")
    assert client.value("rig") == ["inherited", 2]
