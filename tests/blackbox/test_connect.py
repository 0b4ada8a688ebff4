"""`functray connect` and `disconnect`, on a scratch user's files."""

import json
import shutil
import socket
import subprocess
import tomllib

import pytest
from harness import BINARY, RawClient, write

FILES = {
    "claude-code": (".claude.json", ".mcp.json", "mcpServers"),
    "codex": (".codex/config.toml", ".codex/config.toml", "mcp_servers"),
    "opencode": (".config/opencode/opencode.json", "opencode.json", "mcp"),
    "generic": (None, None, "mcpServers"),
}
every_agent = pytest.mark.parametrize("agent", ["claude-code", "codex", "opencode"])


def add_functions(functray, count=2):
    code = "".join(f"def f{number}():\n    return {number}\n" for number in range(count))
    functray.run("source", "add", "--functions", write(functray.folder / "lab/rig.py", code))


def user_file(functray, agent):
    return functray.user_home / FILES[agent][0]


def entry_in(text, agent):
    return (tomllib if agent == "codex" else json).loads(text)[FILES[agent][2]]["functray"]


def entry(functray, agent):
    return entry_in(user_file(functray, agent).read_text(), agent)


def secret_in(entry):
    return (entry.get("headers") or entry["http_headers"])["X-Dff-Access-Token"]


def token_ids(functray):
    return [line.split()[0] for line in functray.run("token", "list").stdout.splitlines()[1:]]


def start_bare(functray, entry):
    """Starts a stdio entry with as little as Codex gives it."""
    command = entry["command"]
    program, *args = command if isinstance(command, list) else [command, *entry["args"]]
    assert BINARY.samefile(program)
    names = {"HOME", "PATH", *entry.get("env_vars", [])}
    env = {name: value for name, value in functray.env.items() if name in names}
    return RawClient(functray.spawn(*args, env=env))


@every_agent
def test_the_default_is_stdio_with_a_token_of_the_agents_own(functray, agent):
    add_functions(functray)
    said = functray.run("connect", agent).stdout
    (token,) = token_ids(functray)
    assert f"{token} reaches 2 functions, in basic mode" in said and "lists 2 tools" in said
    assert f"{token}:" not in user_file(functray, agent).read_text()
    assert start_bare(functray, entry(functray, agent)).value("f1") == 1

    written = user_file(functray, agent).stat()
    assert "is up to date" in functray.run("connect", agent).stdout
    assert user_file(functray, agent).stat().st_ino == written.st_ino
    functray.run("disconnect", agent)
    assert not user_file(functray, agent).exists()
    assert "was not connected" in functray.run("disconnect", agent).stdout
    functray.run("connect", agent)
    assert token_ids(functray) == [token]


def test_codex_reaches_the_keychain_from_its_bare_environment(functray, keyring):
    add_functions(functray)
    assert "lists 2 tools" in functray.run("connect", "codex").stdout
    assert start_bare(functray, entry(functray, "codex")).value("f1") == 1


def test_an_entry_that_fails_is_reported_with_its_cause(functray):
    functray.run("connect", "codex")
    # The entry is started in the user's folder.
    shutil.rmtree(functray.user_home)
    functray.env["CODEX_HOME"] = str(functray.folder / "codex")
    assert "does not work yet" in functray.fail("connect", "codex")


def test_disconnect_needs_no_keychain(functray, keyring):
    functray.run("connect", "codex")
    keyring.terminate()
    keyring.wait()
    assert "keychain" in functray.fail("connect", "codex")
    assert "Removed" in functray.run("disconnect", "codex").stdout


@every_agent
@pytest.mark.parametrize("has_keychain", [True, False])
def test_http_keeps_its_secret_private(functray, request, agent, has_keychain):
    if has_keychain:
        request.getfixturevalue("keyring")
    add_functions(functray)
    write(user_file(functray, agent), "").chmod(0o644)
    functray.run("connect", agent)
    owner = functray.serve()
    done = functray.run("connect", agent, "--transport", "http", "--mode", "list")
    written = entry(functray, agent)
    assert written["url"] == f"{owner.url}/mcp2" and "command" not in written
    assert "lists 2 tools" in done.stdout
    assert secret_in(written).split(":")[1] not in done.stdout + done.stderr
    assert user_file(functray, agent).stat().st_mode & 0o777 == 0o600

    again = ["connect", agent, "--transport", "http", "--mode", "list"]
    assert entry_in(functray.run(*again, "--print").stdout, agent) == written
    assert "is up to date" in functray.run(*again).stdout


def test_the_trial_goes_through_no_proxy(functray):
    add_functions(functray)
    functray.serve()
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            functray.env[name] = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        functray.env.update(NO_PROXY="", no_proxy="")
        assert "lists 2 tools" in functray.run("connect", "codex", "--transport", "http").stdout
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()


def test_http_may_be_written_before_the_server_runs(functray):
    functray.env["HTTP_PROXY"] = "http://127.0.0.1:9"
    done = functray.run("connect", "codex", "--transport", "http")
    assert "Functray is not running" in done.stderr and "NO_PROXY" in done.stdout
    assert entry(functray, "codex")["url"] == "http://127.0.0.1:7431/mcp"


@every_agent
def test_a_project_file_gets_no_secret(functray, keyring, agent):
    functray.serve()
    (functray.folder / "my lab").mkdir()
    args = ["connect", agent, "--transport", "http", "--project", "my lab"]
    assert "Set FUNCTRAY_TOKEN" in functray.run(*args).stdout
    file = functray.folder / "my lab" / FILES[agent][1]
    for text in (file.read_text(), functray.run(*args, "--print").stdout):
        assert "FUNCTRAY_TOKEN" in text and "atk-" not in text
    assert not user_file(functray, agent).exists()
    functray.run("disconnect", agent, "--project", "my lab")
    assert not file.exists()


@pytest.mark.parametrize("count, mode, tools", [(40, "basic", 40), (41, "search", 2)])
def test_the_mode_fits_what_the_token_reaches(functray, count, mode, tools):
    add_functions(functray, count)
    said = functray.run("connect", "claude-code").stdout
    assert f"in {mode} mode" in said and f"lists {tools} tools" in said
    functray.run("disconnect", "claude-code")
    narrow = functray.token("func:lab__rig.f1").split(":")[0]
    said = functray.run("connect", "claude-code", "--token", narrow).stdout
    assert "1 function, in basic mode" in said and "lists 1 tool." in said


@every_agent
@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_connecting_again_keeps_what_no_flag_changes(functray, agent, transport):
    add_functions(functray)
    token = functray.token("func:lab__rig.f1")
    id = token.split(":")[0]
    functray.run("connect", agent, "--transport", transport, "--mode", "list", "--token", token)
    written = entry(functray, agent)
    assert "is up to date" in functray.run("connect", agent).stdout
    assert entry_in(functray.run("connect", agent, "--print").stdout, agent) == written
    said = functray.run("connect", agent, "--transport", "stdio").stdout
    assert f"{id} reaches 1 function, in list mode" in said
    functray.run("token", "revoke", id)
    assert "was revoked" in functray.fail("connect", agent) and token_ids(functray) == []


def test_flags_that_the_user_added_stay(functray):
    added = ["--functions", str(write(functray.folder / "lab/one.py", "def one(): pass"))]
    keys = {"command": "gone", "args": ["stdio", "--mode=list", *added, "--engine=octave"]}
    write(user_file(functray, "claude-code"), json.dumps({"mcpServers": {"functray": keys}}))
    assert "lists 2 tools" in functray.run("connect", "claude-code").stdout
    assert entry(functray, "claude-code")["args"][5:] == ["--mode", "list", *keys["args"][2:]]
    assert "is up to date" in functray.run("connect", "claude-code").stdout


def test_a_token_whose_secret_was_not_kept_must_be_given_whole(functray):
    token = functray.token("func:*")
    args = ["connect", "codex", "--transport", "http", "--token"]
    assert "Give the whole token" in functray.fail(*args, token.split(":")[0])
    functray.run(*args, token)
    assert secret_in(entry(functray, "codex")) == token
    functray.run("connect", "codex", "--transport", "stdio", "--token", token)
    assert token not in user_file(functray, "codex").read_text()


@pytest.mark.parametrize("agent", FILES)
def test_a_printed_snippet_works_and_writes_no_file(functray, agent):
    add_functions(functray)
    snippet = functray.run("connect", agent, "--print").stdout
    assert start_bare(functray, entry_in(snippet, agent)).value("f1") == 1
    assert functray.run("connect", agent, "--print").stdout == snippet
    assert len(token_ids(functray)) == 1
    assert not any(functray.user_home.glob(".c[lo][adn]*"))


@pytest.mark.anyio
async def test_the_generic_http_snippet_works(functray):
    add_functions(functray)
    functray.serve()
    keys = entry_in(functray.run("connect", "generic", "--transport", "http").stdout, "generic")
    async with functray.sdk_http(keys["url"], secret_in(keys)) as client:
        assert len((await client.list_tools()).tools) == 2


@pytest.mark.parametrize(
    "args, files, cause",
    [
        (
            ["claude-code"],
            {"user/.claude.json": '{\n"a": }'},
            ".claude.json was left alone: line 2",
        ),
        (["codex"], {".codex/config.toml": "mcp_servers.functray.url = 'u'"}, "would not start"),
        (
            ["opencode"],
            {"user/.config/opencode/opencode.json": '{"mcp": {"functray": {"url": "/mcp"}}}'},
            "token is not in the file",
        ),
        (["codex", "--token", "atk-0"], {}, "atk-0"),
        (["codex", "--project", "nowhere"], {}, "nowhere is not a folder"),
        (["cursor"], {}, "claude-code, codex, opencode, generic"),
    ],
)
def test_a_refusal_changes_nothing(functray, args, files, cause):
    paths = {write(functray.folder / name, text): text for name, text in files.items()}
    assert cause in functray.fail("connect", *args)
    assert all(path.read_text() == text for path, text in paths.items())
    assert not user_file(functray, "codex").exists() and token_ids(functray) == []


def test_an_entry_that_overrides_ours_is_named(functray):
    project = write(functray.folder / ".mcp.json", '{"mcpServers": {"functray": {}}}')
    assert (
        f"{project} has its own `functray` entry" in functray.run("connect", "claude-code").stderr
    )


def test_a_path_that_will_vanish_is_refused(functray):
    mounted = functray.folder / ".mount_Functr1"
    mounted.mkdir()
    command = [shutil.copy(BINARY, mounted), "connect", "codex"]
    done = subprocess.run(command, env=functray.env, cwd=mounted, capture_output=True, text=True)
    assert done.returncode == 1 and "will vanish" in done.stderr
    assert not user_file(functray, "codex").exists()
