"""All agents share the owner's engines, and carry on without it."""

import json
import stat
from pathlib import Path

import psutil
import pytest
from harness import Functray, eventually, extension_file, text, tool, write

COUNT = tool(
    "count_up", "function r = count_up()\n persistent n\n n = [n, 1];\n r = numel(n);\nend"
)
HOLD = tool(
    "hold_on",
    """
        function hold_on()
            f = fopen('runs', 'a'); fputs(f, 'x'); fclose(f);
            disp('holding'); pause(600);
        end
    """,
)


@pytest.fixture(autouse=True)
def saved_source(functray, keyring, tmp_path):
    functray.run("source", "add", "--extension-file", extension_file(tmp_path / "lab", COUNT, HOLD))


def test_three_agents_in_a_bare_environment_share_one_engine(functray):
    id = functray.token("func:*").split(":")[0]
    functray.serve()
    # With no bus address, the keychain is out of these processes' reach.
    bare = {"HOME": str(functray.user_home), "PATH": "/usr/bin:/bin"}
    agents = [functray.stdio("--home", functray.home, "--token", id, env=bare) for _ in range(3)]
    assert [agent.value("count_up") for agent in agents] == [1, 2, 3]
    assert functray.run("call", "count_up").stdout == "4\n"
    assert not any(psutil.Process(agent.process.pid).children() for agent in agents)
    assert functray.stdio("--engine", "octave").value("count_up") == 1


@pytest.mark.parametrize("ending", ["kill", "terminate"])
def test_a_connection_outlasts_its_owner_and_finds_the_next(functray, tmp_path, ending):
    owner, agent = functray.serve(), functray.stdio()
    call = agent.start("hold_on", progress=True)
    eventually(lambda: any(each["message"] == "holding" for each in agent.told("progress")))
    getattr(owner, ending)()
    cut_off = agent.result(call)
    assert cut_off["isError"] and "not run again" in text(cut_off)
    owner.wait()

    assert "variables and module state were lost" in text(agent.call("count_up"))
    assert text(agent.call("count_up")) == "2"
    assert (tmp_path / "lab/runs").read_text() == "x"

    functray.serve()
    assert functray.stdio().value("count_up") == 1
    assert agent.value("count_up") == 2
    eventually(lambda: not psutil.Process(agent.process.pid).children())


def test_an_agent_that_goes_away_frees_the_engine(functray, tmp_path):
    functray.serve()
    leaver, stayer = functray.stdio(), functray.stdio()
    assert stayer.value("count_up") == 1
    leaver.start("hold_on")
    eventually((tmp_path / "lab/runs").exists)
    leaver.process.kill()
    assert text(stayer.call("count_up")) == "2"


def test_an_owner_with_sources_of_its_own_is_not_used(functray, tmp_path):
    functray.serve("--functions", write(tmp_path / "other/f.py", "def other(): pass"))
    assert list(functray.stdio().tools()) == ["count_up", "hold_on"]


@pytest.mark.parametrize("depth", [1, 20])
def test_the_socket_is_private_and_is_cleared_away_however_long_the_homes_path(tmp_path, depth):
    functray = Functray(tmp_path.joinpath(*["long folder"] * depth))
    try:
        folders = []
        for ending in ["kill", "terminate"]:
            owner = functray.serve()
            card = json.loads((functray.home / "owner.json").read_text())
            folders.append(Path(card["socket"]).parent)
            assert stat.S_IMODE(folders[-1].stat().st_mode) == 0o700
            assert "Reloaded 0 functions" in functray.run("reload").stdout
            getattr(owner, ending)()
            owner.wait()
        assert owner.returncode == 0 and not any(folder.exists() for folder in folders)
    finally:
        functray.close()


def test_doctor_uses_the_owners_engine_even_while_it_is_busy(functray, tmp_path):
    owner = psutil.Process(functray.serve().pid)
    assert "It starts" in functray.run("doctor").stdout
    engine = owner.children()
    assert engine

    functray.stdio().start("hold_on")
    eventually((tmp_path / "lab/runs").exists)
    assert "It starts" in functray.run("doctor").stdout
    assert owner.children() == engine


def test_a_deeply_nested_argument_is_refused_and_disturbs_no_other_call(functray):
    code = """
        import os, time
        def echo(x): return x
        def wait():
            while not os.path.exists("go"): time.sleep(0.02)
            return 1
    """
    functray.run("source", "add", "--functions", write(functray.folder / "lab/deep.py", code))
    functray.serve()
    client = functray.stdio()
    waiting = client.start("wait")
    nested = 1
    for depth in range(1, 131):
        nested = [nested]
        if depth > 115:
            assert "nested past the limit" in str(client.wait(client.start("echo", {"x": nested})))
    write(functray.folder / "lab/go", "")
    assert text(client.result(waiting)) == "1"


def test_a_suspended_owner_is_named_and_works_again_when_resumed(functray):
    source = write(functray.folder / "lab/one.py", "def one(): return 1")
    functray.run("source", "add", "--functions", source)
    owner = functray.serve()
    earlier = functray.stdio()
    assert earlier.value("one") == 1
    psutil.Process(owner.pid).suspend()
    try:
        later = functray.stdio()
        call, listing = earlier.start("one"), later.send("tools/list")
        commands = [functray.spawn("call", "one"), functray.spawn("doctor")]
        said = [text(earlier.result(call)), later.wait(listing)["error"]["message"]]
        said += [each.communicate()[0].decode() + each.log.read_text() for each in commands]
    finally:
        psutil.Process(owner.pid).resume()
    assert all(f"process {owner.pid}, does not answer" in each for each in said), said
    assert earlier.value("one") == 1
