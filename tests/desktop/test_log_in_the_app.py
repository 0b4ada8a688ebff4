"""The log, diagnostics and warnings."""

import os
from pathlib import Path

from harness import eventually, write


def test_the_log_opens_and_diagnostics_are_copied(app, functray):
    opener = write(functray.folder / "bin/xdg-open", '#!/bin/sh\nprintf %s "$1" > "$0.given"\n')
    opener.chmod(0o755)
    given = opener.with_suffix(".given")
    functray.env["PATH"] = os.pathsep.join([str(opener.parent), functray.env["PATH"]])
    window = app.drive()
    window.click("Settings")
    window.fill("Start-up code", "login('hunter2')")
    window.click("Open the log")
    window.see("Saved.")
    log = Path(eventually(lambda: given.exists() and given.read_text()))
    assert log.parent == functray.home / "logs"
    first_line = log.read_text().splitlines()[0]

    window.click("Copy diagnostics")
    window.see("Copied the version")
    report = app.screen.clipboard()
    assert report.startswith("Functray ") and first_line in report
    assert "hunter2" not in report


def test_a_warning_shows_on_every_page_until_it_is_dismissed(app, functray):
    functray.env["FUNCTRAY_LOG"] = "loud"
    window = app.drive()
    window.see("FUNCTRAY_LOG takes off, error")
    window.click("Tokens")
    window.see("No tokens yet")
    assert "FUNCTRAY_LOG takes" in window.text()
    window.click("Dismiss this warning")
    window.stop_seeing("FUNCTRAY_LOG takes")
