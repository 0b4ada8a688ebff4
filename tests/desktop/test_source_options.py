"""A saved source's pane: its options, and what it leaves out."""

from harness import eventually, write


def saved(functray):
    return functray.run("source", "list").stdout


def test_classes_that_are_off_are_listed_as_left_out_and_can_be_turned_on(app, functray):
    code = "class Meter:\n    def read(self): return 1\n\ndef ping(): pass\n"
    lab = write(functray.folder / "lab/rig.py", code).parent
    write(lab / "docs/conf.py", "def setup(): pass\n")
    functray.run("source", "add", "--functions", lab, "--classes", "false")
    window = app.drive()
    window.click("lab")
    window.see("Classes are turned off")
    window.see("Not served: Meter")
    assert "docs" in window.script("return document.querySelector('[aria-label^=Left]').innerText")

    window.click("Turn on classes…")
    window.see("will reach more")
    window.click("Turn on")
    window.stop_seeing("Classes are turned off")
    window.stop_seeing("Not served: Meter")
    window.see("Meter.read")


def test_a_matlab_file_takes_workers(app, functray):
    file = write(functray.folder / "lab/one.m", "function r = one()\n r = 1;\nend")
    functray.run("source", "add", "--functions", file)
    window = app.drive()
    window.click("one.m")
    window.fill("Workers", "3")
    window.click("Apply")
    eventually(lambda: "--workers 3" in saved(functray))


def test_a_module_is_added_beside_other_sources_changed_and_removed(app, functray, tools):
    window = app.drive()
    window.click("Add a Python module")
    window.fill("Module", "email.utils")
    window.press("Set", "mail")
    window.see("would be served")
    window.click("Add")
    window.see("Python module in")
    window.click("email.utils")
    window.see("What the module exports is served.")
    window.fill("Category", "mail")
    window.click("Apply")
    eventually(lambda: "--category mail" in saved(functray))
    window.click("Remove")
    window.click("Remove")
    window.stop_seeing("email.utils")
    assert "--module" not in saved(functray)
