import json
import sqlite3
from contextlib import closing

import pytest
from harness import eventually, write

COUNT = "SELECT count(*) FROM calls"
CODE = """
import os, time

def echo(x):
    return x

def leak_later():
    open("begun", "w").close()
    while not os.path.exists("go"):
        time.sleep(0.01)
    return os.environ["API_KEY"]

def leak():
    print(os.environ["API_KEY"].strip())
    raise ValueError("no")
"""


@pytest.fixture(autouse=True)
def saved_source(functray, keyring, tmp_path):
    functray.run("source", "add", "--functions", write(tmp_path / "lab/f.py", CODE))


def history(functray, count):
    def read():
        lines = functray.run("log", "--json", "--last", 20_000).stdout.splitlines()
        return len(lines) >= count and [json.loads(line) for line in lines]

    return eventually(read)


def test_every_call_is_recorded_without_its_secrets(functray):
    token, value = functray.token("!func:*.hidden", "func:*"), 'p"ss\\wörd'
    functray.run("env", "set", "API_KEY", input=f"{value} \r\n")
    client = functray.stdio("--token", token.split(":")[0])
    client.call("echo", {"x": [token, token.split(":")[1], value]})
    client.call("leak")
    client.call("hidden", {"x": 1})
    client.call("echo")
    client.call("echo", {"x": "a" * 7990 + value})
    calls = history(functray, 5)
    assert [(call["function"], call["outcome"]) for call in calls[:4]] == [
        ("lab__f.echo", "ok"),
        ("lab__f.leak", "failed"),
        ("hidden", "refused"),
        ("lab__f.echo", "refused"),
    ]
    id = token.split(":")[0]
    assert (calls[0]["token"], calls[0]["agent"]) == (id, "test-agent") and calls[0][
        "milliseconds"
    ] > 0
    assert calls[0]["arguments"] == f'{{"x":["{id}:[hidden]","[hidden]","[hidden]"]}}'
    assert calls[1]["result"].startswith("[hidden]\nValueError: no")
    assert calls[4]["arguments"].endswith("a[hid…")
    stored = b"".join(file.read_bytes() for file in functray.home.glob("activity*"))
    assert b"lab__f.echo" in stored and "wörd".encode() not in stored
    assert token.split(":")[1].encode() not in stored


def test_a_secret_from_the_environment_is_hidden_too(functray):
    functray.env["API_KEY"] = "inherited"
    functray.call("leak")
    assert history(functray, 1)[0]["result"].startswith("[hidden]\n")


def test_it_can_be_followed_thinned_cleared_and_switched_off(functray):
    client, follower = functray.stdio(), functray.spawn("log", "--follow")
    client.call("echo", {"x": "first"})
    assert b'lab__f.echo {"x":"first"} -> first' in follower.stdout.readline()
    functray.run("settings", "--record-arguments", "false")
    client.call("echo", {"x": "second"})
    assert follower.stdout.readline().endswith(b"lab__f.echo - -> -\n")
    assert functray.run("log", "--last", 0).stdout == ""
    functray.run("settings", "--history", "false")
    functray.run("log", "--clear")
    functray.call("echo", {"x": "third"})
    assert functray.run("log").stdout == ""
    assert b"first" not in b"".join(file.read_bytes() for file in functray.home.glob("activity*"))


def test_several_processes_share_one_bounded_history(functray):
    clients = [functray.stdio() for _ in range(3)]
    calls = [(client, client.start("echo", {"x": n})) for n in range(100) for client in clients]
    assert not any(client.result(call)["isError"] for client, call in calls)
    assert len(history(functray, 300)) == 300

    with sqlite3.connect(functray.home / "activity.db") as database:
        database.execute("UPDATE calls SET time = 0 WHERE id <= 100")
    functray.call("echo", {"x": 1})
    assert database.execute(COUNT).fetchone() == (201,)
    with database:
        row = "INSERT INTO calls VALUES (NULL, strftime('%s'), NULL, '', 'f', NULL, 'ok', 1, NULL)"
        database.executemany(row, [()] * 11_000)
    functray.call("echo", {"x": 1})
    assert database.execute(COUNT).fetchone() == (10_000,)


def test_a_damaged_or_unwritable_history_fails_no_call(functray):
    log = functray.home / "activity.db"
    log.mkdir()
    assert not functray.call("echo", {"x": 1})["isError"]
    log.rmdir()
    log.write_bytes(b"not a database" * 1000)
    assert not functray.call("echo", {"x": 2})["isError"]
    assert [call["result"] for call in history(functray, 1)] == ["2"]


def test_a_history_that_is_damaged_inside_can_be_cleared(functray):
    functray.call("echo", {"x": "private"})
    log = functray.home / "activity.db"
    with closing(sqlite3.connect(log)) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    first_page = log.read_bytes()[:4096]
    log.write_bytes(first_page.ljust(log.stat().st_size, b"x"))
    assert "Clear it" in functray.fail("log")
    functray.run("log", "--clear")
    assert functray.run("log").stdout == ""
    assert not log.with_suffix(".db.damaged").exists()


def test_a_value_that_is_removed_during_a_call_stays_hidden(functray, tmp_path):
    functray.run("env", "set", "API_KEY", input="old-and-secret")
    client = functray.stdio()
    call = client.start("leak_later")
    eventually((tmp_path / "lab/begun").exists)
    functray.run("env", "remove", "API_KEY")
    client.tools()
    write(tmp_path / "lab/go", "")
    client.result(call)
    assert [call["result"] for call in history(functray, 1)] == ["[hidden]"]
