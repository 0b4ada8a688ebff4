"""A model that calls the tools it is told to, in the streaming format of each agent."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ScriptedModel(ThreadingHTTPServer):
    """Makes each (tool, arguments) call in turn. `results` is what the agent sent back.

    The arguments may be a function of the results so far. `spell` puts a call in the agent's terms.
    """

    def __init__(self, calls, spell):
        super().__init__(("127.0.0.1", 0), Handler)
        self.calls = calls
        self.spell = spell
        self.results = []
        self.called = set()
        self.offered = set()
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def next_call(self, tools, results):
        """A request with no tools is the agent's own business, such as naming the chat."""
        if not tools:
            return None
        self.offered.update(tools)
        # OpenCode 2 starts the chat before its servers are up, so such a call is made again.
        self.results = [text for text in results if not text.startswith("Unknown tool 'functray.")]
        time.sleep(0.05 * (len(results) - len(self.results)))
        done = len(self.results)
        if done == len(self.calls):
            return None
        tool, given = self.calls[done]
        name, arguments = self.spell(tool, given(self.results) if callable(given) else given)
        self.called.add(name)
        return name, arguments


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        formats = {
            "/v1/messages": anthropic,
            "/v1/chat/completions": openai_chat,
            "/v1/responses": openai_responses,
        }
        stream = formats.get(self.path.partition("?")[0])
        if stream is None:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write("".join(stream(self.server, request)).encode())

    def log_message(self, *_):
        pass


def text_of(content):
    return content if isinstance(content, str) else "".join(b.get("text", "") for b in content)


def event(kind, **fields):
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"


def anthropic(model, request):
    blocks = [
        b for m in request["messages"] if isinstance(m["content"], list) for b in m["content"]
    ]
    results = [text_of(block["content"]) for block in blocks if block["type"] == "tool_result"]
    call = model.next_call([tool["name"] for tool in request.get("tools", [])], results)
    if call:
        block = {"type": "tool_use", "id": f"toolu_{len(results)}", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{len(results)}", "type": "message", "role": "assistant", "content": []}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    for kind, fields in [
        ("message_start", {"message": {**message, "model": request["model"], "usage": usage}}),
        ("content_block_start", {"index": 0, "content_block": block}),
        ("content_block_delta", {"index": 0, "delta": delta}),
        ("content_block_stop", {"index": 0}),
        ("message_delta", {"delta": stop, "usage": usage}),
        ("message_stop", {}),
    ]:
        yield event(kind, **fields)


def openai_chat(model, request):
    results = [text_of(m["content"]) for m in request["messages"] if m["role"] == "tool"]
    call = model.next_call([tool["function"]["name"] for tool in request.get("tools", [])], results)
    if call:
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        use = {"index": 0, "id": f"call_{len(results)}", "type": "function", "function": function}
        delta, finish = {"role": "assistant", "tool_calls": [use]}, "tool_calls"
    else:
        delta, finish = {"role": "assistant", "content": "Done."}, "stop"
    for choice in [{"delta": delta}, {"delta": {}, "finish_reason": finish}]:
        yield f"data: {json.dumps({'id': 'chat', 'choices': [{'index': 0, **choice}]})}\n\n"
    yield "data: [DONE]\n\n"


def openai_responses(model, request):
    outputs = [item for item in request["input"] if item.get("type") == "function_call_output"]
    results = [text_of(item["output"]) for item in outputs]
    groups = [group for group in request.get("tools", []) if group["type"] == "namespace"]
    tools = [f"{group['name']}.{tool['name']}" for group in groups for tool in group["tools"]]
    call = model.next_call(tools, results)
    if call:
        namespace, name = call[0].split(".")
        item = {"type": "function_call", "call_id": f"call_{len(results)}"}
        item |= {"namespace": namespace, "name": name, "arguments": json.dumps(call[1])}
    else:
        content = [{"type": "output_text", "text": "Done."}]
        item = {"type": "message", "role": "assistant", "content": content}
    yield event("response.output_item.done", item=item)
    yield event("response.completed", response={"id": f"response_{len(results)}"})
