"""Plain clients, for what the official one does not let a test say or see."""

import http.client
import itertools
import json
import queue
import threading
from urllib.parse import urlsplit

TIMEOUT = 120
HELPERS = {"read-value", "change-value", "start-job", "check-job"}


async def own_tools(client):
    """What the official client lists, without Functray's helpers."""
    return [tool for tool in (await client.list_tools()).tools if tool.name not in HELPERS]


def text(result):
    """All the text of a tool result, from either kind of client."""
    if not isinstance(result, dict):
        result = result.model_dump(by_alias=True)
    return "\n".join(block["text"] for block in result["content"] if block["type"] == "text")


class RawClient:
    """JSON-RPC on a process's pipes, in the 2025 protocol unless there is no `handshake`."""

    def __init__(self, process, name="test-agent", handshake=True):
        self.process = process
        self.notifications = []
        self._ids = itertools.count(1)
        self._responses = {}
        self._messages = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()
        if not handshake:
            return
        client = {"name": name, "version": "1"}
        params = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
        self.server = self.wait(self.send("initialize", params))["result"]
        self.notify("notifications/initialized")

    def _read(self):
        try:
            for line in self.process.stdout:
                message = json.loads(line)
                if "method" in message:
                    self.notifications.append(message)
                else:
                    self._messages.put(message)
        except ValueError as fault:
            self._messages.put(fault)
        self._messages.put(EOFError("functray closed its output"))

    def write(self, line):
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def notify(self, method, params=None):
        self.write(
            json.dumps({"jsonrpc": "2.0", "method": method, "params": params or {}}).encode()
        )

    def send(self, method, params=None):
        id = next(self._ids)
        self.write(
            json.dumps(
                {"jsonrpc": "2.0", "id": id, "method": method, "params": params or {}}
            ).encode()
        )
        return id

    def wait(self, id):
        """The whole response to a request."""
        while id not in self._responses:
            message = self._messages.get(timeout=TIMEOUT)
            if isinstance(message, Exception):
                raise message
            self._responses[message.get("id")] = message
        return self._responses.pop(id)

    def tools(self, helpers=False):
        tools = self.wait(self.send("tools/list"))["result"]["tools"]
        return {tool["name"]: tool for tool in tools if helpers or tool["name"] not in HELPERS}

    def start(self, name, arguments=None, progress=False):
        """Sends a call, and returns its id for `result` or `cancel`."""
        meta = {"_meta": {"progressToken": name}} if progress else {}
        return self.send("tools/call", {"name": name, "arguments": arguments or {}, **meta})

    def result(self, id):
        return self.wait(id)["result"]

    def cancel(self, id):
        self.notify("notifications/cancelled", {"requestId": id})

    def call(self, name, arguments=None):
        return self.result(self.start(name, arguments))

    def value(self, name, arguments=None):
        result = self.call(name, arguments)
        assert not result["isError"], text(result)
        return result["structuredContent"]["result"]

    def held(self, name, arguments=None):
        """The result's handle, as an argument."""
        result = self.call(name, arguments)
        assert not result["isError"], text(result)
        return {"$handle": result["structuredContent"]["handle"]}

    def read(self, held, select=""):
        return self.value("read-value", {"handle": held["$handle"], "select": select})

    def error(self, name, arguments=None):
        result = self.call(name, arguments)
        assert result["isError"], text(result)
        return text(result)

    def told(self, method):
        """The parameters of the notifications of one kind so far."""
        return [
            n.get("params") for n in self.notifications if n["method"] == f"notifications/{method}"
        ]


def post(url, body, headers):
    """Returns the response before its body is read. `response.connection` closes it."""
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc, timeout=TIMEOUT)
    usual = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    connection.request("POST", parts.path, body, {**usual, **headers})
    response = connection.getresponse()
    response.connection = connection
    return response
