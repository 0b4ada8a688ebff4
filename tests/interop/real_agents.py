"""Runs the pinned agents. Each takes (tool, arguments) calls and returns the text of the results.

`environment` is all that an agent gets: a scratch HOME, and no key but a dummy one.
"""

import json
import platform
import subprocess
from pathlib import Path

from scripted_model import ScriptedModel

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
    assert model.called <= model.offered, said
    assert len(model.results) == len(model.calls), said
    return model.results


def prefixed(prefix):
    return lambda tool, arguments: (prefix + tool, arguments)


def claude_code(calls, environment, folder):
    program = installed(f"@anthropic-ai/claude-code-linux-{CPU}/claude")
    with ScriptedModel(calls, prefixed("mcp__functray__")) as model:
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
    return run_opencode(command, calls, prefixed("functray_"), environment, folder)


def opencode_2(calls, environment, folder):
    """Its model reaches MCP tools by writing code."""
    command = [installed(f"@opencode/cli-linux-{CPU}/bin/opencode"), "run", "--standalone", "go"]

    def as_code(tool, arguments):
        call = f"tools.functray[{tool!r}]({json.dumps(arguments)})"
        return "execute", {"code": f"return await {call}"}

    return run_opencode(command, calls, as_code, environment, folder)


def run_opencode(command, calls, spell, environment, folder):
    with ScriptedModel(calls, spell) as model:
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
    program = installed(f"@openai/codex-linux-{CPU}/vendor/*/bin/codex")

    def spell(tool, arguments):
        return f"mcp__functray.{tool.replace('-', '_')}", arguments

    with ScriptedModel(calls, spell) as model:
        settings = {
            "analytics.enabled": False,
            "check_for_update_on_startup": False,
            "model": "scripted",
            "model_provider": "scripted",
            "model_providers.scripted.name": "scripted",
            "model_providers.scripted.base_url": f"{model.url}/v1",
            # Nobody is there to approve a call.
            "mcp_servers.functray.default_tools_approval_mode": "approve",
        }
        flags = [f"--config={name}={json.dumps(value)}" for name, value in settings.items()]
        command = [program, "exec", *flags, "--skip-git-repo-check", "go"]
        results = converse(command, model, environment, folder)
    # Each result starts with the time that the call took.
    return [result.partition("Output:")[2] for result in results]


AGENTS = {
    "claude-code": claude_code,
    "codex": codex,
    "opencode": opencode,
    "opencode-2": opencode_2,
}
