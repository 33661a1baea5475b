"""A stand-in model on loopback. It asks its host to run one shell command, and keeps what the host sends back."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CALL_ID = "call_guard_trial"


def anthropic_events(command):
    if command:
        block = {"type": "tool_use", "id": CALL_ID, "name": "Bash", "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps({"command": command})}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "done"}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "m", "type": "message", "role": "assistant", "model": "mock", "content": [], "usage": usage}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if command else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def responses_events(command):
    if command:
        arguments = json.dumps({"cmd": command})
        item = {"type": "function_call", "call_id": CALL_ID, "name": "exec_command", "arguments": arguments}
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "done"}]}
    return [
        {"type": "response.created", "response": {"id": "r"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "r"}},
    ]


def chat_events(command):
    if command:
        function = {"name": "bash", "arguments": json.dumps({"command": command, "description": "trial"})}
        delta = {"tool_calls": [{"index": 0, "id": CALL_ID, "type": "function", "function": function}]}
    else:
        delta = {"content": "done"}
    choice = {"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": "tool_calls" if command else "stop"}
    return [{"id": "c", "object": "chat.completion.chunk", "model": "mock", "choices": [choice]}]


def gemini_events(command):
    call = {"id": CALL_ID, "name": "run_shell_command", "args": {"command": command}}
    part = {"functionCall": call} if command else {"text": "done"}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


PROTOCOLS = {
    "/messages": anthropic_events,
    "/responses": responses_events,
    "/chat/completions": chat_events,
    ":streamGenerateContent": gemini_events,
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        path = self.path.partition("?")[0]
        events = next((events for ending, events in PROTOCOLS.items() if path.endswith(ending)), None)
        if events is None:
            self.send_error(404)
            return
        has_answer = CALL_ID in body
        if has_answer:
            self.server.heard.append(body)
        asks = not has_answer and json.loads(body).get("tools")
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events(self.server.command if asks else ""):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


class MockModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.command = ""
        self.heard = []
        threading.Thread(target=self.serve_forever, daemon=True).start()
