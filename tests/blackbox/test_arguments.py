"""Untyped code gets the value that was meant, and what comes out goes back in unchanged."""

import json
import random
import struct

import pytest
from harness import extension_file, text, tool, write
from harness.functray import ROOT

MATLAB = {
    "scale": "function y = scale(x, k)\n y = x * k;\nend",
    "label": "function s = label(name)\n s = sprintf('<%s>', name);\nend",
    "same": "function x = same(x)\nend",
    "kind": "function r = kind(x)\n r = class(x);\nend",
    "weigh": "function r = weigh(w)\n r = sum(w .* [10; 20; 30]);\nend",
    "column": "function c = column()\n c = [1; 2; 3];\nend",
    "shift": "function [out, y] = shift(v)\n out = v + 1;\n if isscalar(v), y = 0; end\nend",
    "spread": "function varargout = spread()\n varargout = num2cell(1:max(nargout, 1));\nend",
    "declared": "function y = declared(x)\n arguments\n  x double\n end\n y = 2 * x;\nend",
    "make": "function r = make(code)\n r = eval(code);\n setappdata(0, 'made', {r});\nend",
    "is_made": """
        function r = is_made(x)
            made = getappdata(0, 'made');
            r = strcmp(spell(x), spell(made{1}));
        end
        function s = spell(x)
            s = [class(x), mat2str(size(x)), mat2str(isreal(x))];
            if isstruct(x)
                parts = cellfun(@spell, [fieldnames(x); struct2cell(x)], 'UniformOutput', false);
                s = [s, parts{:}];
            else
                s = [s, sprintf('%.17g,', real(double(x)), imag(double(x)))];
            end
        end
    """,
}
PYTHON = '''
import numpy as np

def twice(x): return x * 2
def same(x): return x
def shown(x): return repr(x)
def start(x0=0.0): return repr(x0)
def first(names: list[str]): return names[0]
def limited(limit: int | None = 10): return repr(limit)
def gap(a=1, b=2, /): return repr((a, b))
def total(xs: list[float]): return sum(xs)
def stored(x: np.ndarray): return x.dtype.name

def double(y):
    """Doubles.

    Parameters
    ----------
    y : array_like
    """
    return 2 * y

def make(code: str):
    global made
    made = eval(code, {"nan": np.nan, "inf": np.inf})
    return made

def is_made(x): return repr(x) == repr(made)
'''


@pytest.fixture
def matlab(functray, engine, tmp_path):
    for name, code in MATLAB.items():
        write(tmp_path / f"lab/{name}.m", code)
    return functray.stdio(*engine, "--functions", tmp_path / "lab")


@pytest.fixture
def python(functray, tmp_path):
    return functray.stdio("--functions", write(tmp_path / "lab/work.py", PYTHON))


def test_matlab_reads_strings_by_what_the_code_does_with_them(matlab):
    assert matlab.value("scale", {"x": "5", "k": "2"}) == 10
    assert matlab.value("scale", {"x": "[1 2; 3 4]", "k": ".5"}) == [[0.5, 1], [1.5, 2]]
    assert matlab.value("scale", {"x": "Inf", "k": 2}) == "Inf"
    assert matlab.value("scale", {"x": {"re": 1, "im": 2}, "k": 2}) == {"re": 2, "im": 4}
    assert matlab.value("declared", {"x": [1, "NaN", 3]}) == [2, "NaN", 6]
    assert matlab.value("label", {"name": "5"}) == "<5>"
    refusal = matlab.error("kind", {"x": "5"})
    assert '{"$value": 5}' in refusal and '{"$value": "5"}' in refusal
    assert matlab.value("kind", {"x": {"$value": "5"}}) == "char"
    assert matlab.value("kind", {"x": {"$array": [1, 2], "class": "int16"}}) == "int16"
    assert matlab.value("weigh", {"w": matlab.value("column")}) == 140


def test_the_caller_chooses_how_many_outputs(matlab):
    assert matlab.value("shift", {"v": 1}) == {"out": 2, "y": 0}
    assert "`_outputs`" in matlab.error("shift", {"v": [1, 2]})
    assert matlab.value("shift", {"v": [1, 2], "_outputs": "1"}) == [2, 3]
    assert "from 0 to 2" in matlab.error("shift", {"v": 1, "_outputs": 3})
    assert matlab.value("spread", {"_outputs": 2}) == {"output1": 1, "output2": 2}
    assert "no parameter `_outputs`" in matlab.error("same", {"x": 1, "_outputs": 1})


def test_python_reads_strings_by_what_the_code_does_with_them(python):
    assert python.value("twice", {"x": "5"}) == 10
    assert python.value("double", {"y": [1, 2, 3]}) == [2, 4, 6]
    assert python.value("first", {"names": '["a"]'}) == "a"
    assert python.value("start", {"x0": [1, 0]}) == "[1, 0]"
    assert python.value("start", {"x0": "1"}) == "1.0"
    assert python.value("limited", {"limit": None}) == "10"
    assert python.value("limited", {"limit": {"$value": None}}) == "None"
    assert python.value("gap", {"b": 3}) == "(1, 3)"
    assert python.value("gap", {"a": {"$value": None}, "b": 3}) == "(None, 3)"
    small = {"$array": [1, 2], "class": "int16"}
    assert python.value("shown", {"x": [small]}) == "[array([1, 2], dtype=int16)]"
    assert python.value("stored", {"x": small}) == "int16"
    assert python.value("total", {"xs": small}) == 3
    assert "could be a value or a text" in python.error("same", {"x": "true"})


TEXTS = ["NaN", "Inf", "5", "true", "[1, 2]", "a b", "é日本", "null"]


def a_double(seeded):
    special = ["nan", "inf", "-inf", "0.0", "-0.0", "3.0", "1e-320", "0.1"]
    bits = struct.unpack("d", seeded.randbytes(8))[0]
    return seeded.choice([*special, repr(bits), repr(bits), repr(seeded.random())])


def matlab_code(seeded, depth=0):
    shape = seeded.choice([[1, 1], [1, 1], [1, 3], [3, 1], [2, 3], [1, 1, 2], [2, 1, 2]])
    count = shape[0] * shape[1] * (shape[2:] or [1])[0]
    doubles = lambda: f"reshape([{', '.join(a_double(seeded) for _ in range(count))}], {shape})"  # noqa: E731
    match seeded.randrange(6 if depth < 2 else 5):
        case 0 | 1:
            return doubles()
        case 2:
            return f"({doubles()} > 0)"
        case 3:
            return f"complex({doubles()}, 2)"
        case 4:
            return seeded.choice([f"'{seeded.choice(TEXTS)}'", "[]"]) if depth else "'a b'"
    if seeded.random() < 0.2:
        return "struct('re', 1, 'im', 2.5)"
    names = seeded.choice([["a"], ["a", "b", "c"]])
    return f"struct({', '.join(f'{name!r}, {matlab_code(seeded, depth + 1)}' for name in names)})"


def python_code(seeded, depth=0):
    match seeded.randrange(7 if depth < 2 else 5):
        case 0:
            return a_double(seeded)
        case 1:
            return repr(seeded.choice([0, -7, 2**63 - 1, True, False] + [None] * depth))
        case 2:
            return f"complex({a_double(seeded)}, {a_double(seeded)})"
        case 3:
            return repr(seeded.choice(TEXTS) if depth else "a b")
        case 4:
            return f"[{', '.join(a_double(seeded) for _ in range(seeded.choice([0, 1, 70])))}]"
        case 5:
            items = [python_code(seeded, depth + 1) for _ in range(3)]
            # Beside a text, "NaN" is read as text too.
            if any(item.startswith("'") for item in items):
                items = [item for item in items if item not in ("nan", "inf", "-inf")]
            return f"[{', '.join(items)}]"
    if seeded.random() < 0.3:
        return repr(
            seeded.choice([{"re": 1, "im": 2.5}, {"$value": "NaN"}, {"$array": [1], "a": 2}])
        )
    names = seeded.choice([["a"], ["a", "b", "c"]])
    return f"{{{', '.join(f'{name!r}: {python_code(seeded, depth + 1)}' for name in names)}}}"


def go_round(client, generate):
    seeded = random.Random(13)
    for _ in range(250):
        code = generate(seeded)
        result = client.value("make", {"code": code})
        assert client.value("is_made", {"x": result}), (code, result)
        if isinstance(result, (list, dict)):
            assert client.value("is_made", {"x": json.dumps(result)}), (code, result)


def test_generated_matlab_values_go_out_and_come_back_the_same(matlab):
    go_round(matlab, matlab_code)


def test_generated_python_values_go_out_and_come_back_the_same(python):
    go_round(python, python_code)


def check_schema(schema, place):
    """What OpenAI, Gemini and VS Code each ask of a schema."""
    assert not {"$ref", "const"} & set(schema), place
    if "anyOf" in schema:
        assert not {"type", "items", "properties"} & set(schema), place
    else:
        assert schema["type"] in ("string", "number", "integer", "boolean", "array", "object"), (
            place
        )
        assert ("items" in schema) == (schema["type"] == "array"), place
        assert "properties" not in schema or schema["type"] == "object", place
    assert all(isinstance(choice, str) for choice in schema.get("enum", [])), place
    assert set(schema.get("required", [])) <= set(schema.get("properties", {})), place
    inner = [*schema.get("anyOf", []), *schema.get("properties", {}).values()]
    for each in [*inner, *schema.get("prefixItems", []), *filter(None, [schema.get("items")])]:
        check_schema(each, place)
    assert schema.get("items") != {}, place


def test_every_schema_names_its_types_as_agents_need(functray, tmp_path):
    for name, code in MATLAB.items():
        write(tmp_path / f"lab/{name}.m", code)
    typed = """
        from typing import Literal, Optional
        def f(a: Literal[1, 2], b: tuple[int, str], c: list, d: Optional[dict], *e, g: None): ...
    """
    write(tmp_path / "lab/work.py", PYTHON)
    write(tmp_path / "lab/typed.py", typed)
    odd = {"a": {}, "b": "array", "c": {"type": ["array", "null"]}, "d": {"const": 3}}
    source = extension_file(tmp_path / "odd", tool("odd", "function odd(varargin)\nend", **odd))
    folders = [tmp_path / "lab", ROOT / "examples/matlab", ROOT / "examples/python"]
    flags = [flag for folder in folders for flag in ("--functions", folder)]
    tools = functray.stdio(*flags, "--extension-file", source).tools()
    for name, each in tools.items():
        check_schema(each["inputSchema"], name)
    properties = {name: each["inputSchema"]["properties"] for name, each in tools.items()}
    assert properties["label"]["name"] == {"type": "string"}
    assert [each["type"] for each in properties["scale"]["x"]["anyOf"]] == [
        "number",
        "array",
        "object",
    ]
    assert properties["shift"]["_outputs"]["maximum"] == 2


def test_what_is_left_out_is_told_to_the_user_and_to_agents_that_may_know(functray, tmp_path):
    write(tmp_path / "lab/run_all.m", "disp(1)")
    write(tmp_path / "lab/tests/test_it.py", "def test_it(): pass")
    write(
        tmp_path / "lab/work.py",
        "import functools\ndef add(a, b): ...\nadd_one = functools.partial(add, b=1)",
    )
    for said in [
        functray.run("source", "add", "--functions", tmp_path / "lab").stdout,
        functray.run("check").stdout,
    ]:
        assert all(word in said for word in ["Not served: run_all.", "add_one", "as tests"]), said

    def hears(*rules):
        client = functray.stdio("--token", functray.token(*rules).split(":")[0])
        return [
            "is not served" in text(client.call(name)) for name in ["run_all", "lab__work.add_one"]
        ]

    assert hears("func:*") == [True, True]
    assert hears("script:lab__work") == [False, True]
    assert hears("!category:secret", "func:*") == [False, False]
