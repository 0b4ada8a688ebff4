"""The guards of the HTTP server, which every request here meets on loopback."""

import json
import socket

import psutil
import pytest
from harness import eventually, post, write

CODE = """
import os, time

def echo(x=None):
    return x

def hold():
    open("begun", "w").close()
    try:
        while not os.path.exists("go"):
            time.sleep(0.01)
    except KeyboardInterrupt:
        open("interrupted", "w").close()
    return "held"
"""
META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
    "io.modelcontextprotocol/clientInfo": {"name": "plain", "version": "1"},
}


class Server:
    def __init__(self, functray):
        self.token = functray.token("func:*")
        self.process = functray.serve("--functions", write(functray.folder / "lab/f.py", CODE))
        self.url = self.process.url + "/mcp"
        self.port = int(self.process.url.rsplit(":", 1)[1])

    def post(self, body, **headers):
        headers = {
            "X-Dff-Access-Token": self.token,
            **{k.replace("_", "-"): v for k, v in headers.items()},
        }
        return post(
            self.url, body, {name: value for name, value in headers.items() if value is not None}
        )

    def call(self, name, arguments=None, session=None, **headers):
        params = {"name": name, "arguments": arguments or {}}
        if session:
            headers |= {"Mcp_Session_Id": session, "MCP_Protocol_Version": "2025-06-18"}
        else:
            params["_meta"] = META
            headers |= {
                "MCP_Protocol_Version": "2026-07-28",
                "Mcp_Method": "tools/call",
                "Mcp_Name": name,
            }
        return self.post(
            {"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": params}, **headers
        )

    def open_session(self):
        client = {"name": "old", "version": "1"}
        params = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        response = self.post({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params})
        session = response.headers["Mcp-Session-Id"]
        self.post({"jsonrpc": "2.0", "method": "notifications/initialized"}, Mcp_Session_Id=session)
        return session


@pytest.fixture
def server(functray):
    return Server(functray)


def refusal(response):
    return response.status, response.read().decode()


def test_it_listens_on_loopback_alone_and_a_busy_port_is_an_error(functray, server, tmp_path):
    (listening,) = psutil.Process(server.process.pid).net_connections("inet")
    assert listening.laddr == ("127.0.0.1", server.port)
    assert f"Port {server.port} is in use" in functray.fail(
        "serve", "--port", server.port, "--home", tmp_path / "other"
    )
    assert f"already running at {server.process.url}" in functray.fail("serve", "--port", 0)


def test_every_bad_token_gets_401_and_its_reason(functray, server):
    def check(token, reason):
        status, said = refusal(server.call("echo", X_Dff_Access_Token=token))
        assert status == 401 and reason in said, said

    first, id = server.token, server.token.split(":")[0]
    assert (
        server.call("echo", X_Dff_Access_Token=None, Authorization=f"bearer {first}").status == 200
    )
    check(None, "missing")
    for wrong in ["", id, f"{id}:", first + "0", first[:-1], "é"]:
        check(wrong, "wrong")
    second = functray.run("token", "rotate", id).stdout.strip()
    check(first, "rotated")
    assert server.call("echo", X_Dff_Access_Token=second).status == 200
    functray.run("token", "edit", id, "--expires", "0s")
    check(second, "expired")
    functray.run("token", "revoke", id)
    check(second, "revoked")
    assert second.split(":")[1] not in server.process.log.read_text()


def test_foreign_hosts_and_web_pages_are_refused(server):
    assert server.call("echo", Host=f"localhost:{server.port}").status == 200
    for host in ["rebound.example", f"localhost.example:{server.port}", ""]:
        assert server.call("echo", Host=host).status == 403
    for origin in ["https://page.example", "null", "http://localhost:3000"]:
        assert server.call("echo", Origin=origin).status == 403


def test_one_token_cannot_use_anothers_session(functray, server):
    session, other = server.open_session(), functray.token("func:*")
    assert server.call("echo", session=session, X_Dff_Access_Token=other).status == 404
    assert '"result":5' in server.call("echo", {"x": 5}, session).read().decode()


def test_bad_and_stalled_requests_are_refused_and_disturb_nobody(server):
    start = f"POST /mcp HTTP/1.1\r\nHost: localhost\r\nX-Dff-Access-Token: {server.token}\r\n"
    stalled = [socket.create_connection(("127.0.0.1", server.port), timeout=60) for _ in range(40)]
    for number, connection in enumerate(stalled):
        connection.sendall(
            (start + ("Content-Length: 100\r\n\r\n{" if number % 2 else "")).encode()
        )

    assert refusal(server.post(b" " * (17 << 20))) == (
        413,
        "The request is over the limit of 16 MB.",
    )
    assert refusal(server.post(b"[" * 100_000)) == (
        400,
        "The JSON is nested past the limit of 64 levels.",
    )
    for malformed in [b"", b"{", b"\xff\xfe", b'{"jsonrpc": 1}']:
        assert server.post(malformed).status == 400
    assert '"result":1' in server.call("echo", {"x": 1}).read().decode()

    assert stalled[1].recv(100).startswith(b"HTTP/1.1 408")
    assert stalled[0].recv(100) == b""


@pytest.mark.parametrize("generation", ["2025", "2026"])
def test_a_long_call_sends_headers_and_keep_alives_first(server, tmp_path, generation):
    response = server.call("hold", session=generation == "2025" and server.open_session())
    assert (response.status, response.headers["Content-Type"]) == (200, "text/event-stream")
    assert response.readline().startswith(b":")
    write(tmp_path / "lab/go", "")
    (data,) = [line for line in response.read().splitlines() if line.startswith(b"data:")]
    assert json.loads(data[5:])["result"]["structuredContent"] == {"result": "held"}


@pytest.mark.parametrize("generation", ["2025", "2026"])
def test_a_client_that_goes_away_interrupts_its_call(server, tmp_path, generation):
    response = server.call("hold", session=generation == "2025" and server.open_session())
    eventually((tmp_path / "lab/begun").exists)
    response.close()
    response.connection.close()
    eventually((tmp_path / "lab/interrupted").exists)


def test_a_revocation_closes_the_tokens_open_streams(functray, server):
    stream = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    stream.sendall(
        f"GET /mcp HTTP/1.1\r\nHost: localhost\r\nAccept: text/event-stream\r\n"
        f"Connection: close\r\nX-Dff-Access-Token: {server.token}\r\n"
        f"Mcp-Session-Id: {server.open_session()}\r\n\r\n".encode()
    )
    assert stream.recv(1000).startswith(b"HTTP/1.1 200")
    functray.run("token", "revoke", server.token.split(":")[0])
    eventually(lambda: stream.recv(1000) == b"")


def test_abandoned_sessions_make_room_for_new_ones(server, tmp_path):
    busy, used, abandoned = (server.open_session() for _ in range(3))
    response = server.call("hold", session=busy)
    for number in range(220):
        server.open_session()
        if number == 150:
            server.post({"jsonrpc": "2.0", "id": 1, "method": "ping"}, Mcp_Session_Id=used).read()
    write(tmp_path / "lab/go", "")
    assert b"held" in response.read()
    statuses = [server.call("echo", session=session).status for session in (busy, used, abandoned)]
    assert statuses == [200, 200, 404]


@pytest.mark.parametrize("generation", ["2025", "2026"])
def test_long_arguments_arrive_whole(functray, server, generation):
    functray.run("settings", "--result-limit", 100_000)
    value = {"numbers": [n / 7 for n in range(500)], "text": 'é"\n' * 500, "big": 2**63 + 1}
    session = generation == "2025" and server.open_session()
    answer = server.call("echo", {"x": value}, session).read().decode().removeprefix("data: ")
    assert json.loads(answer.splitlines()[0])["result"]["structuredContent"]["result"] == value
