"""Handles in Try, in Activity, in approvals and in Settings."""

import json

import pytest
from harness import eventually, text, write

RIG = """
import os, pathlib, time

class Supply:
    def __init__(self, port: str):
        self.port = port

    def sweep(self, steps: int):
        return [2**53 + step for step in range(steps)]

    def hold(self):
        time.sleep(600)

    def __repr__(self):
        return f"<b>Supply</b> on {self.port}"

    def __del__(self):
        print("closed", self.port)
        pathlib.Path(__file__).with_name(self.port + ".closed").touch()

def crash():
    os._exit(1)

def total(values: list):
    return f"sum {sum(values)}"

def compare(trace, reference, measure):
    return measure(trace) + " and " + measure(list(map(int, reference)))
"""


@pytest.fixture
def lab(functray, keyring):
    file = write(functray.folder / "lab/rig.py", RIG)
    functray.run("source", "add", "--functions", file.parent)
    return file.parent


def start_agent(app, functray, *rules):
    """Returns a client of the app with a new token, and the token's id."""
    id = functray.token(*rules, name="bench").split(":")[0]
    eventually(lambda: app.panel.status().startswith("Serving"))
    return functray.stdio("--token", id), id


def test_try_shows_a_summary_and_passes_the_value_on(app, lab):
    window = app.drive()
    window.click("Supply")
    window.fill("port", "COM1")
    window.click("Run")
    window.see("<b>Supply</b> on COM1")
    window.see("lab__rig.Supply.sweep")
    assert "$handle" not in window.text()

    window.click("Supply.sweep")
    window.select("Held value for self", "Supply (h")
    window.fill("steps", "5000")
    window.click("Run")
    window.see("list, 5,000 long")
    window.see(str(2**53 + 1))

    window.click("total")
    window.select("Held value for values", "list, 5,000 long")
    window.fill("Part for values", "[1:3]")
    window.click("Run")
    window.see(f"sum {2**54 + 3}")
    window.select("Held value for values", "Type a value")
    window.fill("values", "1, 2")
    window.click("Run")
    window.see("sum 3")


def test_an_octave_matrix_is_summarised_passed_to_python_and_released(app, functray, lab):
    write(lab / "grid_of.m", "function m = grid_of()\n m = int16(reshape(1:10000, 100, 100));\nend")
    window = app.drive()
    window.click("grid_of")
    window.see("It takes no arguments")
    window.click("Run")
    window.see("int16, 100×100")

    window.click("total")
    window.select("Held value for values", "int16")
    window.fill("Part for values", "(1,1:2)")
    window.click("Run")
    window.see("sum 102")

    window.click("Activity")
    window.see("no token, from lab__grid_of.grid_of")
    window.click("Release")
    window.stop_seeing("no token")


def test_activity_releases_a_value_whatever_its_tokens_rules_say(app, functray, lab):
    window = app.drive()
    window.see("Supply")
    agent, id = start_agent(app, functray, "func:*")
    supply = agent.value("Supply", {"port": "COM1"})["$handle"]
    agent.value("Supply_sweep", {"self": {"$handle": supply}, "steps": 5000})
    window.click("Supply.sweep")
    window.see("steps")
    assert "Held" not in window.text(), "Try offers only the user's own values"

    window.click("Activity")
    window.see("2 values")
    window.see(f"{supply}, token bench, from lab__rig.Supply")
    window.see("list, 5,000 long")
    functray.run("token", "edit", id, "--rule", "!scriptSet:functray", "--rule", "func:*.total")
    window.click(f"Release {supply}")
    window.see("closed COM1")
    assert (lab / "COM1.closed").exists()
    window.see("1 value,")
    assert "released by the user" in text(agent.call("total", {"values": {"$handle": supply}}))


def test_a_value_in_use_is_kept_and_goes_with_its_worker(app, functray, lab):
    window = app.drive()
    agent, _ = start_agent(app, functray, "func:*")
    supply = agent.value("Supply", {"port": "COM1"})["$handle"]
    agent.start("Supply_hold", {"self": {"$handle": supply}})
    window.click("Activity")
    window.see("Running")
    window.click(f"Release {supply}")
    window.see(f"A call is using {supply}")
    window.see("token bench")

    window.click("Stop")
    assert agent.call("crash", {})["isError"]
    window.stop_seeing("token bench")


def test_an_approval_says_what_each_reference_stands_for(app, functray, lab):
    file = write(functray.folder / "data/run.csv", "volts\n1\n2\n")
    window = app.drive()
    window.click("Settings")
    window.click("Add a data folder…")
    app.screen.pick(file.parent)
    window.see(str(file.parent))

    agent, _ = start_agent(app, functray, "?func:*.compare", "func:*")
    supply = agent.value("Supply", {"port": "COM1"})
    trace = agent.value("Supply_sweep", {"self": supply, "steps": 5000})["$handle"]
    arguments = {
        "trace": {"$handle": trace, "select": "[0:1]"},
        "reference": {"$file": str(file), "name": "volts"},
        "measure": {"$function": "lab__rig.total"},
    }
    call = agent.start("compare", arguments)
    window.see(f"{trace}[0:1], from lab__rig.Supply.sweep: list")
    window.see(f"`volts` in the file {file}")
    window.see("The function lab__rig.total")
    window.click("Allow once")
    assert text(agent.result(call)) == f"sum {2**53} and sum 3"
    window.see("Python for lab\nidle")

    window.click(f"Remove {file.parent}")
    window.stop_seeing(str(file.parent))
    assert "data folder" in text(agent.call("compare", arguments))


def test_the_result_limit_decides_what_is_summarised(app, functray, lab):
    window = app.drive()
    agent, _ = start_agent(app, functray, "func:*")
    arguments = {"self": agent.value("Supply", {"port": "COM1"}), "steps": 100}
    assert len(agent.value("Supply_sweep", arguments)) == 100

    window.click("Settings")
    window.fill("Result limit", "1023\n")
    assert window.script("return document.querySelector('input:invalid').value") == "1023"
    assert json.loads(functray.run("settings").stdout)["resultLimit"] == 8192
    window.fill("Result limit", "1024\n")
    window.see("Saved.")
    assert agent.value("Supply_sweep", arguments)["size"] == [100]
