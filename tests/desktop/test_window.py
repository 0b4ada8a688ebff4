"""The window, from a first run to an agent's call."""

import json
import socket
import subprocess

import pytest
from desktop.app import free_port, is_open
from harness import BINARY, RawClient, eventually, lock_keychain, post, text, write

HYPOT = """
    function c = hypotenuse(a, b)
    %HYPOTENUSE Long side of a right triangle.
    c = sqrt(a^2 + b^2);
    end
"""
LAB = '''
    import time

    def wait(seconds: float):
        """Wait <img src=x onerror="document.title='run'">."""
        print("waiting", flush=True)
        time.sleep(seconds)

    def plot():
        """Draw a line."""
        import matplotlib.pyplot as plt
        plt.plot([1, 2])
        return "<b>drawn</b>"

    def setting(name: str):
        """Read a variable."""
        import os
        return os.environ[name]
'''


def add_lab(functray):
    functray.run("source", "add", "--functions", write(functray.folder / "py/lab.py", LAB))


def start_as_agent(functray, entry):
    command, pipe = [entry["command"], *entry["args"]], subprocess.PIPE
    env = {"HOME": functray.env["HOME"], **entry.get("env", {})}
    process = subprocess.Popen(command, env=env, stdin=pipe, stdout=pipe)
    process.log = functray.folder / "app.log"
    functray.processes.append(process)
    return RawClient(process)


def test_from_first_run_to_an_approved_call(app, functray):
    code = write(functray.folder / "my lab/hypotenuse.m", HYPOT)
    window = app.drive(first_run=True)
    window.see("Octave found")
    window.click("Add the examples")
    window.see("Functray serves")
    window.click("Skip")

    window.click("Editor")
    window.click("New file…")
    app.screen.pick(code.with_name("shapes.json"))
    window.click("From a function…")
    app.screen.pick(code)
    assert "Long side of a right triangle" in window.value("Description")
    window.fill("Category", "geometry")
    window.click("Save")
    window.see("1 function would be served")
    window.click("Add")

    window.click("Functions")
    window.fill("a", "3")
    window.fill("b", "4")
    window.click("Run")
    window.see("Done")
    assert window.script("return document.querySelector('pre').innerText") == "5"

    window.click("Tokens")
    window.click("New token")
    window.fill("Name", "careful")
    window.click("Create")
    window.click("Close")
    window.fill("Rules", "# Ask first\n?category:geometry")
    window.see("1 asked")
    window.click("Save rules")

    window.click("Connect")
    window.click("Connect…", within="Claude Code")
    window.select("Token", "careful")
    window.see("The token reaches 1 function")
    window.click("Write")
    window.see("lists 1 tool")
    window.click("Done")

    config = json.loads((functray.user_home / ".claude.json").read_text())
    agent = start_as_agent(functray, config["mcpServers"]["functray"])
    call = agent.start("hypotenuse", {"a": 5, "b": 12})
    window.see('"b": 12')
    eventually(lambda: app.panel.status() == "A call waits for your approval")
    window.click("Allow once")
    assert text(agent.result(call)) == "13"
    call = agent.start("hypotenuse", {"a": 8, "b": 15})
    window.see('"b": 15')
    window.click("Deny")
    assert text(agent.result(call)) == "The user denied this call."

    window.click("Activity")
    window.select("Outcome", "Refused")
    window.stop_seeing("Functray\nDone")
    window.click("my lab__shapes.hypotenuse")
    window.see("test-agent, with the token careful")
    window.click("Run again")
    window.see("\n17\n")


def test_a_dropped_script_is_previewed_and_its_problem_opens_at_its_line(app, functray):
    script = "@DFF.API('Ping')\ndef ping():\n    pass\n\ndef unmarked():\n    pass\n"
    file = write(functray.folder / "dätä flux/jobs.py", script)
    window = app.drive()
    window.see("No functions yet")
    app.screen.drop(file.parent)
    window.see("1 function would be served")
    window.fill("Set", "ops")
    window.see("ops__jobs.ping")
    window.click("Add")
    window.see("ops__jobs.ping")

    file.write_text(script.replace("unmarked():", "unmarked()"))
    window.click("jobs.py, line 5")
    window.see("def unmarked()")
    assert (
        window.script("return document.querySelector('.cm-activeLine').innerText")
        == "def unmarked()"
    )

    window.click("Functions")
    window.click("Remove")
    window.click("Remove")
    window.see("No functions yet")
    assert functray.list() == []


def test_files_of_the_matlab_mcp_server_are_offered(app, functray):
    file = write(functray.folder / "old/tools.json", "{}")
    functray.env["MW_MCP_SERVER_EXTENSION_FILE"] = str(file)
    window = app.drive(first_run=True)
    window.click("Import 1 file from the MATLAB MCP Server")
    window.stop_seeing("Import")
    assert str(file) in functray.run("source", "list").stdout


def test_try_shows_figures_and_text_as_text_and_calls_can_be_ended(app, functray):
    add_lab(functray)
    window = app.drive()
    window.see("<img src=x")
    window.fill("seconds", "600")
    window.click("Run")
    window.see("waiting")
    eventually(lambda: app.panel.status() == "Running 1 call")
    window.click("Cancel")
    window.see("The call was cancelled.")

    window.fill("Search functions", "drawing")
    window.see("It takes no arguments")
    window.click("Run")
    window.see("<b>drawn</b>")
    eventually(lambda: window.script("return document.images[0].naturalWidth"))

    agent = functray.stdio()
    call = agent.start("wait", {"seconds": 600})
    window.click("Activity")
    window.click("Stop")
    assert agent.result(call)["isError"]


def test_the_page_can_run_no_injected_script_and_has_few_permissions(app):
    window = app.drive()
    window.see("No functions yet")
    window.script("""
        window.refused = [];
        addEventListener("securitypolicyviolation",
            (it) => refused.push(it.effectiveDirective));
        document.body.append(Object.assign(document.createElement("script"), { text: "1" }));
        __TAURI_INTERNALS__.invoke("plugin:app|version").catch(() => refused.push("command"));
    """)
    eventually(lambda: sorted(window.script("return refused")) == ["command", "script-src-elem"])


def test_a_token_is_copied_switched_off_rotated_and_revoked(app, functray, tools):
    token = functray.token("func:*")

    def status(token):
        ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
        return post(f"{app.url}/mcp", ping, {"X-Dff-Access-Token": token}).status

    window = app.drive()
    window.click("Tokens")
    window.click("Copy")
    window.see("Token copied")
    assert app.screen.clipboard() == token
    assert status(token) != 401

    window.fill("Rules", "func:*\nnonsense")
    window.see("Line 2")
    window.click("Revert")
    window.click("On")
    window.see("switched off")
    assert status(token) == 401
    window.click("On")
    window.click("Rotate")
    window.click("Rotate")
    window.see("Your token")
    rotated = window.script("return document.querySelector('dialog pre').innerText")
    assert status(token) == 401 != status(rotated)
    window.click("Close")
    window.click("Revoke")
    window.click("Revoke")
    window.see("No tokens yet")
    assert status(rotated) == 401


def test_the_tray_opens_connect_and_a_moved_port_is_mended(app, functray, tools):
    config = write(functray.user_home / ".codex/config.toml", "# mine\nmodel = 'x'\n")
    window = app.drive()
    window.see("greet")
    app.panel.click("Codex…")
    window.select("Transport", "HTTP")
    window.see(app.url)
    window.click("Write")
    window.click("Done")

    port = free_port()
    window.click("Settings")
    window.fill("Port", f"{port}\n")
    window.see(f"127.0.0.1:{port}")
    window.click("Connect")
    window.click("Mend")
    window.see("lists 1 tool")
    assert f"127.0.0.1:{port}" in config.read_text()
    window.click("Disconnect")
    window.see("Codex is disconnected")
    assert config.read_text() == "# mine\nmodel = 'x'\n"
    window.click("Undo")
    eventually(lambda: f"127.0.0.1:{port}" in config.read_text())

    window.click("Snippet…")
    window.click("Copy snippet")
    window.see("Copied")
    assert "functray" in json.loads(app.screen.clipboard())["mcpServers"]


def test_changing_a_project_entry_that_is_out_of_date_keeps_its_token(app, functray, tools):
    id = functray.token("tag:none").split(":")[0]
    functray.run("connect", "claude-code", "--token", id, "--project", tools.parent)
    config = tools.with_name(".mcp.json")
    config.write_text(config.read_text().replace(str(BINARY), "/moved/functray"))
    window = app.drive()
    window.click("Connect")
    window.click("One project…")
    app.screen.pick(tools.parent)
    window.see("Out of date")
    window.click("Change…")
    window.see("The token reaches 0 functions")
    window.click("Write")
    window.click("Done")
    assert id in config.read_text() and str(BINARY) in config.read_text()


def test_settings_reach_the_engines_and_the_desktop(app, functray):
    add_lab(functray)
    window = app.drive()
    window.click("Settings")
    window.fill("Variable", "RIG")
    window.fill("Value", "north\n")
    window.see("••••••")
    assert functray.stdio().value("setting", {"name": "RIG"}) == "north"

    window.click("Start", within="Engines")
    window.see("Octave\nidle")
    window.click("Stop", within="Engines")
    window.see("Octave\nstopped")

    window.click("Start Functray when I log in")
    entry = functray.user_home / ".config/autostart/Functray.desktop"
    eventually(lambda: entry.exists() and "--hidden" in entry.read_text())
    window.click("Keep a history of calls")
    eventually(lambda: json.loads(functray.run("settings").stdout)["history"] is False)
    window.click("Clear history")
    window.click("Clear")
    window.see("The history is empty")
    window.click("Activity")
    window.see("History is off")


def test_a_busy_port_says_so_and_another_can_be_picked(app, tools):
    with socket.create_server(("127.0.0.1", app.port)):
        window = app.drive()
        window.see("The port is in use")
        eventually(lambda: "the port is in use" in app.panel.status())
        port = free_port()
        window.fill("Another port", f"{port}\n")
        window.see("greet")
        assert is_open(port)


def test_a_locked_keychain_says_so(app, functray, tools):
    lock_keychain(functray)
    app.drive().see("The keychain is locked")


def test_a_setting_that_is_being_typed_is_saved_when_the_window_closes(app, functray):
    window = app.drive()
    window.click("Settings")
    window.fill("Start-up code", "format long")
    app.screen.close_window()
    eventually(lambda: not app.screen.window())
    assert json.loads(functray.run("settings").stdout)["startupCode"] == "format long"


def test_a_long_list_draws_few_rows_and_follows_the_keyboard(app, functray):
    code = "".join(f"def step_{number}(): pass\n" for number in range(500))
    functray.run("source", "add", "--functions", write(functray.folder / "py/many.py", code))
    window = app.drive()
    window.click("step_1")
    app.screen.xdotool("key", "End", "sleep", 0.5, "key", "Up", "sleep", 0.5, "key", "Return")
    window.see("py__many.step_498")
    assert window.script("return document.querySelectorAll('li').length") < 50


def test_a_keychain_out_of_reach_says_so_and_loses_nothing(app, functray, tools, keyring):
    keyring.terminate()
    keyring.wait()
    window = app.drive()
    window.see("The keychain is locked")
    eventually(lambda: "keychain" in app.panel.status())

    unlock = ["gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets"]
    with subprocess.Popen(unlock, env=functray.env, stdin=subprocess.PIPE, text=True) as unlocked:
        try:
            unlocked.stdin.write("password")
            unlocked.stdin.close()
            eventually(lambda: functray.run("list", check=False).returncode == 0)
            window.click_and_leave("Try again")
            eventually(lambda: len(app.panel.items) == 2)
            eventually(lambda: app.panel.status().startswith("Serving 1 function"))
        finally:
            unlocked.terminate()


@pytest.mark.parametrize("dark", [False, True])
def test_the_window_follows_the_desktops_theme(app, dark):
    app.panel.prefers_dark = dark
    assert app.drive().script("return matchMedia('(prefers-color-scheme: dark)').matches") == dark


def test_unsaved_rules_outlive_the_app(app, functray):
    functray.token("func:*")
    window = app.drive()
    window.click("Tokens")
    window.fill("Rules", "category:draft")
    eventually(lambda: "category:draft" in (functray.home / "window.json").read_text())
    app.kill()

    window = app.drive()
    assert window.value("Rules") == "category:draft"
    window.click("Save rules")
    eventually(lambda: "category:draft" not in (functray.home / "window.json").read_text())
    assert "category:draft" in functray.run("token", "show", "test").stdout
