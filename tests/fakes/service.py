"""What the fake platforms share: a server on loopback, a clock, faults, and their own books."""

import json
import random
import threading
from collections import Counter, defaultdict
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

SECRET = "dummy-platform-secret"
# The last three come after the call has had its effect.
FAULTS = ("timeout", "5xx", "throttled", "html", "bad keys", "reply lost", "late 5xx", "truncated")


class Clock:
    def __init__(self):
        self.ahead = timedelta()

    def now(self):
        return datetime.now(UTC) + self.ahead

    def advance(self, **span):
        self.ahead += timedelta(**span)


class Refusal(Exception):
    def __init__(self, status, body):
        self.status, self.body = status, body


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    raw: bytes

    @property
    def body(self):
        return json.loads(self.raw or "{}")


class Service:
    """``faults`` has, by operation, what its next calls meet; ``chaos`` decides for the others.

    ``paid`` counts each (worker, kind, cents) that has really been paid.
    """

    def __init__(self, clock):
        self.clock, self.lock, self._over = clock, threading.RLock(), threading.Event()
        self.faults, self.calls, self.paid = defaultdict(list), Counter(), Counter()
        self.met, self.chaos, self.after_effect = Counter(), lambda *_: None, lambda _: None
        self.port, self._rng = 0, random.Random(0)
        self._start()
        self.url = f"http://127.0.0.1:{self.port}"

    def _start(self):
        fake = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                fake._handle(self)

            do_POST = do_PATCH = do_DELETE = do_GET

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        self._server.handle_error = lambda *_: self.met.update(["broken pipe"])
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()

    def stop(self):
        self._over.set()
        self._server.shutdown()
        self._server.server_close()

    @contextmanager
    def refusing_connections(self):
        self._server.shutdown()
        self._server.server_close()
        try:
            yield
        finally:
            self._start()

    def new_id(self, prefix=""):
        return f"{prefix}{self._rng.getrandbits(96):024x}"

    def _handle(self, http):
        address = urlsplit(http.path)
        raw = http.rfile.read(int(http.headers.get("Content-Length", 0)))
        request = Request(
            http.command, address.path, dict(parse_qsl(address.query)), http.headers, raw
        )
        with self.lock:
            name, fault = self.operation(request), None
            if not name.startswith("site"):  # What a participant's browser asks for.
                fault = self.faults[name].pop(0) if self.faults[name] else self.chaos(name, request)
                self.calls[name] += 1
                self.met[name, fault] += 1
            status, body = self._answer(name, request, fault)
        self.after_effect(name)
        if fault == "timeout":
            self._over.wait(1)
        if fault in ("timeout", "reply lost"):
            return
        is_page = isinstance(body, str) and body.startswith("<")
        data = b"" if body is None else (body if is_page else json.dumps(body)).encode()
        http.send_response(status)
        http.send_header("Content-Type", "text/html" if is_page else "application/json")
        http.send_header("Content-Length", str(len(data) + (fault == "truncated")))
        if not is_page:
            http.send_header("x-amzn-RequestId", "1")
        http.end_headers()
        http.wfile.write(data[: len(data) // 2] if fault == "truncated" else data)

    def _answer(self, name, request, fault):
        own = {"html": (200, "<html>Sign in to this network</html>"), "timeout": (0, None)}
        if instead := (own | self.refusals).get(fault):
            return instead
        try:
            answer = self.answer(name, request)
        except Refusal as refusal:
            answer = refusal.status, refusal.body
        return self.refusals["5xx"] if fault == "late 5xx" else answer
