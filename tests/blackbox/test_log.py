"""The log in the home: evidence of what ran, with no secret and no argument."""

from harness import eventually, write
from harness.matlab import matlab_root

CODE = """
import os
def greet(name): return "Hello " + name
def crash(name):
    print("lost the rig of", name, "at", os.environ["RIG_ADDRESS"], flush=True)
    os._exit(3)
"""


def log_of(functray):
    return (functray.home / "logs/functray.log").read_text(encoding="utf-8")


def test_calls_launches_and_last_words_are_logged_without_secrets(functray, keyring):
    functray.run("env", "set", "RIG_ADDRESS", input="swordfish")
    functray.run("source", "add", "--functions", write(functray.folder / "lab/rig.py", CODE))
    token = functray.token("func:*")
    client = functray.stdio("--token", token.split(":")[0])
    assert client.value("greet", {"name": "Zoë"}) == "Hello Zoë"
    client.error("crash", {"name": "Zoë"})
    client.error("Zoë")

    # A call's line is written after its answer.
    eventually(lambda: 'outcome="refused"' in log_of(functray))
    log = log_of(functray)
    assert "Launching" in log and "lost the rig of [hidden] at [hidden]" in log
    for function, outcome in [("greet", "ok"), ("crash", "failed")]:
        assert f'function="lab__rig.{function}"}}: Ended outcome="{outcome}"' in log
    assert not any(secret in log for secret in ["Zoë", "swordfish", token.split(":")[1]])
    for path in [functray.home / "logs", functray.home / "logs/functray.log"]:
        assert path.stat().st_mode & 0o077 == 0


def test_a_failed_start_is_logged_and_the_level_can_be_set(functray, tmp_path):
    root = matlab_root(tmp_path, before="echo 'License checkout failed.' >&2; exit 1")
    source = write(tmp_path / "lab/one.m", "function r = one()\n r = 1;\nend")
    call = ["call", "--matlab-root", root, "--functions", source, "one"]
    functray.fail(*call)
    log = log_of(functray)
    assert "License checkout failed." in log

    functray.env["FUNCTRAY_LOG"] = "warn"
    functray.fail(*call)
    assert log_of(functray) == log
    functray.env["FUNCTRAY_LOG"] = "chatty"
    assert "FUNCTRAY_LOG takes" in functray.fail(*call)


def test_a_log_that_cannot_be_written_fails_nothing(functray, tmp_path):
    write(functray.home / "logs", "a file in the folder's place")
    source = write(tmp_path / "rig.py", CODE)
    done = functray.run("call", "--functions", source, "greet", "--args", '{"name": "Ann"}')
    assert (done.stdout, done.stderr) == ("Hello Ann\n", "")
