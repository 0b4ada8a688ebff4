"""Plain .m files are served with no JSON to write."""

import math
import subprocess
from pathlib import Path

import pytest
from harness import eventually, text, write
from harness.functray import ROOT

EXAMPLES = ROOT / "examples/matlab"


@pytest.fixture(scope="module")
def library():
    """The folder of Octave's own functions."""
    ask = "disp(fileparts(fileparts(which('trapz'))))"
    command = ["octave-cli", "--quiet", "--norc", "--no-history", "--eval", ask]
    return Path(subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip())


def test_a_folder_serves_its_public_functions(functray, tmp_path):
    lab = tmp_path / "lab"
    write(
        lab / "twice.m",
        "function y = twice(x)\n% TWICE Double it.\n% Category: sums\ny = half(4 * x);",
    )
    write(lab / "+geo/area.m", "function a = area(w, h)\n a = w * h;\nend")
    write(lab / "private/half.m", "function y = half(x)\n y = x / 2;\nend")
    write(lab / "script.m", "x = 1;")
    write(lab / "Pump.m", "classdef Pump\nend")
    records = {record["title"]: record for record in functray.list("--functions", lab)}
    assert records.keys() == {"Double it", "geo.area", "Pump"}
    assert records["Double it"]["category"] == "sums"
    result = functray.call(records["geo.area"]["id"], {"w": 2, "h": 3}, "--functions", lab)
    assert result["structuredContent"] == {"result": 6}
    assert text(functray.call("twice", {"x": 4}, "--functions", lab)) == "8"


def test_a_gap_gets_its_default_or_is_refused(functray, tmp_path):
    code = """
        function r = f(a, b, c, d)
            if nargin < 2, b = 5; end
            if nargin < 3, c = 2 * a; end
            if nargin < 4, d = 0; end
            r = [a, b, c, d];
        end
    """
    client = functray.stdio("--functions", write(tmp_path / "lab/f.m", code))
    assert client.value("f", {"a": 1}) == [1, 5, 2, 0]
    assert client.value("f", {"a": 1, "c": 9}) == [1, 5, 9, 0]
    assert '"c"' in client.error("f", {"a": 1, "d": 9})


def test_a_short_form_is_called_with_its_one_argument(functray, tmp_path):
    code = """
        function volume = area3(w, h, d)
            if nargin < 3, box = w; w = box.w; h = box.h; d = box.d; end
            volume = w * h * d;
        end
    """
    client = functray.stdio("--functions", write(tmp_path / "lab/area3.m", code))
    assert client.value("area3", {"w": {"w": 2, "h": 3, "d": 4}}) == 24
    assert client.value("area3", {"w": 2, "h": 3, "d": 5}) == 30


def test_another_encoding_costs_words_in_help_and_the_tool_in_code(functray, tmp_path):
    lab = tmp_path / "lab"
    for name, code in {
        "depth.m": "function y = depth()\n% Depth in µm\ny = 3;",
        "label.m": "function y = label()\ny = unit();",
        "private/unit.m": "function y = unit()\ny = '°C';",
    }.items():
        write(lab / name, "").write_text(code, encoding="cp1252")
    client = functray.stdio("--functions", lab)
    assert {name: tool["title"] for name, tool in client.tools().items()} == {"depth": "Depth in …"}
    assert client.value("depth") == 3
    report = functray.fail("check", "--functions", lab)
    assert "depth.m:2: The help text's encoding is not UTF-8" in report
    assert "unit.m:2: The file's encoding is not UTF-8" in report
    assert "`label` is not served, because it calls" in report

    write(lab / "private/unit.m", "function y = unit()\ny = '°C';")
    eventually(lambda: "label" in client.tools())
    assert client.value("label") == "°C"


@pytest.mark.parametrize(
    "name, encoding, cause", [("wide.m", "utf-16", "UTF-16"), ("UP.M", "utf-8", "lower case")]
)
def test_a_file_that_octave_cannot_run_is_a_problem(functray, tmp_path, name, encoding, cause):
    file = write(tmp_path / "lab" / name, "")
    file.write_text(f"function y = {file.stem}()\ny = 1;", encoding=encoding)
    assert cause in functray.fail("check", "--functions", "lab")
    assert functray.list("--functions", "lab") == []


def test_an_arguments_block_shapes_the_call(functray, tmp_path):
    code = """
        function [shape, mode] = f(column, options)
            arguments
                column (:,1) double
                options.Mode string {mustBeMember(options.Mode, ["fast", "exact"])} = "fast"
            end
            shape = size(column);
            mode = options.Mode;
        end
    """
    file = write(tmp_path / "lab/f.m", code)
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    client = functray.stdio("--functions", file)
    assert client.value("f", {"column": [1, 2]}) == {"shape": [2, 1], "mode": "fast"}
    exact = {"column": [[1], [2]], "Mode": "exact"}
    assert client.value("f", exact) == {"shape": [2, 1], "mode": "exact"}
    assert "exact" in client.error("f", {"column": [1], "Mode": "slow"})


def test_a_file_in_mid_edit_is_a_problem_with_its_line(functray, tmp_path):
    write(tmp_path / "lab/f.m", "function y = f(x)\n y = [x, 1;\nend")
    assert "f.m:2: This `[` is never closed." in functray.fail("check", "--functions", "lab")


def test_the_examples_agree_with_theory(functray):
    client = functray.stdio("--functions", EXAMPLES)
    oil = {"flow": 1e-4, "diameter": 0.02, "pipe_length": 10, "viscosity": 0.1}
    poiseuille = 128 * 0.1 * 10 * 1e-4 / (math.pi * 0.02**4)
    assert client.value("pipe_pressure_drop", oil)["pressure_drop"] == pytest.approx(poiseuille)
    water = client.value("pipe_pressure_drop", {"flow": 0.002, "diameter": 0.05, "pipe_length": 30})
    root = math.sqrt(water["friction"])
    colebrook = -2 * math.log10(4.5e-5 / 0.05 / 3.7 + 2.51 / water["reynolds"] / root)
    assert 1 / root == pytest.approx(colebrook)

    angles = [2 * math.pi * n / 1000 for n in range(1000)]
    signal = [3 + math.sin(50 * angle) + 2 * math.sin(120.3 * angle) for angle in angles]
    tones = client.value("dominant_frequencies", {"signal": signal, "sample_rate": 1000})
    assert tones["frequencies"] == pytest.approx([120.3, 50], abs=0.1)
    assert tones["amplitudes"] == pytest.approx([2, 1], rel=0.01)

    result = client.call("step_response", {"numerator": [4], "denominator": [1, 2, 4]})
    assert [block["type"] for block in result["content"]] == ["text", "image"]
    overshoot = 100 * math.exp(-math.pi / math.sqrt(3))
    assert f'"overshoot":{overshoot:.3f}'[:-1] in text(result).replace(" ", "")
    unstable = client.error("step_response", {"numerator": [1], "denominator": [1, -0.5]})
    assert "a pole has the real part 0.5." in unstable


def test_octaves_own_functions_read_without_a_problem(functray, library):
    records = functray.list("--functions", library)
    assert len(records) > 700
    for record in records:
        assert not any(mark in record["description"] for mark in ("@var{", "@deftypefn"))
    (trapz,) = (record for record in records if record["name"] == "trapz")
    assert trapz["title"].startswith("Numerically evaluate the integral")
    assert trapz["inputSchema"]["required"] == ["x"]


@pytest.mark.parametrize(
    "folder, function, arguments, expected",
    [
        ("general", "trapz", {"x": [0, 1, 3], "y": [1, 1, 1]}, 3),
        ("general", "postpad", {"x": [1, 2], "l": 3, "dim": 2}, [1, 2, 0]),
        ("general", "circshift", {"x": [1, 2, 3], "n": 1}, [3, 1, 2]),
        ("general", "num2str", {"x": 1.5}, "1.5"),
        ("linear-algebra", "cross", {"x": [1, 0, 0], "y": [0, 1, 0]}, [0, 0, 1]),
        ("linear-algebra", "trace", {"A": [[1, 2], [3, 4]]}, 5),
        ("linear-algebra", "vecnorm", {"A": [[3, 4]], "dim": 2}, 5),
        ("polynomial", "conv", {"a": [1, 1], "b": [1, -1]}, [1, 0, -1]),
        ("polynomial", "deconv", {"y": [1, 0, -1], "a": [1, 1]}, {"b": [1, -1], "r": [0, 0, 0]}),
        ("specfun", "nchoosek", {"v": 5, "k": 2}, 10),
        ("specfun", "primes", {"n": 12}, [2, 3, 5, 7, 11]),
        ("statistics", "median", {"x": [5, 1, 3]}, 3),
        ("strings", "strjoin", {"cstr": ["a", "b"], "delimiter": "\\n"}, "a\nb"),
        ("strings", "strcat", {"varargin": ["a", "b"]}, "ab"),
        ("strings", "dec2bin", {"d": 5}, "101"),
        (
            "time",
            "datenum",
            {"year": 2000, "month": 1, "day": 1},
            {"days": 730486, "secs": 63113990400},
        ),
    ],
)
def test_octaves_own_functions_can_be_called(
    functray, library, folder, function, arguments, expected
):
    result = functray.call(
        function, arguments, "--engine", "octave", "--functions", library / folder
    )
    assert result.get("structuredContent") == {"result": expected}, text(result)


def test_settings_reach_the_engine(functray, keyring, engine, tmp_path):
    file = write(tmp_path / "lab/setting.m", "function r = setting()\n r = getenv('RIG_KEY');\nend")
    client = functray.stdio(*engine, "--functions", file)
    for value in ("first sécret", 'it\'s "50%" \\n'):
        functray.run("env", "set", "RIG_KEY", input=value + "\n")
        assert client.value("setting") == value
    functray.run("env", "remove", "RIG_KEY")
    assert client.value("setting") == ""
