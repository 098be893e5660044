"""A mock provider on loopback, which plays the script that a request names."""

import select
import socket
import threading
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Literal

from nginx import PATIENCE

SCRIPTS: dict[str, "Script"] = {}


@dataclass
class Script:
    """Each step is bytes to send, or an event to wait for."""

    steps: Iterable[bytes | threading.Event]
    status: int = 200
    content_type: str = "text/event-stream"
    headers: dict[str, str] = field(default_factory=dict)
    framing: Literal["chunked", "close"] | int = "chunked"
    ending: Literal["end", "cut", "hang", "garble"] = "end"
    sends_header: bool = True

    def __post_init__(self) -> None:
        self.name = uuid.uuid4().hex
        self.request_headers: dict[str, str] | None = None
        self.request_body = b""
        self.sent = 0
        self.was_hung_up_on = threading.Event()
        SCRIPTS[self.name] = self


def whole(body: bytes, status: int = 200, content_type: str = "application/json") -> Script:
    return Script([body], status, content_type, framing=len(body))


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        script = SCRIPTS[self.headers["X-Script"]]
        script.request_headers = {key.lower(): value for key, value in self.headers.items()}
        script.request_body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.close_connection = True
        try:
            self.play(script)
        except ConnectionError:
            script.was_hung_up_on.set()

    do_GET = do_HEAD = do_OPTIONS = do_POST

    def play(self, script: Script) -> None:
        is_chunked = script.framing == "chunked"
        if script.sends_header:
            self.send_head(script)
        for step in script.steps:
            if isinstance(step, threading.Event):
                step.wait(PATIENCE)
            elif step:
                self.wfile.write(b"%x\r\n%b\r\n" % (len(step), step) if is_chunked else step)
                script.sent += len(step)
        if script.ending == "garble":
            self.wfile.write(b"no chunk\r\n")
        elif script.ending == "end" and is_chunked:
            self.wfile.write(b"0\r\n\r\n")
        elif script.ending == "hang" and select.select([self.connection], [], [], 2 * PATIENCE)[0]:
            script.was_hung_up_on.set()

    def send_head(self, script: Script) -> None:
        self.send_response(script.status)
        headers = {"Content-Type": script.content_type, "Connection": "close", **script.headers}
        if script.framing == "chunked":
            headers["Transfer-Encoding"] = "chunked"
        elif script.framing != "close":
            headers["Content-Length"] = str(script.framing)
        for key, value in headers.items():
            self.send_header(key, value)
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


class Upstream(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        # So that little can wait in the kernel.
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 64 << 10)
        threading.Thread(target=self.serve_forever, daemon=True).start()
