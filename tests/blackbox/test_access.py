"""Tokens, rules and the three modes, on both transports."""

import json
import time

import pytest
from harness import eventually, own_tools, text, write

pytestmark = pytest.mark.anyio

SCRIPT = '''
import os, time

@DFF.API("Add", category="math", tags=["beta"])
def add(a: float, b: float):
    """Adds two numbers."""
    return a + b

@DFF.API("Hold", category="math")
def hold():
    """Waits for a file."""
    open("begun", "w").close()
    while not os.path.exists("go"):
        time.sleep(0.01)
    return "held"

@DFF.API("Secret sum", category="classified")
def add_secretly(a: float):
    """Adds numbers in a zeppelin."""
    return a
'''


@pytest.fixture(autouse=True)
def saved_source(functray, keyring, tmp_path):
    functray.run(
        "source", "add", "--scripts", write(tmp_path / "lab/demo.py", SCRIPT), "--workers", 1
    )


def id_of(token):
    return token.split(":")[0]


@pytest.mark.parametrize("transport", ["stdio", "http"])
@pytest.mark.parametrize("mode", ["basic", "list", "search"])
async def test_a_token_sees_and_calls_only_its_slice(functray, transport, mode):
    async with functray.sdk(
        transport, functray.token("!func:*.hold", "category:MATH"), mode
    ) as client:

        async def call(function, arguments):
            if mode == "basic":
                return await client.call_tool(function, arguments)
            return await client.call_tool("call-func", {"id": function, "arguments": arguments})

        names = [tool.name for tool in await own_tools(client)]
        assert names == (["add"] if mode == "basic" else [f"{mode}-func", "call-func"])
        assert "absolute paths" in client.instructions
        if mode != "basic":
            found = await client.call_tool(
                names[0], {"query": "add numbers"} if mode == "search" else {}
            )
            assert json.loads(text(found)) == found.structured_content
            assert [each["id"] for each in found.structured_content["functions"]] == [
                "lab__demo.add"
            ]
            nothing = await client.call_tool(
                names[0], {"query": "zeppelin", "category": "classified"}
            )
            assert nothing.structured_content["functions"] == []
            assert nothing.structured_content["hint"] == "Nothing matched. The categories are: math"
            assert (await client.call_tool("add", {"a": 1, "b": 2})).is_error
            assert text(await call("add", '{"a": 1, "b": 2}')) == "3.0"

        assert (await call("lab__demo.add", {"a": 1, "b": 2})).structured_content == {"result": 3}
        assert '"required":["a","b"]' in text(await call("add", {"a": 1}))
        denied, absent = [text(await call(name, {})) for name in ("add_secretly", "add_secretlz")]
        assert denied == "There is no function `add_secretly`. Did you mean lab__demo.add?"
        assert denied == absent.replace("lz", "ly")


def test_pages_are_small_and_hold_every_function_once(functray, tmp_path):
    code = "".join(f'def f{n}(x: int):\n    """{"Long words. " * 20}"""\n' for n in range(200))
    client = functray.stdio("--mode", "list", "--functions", write(tmp_path / "lab/many.py", code))
    seen, cursor = [], {}
    while cursor is not None:
        result = client.call("list-func", cursor)
        page = result["structuredContent"]
        assert len(text(result)) < 10_000
        seen += [each["name"] for each in page["functions"]]
        cursor = {"cursor": page["nextCursor"]} if "nextCursor" in page else None
    assert seen == [f"f{n}" for n in range(200)]
    assert "cursor" in client.error("list-func", {"cursor": "nonsense"})
    assert "inside `arguments`" in client.error("call-func", {"id": "f1", "x": 1})


def test_the_token_command(functray):
    bare = functray.run("token", "create", "bare")
    id = id_of(bare.stdout)
    assert "allows nothing" in bare.stderr and functray.list("--token", id) == []
    assert "Line 2 is no rule" in functray.fail(
        "token", "edit", id, "--rule", "func:*", "--rule", "math"
    )
    functray.run(
        "token",
        "edit",
        id,
        "--rule",
        "！tag：beta",
        "--rule",
        "?category:math",
        "--rule",
        "script:gone*",
        "--name",
        "mine",
    )
    listed = functray.run("list", "--token", id)
    assert [line.split(None, 2) for line in listed.stdout.splitlines()] == [
        ["deny", "lab__demo.add", "rule 1: ！tag：beta"],
        ["ask", "lab__demo.hold", "rule 2: ?category:math"],
        ["deny", "lab__demo.add_secretly", "no rule matches"],
    ]
    assert listed.stderr.strip() == "Rule 3 matches nothing: script:gone*"

    assert functray.run("token", "list").stdout.splitlines()[1].split() == [
        id,
        "mine",
        "on",
        "never",
        "never",
    ]
    assert "approval" in functray.stdio("--token", id).error("hold")
    eventually(lambda: not functray.run("token", "list").stdout.strip().endswith("never"))
    secret = bare.stdout.strip().split(":")[1]
    for command in [("token", "show"), ("stdio", "--token"), ("list", "--token")]:
        assert secret not in functray.fail(*command, bare.stdout.strip())


@pytest.mark.parametrize("with_owner", [False, True])
def test_a_change_holds_from_the_next_request(functray, with_owner):
    id = id_of(functray.token("func:*"))
    if with_owner:
        functray.serve()
    client = functray.stdio("--token", id)
    add = ("add", {"a": 1, "b": 2})
    for _ in range(3):
        functray.run("token", "edit", id, "--rule", "tag:none")
        assert "no function" in client.error(*add)
        functray.run("token", "edit", id, "--rule", "tag:beta")
        assert client.value(*add) == 3
    assert client.told("tools/list_changed")
    functray.run("token", "edit", id, "--disable")
    assert "switched off" in client.error(*add)
    functray.run("token", "edit", id, "--enable", "--expires", "1s")
    time.sleep(1)
    assert "expired" in client.error(*add)
    functray.run("token", "revoke", id)
    assert "revoked" in client.error(*add)
    assert "revoked" in client.wait(client.send("tools/list"))["error"]["message"]


def test_a_waiting_call_is_refused_after_a_revocation(functray, tmp_path):
    id = id_of(functray.token("func:*"))
    client = functray.stdio("--token", id)
    running = client.start("hold")
    eventually((tmp_path / "lab/begun").exists)
    waiting = client.start("add", {"a": 1, "b": 2}, progress=True)
    eventually(lambda: any("Waiting" in each["message"] for each in client.told("progress")))
    functray.run("token", "revoke", id)
    write(tmp_path / "lab/go", "")
    assert text(client.result(running)) == "held"
    assert "revoked" in text(client.result(waiting))


def test_a_hidden_function_shows_in_no_name_and_no_notification(functray, tmp_path):
    client = functray.stdio("--token", id_of(functray.token("scriptSet:lab")))
    everything = functray.stdio()
    functray.run("source", "add", "--functions", write(tmp_path / "other/f.py", "def add(): pass"))
    eventually(lambda: everything.told("tools/list_changed"))
    assert "lab__demo__add" in everything.tools() and "add" in client.tools()
    assert not client.told("tools/list_changed")


def test_a_hidden_functions_problem_is_not_told_to_the_agent(functray, tmp_path):
    functray.run("source", "add", "--functions", write(tmp_path / "other/f.py", "def f(:"))
    token = id_of(functray.token("scriptSet:lab"))
    assert "f.py" in functray.run("stdio").stderr
    assert functray.run("stdio", "--token", token).stderr == ""


def test_adding_a_source_again_keeps_what_its_rules_go_by(functray, tmp_path):
    add = ["source", "add", "--functions", write(tmp_path / "other/f.py", "def f(): pass")]
    functray.run(*add, "--set", "rig", "--category", "test")
    functray.run(*add, "--workers", 2)
    assert [functray.list()[-1][key] for key in ("id", "category")] == ["rig__f.f", "test"]
    functray.run(*add, "--set", "")
    assert "--category test --workers 2" in functray.run("source", "list").stdout
    assert functray.list()[-1]["id"] == "other__f.f"


def test_builtin_tools_need_a_rule_that_names_their_set(functray):
    def builtins(*rules):
        flags = ("--token", id_of(functray.token(*rules))) if rules else ()
        return [each["name"] for each in functray.list(*flags) if each["id"].startswith("builtin")]

    assert (
        builtins() == builtins("func:*", "category:*", "scriptSet:built*", "func:*evaluate*") == []
    )
    assert len(builtins("scriptSet:builtin")) == 5
    client = functray.stdio("--token", id_of(functray.token("func:builtin__matlab.eval*")))
    assert list(client.tools()) == ["evaluate_matlab_code"]
    assert text(client.call("evaluate_matlab_code", {"code": "disp(6 * 7)"})) == "42"
