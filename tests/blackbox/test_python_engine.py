"""The Python worker: its interpreter, state, output, failures, interrupts, edits and imports."""

import base64
import json
import os
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

import psutil
import pytest
from harness import eventually, has_ended, text, write

WORKER = Path(__file__).parents[2] / "src-tauri/workers/python"

# Calls signal each other through files, so no test depends on timing.
RIG = """
import asyncio, atexit, ctypes, multiprocessing, os, pathlib, subprocess, sys, threading, time

calls = 0

def count():
    global calls
    calls += 1
    return calls

def pid(): return os.getpid()

def prefix(): return sys.prefix

def run(code: str): exec(code)

def meet(mine: str, other: str):
    pathlib.Path(mine).touch()
    while not os.path.exists(other):
        time.sleep(0.01)
    return os.getpid()

def _hang():
    pathlib.Path("started").touch()
    time.sleep(600)

def sleeps(): _hang()

def spins():
    pathlib.Path("started").touch()
    while True: pass

async def _cleanly(work):
    try:
        await work()
    finally:
        await asyncio.sleep(0)
        pathlib.Path("cleaned").touch()

async def _block(): _hang()

async def awaits():
    asyncio.get_running_loop().call_soon(pathlib.Path("started").touch)
    await _cleanly(lambda: asyncio.sleep(600))

async def blocks(): await _cleanly(_block)

async def child_blocks(): await _cleanly(lambda: asyncio.gather(_block()))

async def loop(): return id(asyncio.get_running_loop())

async def stream():
    yield 1

def _square(x): return x * x

def squares():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.map(_square, [2, 3])
"""


@pytest.fixture
def lab(tmp_path):
    return write(tmp_path / "lab é/rig.py", RIG).parent


@pytest.fixture
def client(functray, lab):
    return functray.stdio("--functions", lab)


def test_the_interpreter_is_the_saved_one_else_a_venv_else_the_one_on_path(functray, lab, tmp_path):
    def prefix(*args):
        return Path(text(functray.call("prefix", {}, *args)))

    assert prefix("--functions", lab) == Path(sys.prefix)
    for environment in (".venv", "chosen"):
        venv.create(tmp_path / environment, symlinks=os.name != "nt")
    assert prefix("--functions", lab) == tmp_path / ".venv"
    assert prefix("--functions", lab, "--python", tmp_path / "chosen") == tmp_path / "chosen"
    functray.run("source", "add", "--functions", lab, "--python", tmp_path / "chosen")
    assert prefix() == tmp_path / "chosen"
    missing = text(functray.call("run", {"code": "import numpy"}))
    assert "No module named 'numpy'" in missing and str(tmp_path / "chosen") in missing


def test_a_conda_environment_brings_its_own_path(functray, lab, tmp_path):
    venv.create(tmp_path / "conda", symlinks=os.name != "nt")
    (tmp_path / "conda/conda-meta").mkdir()
    code = {"code": "print(os.environ['CONDA_PREFIX'], os.environ['PATH'], sep='\\n')"}
    result = functray.call("run", code, "--functions", lab, "--python", tmp_path / "conda")
    prefix, path = text(result).splitlines()
    assert prefix == str(tmp_path / "conda") and path.startswith(prefix)


def test_a_source_keeps_its_state_and_its_event_loop(client, lab):
    assert [client.value("count") for _ in range(3)] == [1, 2, 3]
    assert client.value("loop") == client.value("loop")
    assert client.value("stream") == [1]
    assert not list(lab.rglob("__pycache__"))


def test_a_sources_calls_queue_while_another_source_runs(functray, lab, tmp_path):
    other = write(tmp_path / "other/free.py", "def release(file: str): open(file, 'w').close()")
    client = functray.stdio("--functions", lab, "--functions", other)
    first = client.start("meet", {"mine": "started", "other": "go"})
    eventually((lab / "started").exists)
    second = client.start("meet", {"mine": "second", "other": "go"})
    client.call("release", {"file": str(lab / "unrelated")})
    assert not (lab / "second").exists()
    client.call("release", {"file": str(lab / "go")})
    assert text(client.result(first)) == text(client.result(second))


def test_workers_let_calls_overlap_and_the_spare_one_exits(functray, lab):
    functray.run("source", "add", "--functions", lab, "--workers", 2)
    client = functray.stdio()
    calls = [client.start("meet", {"mine": a, "other": b}) for a, b in ("ab", "ba")]
    pids = {int(text(client.result(call))) for call in calls}
    assert len(pids) == 2
    eventually(lambda: any(map(has_ended, pids)), seconds=120)
    assert client.value("pid") in pids


def test_all_output_is_captured_and_cannot_pass_for_a_reply(client):
    libc = "ctypes.CDLL('ucrtbase' if os.name == 'nt' else None)"
    for code, printed in [
        ("print('é', end='')", "é"),
        ("print('a'); print('b', file=sys.stderr); print('c')", "a\nb\nc"),
        ("os.write(1, b'{\"value\": 1}\\xff\\n')", '{"value": 1}\ufffd'),
        (f"{libc}.puts(b'from C')", "from C"),
        ("subprocess.run([sys.executable, '-c', 'print(repr(open(0).read()))'])", "''"),
        ("print('last'); sys.stdout.close()", "last"),
        ("print('again')", "again"),
    ]:
        assert text(client.call("run", {"code": code})).strip() == printed


def test_a_printing_thread_cannot_tear_a_long_reply(functray, tmp_path):
    file = write(
        tmp_path / "noisy.py",
        """
        import os, threading, time
        def _chatter():
            while True:
                os.write(1, b"noise")
                time.sleep(0.001)
        def echo(values: list[float]):
            threading.Thread(target=_chatter, daemon=True).start()
            return values
        """,
    )
    values = [n / 7 for n in range(1000)]
    functray.run("settings", "--result-limit", 100_000)
    client = functray.stdio("--functions", file)
    for _ in range(20):
        assert client.value("echo", {"values": values}) == values


def test_multiprocessing_finds_the_function(client):
    assert client.value("squares") == [4, 9]


def test_an_exception_shows_only_the_users_frames(functray, tmp_path):
    write(tmp_path / "lab/_parse.py", "import json\ndef parse(text):\n    return json.loads(text)")
    code = "from _parse import parse\ndef load():\n    print('so far')\n    parse('{')"
    write(tmp_path / "lab/tool.py", code)
    error = functray.stdio("--functions", tmp_path / "lab").error("load")
    order = [
        error.index(part) for part in ("so far", "JSONDecodeError", "_parse.py:3", "tool.py:4")
    ]
    assert order == sorted(order)
    assert "decoder.py" not in error and "functray_worker" not in error


def test_leaving_or_asking_fails_one_call_and_keeps_the_state(client):
    cases = [
        ("sys.exit(3)", "sys.exit(3)"),
        ("input('Name? ')", "input()"),
        ("breakpoint()", "breakpoint()"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        ("def deeper(): run(code)\nrun('run(code)')", "RecursionError"),
    ]
    for number, (code, said) in enumerate(cases, 1):
        assert said in client.error("run", {"code": code})
        assert client.value("count") == number


def test_a_crash_fails_one_call_and_shows_where(client):
    client.call("count")
    error = client.error("run", {"code": "import faulthandler; faulthandler._sigsegv()"})
    assert "Segmentation fault" in error and "rig.py" in error and "lost" in error
    assert client.value("count") == 1


@pytest.mark.parametrize("function", ["sleeps", "spins", "awaits", "blocks", "child_blocks"])
def test_cancelling_interrupts_and_keeps_the_state(client, lab, function):
    client.call("count")
    call = client.start(function)
    eventually((lab / "started").exists)
    client.cancel(call)
    assert client.value("count") == 2
    assert (lab / "cleaned").exists() == (function not in ("sleeps", "spins"))


def test_a_call_cancelled_as_it_starts_never_blocks_the_next(client):
    client.call("count")
    for number in range(2, 12):
        client.cancel(client.start("sleeps"))
        assert client.value("count") == number


@pytest.mark.parametrize("way", ["signal", "line"])
def test_an_early_or_late_interrupt_stops_its_own_call_only(lab, tmp_path, way):
    """Plays the host, to set the order of events, and to reach the way that Windows uses."""
    setup = {"marker": "@", "folders": [], "scripts": None, "env": {}, "interrupts": way}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    main = shutil.copytree(WORKER, tmp_path / "worker") / "functray_main.py"
    with subprocess.Popen([sys.executable, main], cwd=tmp_path, **pipes) as worker:

        def send(message):
            worker.stdin.write(json.dumps(message).encode() + b"\n")

        def call(function):
            callee = [str(lab / "rig.py"), None, function, None, False]
            send(
                {"callee": callee, "most_items": None, "args": [], "kwargs": {}, "folder": str(lab)}
            )

        def interrupt():
            worker.stdin.write(b"interrupt\n")
            if way == "signal":
                worker.send_signal(signal.SIGINT)

        def reply():
            message = base64.b64decode(worker.stdout.readline().removeprefix(b"@."))
            return json.loads(message.removesuffix(b"\t0\n"))

        send(setup)
        assert reply() == {"pid": worker.pid}
        call("count")
        assert reply() == {"value": 1}

        psutil.Process(worker.pid).suspend()
        call("spins")
        interrupt()
        psutil.Process(worker.pid).resume()
        assert reply() == {"interrupted": True}

        for number, function in enumerate(["sleeps", "awaits"], 2):
            (lab / "started").unlink(missing_ok=True)
            call(function)
            eventually((lab / "started").exists)
            interrupt()
            assert reply() == {"interrupted": True}
            interrupt()
            call("count")
            assert reply() == {"value": number}
        worker.stdin.close()
    assert worker.returncode == 0


def test_the_worker_ends_with_functray(client, lab):
    pid = client.value("pid")
    client.call("run", {"code": "atexit.register(pathlib.Path('closed').absolute().touch)"})
    client.process.stdin.close()
    eventually(lambda: has_ended(pid))
    assert (lab / "closed").exists()


def test_a_busy_worker_ends_when_functray_is_killed(client, lab):
    pid = client.value("pid")
    client.start("spins")
    eventually((lab / "started").exists)
    client.process.kill()
    eventually(lambda: has_ended(pid))


def test_an_edit_takes_effect_at_once_and_says_if_state_was_lost(functray, tmp_path):
    code = """
        import _gain
        LOG = []
        def gain(): return _gain.GAIN
        def note():
            LOG.append(1)
            return len(LOG)
    """
    tool = write(tmp_path / "lab/tool.py", code)
    client = functray.stdio("--functions", tool.parent)
    for gain in "123":
        write(tmp_path / "lab/_gain.py", f"GAIN = {gain}")
        assert text(client.call("gain")) == gain
    client.call("note")
    write(tool, code)
    assert text(client.call("note")) == "2"
    write(tool, code.replace("len(LOG)", "-len(LOG)"))
    result = client.call("note")
    assert result["structuredContent"]["result"] == -1 and "lost" in text(result)

    write(tmp_path / "lab/_gain.py", "GAIN = 4\nGAIN +")
    assert "_gain.py:2" in client.error("gain")
    write(tmp_path / "lab/_gain.py", "GAIN = 5")
    assert text(client.call("gain")) == "5"


def test_each_file_imports_its_own_siblings(functray, tmp_path):
    folders = ["one/a", "one/b", "two"]
    for number, folder in enumerate(folders):
        write(tmp_path / folder / "utils.py", f"NAME = '{folder}'")
        write(tmp_path / folder / "tool.py", f"import utils\ndef who{number}(): return utils.NAME")
    client = functray.stdio("--functions", tmp_path / "one", "--functions", tmp_path / "two")
    assert [client.value(f"who{number}") for number in (0, 1, 2, 0)] == [*folders, "one/a"]


def test_files_named_like_standard_modules_hide_them_from_nobody_else(functray, tmp_path):
    names = ["json", "signal", "inspect", "random", "asyncio", "typing", "decimal", "time"]
    for name in names:
        write(tmp_path / f"lab/{name}.py", f"def my_{name}(): return '{name}'")
    code = """
        import numpy, signal, statistics
        async def mean(values: list[int]):
            return statistics.mean(values), signal.my_signal(), numpy.random.rand(0), 2**64
    """
    write(tmp_path / "lab/statistics.py", code)
    client = functray.stdio("--functions", tmp_path / "lab")
    assert [client.value(f"my_{name}") for name in names] == names
    assert client.value("mean", {"values": [1, 3]}) == [2, "signal", [], str(2**64)]


def test_a_file_has_one_state_however_it_is_imported(functray, tmp_path):
    lab = tmp_path / "lab"
    write(lab / "loose/rig.py", RIG)
    write(lab / "loose/near.py", "from .rig import count\ndef near(): return count()")
    write(lab / "kit/__init__.py", "from loose import rig")
    write(lab / "kit/deep/__init__.py", "")
    write(lab / "kit/deep/far.py", "from .. import rig\ndef far(): return rig.count()")
    client = functray.stdio("--functions", lab)
    assert [client.value(name) for name in ("near", "count", "far", "count")] == [1, 2, 3, 4]


def test_long_lists_of_doubles_keep_every_bit_at_any_depth(functray, tmp_path):
    code = "def same(x):\n    assert type(x['a'][0]) is list\n    return x"
    client = functray.stdio("--functions", write(tmp_path / "lab/f.py", code))
    doubles = [n / 7 for n in range(1, 100)] + [5e-324, -0.0]
    value = {"a": [doubles, [*doubles, 1], [*doubles, "x"]], "b": {"doubles": "AAAA"}}
    assert repr(client.value("same", {"x": value})) == repr(value)


def test_the_command_line_prints_long_lists_of_doubles_whole(functray, tmp_path):
    code = "def grow(a, b):\n    return {'é': a + [float('nan')], 'b': [b, b]}"
    # Among their bytes are tabs and line ends.
    a, b = [n / 7 for n in range(1, 5000)], [n / 3 for n in range(1, 70)]
    result = functray.call("grow", {"a": a, "b": b}, "--functions", write(tmp_path / "f.py", code))
    assert json.loads(text(result)) == {"é": [*a, "NaN"], "b": [b, b]}


def test_the_workers_own_files_are_compiled_once_and_mended(functray, lab):
    def count():
        return functray.run("call", "--functions", lab, "count").stdout

    assert count() == "1\n"
    (compiled,) = functray.home.rglob("calls.*.pyc")
    made = compiled.stat().st_mtime_ns
    next(functray.home.rglob("results.py")).write_text("")
    assert count() == "1\n"
    assert compiled.stat().st_mtime_ns == made


def test_a_union_takes_the_member_that_loses_nothing(functray):
    code = """
        from dataclasses import dataclass
        @dataclass
        class Count: n: int
        @dataclass
        class Level: n: float
        def lists(x: list[int] | list[float]): return repr(x)
        def dicts(x: dict[str, int] | dict[str, float]): return repr(x)
        def records(x: Count | Level): return repr(x)
    """
    client = functray.stdio("--functions", write(functray.folder / "unions.py", code))
    assert client.value("lists", {"x": [1.5, 2.5]}) == "[1.5, 2.5]"
    assert client.value("lists", {"x": [1, 2]}) == "[1, 2]"
    assert client.value("dicts", {"x": {"a": 1.5}}) == "{'a': 1.5}"
    assert client.value("records", {"x": {"n": 1.5}}) == "Level(n=1.5)"


def test_an_environment_that_is_made_later_is_used(functray, tmp_path):
    lab = write(tmp_path / "lab/where.py", "import sys\ndef prefix(): return sys.prefix").parent
    client = functray.stdio("--functions", lab)
    assert ".venv" not in client.value("prefix")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", lab / ".venv"], check=True)
    assert client.value("prefix") == str(lab / ".venv")
