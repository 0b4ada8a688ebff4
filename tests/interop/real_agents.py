"""Runs the pinned agents. Each takes (tool, arguments) calls and returns the text of the results.

`environment` is all that an agent gets: a scratch HOME, and no key but a dummy one.
"""

import json
import platform
import subprocess
import threading
from pathlib import Path

from scripted_model import ScriptedModel, text_of

PACKAGES = Path(__file__).parents[2] / "target/tools/interop/node_modules"
CPU = {"x86_64": "x64", "aarch64": "arm64"}[platform.machine()]
TIMEOUT = 120


def installed(pattern):
    found = next(PACKAGES.glob(pattern), None)
    assert found, f"{pattern} is not installed. Run `cargo xtask interop`."
    return found


def converse(command, model, environment, folder):
    ended = subprocess.run(
        command,
        env={**environment, "PWD": str(folder)},
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )
    said = f"It offered {sorted(model.offered)} and printed:\n{ended.stdout}{ended.stderr}"
    assert {tool for tool, _ in model.calls} <= model.offered, said
    assert len(model.results) == len(model.calls), said
    return model.results


def claude_code(calls, environment, folder):
    program = installed(f"@anthropic-ai/claude-code-linux-{CPU}/claude")
    with ScriptedModel([(f"mcp__functray__{tool}", given) for tool, given in calls]) as model:
        settings = {
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "ENABLE_TOOL_SEARCH": "false",
        }
        command = [program, "-p", "go", "--allowedTools", "mcp__functray"]
        return converse(command, model, environment | settings, folder)


def opencode(calls, environment, folder):
    command = [installed(f"opencode-linux-{CPU}/bin/opencode"), "run", "go"]
    calls = [(f"functray_{tool}", given) for tool, given in calls]
    return run_opencode(command, calls, environment, folder)


def opencode_2(calls, environment, folder):
    """Its model reaches MCP tools by writing code."""
    command = [installed(f"@opencode/cli-linux-{CPU}/bin/opencode"), "run", "--standalone", "go"]
    code = [f"return await tools.functray[{t!r}]({json.dumps(given)})" for t, given in calls]
    return run_opencode(
        command, [("execute", {"code": line}) for line in code], environment, folder
    )


def run_opencode(command, calls, environment, folder):
    with ScriptedModel(calls) as model:
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{model.url}/v1", "apiKey": "dummy"},
            "models": {"model": {"tool_call": True}},
        }
        config = {"provider": {"scripted": provider}, "model": "scripted/model"}
        settings = {
            "OPENCODE_CONFIG_CONTENT": json.dumps(config),
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
        }
        return converse(command, model, environment | settings, folder)


def codex(calls, environment, folder):
    """Codex's app server calls a tool with no model."""
    program = installed(f"@openai/codex-linux-{CPU}/vendor/*/bin/codex")
    quiet = ["-c", "analytics.enabled=false", "-c", "check_for_update_on_startup=false"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [program, *quiet, "app-server"]
    with subprocess.Popen(command, env=environment, cwd=folder, **pipes) as server:

        def send(message):
            print(json.dumps(message), file=server.stdin, flush=True)

        def ask(method, **params):
            send({"id": method, "method": method, "params": params})
            answer = next(m for m in map(json.loads, server.stdout) if m.get("id") == method)
            assert "result" in answer, answer
            return answer["result"]

        deadline = threading.Timer(TIMEOUT, server.kill)
        deadline.start()
        try:
            ask("initialize", clientInfo={"name": "functray-interop", "version": "0"})
            send({"method": "initialized"})
            thread = ask("thread/start", ephemeral=True)["thread"]["id"]
            statuses = ask("mcpServerStatus/list", threadId=thread)["data"]
            servers = {status["name"]: status for status in statuses}
            assert {tool for tool, _ in calls} <= set(servers["functray"]["tools"]), servers
            where = {"threadId": thread, "server": "functray"}
            results = [ask("mcpServer/tool/call", **where, tool=t, arguments=a) for t, a in calls]
            return [text_of(result["content"]) for result in results]
        finally:
            deadline.cancel()
            server.terminate()


AGENTS = {
    "claude-code": claude_code,
    "codex": codex,
    "opencode": opencode,
    "opencode-2": opencode_2,
}
