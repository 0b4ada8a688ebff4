"""Where state is kept: the keychain, or a private file where there is none."""

import json
import shutil
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import lock_keychain, post, write
from harness.functray import ROOT

PING = {"jsonrpc": "2.0", "id": 1, "method": "server/discover"}


def all_bytes(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def keychain_secrets(functray):
    search = ["secret-tool", "search", "--all", "service", "Functray"]
    found = subprocess.run(search, env=functray.env, capture_output=True, check=True).stdout
    return [
        line.removeprefix(b"secret = ")
        for line in found.split(b"\n")
        if line.startswith(b"secret = ")
    ]


def test_sources_tokens_and_values_are_in_the_keychain_alone(functray, keyring, tmp_path):
    functray.run("source", "add", "--functions", write(tmp_path / "my_lab/rig.py", "def f(): pass"))
    token = functray.token("func:my_lab*")
    functray.run("env", "set", "API_KEY", input="hunter2\n")
    (entry,) = keychain_secrets(functray)
    for private in [b"my_lab", token.split(":")[1].encode(), b"hunter2"]:
        assert private in entry and private not in all_bytes(functray.home)
    assert token in functray.run("token", "show", "test").stdout
    assert functray.run("source", "list", "--home", tmp_path / "another home").stdout == ""


def test_a_large_state_fits_entries_of_windows_size(functray, keyring, tmp_path):
    files = [
        write(tmp_path / f"a long project folder {n}/f.py", f"def f{n}(): pass") for n in range(200)
    ]
    functray.run("source", "add", *[flag for file in files for flag in ("--functions", file)])
    tokens = [functray.token("func:*", name=f"agent {n}") for n in range(47)]
    functray.env["FUNCTRAY_KEYCHAIN_ENTRY_BYTES"] = "2560"
    tokens += [functray.token("func:*", name=f"agent {n}") for n in range(47, 50)]
    sizes = [len(secret) for secret in keychain_secrets(functray)]
    assert max(sizes) == 2560 and len(sizes) <= sum(sizes) // 2560 + 2, "old parts must be deleted"
    assert len(functray.list()) == 200
    assert tokens[0] in functray.run("token", "show", "agent 0").stdout
    assert len(functray.run("token", "list").stdout.splitlines()) == 51


def test_with_no_keychain_only_hashes_are_kept_and_that_is_said_once(functray):
    del functray.env["FUNCTRAY_STORE"]
    functray.env["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={functray.folder}/no-bus"
    first, second = (functray.run("token", "create", "t", "--rule", "func:*") for _ in range(2))
    assert "No keychain" in first.stderr and second.stderr == ""
    id, secret = first.stdout.strip().split(":")
    assert secret.encode() not in all_bytes(functray.home)
    assert secret not in functray.run("token", "show", id).stdout
    assert "environment" in functray.fail("env", "set", "KEY", input="x")
    url = functray.serve().url
    assert post(url + "/mcp", PING, {"Authorization": f"Bearer {id}:{secret}"}).status != 401
    for path in [functray.home, *functray.home.iterdir()]:
        assert path.stat().st_mode & 0o077 == 0, path


@pytest.mark.parametrize("fault", ["locked", "out of reach"])
def test_an_unusable_keychain_is_an_error_and_never_an_empty_list(
    functray, keyring, tmp_path, fault
):
    source = ["--functions", write(tmp_path / "lab/rig.py", "def f(): return 1")]
    functray.run("source", "add", *source)
    if fault == "locked":
        lock_keychain(functray)
    else:
        functray.env["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={tmp_path}/no-bus"
    for command in [
        ("source", "list"),
        ("list",),
        ("token", "create", "t"),
        ("serve", "--port", 0),
        ("stdio",),
    ]:
        assert "keychain" in functray.fail(*command)
    assert functray.run("call", "f", *source).stdout == "1\n"


def test_processes_that_save_at_once_lose_nothing(functray, keyring):
    with ThreadPoolExecutor(8) as pool:
        tokens = list(pool.map(lambda n: functray.token(name=f"agent {n}"), range(16)))
    listed = functray.run("token", "list").stdout
    assert all(token.split(":")[0] in listed for token in tokens)


def test_settings_changed_at_once_all_hold(functray):
    changes = {"port": 7000, "engine": "octave", "history": False, "startup-code": "x = 1"}
    flags = [(f"--{name}", str(value).lower()) for name, value in changes.items()]
    for _ in range(10):
        (functray.home / "settings.json").unlink(missing_ok=True)
        with ThreadPoolExecutor(len(flags)) as pool:
            list(pool.map(lambda flag: functray.run("settings", *flag), flags))
        saved = json.loads(functray.run("settings").stdout)
        kept = [saved[name] for name in ("port", "engine", "history", "startupCode")]
        assert kept == list(changes.values())


def test_state_from_a_newer_version_is_left_alone(functray):
    functray.token()
    state = functray.home / "state.json"
    state.write_text(newer := json.dumps({"format": 2, "unknown": []}))
    assert "newer Functray" in functray.fail("token", "create", "t")
    assert state.read_text() == newer


def test_a_home_of_format_1_opens_whole(functray):
    """The fixture is what format 1 wrote. Never change it: add a migration instead."""
    shutil.copytree(ROOT / "tests/fixtures/home-1", functray.home)
    # Calls older than 30 days are dropped by design.
    with sqlite3.connect(functray.home / "activity.db") as history:
        history.execute("UPDATE calls SET time = strftime('%s')")
    assert functray.run("source", "list").stdout.split() == [
        "extension-file", "/projects/math/tools.json", "--category", "math",
        "functions", "/projects/lab", "--set", "rig", "--workers", "2", "--classes", "false",
    ]  # fmt: skip
    shown = functray.run("token", "show", "codex").stdout
    assert "!category:test" in shown and "?func:rig__*" in shown
    assert "off" in functray.run("token", "show", "retired").stdout
    assert json.loads(functray.run("settings").stdout)["startupCode"] == "format long"
    token = (functray.home / "token.txt").read_text().strip()
    assert post(functray.serve().url + "/mcp", PING, {"X-Dff-Access-Token": token}).status != 401
    calls = [json.loads(line) for line in functray.run("log", "--json").stdout.splitlines()]
    assert [(call["function"], call["outcome"], call["result"]) for call in calls] == [
        ("rig__meter.read", "ok", "3.3")
    ]
