"""Each real agent connects through the config that Functray wrote, and calls real functions."""

import json
import re

import pytest
from harness import extension_file, tool, write
from harness.functray import ROOT
from real_agents import AGENTS

GREETING = "Hello Alice, you are 30 years old!"
ALICE = {"name": "Alice", "age": 30}
every_agent = pytest.mark.parametrize("agent", AGENTS)


@pytest.fixture
def project(functray, keyring):
    """The folder that agents start in. The saved sources are in a real keychain."""
    functray.run("source", "add", "--extension-file", ROOT / "examples/starter/tools.json")
    folder = functray.folder / "project"
    folder.mkdir()
    return folder


def connect(functray, agent, *flags):
    return functray.run("connect", agent.removesuffix("-2"), *flags).stdout


def run(functray, agent, project, calls, **variables):
    names = ("HOME", "PATH", "DBUS_SESSION_BUS_ADDRESS")
    return AGENTS[agent](calls, {name: functray.env[name] for name in names} | variables, project)


@every_agent
@pytest.mark.parametrize("transport", ["stdio", "http"])
@pytest.mark.parametrize("mode", ["basic", "search"])
def test_an_agent_calls_a_function(functray, project, agent, transport, mode):
    # Over stdio there is no owner, so the entry must lead to the keychain by itself.
    if transport == "http":
        functray.serve()
    assert "lists 2 tools" in connect(functray, agent, "--transport", transport, "--mode", mode)
    if mode == "basic":
        (greeting,) = run(functray, agent, project, [("greet_user", ALICE)])
    else:
        search = ("search-func", {"query": "greet someone"})
        call = ("call-func", {"id": "starter__tools.greet_user", "arguments": ALICE})
        found, greeting = run(functray, agent, project, [search, call])
        assert "starter__tools.greet_user" in found
    assert greeting.strip() == GREETING


@every_agent
def test_a_project_file_takes_its_token_from_the_environment(functray, project, agent):
    functray.serve()
    token = functray.token("func:*")
    # The project's entry beats the user's own. Only Codex cannot have both transports.
    if agent != "codex":
        connect(functray, agent, "--token", functray.token())
    connect(functray, agent, "--transport", "http", "--token", token, "--project", project)
    trust = f"[projects.{json.dumps(str(project))}]\ntrust_level = 'trusted'\n"
    write(functray.user_home / ".codex/config.toml", trust)
    (greeting,) = run(functray, agent, project, [("greet_user", ALICE)], FUNCTRAY_TOKEN=token)
    assert greeting.strip() == GREETING


def test_all_agents_share_one_engine_while_the_keychain_is_shut(functray, keyring, project):
    code = (
        "function r = visit()\n persistent n;\n n = sum([n, 1]);\n r = sprintf('visit %d', n);\nend"
    )
    counter = extension_file(functray.folder / "lab", tool("visit", code))
    functray.run("source", "add", "--extension-file", counter)
    for agent in AGENTS:
        connect(functray, agent)
    functray.serve()
    keyring.terminate()
    for number, agent in enumerate(AGENTS, start=1):
        (result,) = run(functray, agent, project, [("visit", {})])
        assert f"visit {number}" in result


@every_agent
@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_a_job_outlives_the_agent_that_started_it(functray, project, agent, transport):
    code = "function r = simulate()\n while ~isfile('go'), pause(0.02); end\n r = 'peak 7';\nend"
    file = extension_file(functray.folder / "lab", tool("simulate", code))
    functray.run("source", "add", "--extension-file", file)
    functray.serve()
    connect(functray, agent, "--transport", transport)
    (started,) = run(functray, agent, project, [("start-job", {"id": "simulate"})])
    (job,) = json.loads(functray.run("job", "list", "--json").stdout)
    assert job["job"] in started and job["state"] in ("queued", "running")

    file.with_name("go").touch()
    calls = [("check-job", {}), ("check-job", {"job": job["job"], "wait": 50})]
    listed, result = run(functray, agent, project, calls)
    assert job["job"] in listed and "peak 7" in result


def handle_in(result):
    """Reads the id as a model would, from whatever text its agent shows it."""
    found = re.search(r"handle\W+(h[a-z0-9]+)\b", result)
    assert found, result
    return found[1]


def held(result):
    return {"$handle": handle_in(result)}


PYTHON_LAB = """
import numpy as np
from PIL import Image

def ramp(): return np.arange(1.0, 5001.0)
def drawn_ramp(): return {"photo": Image.new("RGB", (8, 8)), "y": ramp()}
def total(values: list[float]): return f"total {sum(values):.0f}"

class Supply:
    def __init__(self, volts: float): self.volts = volts
    def describe(self): return f"{self.volts:.0f} volts"
"""
OCTAVE_LAB = [
    tool("steps", "function y = steps()\n y = 2:2:10000;\nend"),
    tool("levels", "function y = levels()\n y = int16([20 30]);\nend"),
    tool("summed", "function r = summed(x)\n r = sprintf('sum %d', sum(x));\nend", x="array"),
]


@every_agent
def test_an_agent_passes_handles_where_the_schema_says_array(functray, project, agent):
    functray.run("source", "add", "--functions", write(functray.folder / "py/lab.py", PYTHON_LAB))
    octave_lab = extension_file(functray.folder / "m", *OCTAVE_LAB)
    functray.run("source", "add", "--extension-file", octave_lab)
    connect(functray, agent)
    calls = [
        ("ramp", {}),
        ("total", lambda seen: {"values": held(seen[-1])}),
        ("drawn_ramp", {}),
        ("total", lambda seen: {"values": held(seen[-1]) | {"select": '["y"]'}}),
        ("steps", {}),
        ("summed", lambda seen: {"x": held(seen[-1])}),
        ("change-value", lambda seen: {"handle": handle_in(seen[4]), "select": "(1)", "value": -7}),
        ("read-value", lambda seen: {"handle": handle_in(seen[-1]), "select": "(1:2)"}),
        # This one is small enough to be shown whole, so its handle is in no summary.
        ("levels", {}),
        ("summed", lambda seen: {"x": held(seen[-1])}),
        ("Supply", {"volts": 12}),
        ("Supply_describe", lambda seen: {"self": held(seen[-1])}),
    ]
    results = run(functray, agent, project, calls)
    expected = [
        r"max\W+5000\b",
        "total 12502500",
        r"(?s)<image 1>.*max\W+5000\b",
        "total 12502500",
        r"max\W+10000\b",
        "sum 25005000",
        r"min\W+-7\b",
        r"\[\s*-7,\s*4\s*\]",
        r"\[\s*20,\s*30\s*\]",
        "sum 50",
        r"Supply\.describe",
        "12 volts",
    ]
    for pattern, result in zip(expected, results, strict=True):
        assert re.search(pattern, result)


UNTYPED = {
    "py/untyped.py": """
        def bill(price, counts, shop, code, is_member=False):
            cost = price * 2 + sum(counts) - (shop["discount"] if is_member else 0)
            return f"{code.upper()} costs {cost}"

        def py_kind(x): return type(x).__name__
    """,
    "m/m_bill.m": """
        function r = m_bill(price, counts, is_member, shop, code)
            cost = price * 2 + sum(counts);
            if is_member, cost = cost - shop.discount; end
            r = sprintf('%s costs %d', upper(code), cost);
        end
    """,
    "m/m_kind.m": "function r = m_kind(x)\n r = class(x);\nend",
}


# OpenCode 2 refuses such a call itself, since it does not fit the schema.
@pytest.mark.parametrize("agent", ["claude-code", "codex", "opencode"])
def test_untyped_functions_take_every_argument_as_a_string(functray, project, agent):
    """Claude Code sends strings where a schema has no type, and now and then elsewhere."""
    for name, code in UNTYPED.items():
        write(functray.folder / name, code)
    for folder in ("py", "m"):
        functray.run("source", "add", "--functions", functray.folder / folder)
    connect(functray, agent)
    order = {"price": "5", "counts": "[1,2]", "shop": '{"discount": 4}', "code": "007"}
    calls = [
        call
        for bill, kind in [("bill", "py_kind"), ("m_bill", "m_kind")]
        for call in [
            (bill, order | {"is_member": "true"}),
            (bill, order | {"is_member": "false"}),
            (kind, {"x": "5"}),
        ]
    ]
    results = run(functray, agent, project, calls)
    for member, guest, unclear in (results[:3], results[3:]):
        assert "007 costs 9" in member and "007 costs 13" in guest
        # Nothing in the code says whether "5" is a number, so the refusal asks.
        assert "$value" in unclear


def test_opencode_2_passes_a_handle_for_a_number_through_call_func(functray, project):
    """In basic mode, its own check of the schema refuses that."""
    functray.run("source", "add", "--functions", write(functray.folder / "py/lab.py", PYTHON_LAB))
    connect(functray, "opencode", "--mode", "list")

    def supply(seen):
        return {"id": "py__lab.Supply", "arguments": {"volts": held(seen[-1]) | {"select": "[8]"}}}

    def describe(seen):
        return {"id": "py__lab.Supply.describe", "arguments": {"self": held(seen[-1])}}

    calls = [("call-func", given) for given in ({"id": "py__lab.ramp"}, supply, describe)]
    assert "9 volts" in run(functray, "opencode-2", project, calls)[-1]
