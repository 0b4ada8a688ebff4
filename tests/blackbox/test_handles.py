"""Values that stay in their engines, and the two helpers that work on them."""

import json

import pytest
from harness import text, write

PYTHON = """
import dataclasses, datetime
import numpy as np

@dataclasses.dataclass
class Fit:
    slope: float
    residuals: list

def ramp(n: int): return np.arange(n, dtype=float)
def counts(): return np.array([[1, 2, 3], [4, 5, 6]], "int16")
def case(): return {"name": "grid", "bus": np.arange(6000.0).reshape(2000, 3), "base": 100}
def small(): return {"a": [1, 2]}
def fit(): return Fit(2.0, [0.5, -0.5])
def day(): return datetime.date(2020, 1, 2)
def lazy(): return {"squares": (n * n for n in range(100))}
def describe(x): return f"{type(x).__name__} {getattr(x, 'dtype', '')} {np.shape(x)}"
def same(x): return x
def total(values: list[float]): return sum(values)
def whole(values: list[int]): return sum(values)
def zero(x): x["bus"][:] = 0
def apply(f, x: float): return f(x)
def double(x: float): return 2 * x
"""

MATLAB = {
    "grid_case": "s = grid_case()\ns.name = 'grid'; s.bus = reshape(1:6000, [], 3); s.base = 100;",
    "levels": "y = levels()\ny = int16([1 2 3; 4 5 6]);",
    "people": "y = people()\ny = struct('age', {30, 40});",
    "labels": "y = labels()\ny = {'a'; 'b'};",
    "eye_sparse": "y = eye_sparse(n)\ny = speye(n + 0);",
    "kind": "y = kind(x)\ny = [class(x), ' ', mat2str(size(x))];",
    "summed": "y = summed(x)\ny = full(sum(x(:)));",
    "both": "[a, b] = both()\na = zeros(100); b = 'short';",
    "squarer": "f = squarer()\nf = @(x) x .^ 2;",
    "use": "y = use(f, x)\ny = f(x + 0);",
    "triple": "y = triple(x)\ny = 3 * x;",
    "wipe": "wipe()\nclear('all');",
    "crash": "crash()\nexit(3);",
}


@pytest.fixture
def python(functray, tmp_path):
    return functray.stdio("--functions", write(tmp_path / "py/lab.py", PYTHON))


@pytest.fixture
def matlab_folder(tmp_path):
    for name, code in MATLAB.items():
        write(tmp_path / f"m/{name}.m", f"function {code}\nend\n")
    return tmp_path / "m"


@pytest.fixture
def matlab(functray, engine, matlab_folder):
    return functray.stdio(*engine, "--functions", matlab_folder)


@pytest.fixture
def both(functray, matlab_folder, tmp_path):
    lab = write(tmp_path / "py/lab.py", PYTHON)
    other = write(tmp_path / "other/more.py", "def kind_of(x): return repr(x)")
    return functray.stdio("--functions", matlab_folder, "--functions", lab, "--functions", other)


def change(held, **arguments):
    return {"handle": held["$handle"], **arguments}


def test_a_large_array_is_a_summary_that_can_be_sent_back(python):
    result = python.call("ramp", {"n": 1_000_000})
    summary = result["structuredContent"]["result"]
    handle = result["structuredContent"]["handle"]
    assert summary == {
        "$handle": handle, "class": "ndarray", "size": [1_000_000], "dtype": "float64",
        "min": 0, "max": 999_999, "nans": 0, "first": [0, 1, 2, 3, 4],
    }  # fmt: skip
    assert result["content"][-1]["text"].startswith(f"Held as {handle} (ndarray, 1000000 long)")
    for sent in (summary, json.dumps(summary), {"$handle": handle}):
        assert python.value("total", {"values": sent}) == 499_999_500_000
    assert python.value("total", {"values": {"$handle": handle, "select": "[-2:]"}}) == 1_999_997


def test_only_what_needs_a_handle_gets_one(python):
    assert "handle" not in python.call("small")["structuredContent"]
    assert "handle" not in python.call("double", {"x": 1})["structuredContent"]
    assert python.value("describe", {"x": python.held("counts")}) == "ndarray int16 (2, 3)"
    assert python.value("describe", {"x": python.held("day")}) == "date  ()"
    listed = python.call("read-value")["structuredContent"]["handles"]
    assert [(it["class"], it["from"]) for it in listed] == [
        ("date", "py__lab.day"),
        ("ndarray", "py__lab.counts"),
    ]


def test_the_largest_parts_give_way_and_name_their_paths(python):
    case = python.value("case")
    assert (case["name"], case["base"], case["bus"]["select"]) == ("grid", 100, '["bus"]')
    assert python.value("describe", {"x": case["bus"]}) == "ndarray float64 (2000, 3)"
    assert python.value("read-value", {"handle": case["bus"], "select": "[1,:]"}) == [3, 4, 5]


def test_a_held_value_is_checked_against_the_parameters_type(python):
    assert "is not of type" in python.error("total", {"values": python.held("counts")})
    assert "is not of type" in python.error("double", {"x": python.held("ramp", {"n": 9000})})
    halves = python.held("same", {"x": {"$array": [1] * 5000 + [0.5]}})
    assert "0.5" in python.error("whole", {"values": halves})


def test_a_change_gives_a_copy_that_shares_nothing(python):
    case = python.held("case")
    changed = python.held("change-value", change(case, select='["base"]', value=5))
    python.call("zero", {"x": changed})
    assert [python.read(it, '["bus"][1,0]') for it in (case, changed)] == [3, 0]
    assert [python.read(it, ".base") for it in (case, changed)] == [100, 5]
    counts = python.held("counts")
    assert "cannot hold 1.5" in python.error(
        "change-value", change(counts, select="[0,0]", value=1.5)
    )


def test_generators_and_records_can_be_read_twice(python):
    lazy, fit = python.held("lazy"), python.held("fit")
    assert [python.read(lazy, '["squares"][3]') for _ in range(2)] == [9, 9]
    assert python.read(fit, ".residuals[-1]") == python.read(fit, '["residuals"][1]') == -0.5


@pytest.mark.parametrize(
    ("select", "cause"),
    [
        (".__class__", "private"),
        (".tolist", "names shape"),
        (".base", "names shape"),
        (".sum()", "calls nothing"),
        ("(1)", "counted from 0"),
        ("[9]", "out of bounds"),
    ],
)
def test_select_reads_data_and_nothing_else(python, select, cause):
    assert cause in python.error("read-value", change(python.held("counts"), select=select))


def test_matlab_values_keep_their_class_and_shape(matlab):
    for name, kind in [
        ("levels", "int16 [2 3]"),
        ("people", "struct [1 2]"),
        ("labels", "cell [2 1]"),
        ("squarer", "function_handle [1 1]"),
    ]:
        assert matlab.value("kind", {"x": matlab.held(name)}) == kind
    sparse = matlab.value("eye_sparse", {"n": 100_000})
    assert (sparse["size"], sparse["nonzeros"]) == ([100_000, 100_000], 100_000)
    assert matlab.value("use", {"f": matlab.held("squarer"), "x": 3}) == 9
    outputs = matlab.value("both")
    assert (outputs["b"], matlab.value("kind", {"x": outputs["a"]})) == (
        "short",
        "double [100 100]",
    )


def test_matlab_paths_read_and_change(matlab):
    case = matlab.held("grid_case")
    matlab.call("wipe")
    assert matlab.read(case, ".bus(end,2:end)") == [4000, 6000]
    assert matlab.read(case, ".bus([1 3],1)") == [[1], [3]]
    assert matlab.read(case, ".bus(:,2)")["max"] == 4000
    assert matlab.read(matlab.held("people"), "(2).age") == 40
    assert matlab.read(matlab.held("people"), ".age") == [30, 40]
    changed = matlab.held("change-value", change(case, select=".bus(2,3)", value=-1))
    assert [matlab.read(it, ".bus(2,3)") for it in (case, changed)] == [4002, -1]
    for held, select, value, cause in [
        (case, ".bus(2001,1)", 1, "bound"),
        (case, ".bus(1,1)", "x", "cannot hold"),
        (case, ".buss(1,1)", 1, "The fields are name, bus, base"),
        (matlab.held("levels"), "(1,1)", 1.5, "cannot hold"),
        (matlab.held("squarer"), "(1)", 1, "no items"),
    ]:
        assert cause in matlab.error("change-value", change(held, select=select, value=value))


def test_a_part_can_be_plotted(both):
    for held, select in [(both.held("grid_case"), ".bus"), (both.held("ramp", {"n": 10**5}), "")]:
        result = both.call("read-value", change(held, select=select, plot=True))
        assert "image" in [block["type"] for block in result["content"]], text(result)


def test_plain_data_passes_between_engines_and_objects_do_not(both):
    levels, counts = both.held("levels"), both.held("counts")
    assert both.value("describe", {"x": levels}) == "ndarray int16 (2, 3)"
    assert both.value("same", {"x": levels}) == [[1, 2, 3], [4, 5, 6]]
    assert both.value("kind", {"x": counts}) == "int16 [2 3]"
    assert both.value("triple", {"x": counts}) == [[3, 6, 9], [12, 15, 18]]
    assert (
        both.value("kind_of", {"x": {**counts, "select": "[0]"}}) == "array([1, 2, 3], dtype=int16)"
    )
    assert both.value("kind_of", {"x": both.held("people")}) == "[{'age': 30.0}, {'age': 40.0}]"
    assert both.value("summed", {"x": {**both.held("case"), "select": '["bus"]'}}) == 17_997_000
    assert "cannot leave its engine" in both.error("same", {"x": both.held("squarer")})
    assert "cannot leave its engine" in both.error("kind", {"x": both.held("day")})


def test_a_function_can_be_an_argument_in_its_own_engine(both):
    assert both.value("use", {"f": {"$function": "triple"}, "x": 2}) == 6
    assert both.value("apply", {"f": {"$function": "py__lab.double"}, "x": 2}) == 4
    assert "another engine" in both.error("apply", {"f": {"$function": "triple"}, "x": 2})


def test_a_lost_handle_says_how_it_was_lost(both):
    levels, counts = both.held("levels"), both.held("counts")
    both.error("crash")
    assert "was lost when Octave was restarted" in both.error("kind", {"x": levels})
    assert both.call("change-value", change(counts, release=True))["isError"] is False
    assert "was released" in both.error("same", {"x": counts})
    assert "You have no handle" in both.error("same", {"x": {"$handle": "h0"}})


def test_the_least_recently_used_data_is_evicted_first(python):
    kept, evicted = python.held("counts"), python.held("counts")
    for count in range(999):
        python.held("counts")
        if count == 500:
            python.read(kept)
    assert "was evicted" in python.error("same", {"x": evicted})
    assert python.read(kept, "[0,0]") == 1


def test_files_are_read_and_saved_inside_the_data_folders(both, functray, tmp_path_factory):
    (functray.folder / "run.csv").write_bytes("\ufefft;volts\r\n0;1,5\r\n1;2,5\r\n".encode())
    volts = {"$file": "run.csv", "name": "volts"}
    # The folder that holds the user's home is too broad to be one by itself.
    assert "data folder" in both.error("total", {"values": volts})
    functray.run("settings", "--data-folder", functray.folder)
    assert both.value("total", {"values": volts}) == 4
    assert both.value("kind", {"x": volts}) == "double [2 1]"
    assert both.value("describe", {"x": {"$file": "run.csv"}}) == "DataFrame  (2, 2)"
    table = both.held("same", {"x": {"$file": "run.csv"}})
    assert both.read(table, '["volts"][1]') == 2.5

    for held, name in [(both.held("levels"), "a.npy"), (both.held("counts"), "b.mat")]:
        saved = both.call("change-value", change(held, save=name))["structuredContent"]["saved"]
        name = {"name": "value"} if name.endswith("mat") else {}
        assert both.value("kind", {"x": {"$file": saved, **name}}) == "int16 [2 3]"
    both.call("change-value", change(table, save="copy.csv"))
    assert (functray.folder / "copy.csv").read_text().split() == [
        '"t","volts"',
        "0.0,1.5",
        "1.0,2.5",
    ]
    assert "exists" in both.error("change-value", change(table, save="copy.csv"))
    assert "unchanged" in both.error("change-value", change(both.held("people"), save="p.mat"))
    outside = tmp_path_factory.mktemp("outside") / "x.csv"
    assert "data folder" in both.error("change-value", change(table, save=str(outside)))


def test_the_folder_that_the_agent_started_in_is_a_data_folder(functray, tmp_path):
    write(tmp_path / "project/x.csv", "a\n1\n2\n")
    functray.run("source", "add", "--functions", write(tmp_path / "py/lab.py", PYTHON))
    functray.serve()
    client = functray.stdio(cwd=tmp_path / "project")
    assert client.value("total", {"values": {"$file": "x.csv", "name": "a"}}) == 3


def test_the_limit_is_a_setting_and_the_command_line_has_none(functray, tmp_path):
    lab = write(tmp_path / "py/lab.py", PYTHON)
    assert len(json.loads(text(functray.call("ramp", {"n": 50_000}, "--functions", lab)))) == 50_000
    functray.run("settings", "--result-limit", 100_000)
    assert len(functray.stdio("--functions", lab).value("ramp", {"n": 10_000})) == 10_000


@pytest.mark.anyio
@pytest.mark.parametrize("transport", ["stdio", "http"])
@pytest.mark.parametrize("mode", ["basic", "list", "search"])
async def test_handles_work_in_every_mode_and_belong_to_their_caller(
    functray, tmp_path, transport, mode
):
    functray.run("source", "add", "--functions", write(tmp_path / "py/lab.py", PYTHON))
    tokens = [functray.token("func:*", name=name) for name in ("one", "other")]
    functray.serve()

    async def call(token, function, arguments):
        async with functray.sdk(transport, token, mode) as client:
            if mode == "basic":
                return await client.call_tool(function, arguments)
            return await client.call_tool("call-func", {"id": function, "arguments": arguments})

    handle = (await call(tokens[0], "counts", {})).structured_content["handle"]
    reading = {"handle": handle, "select": "[1,2]"}
    assert text(await call(tokens[0], "read-value", reading)) == "6"
    assert "You have no handle" in text(await call(tokens[1], "read-value", reading))
