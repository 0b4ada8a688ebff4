"""The binary, with a scratch user: nothing here can reach the real user's files or keychain."""

import json
import os
import subprocess
import sys
import textwrap
import time
from contextlib import asynccontextmanager
from pathlib import Path

import httpx2
import psutil
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from .clients import RawClient

ROOT = Path(__file__).parents[2]
BUILT = ROOT / "target/debug" / ("functray.exe" if os.name == "nt" else "functray")
BINARY = Path(os.environ.get("FUNCTRAY_BINARY", BUILT))
PATHS = {"basic": "/mcp", "list": "/mcp2", "search": "/mcp3"}
# What engines need of the real environment, on any system.
INHERITED = ("SYSTEM", "WINDIR", "COMSPEC", "PATHEXT", "PROGRAM", "TEMP", "TMP", "MLM_", "MW_BATCH")


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(content).lstrip("\n"), encoding="utf-8")
    return path


def eventually(check, seconds=30):
    """Returns the first true value of `check`. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Functray:
    def __init__(self, folder):
        self.folder = folder
        self.home = folder / "functray home é"
        self.user_home = folder / "user"
        self.user_home.mkdir(parents=True, exist_ok=True)
        self.processes = []
        self.env = {
            **{
                name: value
                for name, value in os.environ.items()
                if name.upper().startswith(INHERITED)
            },
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "HOME": str(self.user_home),
            "USERPROFILE": str(self.user_home),
            "LANG": "C.UTF-8",
            "FUNCTRAY_HOME": str(self.home),
            "MPLCONFIGDIR": str(ROOT / "target/matplotlib"),
            # Without it, the session's own keychain could be found. See `keychain`.
            "FUNCTRAY_STORE": "file",
        }

    def run(self, *args, input="", check=True, **options):
        done = subprocess.run(
            [BINARY, *map(str, args)],
            env=self.env,
            cwd=self.folder,
            input=input,
            capture_output=True,
            encoding="utf-8",
            timeout=180,
            **options,
        )
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def fail(self, *args, input=""):
        """Runs a command that must fail, and returns all that it printed."""
        done = self.run(*args, input=input, check=False)
        assert done.returncode in (1, 2), done.stdout + done.stderr
        return done.stdout + done.stderr

    def list(self, *args):
        return json.loads(self.run("list", "--json", *args).stdout)

    def call(self, function, arguments=None, *args):
        """Returns the MCP tool result of `functray call`."""
        done = self.run(
            "call", *args, function, "--args", "-", "--json",
            input=json.dumps(arguments or {}), check=False,
        )  # fmt: skip
        assert done.stdout, done.stderr
        result = json.loads(done.stdout)
        assert done.returncode == int(result["isError"])
        return result

    def token(self, *rules, name="test"):
        """Returns `atk-ID:SECRET`."""
        flags = [flag for rule in rules for flag in ("--rule", rule)]
        return self.run("token", "create", name, *flags).stdout.strip()

    def spawn(self, *args, **options):
        """Starts a process that ends with the test. Its stderr is in `process.log`."""
        log = self.folder / f"stderr-{len(self.processes)}.log"
        with log.open("w") as stderr:
            process = subprocess.Popen(
                [BINARY, *map(str, args)],
                **{"env": self.env, "cwd": self.folder, **options},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
            )
        process.log = log
        self.processes.append(process)
        return process

    def serve(self, *args):
        """Starts an owner. Its address is in `process.url`."""
        process = self.spawn("serve", *(() if "--port" in args else ("--port", 0)), *args)
        process.url = process.stdout.readline().decode().strip()
        assert process.url.startswith("http://127.0.0.1:"), process.log.read_text()
        return process

    def stdio(self, *args, handshake=True, **options):
        """A plain client of `functray stdio`."""
        return RawClient(self.spawn("stdio", *args, **options), handshake=handshake)

    @asynccontextmanager
    async def sdk_stdio(self, *args, **options):
        """The official client. `mode` is "legacy" or "2026-07-28"."""
        server = StdioServerParameters(
            command=str(BINARY), args=["stdio", *map(str, args)], env=self.env, cwd=self.folder
        )
        with (self.folder / "stderr-sdk.log").open("a") as stderr:
            async with Client(stdio_client(server, errlog=stderr), **options) as client:
                yield client

    @asynccontextmanager
    async def sdk_http(self, url, token, **options):
        headers = {"X-Dff-Access-Token": token}
        async with (
            httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False) as http,
            Client(streamable_http_client(url, http_client=http), **options) as client,
        ):
            yield client

    def sdk(self, transport, token, functray_mode="basic", **options):
        """The official client on the saved sources, over "stdio" or "http"."""
        if transport == "stdio":
            return self.sdk_stdio(
                "--token", token.split(":")[0], "--mode", functray_mode, **options
            )
        owners = [p for p in self.processes if hasattr(p, "url") and p.poll() is None]
        owner = owners[0] if owners else self.serve()
        return self.sdk_http(owner.url + PATHS[functray_mode], token, **options)

    def close(self):
        for process in self.processes:
            # An owner under a long home has a socket outside it, which only a clean end removes.
            if hasattr(process, "url"):
                process.terminate()
            else:
                process.kill()
            process.wait()
            process.stdout.close()
