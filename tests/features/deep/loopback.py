"""A stand-in for the Messages API on the loopback interface, which the real SDK talks to."""

import json
import re
import secrets
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict

    @property
    def blocks(self):
        return self.body["messages"][0]["content"]

    @property
    def codes(self):
        return re.findall(r"^Check (\S+)$", self.blocks[-1]["text"], re.MULTILINE)

    @property
    def files(self):
        """Each file's content as it was sent, by name."""
        pattern = r'<(file-\w+) name=(".*?")(?: cut="true")?>\n(.*)\n</\1>'
        found = (re.fullmatch(pattern, block["text"], re.DOTALL) for block in self.blocks[:-1])
        return {json.loads(match[2]): match[3] for match in found}


class Response(NamedTuple):
    body: object
    status: int = 200
    headers: tuple = ()
    content_type: str = "application/json"


def verdict(code, **fields):
    passing = {"status": "pass", "explanation": "It holds.", "file": "", "quote": "", "remedy": "", "confidence": 0.9}
    return {"check_id": code, **passing, **fields}


def message(text, stop_reason="end_turn", **usage):
    content = [{"type": "thinking", "thinking": "", "signature": ""}, {"type": "text", "text": text}]
    usage = {"input_tokens": 100, "output_tokens": 20, **usage}
    return Response({"type": "message", "content": content, "stop_reason": stop_reason, "usage": usage})


def reply(verdicts, stop_reason="end_turn", **usage):
    return message(json.dumps({"verdicts": verdicts}), stop_reason, **usage)


def error(status, retry_after=None):
    headers = (("Retry-After", retry_after),) if retry_after else ()
    return Response({"type": "error", "error": {"type": "api_error", "message": "not today"}}, status, headers)


class Api(ThreadingHTTPServer):
    """Passes every check unless `fail` or `respond` says otherwise."""

    request_queue_size = 32

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.models = {}  # what the API says of each
        self.access_token = secrets.token_hex(8)
        self.connections = 0
        self.stopping = threading.Event()
        self.respond = self.judge
        self._failures = {}
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def fail(self, code, quote="", also=False, **fields):
        """With `also`, in one more place."""
        earlier = self._failures[code] if also else []
        self._failures[code] = [*earlier, {"status": "fail", "explanation": "It is weak.", "quote": quote, **fields}]

    def judge(self, request, **details):
        verdicts = [verdict(code, **fields) for code in request.codes for fields in self._failures.get(code, [{}])]
        return reply(verdicts, **details)

    def taken(self):
        """The requests since this was last called."""
        requests, self.requests = self.requests, []
        return requests

    @property
    def everything_sent(self):
        return json.dumps([request.body for request in self.requests], ensure_ascii=False)

    def verify_request(self, request, client_address):
        self.connections += 1
        return True

    def stop(self):
        self.stopping.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        model = self.server.models.get(self.path.removeprefix("/v1/models/"))
        self._send(Response(model) if model else error(404))

    def do_POST(self):
        content = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/token":  # Google's sign-in
            self._send(Response({"access_token": self.server.access_token, "expires_in": 3600}))
            return
        request = Request(self.path, self.headers, json.loads(content))
        self.server.requests.append(request)
        self._send(self.server.respond(request))

    def _send(self, response):
        body = (response.body if isinstance(response.body, str) else json.dumps(response.body)).encode()
        with suppress(ConnectionError):  # the client may have given up
            self.send_response(response.status)
            for header in (*response.headers, ("Content-Type", response.content_type), ("Content-Length", len(body))):
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass
