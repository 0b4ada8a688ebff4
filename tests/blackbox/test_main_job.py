"""An agent calls a MATLAB function from an extension file."""

import socket
import subprocess

import anyio
import pytest
from harness import BINARY, RawClient, extension_file, own_tools, text, tool, write
from harness.functray import ROOT

pytestmark = pytest.mark.anyio

STARTER = ROOT / "examples/starter/tools.json"
GREETING = "Hello Alice, you are 30 years old!"
every_client = pytest.mark.parametrize(
    "transport, protocol", [(t, p) for t in ("stdio", "http") for p in ("legacy", "2026-07-28")]
)


@every_client
async def test_the_standard_example(functray, keyring, transport, protocol):
    functray.run("source", "add", "--extension-file", STARTER)
    async with functray.sdk(transport, functray.token("func:*"), mode=protocol) as client:
        assert client.protocol_version == protocol.replace("legacy", "2025-11-25")
        greet, fit = await own_tools(client)
        assert (greet.name, greet.title, fit.name) == ("greet_user", "Greet User", "fit_line")
        assert greet.annotations.read_only_hint and greet.annotations.destructive_hint

        result = await client.call_tool("greet_user", {"name": "Alice", "age": 30})
        assert (text(result), result.structured_content, result.is_error) == (GREETING, None, False)
        result = await client.call_tool("fit_line", {"x": [0, 1, 2], "y": [1, 3, 5]})
        assert result.structured_content == {"result": {"slope": 2, "intercept": 1, "r_squared": 1}}


@every_client
async def test_clients_are_told_of_an_edit(functray, tmp_path, transport, protocol):
    one, two = (
        tool(name, f"function r = {name}()\n r = '{name}';\nend") for name in ("one", "two")
    )
    functray.run("source", "add", "--extension-file", extension_file(tmp_path / "lab", one))
    told = anyio.Event()

    async def on_message(message):
        if getattr(message, "method", None) == "notifications/tools/list_changed":
            told.set()

    async with functray.sdk(
        transport, functray.token("func:*"), mode=protocol, message_handler=on_message
    ) as client:
        assert text(await client.call_tool("one", {})) == "one"
        with anyio.fail_after(60):
            if protocol == "legacy":
                extension_file(tmp_path / "lab", one, two)
                await told.wait()
            else:
                async with client.listen(tools_list_changed=True) as changes:
                    extension_file(tmp_path / "lab", one, two)
                    await anext(changes)
        assert [each.name for each in await own_tools(client)] == ["one", "two"]
        write(tmp_path / "lab/two.m", "function r = two()\n r = 'TWO';\nend")
        assert text(await client.call_tool("two", {})) == "TWO"


def test_stdio_on_a_socket_as_node_gives_it(functray):
    ours, theirs = socket.socketpair()
    command = [BINARY, "stdio", "--extension-file", STARTER]
    with subprocess.Popen(command, env=functray.env, stdin=theirs, stdout=theirs) as process, ours:
        with ours.makefile("wb") as process.stdin:
            process.stdout = ours.makefile("rb")
            assert (
                text(RawClient(process).call("greet_user", {"name": "Alice", "age": 30}))
                == GREETING
            )
        ours.shutdown(socket.SHUT_RDWR)
    assert process.returncode == 0
