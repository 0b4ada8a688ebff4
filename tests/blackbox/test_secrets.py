"""Secrets stay out of the history and of saved results, and ordinary values stay in."""

import re
from pathlib import Path

from harness import eventually, text, write

CODE = """
import os
def log_in(user: str, password: str, api_key: str): raise ValueError(f"{user}: {password}?")
def connect(): raise OSError("cannot reach " + os.environ["DATABASE_URL"])
def one(n: int): return n
def report(): return "." * 40_000 + os.environ["RIG_ADDRESS"]
"""


def test_the_history_hides_what_names_and_urls_give_away(functray, keyring):
    functray.env["DATABASE_URL"] = "postgres://ann:hunter22@lab/runs"
    functray.run("env", "set", "DEBUG", input="1")
    functray.run("source", "add", "--functions", write(functray.folder / "lab/rig.py", CODE))
    functray.call("log_in", {"user": "ann", "password": "tr0ub4dor", "api_key": "k"})
    functray.call("connect")
    functray.call("one", {"n": 1})
    history = functray.run("log").stdout
    assert '{"user":"ann","password":"[hidden]","api_key":"[hidden]"}' in history
    assert "ann: [hidden]?" in history and "postgres://ann:[hidden]@lab/runs" in history
    assert '{"n":1} -> 1' in history


def test_a_long_results_file_hides_env_values_even_with_no_history(functray, keyring):
    functray.run("settings", "--history", "false")
    functray.run("env", "set", "RIG_ADDRESS", input="swordfish")
    functray.run("source", "add", "--functions", write(functray.folder / "lab/rig.py", CODE))
    file = Path(re.search(r"bytes are in (.*)\]", text(functray.stdio().call("report")))[1])
    assert file.read_text().endswith(".[hidden]")


def test_a_queued_call_is_refused_once_its_token_is_rotated(functray):
    code = """
        import os, time
        def wait():
            print("begun")
            while not os.path.exists("go"): time.sleep(0.02)
        def mark(): open("marked", "w").close()
    """
    folder = write(functray.folder / "lab/rig.py", code).parent
    functray.run("source", "add", "--functions", folder)
    id = functray.token("func:*").split(":")[0]
    client = functray.stdio("--token", id)
    client.start("wait", progress=True)
    eventually(lambda: "begun" in str(client.told("progress")))
    queued = client.start("mark", progress=True)
    eventually(lambda: "Waiting" in str(client.told("progress")))
    functray.run("token", "rotate", id)
    write(folder / "go", "")
    assert "rotated" in text(client.result(queued)) and not (folder / "marked").exists()
