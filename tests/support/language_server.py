"""A stand-in on loopback for OpenAI's and Anthropic's APIs, which plays a script of answers."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple


class Answer(NamedTuple):
    body: Any = None
    status: int = 200
    headers: tuple = ()
    stall: bool = False


class Received(NamedTuple):
    path: str
    headers: Any
    body: dict


def said(provider, text, stop=None, **message):
    """A reply that took 11 tokens and gave 7."""
    if provider == "anthropic":
        content = [{"type": "thinking", "thinking": "Hm.", "signature": "s"}, {"type": "text", "text": text}]
        usage = {"input_tokens": 5, "cache_read_input_tokens": 4, "cache_creation_input_tokens": 2, "output_tokens": 7}
        body = {"type": "message", "role": "assistant", "content": content, "stop_reason": stop or "end_turn"}
    else:
        usage = {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18}
        message = {"role": "assistant", "content": text, **message}
        body = {"object": "chat.completion", "choices": [{"message": message, "finish_reason": stop or "stop"}]}
    return Answer({"id": "reply", "model": "small", "usage": usage, **body})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.received.append(Received(self.path, self.headers, body))
        answer = self.server.script.pop(0)
        if answer.stall:
            self.server.over.wait()
            return
        data = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        self.send_response(answer.status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(data),
            **dict(answer.headers),
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def running():
    """Append answers to its `script`, and read what it `received`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.script, server.received, server.over = [], [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.over.set()
            server.shutdown()
            thread.join()
