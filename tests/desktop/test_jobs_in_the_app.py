"""Jobs in the tray, in notifications and in Activity."""

import json

from harness import eventually, write

LAB = """
import os, time

def simulate(name: str):
    print("step", name, flush=True)
    while not os.path.exists(name):
        time.sleep(0.02)
    return f"peak of {name}"
"""


def test_jobs_show_until_they_end_and_quit_asks_first(app, functray):
    lab = write(functray.folder / "lab/sim.py", LAB)
    functray.run("source", "add", "--functions", lab)
    window = app.drive()
    eventually(lambda: app.panel.status().startswith("Serving"))
    for name in "abc":
        functray.run("call", "--background", "simulate", "--args", json.dumps({"name": name}))
    eventually(lambda: app.panel.status() == "Running 3 jobs")
    eventually(lambda: "Queued: lab__sim.simulate" in app.panel.menu())
    app.panel.click("Running: lab__sim.simulate")
    window.see("step a")
    window.see("Queued")

    lab.with_name("a").touch()
    done = "A job is done\nlab__sim.simulate, started by functray call."
    assert eventually(lambda: app.panel.notifications) == [done]
    window.see("step b")
    window.click("Result")
    window.see("peak of a")
    window.click("Close")
    window.click("Stop", within="Jobs")
    window.see("step c")
    window.see("Cancelled")

    eventually(lambda: app.panel.status() == "Running 1 job")
    app.panel.click("Quit")
    window.see("Quit and cut off 1 job?")
    window.click("Cancel")
    window.click("Quit Functray")
    window.click_and_leave("Quit")
    eventually(lambda: "not running" in functray.run("reload", check=False).stderr)
    eventually(lambda: "interrupted" in functray.run("job", "list").stdout)
