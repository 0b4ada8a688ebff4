"""Saved and given sources, their problems, and reloading."""

import json
import os
import sys

import pytest
from harness import eventually, extension_file, text, tool, write
from harness.matlab import matlab_root


def constant(name, value=1):
    return tool(name, f"function r = {name}()\n r = {value};\nend")


def ids(records):
    return [record["id"] for record in records]


def test_ids_names_and_categories(functray, tmp_path):
    math = extension_file(
        tmp_path / "math", constant("add"), tool("sub", None, None, None, {"category": "algebra"})
    )
    lab = extension_file(tmp_path / "lab", constant("add", 2))
    functray.run("source", "add", "--extension-file", math)
    assert functray.list()[0] == {
        "id": "math__tools.add",
        "name": "add",
        "title": "add",
        "description": "Runs add.",
        "category": "general",
        "tags": [],
        "inputSchema": {"type": "object", "properties": {}, "required": []},
        "annotations": {
            "readOnlyHint": False,
            "destructiveHint": True,
            "idempotentHint": False,
            "openWorldHint": True,
        },
    }
    functray.run(
        "source",
        "add",
        "--extension-file",
        "lab/tools.json",
        "--set",
        "rig",
        "--category",
        "hardware",
    )
    assert [(each["id"], each["name"], each["category"]) for each in functray.list()] == [
        ("math__tools.add", "math__tools__add", "general"),
        ("math__tools.sub", "sub", "algebra"),
        ("rig__tools.add", "rig__tools__add", "hardware"),
    ]
    assert functray.run("call", "rig__tools.add").stdout == "2\n"
    assert str(lab) in functray.run("source", "list").stdout
    lab.unlink()
    assert "Cannot read" in functray.fail("check")
    functray.run("source", "remove", "lab/tools.json")
    assert functray.run("check").stdout == "2 functions, 0 problems.\n"


def test_repeated_ids_and_the_builtin_set_are_refused(functray, tmp_path):
    one, other = (extension_file(tmp_path / place / "lab", constant("add")) for place in "ab")
    functray.run("source", "add", "--extension-file", one)
    assert "--set" in functray.fail("source", "add", "--extension-file", other)
    assert "reserved" in functray.fail(
        "source", "add", "--extension-file", other, "--set", "Builtin"
    )
    assert "is taken by" in functray.fail(
        "check", "--extension-file", one, "--extension-file", other
    )
    assert "Cannot read" in functray.fail("source", "add", "--functions", "nowhere")
    assert "takes a JSON file" in functray.fail("source", "add", "--extension-file", tmp_path)
    assert "no file" in functray.fail("list", "--extension-file", "")
    assert ids(functray.list()) == ["lab__tools.add"]


def test_a_clash_costs_only_its_own_id(functray, tmp_path):
    for project in ("a", "b"):
        write(tmp_path / project / "main.py", f"def {project}(): return '{project}'")
        functray.run("source", "add", "--functions", project)
    write(tmp_path / "b/lib/util.py", "def which(): return 'b'")
    client = functray.stdio()
    assert client.value("which") == "b"

    write(tmp_path / "a/lib/util.py", "def which(): return 'a'")
    eventually(lambda: list(client.tools()) == ["a", "b"])
    assert functray.fail("check").count("The id lib__util.which is taken by") == 2
    functray.run("source", "add", "--functions", "a", "--set", "first")
    assert text(functray.call("lib__util.which", {})) == "b"
    assert text(functray.call("first__util.which", {})) == "a"


def test_a_coding_line_gives_the_text(functray, tmp_path):
    code = '# coding: cp932\ndef kind():\n    "表"\n    return "表"\n'
    write(tmp_path / "lab/table.py", "").write_text(code, encoding="cp932")
    client = functray.stdio("--functions", "lab")
    assert client.tools()["kind"]["title"] == client.value("kind") == "表"


def test_flags_and_the_variable_add_up(functray, tmp_path):
    a, b, c = (str(extension_file(tmp_path / name, constant(name))) for name in "abc")
    token = functray.token("func:*").split(":")[0]
    functray.run("source", "add", "--extension-file", a)
    functray.env["MW_MCP_SERVER_EXTENSION_FILE"] = os.pathsep.join(["", c, a])
    assert ids(functray.list()) == ["a__tools.a", "c__tools.c"]
    assert ids(functray.list(f"--extension-file={b}{os.pathsep}{a}")) == [
        "b__tools.b",
        "a__tools.a",
        "c__tools.c",
    ]
    assert list(functray.stdio().tools()) == ["a", "c"]
    assert list(functray.stdio("--token", token).tools()) == ["a"]


def test_one_bad_tool_is_one_problem_and_the_rest_are_served(functray, tmp_path):
    file = extension_file(
        tmp_path / "lab", tool("bad", None, None, {"function": "rm -rf"}), constant("good")
    )
    line = next(
        n for n, content in enumerate(file.read_text().splitlines(), 1) if '"bad": {' in content
    )
    problem, summary = functray.fail("check", "--extension-file", file).splitlines()
    assert problem.startswith(
        f"{file}:{line}: Tool `bad` calls `rm -rf`, which is no function name. Give"
    )
    assert summary == "1 function, 1 problem."
    assert text(functray.call("good", {}, "--extension-file", file)) == "1"


def test_arguments_are_checked_before_any_engine_starts(functray, tmp_path):
    root = matlab_root(tmp_path)
    properties = {
        "n": {"type": "integer", "minimum": 1},
        "x": {"type": "number", "maximum": 9},
        "mode": {"type": "string", "enum": ["fast"]},
        "tag": {"type": "string", "pattern": "^a"},
    }
    client = functray.stdio(
        "--matlab-root",
        root,
        "--extension-file",
        extension_file(tmp_path / "lab", tool("f", None, ["n"], **properties)),
    )
    for arguments, cause in [
        ({}, '"n" is a required property'),
        ({"n": None}, "n: null is not of type"),
        ({"n": "one"}, 'n: "one" is not of type "integer"'),
        ({"n": 1.5}, "n: 1.5 is not of type"),
        ({"n": 0}, "minimum of 1"),
        ({"n": 1e30}, "too large"),
        ({"n": 1, "x": "Inf"}, "maximum of 9"),
        ({"n": 1, "x": "NaN"}, "x: "),
        ({"n": 1, "mode": "slow"}, "fast"),
        ({"n": 1, "tag": "b"}, "does not match"),
        ({"n": 1, "mdoe": "fast"}, "no parameter `mdoe`"),
    ]:
        message = client.error("f", arguments)
        assert cause in message and '"minimum":1' in message, message
    assert not (root / "starts").exists()
    assert "JSON object" in functray.fail("call", "f", "--args", "[1]")


def test_a_broken_file_keeps_its_last_good_tools(functray, tmp_path):
    file = extension_file(tmp_path / "lab", constant("one"))
    functray.run("source", "add", "--extension-file", file)
    assert "not running" in functray.fail("reload")
    functray.serve()
    client = functray.stdio()
    file.write_text('{\n"tools": [\n{"name": }')
    reload = functray.run("reload")
    assert "1 problem" in reload.stdout and f"{file}:3: The file is not valid JSON" in reload.stderr
    assert client.value("one") == 1
    assert not client.told("tools/list_changed")

    extension_file(tmp_path / "lab", constant("two", 2))
    eventually(lambda: client.told("tools/list_changed"))
    assert list(client.tools()) == ["two"]


def test_a_call_in_flight_finishes_when_its_tool_goes(functray, tmp_path):
    code = """
        function r = slow()
            fclose(fopen('begun', 'w'));
            while ~isfile('go'), pause(0.02); end
            r = 5;
        end
    """
    client = functray.stdio(
        "--extension-file", extension_file(tmp_path / "lab", tool("slow", code))
    )
    call = client.start("slow")
    eventually((tmp_path / "lab/begun").exists)
    write(tmp_path / "lab/tools.json", "{}")
    eventually(lambda: client.told("tools/list_changed"))
    assert client.tools() == {}
    write(tmp_path / "lab/go", "")
    assert text(client.result(call)) == "5"


def test_new_folders_and_restored_sources_are_noticed(functray, tmp_path):
    client = functray.stdio("--functions", write(tmp_path / "lab/a.py", "def a(): pass").parent)
    write(tmp_path / "lab/deep/er/b.py", "def b(): pass")
    eventually(lambda: list(client.tools()) == ["a", "b"])
    (tmp_path / "lab").rename(tmp_path / "away")
    eventually(lambda: not client.tools())
    write(tmp_path / "lab/c.py", "def c(): pass")
    eventually(lambda: list(client.tools()) == ["c"])
    write(tmp_path / "lab/d.py", "def d(): pass")
    eventually(lambda: list(client.tools()) == ["c", "d"])


def test_folders_are_walked_as_a_user_expects(functray, tmp_path):
    skipped = [
        ".hidden/a.py",
        "private/b.m",
        "Tests/c.py",
        "env/lib/d.py",
        "out/e.py",
        "_f.py",
        "@shape/area.m",
    ]
    for name in [*skipped, "top.py", "sub dir/inner.PY", "+dsp/gain.m"]:
        stem = name.split("/")[-1].split(".")[0]
        write(
            tmp_path / "lab" / name,
            f"function {stem}()\nend" if name.endswith(".m") else "def f(): pass",
        )
    write(tmp_path / "lab/env/pyvenv.cfg", "")
    write(tmp_path / "lab/.gitignore", "out/")
    assert ids(functray.list("--functions", "lab")) == [
        "lab__gain.dsp.gain",
        "sub dir__inner.f",
        "lab__top.f",
    ]


def test_paths_and_the_engines_own_path(functray, tmp_path):
    file = extension_file(
        tmp_path / "lab",
        tool("shared_code"),
        tool("installed"),
        tool("hypot", a="number", b="number"),
    )
    file.write_text(json.dumps({**json.loads(file.read_text()), "paths": ["..\\lib"]}))
    write(tmp_path / "lib/shared_code.m", "function r = shared_code()\n r = 1;\nend")
    write(tmp_path / "site/installed.m", "function r = installed()\n r = 2;\nend")
    functray.env["OCTAVE_PATH"] = str(tmp_path / "site")
    client = functray.stdio("--extension-file", file)
    assert [
        client.value("shared_code"),
        client.value("installed"),
        client.value("hypot", {"a": 3, "b": 4}),
    ] == [1, 2, 5]


def test_matlab_is_preferred_started_once_and_only_when_needed(functray, tmp_path):
    root = matlab_root(tmp_path)
    functray.env["PATH"] = f"{root / 'bin'}{os.pathsep}{functray.env['PATH']}"
    file = extension_file(
        tmp_path / "lab", constant("one"), tool("pi", None, None, {"language": "octave"})
    )
    assert text(functray.call("one", {}, "--engine", "octave", "--extension-file", file)) == "1"
    client = functray.stdio("--extension-file", file)
    assert client.value("pi") > 3 and not (root / "starts").exists()
    assert [client.value("one"), client.value("one")] == [1, 1]
    assert (
        root / "starts"
    ).read_text() == "-batch addpath(getenv('FUNCTRAY_WORKER')); functray_serve\n"


def test_a_missing_engine_says_what_to_install(functray, tmp_path):
    source = ["--extension-file", extension_file(tmp_path / "lab", constant("one"))]
    assert "no bin/matlab in" in functray.fail("call", "one", "--matlab-root", tmp_path, *source)
    assert "MATLAB was not found" in functray.fail("call", "one", "--engine", "matlab", *source)
    functray.env["PATH"] = str(tmp_path)
    assert "Install it from octave.org" in functray.fail("call", "one", *source)


def test_the_examples_have_no_problem(functray):
    functray.run("source", "add", "--examples")
    assert "0 problems" in functray.run("check").stdout
    assert len(functray.list()) > 6


def test_a_module_is_found_and_read_without_being_imported(functray, tmp_path):
    site = tmp_path / "site é"
    write(site / "kit/__init__.py", "open('imported', 'w').close()")
    write(site / "kit/filters/__init__.py", "from ._design import *")
    write(site / "kit/filters/_design.py", "def gain(x): pass\nclass Notch:\n def run(self): pass")
    write(tmp_path / "json.py", "raise SystemExit('the working folder was searched')")
    functray.env["PYTHONPATH"] = str(site)
    module = ("--module", "kit.filters", "--python", sys.executable)
    expected = {f"kit.filters__filters.{name}" for name in ("gain", "Notch", "Notch.run")}
    assert set(ids(functray.list(*module))) == expected

    functray.run("source", "add", *module)
    assert {record["name"] for record in functray.list()} == {"gain", "Notch", "Notch_run"}
    assert not (tmp_path / "imported").exists()
    (site / "kit").rename(site / "old")
    assert "source add --module kit.filters" in functray.run("check", check=False).stdout
    functray.run("source", "remove", "kit.filters")
    assert "kit.filters" not in functray.run("source", "list").stdout


@pytest.mark.parametrize(
    ("name", "cause"),
    [("no_such.module", "has no module"), ("sys", "no Python source"), ("a b", "scipy.signal")],
)
def test_a_module_that_cannot_be_served_is_refused(functray, name, cause):
    done = functray.run("source", "add", "--module", name, "--python", sys.executable, check=False)
    assert done.returncode != 0
    assert cause in done.stderr


def test_excluded_files_and_dependencies_can_be_called_but_are_not_served(functray, tmp_path):
    write(tmp_path / "lab/total.m", "function y = total()\ny = part() + unit();")
    write(tmp_path / "lab/lib/part.m", "function y = part()\ny = 1;")
    write(tmp_path / "lab/api.py", "import units\ndef scale(): return units.SCALE")
    write(tmp_path / "deps/si/unit.m", "function y = unit()\ny = 10;")
    write(tmp_path / "deps/units.py", "SCALE = 3\ndef other(): pass")
    functray.run("source", "add", "--functions", "lab", "--exclude", "lib", "--path", "deps")
    functray.run("source", "add", "--functions", "lab", "--category", "sums")
    assert ids(functray.list()) == ["lab__api.scale", "lab__total.total"]
    assert text(functray.call("total")) == "11"
    assert text(functray.call("scale")) == "3"
    functray.run("source", "add", "--functions", "lab", "--exclude", "")
    assert "lib__part.part" in ids(functray.list())


def test_classes_can_be_turned_off_and_stay_so(functray, tmp_path):
    write(tmp_path / "lab/rig.py", "def idle(): pass\nclass Pump:\n def start(self): pass")
    added = functray.run("source", "add", "--functions", "lab", "--classes", "false")
    assert "--classes true" in added.stdout
    functray.run("source", "add", "--functions", "lab", "--set", "a")
    assert ids(functray.list()) == ["a__rig.idle"]
    functray.run("source", "add", "--functions", "lab", "--classes", "true")
    assert ids(functray.list()) == ["a__rig.idle", "a__rig.Pump", "a__rig.Pump.start"]
