"""Progress, cancelling, timeouts and large output, for each engine."""

import re
from pathlib import Path

import anyio
import psutil
import pytest
from harness import eventually, extension_file, text, tool, write
from harness.matlab import matlab_root

pytestmark = pytest.mark.anyio

MATLAB = {
    "count_up": "function r = count_up()\n global n\n n = [n, 1];\n r = numel(n);\nend",
    "wait_here": """
        function r = wait_here()
            disp('step one');
            while ~isfile('go'), pause(0.02); end
            fclose(fopen('finished', 'w'));
            r = 1;
        end
    """,
    "spin": "function spin()\n disp('step one');\n while true, end\nend",
    "stubborn": "function stubborn()\n again = onCleanup(@() pause(600));\n pause(600);\nend",
    "chatter": "function chatter()\n while true, disp(repmat('x', 1, 5000)); end\nend",
    "large": "function r = large()\n fprintf('%d\\n', 1:20000);\n r = 1:50000;\nend",
}
PYTHON = """
import os, signal, time
calls = []

def count_up():
    calls.append(1)
    return len(calls)

def wait_here():
    print("step one")
    while not os.path.exists("go"):
        time.sleep(0.02)
    open("finished", "w").close()
    return 1

def spin():
    print("step one")
    while True:
        pass

def stubborn():
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    time.sleep(600)

def chatter():
    while True:
        print("x" * 5000)

def large():
    for n in range(1, 20001):
        print(n)
    return list(range(1, 50001))
"""


def save_source(functray, language):
    """Each function is also served as NAME_briefly, with a timeout."""
    folder, tools = functray.folder / "lab", []
    write(folder / "work.py", PYTHON)
    for name, code in MATLAB.items():
        signature = (
            {"function": f"work.{name}", "language": "python"}
            if language == "python"
            else {"function": name}
        )
        tools.append(tool(name, None if language == "python" else code, None, signature))
        tools.append(tool(f"{name}_briefly", None, None, {**signature, "timeout": 1}))
    functray.run("source", "add", "--extension-file", extension_file(folder, *tools))
    if language == "matlab":
        functray.run("settings", "--matlab-root", matlab_root(functray.folder))
    return folder


def progress(client):
    return [each["message"] for each in client.told("progress")]


every_engine = pytest.mark.parametrize("language", ["octave", "matlab", "python"])
interruptible = pytest.mark.parametrize("language", ["octave", "python"])


@every_engine
@pytest.mark.parametrize("transport", ["stdio", "http"])
async def test_progress_and_cancel_through_the_official_client(functray, language, transport):
    folder = save_source(functray, language)
    async with functray.sdk(transport, functray.token("func:*")) as client:
        seen = []
        with anyio.CancelScope() as call:

            async def on_progress(step, total, message):
                seen.append(message)
                if message == "step one":
                    call.cancel()

            await client.call_tool("wait_here", {}, progress_callback=on_progress)
        assert seen[0].startswith("Starting") and call.cancelled_caught
        if language == "matlab":
            write(folder / "go", "")
        assert text(await client.call_tool("count_up", {})) == "1"
        # MATLAB has no safe interrupt, so its function is left to finish.
        assert (folder / "finished").exists() == (language == "matlab")


@interruptible
def test_cancel_and_timeout_keep_the_workspace(functray, language):
    save_source(functray, language)
    client = functray.stdio()
    assert client.value("count_up") == 1
    call = client.start("spin", progress=True)
    eventually(lambda: "step one" in progress(client))
    client.cancel(call)
    assert text(client.call("count_up")) == "2"
    assert re.match(r"step one\nThe call timed out after 1 s", client.error("spin_briefly"))
    assert text(client.call("count_up")) == "3"


@every_engine
def test_cancelling_one_call_never_touches_another(functray, language):
    folder = save_source(functray, language)
    client = functray.stdio()
    running = client.start("wait_here", progress=True)
    eventually(lambda: "step one" in progress(client))
    waiting = client.start("count_up", progress=True)
    eventually(lambda: any("Waiting" in message for message in progress(client)))
    client.cancel(waiting)
    heartbeats = len(progress(client))
    eventually(lambda: len(progress(client)) > heartbeats)
    write(folder / "go", "")
    assert text(client.result(running)) == "step one\n1"
    assert client.value("count_up") == 1
    # These cancels race the ends of their calls.
    for _ in range(20):
        client.cancel(client.start("wait_here"))
        assert client.value("wait_here") == 1


@every_engine
def test_a_timeout_that_is_ignored_restarts_the_engine_and_each_client_is_told(functray, language):
    save_source(functray, language)
    functray.serve()
    one, other = functray.stdio(), functray.stdio()
    assert other.value("count_up") == 1
    assert "timed out after 1 s" in one.error("stubborn_briefly")
    for client, count in [(other, 1), (one, 2)]:
        result = client.call("count_up")
        assert result["structuredContent"]["result"] == count
        assert "lost" in text(result) and "lost" in result["structuredContent"]["output"]
    assert text(other.call("count_up")) == "3"
    assert text(functray.stdio().call("count_up")) == "4"


@every_engine
def test_a_large_result_is_cut_and_names_a_private_file(functray, language):
    save_source(functray, language)
    result = functray.stdio().call("large")
    assert (
        len(text(result).encode()) <= 32 * 1024 and len(str(result["structuredContent"])) < 40_000
    )
    assert text(result).startswith("1\n2\n")
    assert result["structuredContent"]["result"]["max"] == 50_000
    file = Path(re.search(r"bytes are in (.*)\]", text(result))[1])
    assert file.stat().st_mode & 0o077 == 0
    *printed, value = file.read_text().splitlines()
    assert printed == [str(n) for n in range(1, 20001)] and "$handle" in value


@every_engine
def test_endless_printing_fills_neither_memory_nor_disk(functray, language):
    save_source(functray, language)
    client = functray.stdio()
    assert len(client.error("chatter_briefly")) < 33_000
    assert psutil.Process(client.process.pid).memory_info().rss < 200 << 20
    assert sum(file.stat().st_size for file in functray.home.rglob("*")) < 20 << 20


def test_a_failed_start_shows_the_engines_last_words_and_is_tried_again(functray, tmp_path):
    save_source(functray, "matlab")
    licence = tmp_path / "licence"
    matlab_root(
        tmp_path, before=f"[ -e '{licence}' ] || {{ echo 'License checkout failed.' >&2; exit 1; }}"
    )
    client = functray.stdio()
    assert "License checkout failed." in client.error("count_up")
    licence.touch()
    functray.run("settings", "--startup-code", "error('no rig')")
    assert "start-up code: no rig" in client.error("count_up")
    functray.run("settings", "--startup-code", "")
    assert text(client.call("count_up")) == "1"


@pytest.mark.parametrize("language", ["matlab", "python"])
def test_a_call_that_returns_just_after_its_timeout_gives_its_result(functray, language):
    folder = functray.folder / "lab"
    code = "function r = late()\n pause(1.3);\n r = 7;\nend"
    signature = {"timeout": 1}
    if language == "python":
        signature |= {"function": "work.late", "language": "python"}
        ignore = "signal.signal(signal.SIGINT, signal.SIG_IGN)"
        write(
            folder / "work.py",
            f"import signal, time\ndef late(): {ignore}; time.sleep(1.3); return 7",
        )
    source = extension_file(
        folder, tool("late", code if language == "matlab" else None, None, signature)
    )
    client = functray.stdio(
        "--matlab-root", matlab_root(functray.folder), "--extension-file", source
    )
    result = client.call("late")
    assert result["structuredContent"]["result"] == 7 and "timed out after 1 s" in text(result)


@pytest.mark.parametrize("hang", ["licence", "start-up code"])
def test_a_timeout_ends_the_wait_for_an_engine_that_hangs_as_it_starts(functray, hang):
    folder = save_source(functray, "matlab")
    go = folder / "go"
    if hang == "licence":
        matlab_root(functray.folder, before=f"while [ ! -e '{go}' ]; do sleep 0.1; done")
    else:
        functray.run("settings", "--startup-code", f"while ~isfile('{go}'), pause(0.1); end")
    client = functray.stdio()
    assert "timed out after 10 s while MATLAB was starting" in client.error("count_up_briefly")
    write(go, "")
    assert client.value("count_up") == 1
    assert len((functray.folder / "MATLAB R2099a/starts").read_text().splitlines()) == 1


def test_a_change_of_workers_says_that_state_was_lost(functray):
    folder = save_source(functray, "python")
    client = functray.stdio()
    assert client.value("count_up") == 1
    functray.run("source", "add", "--extension-file", folder / "tools.json", "--workers", 2)
    assert "module state was lost" in text(client.call("count_up"))


@pytest.mark.parametrize("name", ["image.m", "image.py"])
def test_a_large_image_reaches_the_server_only_to_be_saved(functray, name):
    code = {
        "image.m": "function r = picture(n)\n r = zeros(n, n, 'uint8');\nend",
        "image.py": "import numpy\ndef picture(n): return numpy.zeros((n, n), 'uint8')",
    }
    source = write(functray.folder / name.replace("image", "picture"), code[name])
    client = functray.stdio("--functions", source)

    def peak():
        status = Path(f"/proc/{client.process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024

    assert client.value("picture", {"n": 2}) == [[0, 0], [0, 0]]
    before = peak()
    image = client.held("picture", {"n": 4000})
    assert peak() - before <= 4000**2 / 4
    functray.run("settings", "--data-folder", functray.folder)
    client.call("change-value", {"handle": image, "save": "image.npy"})
    assert peak() - before <= 3.5 * 4000**2
    assert (functray.folder / "image.npy").read_bytes().endswith(bytes(4000**2))
