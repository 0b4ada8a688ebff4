"""Plain Python files as tools: what is served, what a function receives, and what comes back."""

import base64
import colorsys
import statistics
import textwrap
from pathlib import Path

import pytest
from harness import extension_file, text, tool, write

EXAMPLES = Path(__file__).parents[2] / "examples/python"

TYPES = """
import dataclasses, datetime, decimal, enum, functools, pathlib
from typing import Annotated, Literal, NamedTuple, Optional, TypedDict, Union
import numpy as np, numpy.typing as npt, pandas as pd, pydantic
from models import Beam, Metal

class Level(enum.IntEnum):
    LOW = enum.auto()
    HIGH = enum.auto()

class Planet(enum.Enum):
    EARTH = (6e24, 6e6)

class Point(NamedTuple):
    x: float
    y: float = 0.0

class Options(TypedDict):
    gain: float

class Order(pydantic.BaseModel):
    metal: Metal
    count: int = pydantic.Field(1, gt=0)
"""
MODELS = """
import dataclasses, enum
from typing import Optional

class Metal(enum.Enum):
    TIN = "tin"

@dataclasses.dataclass
class Beam:
    span: float
    metal: Optional[Metal] = None
    below: Optional["Beam"] = None
"""
# The hint, what the agent sends, and Python that gives what the function must receive.
ARGUMENTS = [
    ("float", 1, "1.0"),
    ("float", 0.1 + 0.2, "0.1 + 0.2"),
    ("float", "-Inf", "float('-inf')"),
    ("int", 3.0, "3"),
    ("int", 2**63 + 1, "2**63 + 1"),
    ("str", "NaN", "'NaN'"),
    ("str", "é\n'\"\\ 🙂", repr("é\n'\"\\ 🙂")),
    ("Optional[float]", None, "None"),
    ("'float | None'", 2, "2.0"),
    ("Union[int, float]", 2, "2"),
    ("Union[float, Literal['auto']]", "auto", "'auto'"),
    ("Annotated[float, 'Metres.']", 2, "2.0"),
    ("list[float]", [1, 2.5, "NaN"], "[1.0, 2.5, float('nan')]"),
    ("list[float]", [], "[]"),
    ("tuple[int, float]", [1, 1], "(1, 1.0)"),
    ("set[int]", [1, 1], "{1}"),
    ("dict[int, Metal]", {"7": "tin"}, "{7: Metal.TIN}"),
    ("Level", 2, "Level.HIGH"),
    ("Planet", "EARTH", "Planet.EARTH"),
    ("Beam", {"span": 1, "metal": "tin"}, "Beam(1.0, Metal.TIN)"),
    ("Beam", {"span": 1, "below": {"span": 2}}, "Beam(1.0, None, Beam(2.0))"),
    ("Union[Point, Beam]", {"span": 1}, "Beam(1.0)"),
    ("list[Point]", [{"x": 1}], "[Point(1.0)]"),
    ("Options", {"gain": 1}, "{'gain': 1.0}"),
    ("Order", {"metal": "tin"}, "Order(metal=Metal.TIN)"),
    ("pathlib.Path", "a/b", "pathlib.Path('a/b')"),
    ("datetime.date", "2027-01-02", "datetime.date(2027, 1, 2)"),
    ("datetime.timedelta", 90, "datetime.timedelta(seconds=90)"),
    ("decimal.Decimal", 0.1, "decimal.Decimal('0.1')"),
    ("complex", {"re": 1, "im": 2}, "1 + 2j"),
    ("np.ndarray", [[1, 2], [3, "Inf"]], "np.array([[1, 2], [3, np.inf]])"),
    ("np.ndarray", [1], "np.array([1.0])"),
    ("npt.NDArray[np.int32]", [1], "np.array([1], np.int32)"),
    ("pd.DataFrame", [{"a": 1}], "pd.DataFrame({'a': [1]})"),
]  # fmt: skip
RESULTS = [
    ("0.1 + 0.2, 5e-324, -0.0, 2**64 - 1", [0.1 + 0.2, 5e-324, -0.0, 2**64 - 1]),
    ("[1.0] * 9 + [np.nan, np.inf, -np.inf]", [1.0] * 9 + ["NaN", "Inf", "-Inf"]),
    ("[1] * 9 + [2**64]", [1] * 9 + [str(2**64)]),
    ("'é\\udc80'", "é\ufffd"),
    ("False, 0, '', [], {}, None", [False, 0, "", [], {}, None]),
    ("1j, {2, 1}, range(2), (n for n in [7])", [{"re": 0, "im": 1}, [1, 2], [0, 1], [7]]),
    ("{1: 'a'}, {1: 'a', '1': 'b'}", [{"1": "a"}, [[1, "a"], ["1", "b"]]]),
    ("Metal.TIN, Level.HIGH, Planet.EARTH", ["tin", 2, "EARTH"]),
    ("Beam(1), Point(1)", [{"span": 1, "metal": None, "below": None}, {"x": 1, "y": 0}]),
    ("Order(metal='tin')", {"metal": "tin", "count": 1}),
    ("datetime.date(2027, 1, 2), datetime.timedelta(minutes=1)", ["2027-01-02", 60]),
    ("decimal.Decimal('0.10')", "0.10"),
    ("np.eye(2), np.float32(0.5), np.bool_(1)", [[[1, 0], [0, 1]], 0.5, True]),
    ("np.array(['2027-01-02', 'NaT'], 'M8[D]')", ["2027-01-02", None]),
    ("pd.DataFrame({'a': [1], 'b': [0.5]})", [{"a": 1, "b": 0.5}]),
    ("pd.DataFrame({'a': [pd.NA]}, index=['x'])", [{"index": "x", "a": None}]),
    ("pd.DataFrame([[1, 2]], columns=['a', 'a'])", {"columns": ["a", "a"], "rows": [[1, 2]]}),
    ("pd.Series([1]), pd.Series({'k': 1})", [[1], {"k": 1}]),
]


@pytest.fixture
def lab(tmp_path):
    folder = tmp_path / "my lab é"
    write(folder / "models.py", MODELS)
    return folder


@pytest.fixture
def serve(functray, lab):
    def serve(code):
        write(lab / "tools.py", code)
        return functray.stdio("--functions", lab)

    return serve


@pytest.mark.parametrize("start", ["", "from __future__ import annotations"])
def test_a_function_receives_the_types_that_it_declares(serve, start):
    functions = [
        f"def f{n}(x: {hint}): return repr(x), repr({expected})"
        for n, (hint, _, expected) in enumerate(ARGUMENTS)
    ]
    client = serve("\n".join([start, TYPES, *functions]))
    for n, (hint, sent, _) in enumerate(ARGUMENTS):
        received, expected = client.value(f"f{n}", {"x": sent})
        assert received == expected, hint


def test_results_become_json(serve):
    functions = [f"def f{n}(): return {code}" for n, (code, _) in enumerate(RESULTS)]
    client = serve("\n".join([TYPES, *functions]))
    for n, (code, expected) in enumerate(RESULTS):
        assert client.value(f"f{n}") == expected, code


def test_a_result_that_cannot_be_sent_is_a_clear_error(serve):
    client = serve("""
        import itertools
        def cycle():
            items = []
            items.append(items)
            return items
        def endless(): return itertools.count()
    """)
    assert "contains itself" in client.error("cycle")
    assert "more than 1,000,000 items" in client.error("endless")


def test_a_bad_argument_is_named(serve):
    client = serve(TYPES + "def f(order: Order = None, day: datetime.date = None, n: int = 0): ...")
    assert "count" in client.error("f", {"order": {"metal": "tin", "count": 0}})
    assert "day" in client.error("f", {"day": "Tuesday"})
    assert "too large" in client.error("f", {"n": 10**30 + 1})
    assert "typo" in client.error("f", {"typo": 1})


def test_every_kind_of_parameter_is_passed(serve):
    client = serve('''
        from __future__ import annotations
        import math
        from typing import TYPE_CHECKING
        from pydantic import Field
        if TYPE_CHECKING:
            from models import Metal

        def _logged(function):
            def wrapper(*args, **kwargs): return function(*args, **kwargs)
            return wrapper

        def kinds(a=math.e, b=(1,), /, c=3, *rest: float, σ=4, **more):
            return repr((a, b, c, rest, σ, more))

        @_logged
        def hidden(metal: Metal, size: int = Field(5, gt=0)): return metal.name, size

        def documented(x, n):
            """Args:
                x (np.ndarray): Samples.
                n (float): Gain.
            """
            return x * 2, repr(n)
    ''')
    sigma = list(client.tools()["kinds"]["inputSchema"]["properties"])[-1]
    assert sigma.isascii()
    given = {"c": None, "rest": [1], sigma: 5, "z": 6}
    assert client.value("kinds", given) == "(2.718281828459045, (1,), 3, (1.0,), 5, {'z': 6})"
    assert client.value("hidden", {"metal": "tin"}) == ["TIN", 5]
    assert client.value("documented", {"x": [1, 2], "n": 1}) == [[2, 4], "1.0"]


def test_a_call_is_made_as_the_author_would_make_it(serve):
    client = serve("""
        import functools
        import numpy as np
        def _twice(function):
            def wrapper(*args): return 2 * function(*args)
            return wrapper
        @_twice
        def difference(a: float, b: float = 1): return a - b
        @functools.singledispatch
        def kind(x): return "any"
        kind.register(int, lambda x: "int")
        def entry(at=(0, 0)): return np.eye(2)[at]
    """)
    assert client.value("difference", {"b": 2, "a": 5}) == 6
    assert client.value("difference", {"a": 5}) == 8
    assert client.value("kind", {"x": 1}) == "int"
    assert client.value("entry", {"at": [1, 1]}) == 1


def test_only_a_hint_restricts_a_value(serve):
    client = serve('''
        def start(x0=0.0): return x0
        def pick(mode):
            """:param {'a', 'b'} mode: Or a number."""
            return mode
    ''')
    assert client.value("start", {"x0": [1, 0]}) == [1, 0]
    assert client.value("pick", {"mode": 3}) == 3


def test_tables_lambdas_and_aliases_are_served(serve):
    client = serve("""
        SQUARES = {}
        for n in range(5):
            SQUARES[n] = n * n
        def square(n: int): return SQUARES[n]
        power = square
        scale = lambda x, k=2: x * k
    """)
    assert client.value("power", {"n": 3}) == 9
    assert client.value("scale", {"x": 4}) == 8


def test_figures_and_images_come_back_as_png(serve):
    client = serve("""
        import matplotlib.pyplot as plt
        from matplotlib.figure import Figure
        from PIL import Image
        def drawn(): plt.plot([1, 2])
        def shown():
            for _ in range(2):
                plt.plot([1, 2])
                plt.show()
            plt.close("all")
        def returned(): return plt.subplots(2)
        def unmanaged(): return Figure()
        def mixed(): return {"photo": Image.new("CMYK", (4, 4)), "n": 1}
        def windowed():
            plt.switch_backend("TkAgg")
            plt.plot([1, 2])
        def nothing(): pass
    """)
    for name, count, said in [
        ("drawn", 1, ""),
        ("shown", 2, ""),
        ("returned", 1, ""),
        ("unmanaged", 1, ""),
        ("windowed", 1, ""),
        ("mixed", 1, '{"photo":"<image 1>","n":1}'),
    ]:
        result = client.call(name)
        images = [block["data"] for block in result["content"] if block["type"] == "image"]
        assert [base64.b64decode(image)[:4] for image in images] == [b"\x89PNG"] * count, name
        # Matplotlib may say that it is building its font cache.
        assert name == "drawn" or text(result).split("\n")[0] == said
    assert all(block["type"] == "text" for block in client.call("nothing")["content"])


def test_a_folder_is_read_without_running_anything(functray, lab):
    write(lab / "good.py", "open(__file__ + '.ran', 'w')\ndef good(): ...\ndef _private(): ...")
    write(lab / "chosen.py", "__all__ = ['one']\ndef one(): ...\ndef two(): ...")
    write(lab / "busy.py", "def work(): return 1\nwork()")
    write(lab / "broken.py", "def fine(): ...\ndef wrong()\n    pass")
    write(lab / ".gitignore", "ignored.py")
    write(lab / "env/pyvenv.cfg", "")
    for skipped in ["ignored", ".hidden/a", "private/a", "tests/a", "env/a"]:
        write(lab / f"{skipped}.py", "def skipped(): ...")
    listed = functray.list("--functions", lab, "--python", "no-such-python")
    assert sorted(function["name"] for function in listed) == ["Beam", "good", "one"]
    problems = functray.fail("check", "--functions", lab)
    assert "busy.py:2" in problems and "would run work()" in problems
    assert "broken.py:2" in problems
    assert not (lab / "good.py.ran").exists()
    assert text(functray.call("work", {}, "--functions", lab / "busy.py")) == "1"


def test_a_file_as_windows_saves_it_works(functray, lab):
    code = 'def hi(name: str):\r\n\t"""Grüße.\r\n\r\n\tCategory: talk\r\n\t"""\r\n\treturn name'
    (lab / "Hi There.PY").write_text(code, encoding="utf-8-sig", newline="")
    [function] = functray.list("--functions", lab, "--include", "hi *.py")
    assert (function["description"], function["category"]) == ("Grüße.", "talk")
    assert text(functray.call("hi", {"name": "é"}, "--functions", lab)) == "é"


def test_the_standard_library_is_served(functray):
    files = [flag for m in (statistics, textwrap, colorsys) for flag in ("--functions", m.__file__)]
    client = functray.stdio(*files)
    assert client.value("stdev", {"data": [1, 2, 4]}) == statistics.stdev([1, 2, 4])
    assert client.value("quantiles", {"data": [1, 2, 3], "n": 2}) == [2]
    assert client.value("wrap", {"text": "a b", "width": 2, "initial_indent": ">"}) == [">a", "b"]
    assert client.value("rgb_to_hsv", {"r": 1, "g": 0, "b": 0}) == [0, 1, 1]
    assert "at least one" in client.error("mean", {"data": []})


def test_an_extension_file_names_python_functions(functray, lab):
    write(lab / "signal.py", "def scale(x, *, gain=1): return repr(x * gain)")
    python = {"language": "python"}
    named = {"function": "signal.scale", "input": {"order": ["x"], "named": ["gain"]}}
    file = extension_file(
        lab,
        tool("scale", None, ["x"], {**python, **named}, x="number", gain="integer"),
        tool("root", None, None, {**python, "function": "math.sqrt"}, x="number"),
        tool("gone", None, None, {**python, "function": "math.gone"}),
    )
    client = functray.stdio("--extension-file", file)
    assert client.value("scale", {"x": "Inf", "gain": -1}) == "-inf"
    assert client.value("root", {"x": 9}) == 3
    assert "no function 'gone'" in client.error("gone")


def test_the_examples_give_textbook_answers(functray):
    functray.run("check", "--functions", EXAMPLES)
    client = functray.stdio("--functions", EXAMPLES)
    beam = {"span": 2, "force": 1000, "section": {"width": 0.05, "height": 0.1}}
    assert client.value("bend_beam", beam) == pytest.approx(
        {"deflection_mm": 4 / 21, "moment_Nm": 500, "stress_MPa": 6}
    )
    # A smooth pipe at a Reynolds number of 100,000.
    pipe = {"flow": 0.0785398, "diameter": 1, "length": 1, "roughness": 0}
    flow = client.value("pipe_flow", {**pipe, "density": 1000, "viscosity": 0.001})
    assert flow["friction_factor"] == pytest.approx(0.01799, abs=1e-5)
    chain = [{"nominal": 20, "tolerance": 3}, {"nominal": -14, "tolerance": 4}]
    stack = client.value("stack_tolerances", {"chain": chain})
    assert (stack["worst_case"], stack["root_sum_square"]) == ([-1, 13], [1, 11])
