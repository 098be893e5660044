"""An HTTP server on loopback that answers each request with the next reply of a script."""

import contextlib
import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PIECE_LEN = 7


@dataclass
class Reply:
    """After its body, a reply does `then`: "end", "drop" the connection, or "stall"."""

    body: bytes = b""
    then: str = "end"
    status: int = 200
    headers: dict = field(default_factory=dict)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        self.json = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.time = time.monotonic()
        self.server.requests.append(self)
        with contextlib.suppress(ConnectionError):
            self.send(self.server.script.pop(0))

    def send(self, reply):
        self.send_response(reply.status)
        framing = {"Transfer-Encoding": "chunked", "Connection": "close"}
        for name, value in (framing | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        for at in range(0, len(reply.body), PIECE_LEN):
            piece = reply.body[at : at + PIECE_LEN]
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        if reply.then == "end":
            self.wfile.write(b"0\r\n\r\n")
        elif reply.then == "stall":
            self.rfile.read()

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serve(*script):
    """Yields the server, which has its `url` and the `requests` that it got."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.script, server.requests = list(script), []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
