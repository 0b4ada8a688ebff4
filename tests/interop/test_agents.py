"""Each real agent connects through the config that Functray wrote, and calls real functions."""

import json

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
