"""Each limit, just under and well over, with the process's memory and processor time capped."""

import json
import resource

import pytest
from harness import RawClient, eventually, post, text, write

MB = 1024 * 1024
# Less than what is sent, so a refusal that first takes all of it in fails.
REFUSAL_MEMORY = 150 * MB
WELL_OVER = 200 * MB
PROBE = """
    import os
    import time


    def size(value):
        return len(value)


    def hold(until: str):
        open("held", "w").close()
        while not os.path.exists(until):
            time.sleep(0.01)


    def letters(count: int):
        return "<" + "x" * (count - 2) + ">"
"""


def capped(functray, *args, memory=1024 * MB):
    def cap():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    return functray.spawn(*args, preexec_fn=cap)


def finish(process, input=b""):
    """The exit status, and all that was printed."""
    printed, _ = process.communicate(input, timeout=300)
    return process.returncode, printed.decode() + process.log.read_text()


@pytest.fixture
def probe(functray):
    return ["--functions", write(functray.folder / "lab/probe.py", PROBE)]


@pytest.fixture(params=["stdio", "http", "cli"])
def ask_size(request, functray, probe):
    """Starts a server. Gives a function from a JSON value's text to the text of the answer."""

    def message(value):
        params = b'{"name":"size","arguments":{"value":%b}}' % value
        return b'{"jsonrpc":"2.0","id":99,"method":"tools/call","params":%b}' % params

    def over_stdio(memory):
        client = RawClient(capped(functray, "stdio", *probe, memory=memory))

        def ask(value):
            client.write(message(value))
            answer = client.wait(99)
            return answer["error"]["message"] if "error" in answer else text(answer["result"])

        return ask

    def over_http(memory):
        headers = {"X-Dff-Access-Token": functray.token("func:*")}
        server = capped(functray, "serve", "--port", 0, *probe, memory=memory)
        url = server.stdout.readline().decode().strip() + "/mcp"
        client = {"name": "test", "version": "1"}
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
        start = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
        headers["Mcp-Session-Id"] = post(url, start, headers).headers["Mcp-Session-Id"]
        post(url, {"jsonrpc": "2.0", "method": "notifications/initialized"}, headers).read()

        def ask(value):
            response = post(url, message(value), headers)
            body = response.read().decode()
            if response.status != 200:
                return body
            return text(json.loads(body[body.index("{") : body.rindex("}") + 1])["result"])

        return ask

    def over_cli(memory):
        def ask(value):
            call = capped(functray, "call", *probe, "size", "--args", "-", memory=memory)
            return finish(call, b'{"value":%b}' % value)[1].strip()

        return ask

    return {"stdio": over_stdio, "http": over_http, "cli": over_cli}[request.param]


def test_a_request_just_under_16_mb(ask_size):
    size = 16 * MB - 200
    assert ask_size(512 * MB)(b'"%b"' % (b"x" * size)) == str(size)


def test_a_request_over_16_mb(ask_size):
    ask = ask_size(REFUSAL_MEMORY)
    for size in (16 * MB, WELL_OVER):
        assert "16 MB" in ask(b'"%b"' % (b"x" * size))
    assert ask(b'"abc"') == "3"


def test_64_levels_of_nesting(ask_size):
    ask = ask_size(REFUSAL_MEMORY)
    # The arguments themselves are the first level.
    for levels in (64, 1_000_000):
        assert "64 levels" in ask(b"[" * levels + b"]" * levels)
    assert ask(b"[" * 63 + b"]" * 63) == "1"


def declare(names, **fields):
    """An extension file's text."""
    schema = {"type": "object"}
    tools = [{"name": n, "title": n, "description": n, "inputSchema": schema} for n in names]
    signatures = {name: {"function": "disp", "input": {"order": []}} for name in names}
    return json.dumps({"tools": tools, "signatures": signatures, **fields})


# By file name: the flag, a source with one function, and a line that adds nothing to it.
SOURCES = {
    "one.json": ("--extension-file", declare(["one"]), " " * 999),
    "one.py": ("--functions", "def one():\n    return 1\n", "#" * 999),
    "one.m": ("--functions", "function y = one()\n  y = 1;\nend\n", "% " + "x" * 997),
}


@pytest.mark.parametrize("name", SOURCES)
def test_a_source_file_of_32_mb(functray, name):
    flag, source, padding = SOURCES[name]
    file = functray.folder / name
    file.write_bytes((source + f"{padding}\n" * (32 * MB // 1000 + 1)).encode()[: 32 * MB])
    status, printed = finish(capped(functray, "list", "--json", flag, file))
    assert status == 0 and [f["name"] for f in json.loads(printed)] == ["one"], printed

    for size in (32 * MB + 1, WELL_OVER):
        with file.open("r+b") as grown:
            grown.truncate(size)
        status, printed = finish(capped(functray, "check", flag, file, memory=REFUSAL_MEMORY))
        assert status == 1 and "32 MB" in printed and name in printed, printed


def test_nesting_in_an_extension_file(functray):
    def check(levels):
        nested = "[" * (levels - 1) + "]" * (levels - 1)
        source = declare(["one"], extra="HERE").replace('"HERE"', nested)
        file = write(functray.folder / "tools.json", source)
        return finish(capped(functray, "check", "--extension-file", file, memory=REFUSAL_MEMORY))

    assert check(64)[0] == 0
    for status, printed in map(check, (65, 1_000_000)):
        assert status == 1 and "64 levels" in printed, printed[:1000]


@pytest.mark.parametrize("flag", ["--extension-file", "--functions"])
def test_50_000_functions(functray, flag):
    def source(folder, count):
        names = [f"f{number}" for number in range(count)]
        if flag == "--extension-file":
            return [flag, write(functray.folder / folder / "many.json", declare(names))]
        code = "".join(f"def {name}(): pass\n" for name in names)
        return [flag, write(functray.folder / folder / "many.py", code)]

    most, one_more = source("most", 50_000), source("more", 1)
    client = RawClient(capped(functray, "stdio", "--mode", "search", *most))
    found = client.call("search-func", {"query": "f49999"})["structuredContent"]["functions"]
    assert found[0]["id"] == "most__many.f49999"

    for sources in (most + one_more, source("excess", 150_000)):
        status, printed = finish(capped(functray, "check", *sources))
        assert status == 1 and "50,000 functions" in printed, printed[:1000]


def test_1_000_waiting_calls(functray, probe):
    client = RawClient(capped(functray, "stdio", *probe, memory=256 * MB))
    holder = client.start("hold", {"until": "released"})
    eventually((functray.folder / "lab/held").exists)
    calls = [client.start("size", {"value": "x" * number}) for number in range(5000)]

    # The last is refused while the engine is still held.
    assert "1,000 waiting calls" in text(client.result(calls.pop()))
    write(functray.folder / "lab/released", "")
    assert not client.result(holder)["isError"]
    answers = [text(client.result(call)) for call in calls]
    served = [number for number, answer in enumerate(answers) if answer == str(number)]
    assert len(served) == 1000
    assert sum("1,000 waiting calls" in answer for answer in answers) == len(calls) - 1000


def test_a_result_of_32_kb(functray, probe):
    client = RawClient(capped(functray, "stdio", *probe, memory=512 * MB))
    assert len(client.value("letters", {"count": 32_000})) == 32_000

    shown = client.value("letters", {"count": 20 * MB})
    (file,) = (functray.home / "results").iterdir()
    assert len(shown) <= 33 * 1024 and shown[0] + shown[-1] == "<>" and str(file) in shown
    assert len(file.read_text()) == 20 * MB
