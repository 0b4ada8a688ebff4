"""The window settles in one click whether a source is MATLAB or Octave."""

from harness import eventually, write

QUESTION = "Is this code written for MATLAB or for Octave?"


def test_one_click_chooses_the_language(app, functray):
    lab = functray.folder / "lab"
    write(lab / "quarter.m", 'function r = quarter()\n r = "Q" + 3;\nend')
    functray.run("source", "add", "--functions", lab, "--category", "dates")
    window = app.drive()
    window.click("lab")
    window.see(QUESTION)
    window.see("quarter.m, line 2")
    window.click("MATLAB")
    window.stop_seeing(QUESTION)
    window.stop_seeing("quarter.m, line 2")
    eventually(
        lambda: "--category dates --language matlab" in functray.run("source", "list").stdout
    )
    assert "Q3" in functray.run("call", "quarter").stdout
