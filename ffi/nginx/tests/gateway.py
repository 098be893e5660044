"""The gateway that the tests share, its clients, and the replies that they pass through it."""

import itertools
import json
import unittest
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, ClassVar

import httpx2
from nginx import PATIENCE, ROOT, Nginx, reserve_port, wait_for
from upstream import Script, Upstream

STREAMS = ROOT / "cli/streams"
MODES = {
    "meter": "meter",
    "relay": "relay",
    "to-chat": "translate openai-chat",
    "to-anthropic": "translate anthropic",
}
GATES = ("relay", "to-chat", "to-anthropic")
SETTINGS = {
    "plain": "",
    "impatient": "proxy_read_timeout 1s;",
    "small": "chunkfold_max_bytes 64k;",
    "eager": "chunkfold_keep_alive 100ms;",
    "chat": "chunkfold_from openai-chat;",
    "cohere": "chunkfold_from cohere;",
    "request-tools": "chunkfold_tools request;",
    "file-tools": f'chunkfold_tools "{ROOT}/examples/tools.json";',
    "markup": "chunkfold_markup think glm; chunkfold_tools request;",
    "gzip": "gzip on; gzip_types *; gzip_min_length 0;",
    "cached": "proxy_cache replies; proxy_cache_valid 1h; proxy_cache_methods POST;",
}
FIELDS = [
    "outcome",
    "code",
    "model",
    "id",
    "input_tokens",
    "output_tokens",
    "cache_read_tokens",
    "cache_write_tokens",
    "reasoning_tokens",
    "runnable_calls",
    "rejected_calls",
    "message",
]

UPSTREAM = Upstream()
PORTS = {"1.1": reserve_port(), "2": reserve_port()}
CLIENTS: dict[str, httpx2.Client] = {}


def configuration() -> str:
    locations = (
        f"""location /{mode}/{setting}/{buffering}/ {{
            proxy_pass http://127.0.0.1:{UPSTREAM.server_port}/;
            proxy_buffering {buffering}; chunkfold {MODES[mode]}; {SETTINGS[setting]}
        }}"""
        for mode, setting, buffering in itertools.product(MODES, SETTINGS, ("on", "off"))
        if (mode, setting) != ("relay", "markup")
    )
    return f"""
        log_format llm '$http_x_script {" ".join(f"$chunkfold_{field}" for field in FIELDS)}';
        access_log llm.log llm;
        proxy_cache_path cache keys_zone=replies:64k;
        proxy_cache_key $http_x_script;
        proxy_http_version 1.1;
        client_max_body_size 8m;
        server {{
            listen 127.0.0.1:{PORTS["1.1"]} sndbuf=64k;
            listen 127.0.0.1:{PORTS["2"]} sndbuf=64k http2;
            add_header X-Model $chunkfold_model always;
            add_header X-Message $chunkfold_message always;
            {"".join(locations)}
        }}"""


@dataclass(frozen=True)
class Route:
    mode: str
    setting: str = "plain"
    buffering: str = "off"
    version: str = "1.1"

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{PORTS[self.version]}/{self.mode}/{self.setting}/{self.buffering}"

    def open(
        self, script: Script, path: str = "", method: str = "POST", **options: Any
    ) -> AbstractContextManager[httpx2.Response]:
        headers = {"X-Script": script.name, **options.pop("headers", {})}
        url = f"{self.url}/{path}"
        return CLIENTS[self.version].stream(method, url, headers=headers, **options)

    def fetch(self, script: Script, path: str = "", **options: Any) -> httpx2.Response:
        with self.open(script, path, **options) as response:
            response.read()
            return response


def routes(*modes: str, setting: str = "plain") -> list[Route]:
    ways = itertools.product(modes, ("on", "off"), PORTS)
    return [Route(mode, setting, buffering, version) for mode, buffering, version in ways]


class GatewayTest(unittest.TestCase):
    nginx: ClassVar[Nginx]

    @classmethod
    def setUpClass(cls) -> None:
        cls.nginx = cls.enterClassContext(Nginx(configuration()))
        for version in PORTS:
            client = httpx2.Client(
                timeout=PATIENCE, trust_env=False, http1=version != "2", http2=version == "2"
            )
            CLIENTS[version] = cls.enterClassContext(client)

    def logged(self, script: Script) -> dict[str, str]:
        def look() -> str:
            return self.nginx.read("llm.log").partition(f"{script.name} ")[2]

        line = wait_for(look, "a line in the log").split("\n")[0]
        return dict(zip(FIELDS, line.split(" ", len(FIELDS) - 1), strict=True))

    def assert_logged(self, script: Script, **wanted: object) -> None:
        logged = self.logged(script)
        self.assertEqual({key: logged[key] for key in wanted}, {k: str(wanted[k]) for k in wanted})


def read_until(pieces: Iterator[bytes], wanted: bytes) -> bytes:
    got = b""
    while wanted not in got:
        got += next(pieces)
    return got


def sample(name: str) -> bytes:
    (path,) = (it for it in STREAMS.glob(f"{name}.*") if it.suffix != ".json")
    return path.read_bytes()


def pieces(body: bytes, size: int) -> list[bytes]:
    return [body[at : at + size] for at in range(0, len(body), size)]


def chat(delta: dict[str, Any], finish: str | None = None, **more: Any) -> bytes:
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    event = {"id": "c1", "object": "chat.completion.chunk", "model": "m", "choices": [choice]}
    return b"data: %b\n\n" % json.dumps(event | more).encode()


def call(arguments: str, name: str | None = None, index: int = 0) -> bytes:
    start = {"id": f"call_{index}", "type": "function"} if name else {}
    function = {"arguments": arguments} | ({"name": name} if name else {})
    return chat({"tool_calls": [{"index": index, **start, "function": function}]})


def end(finish: str = "stop") -> bytes:
    usage = {"prompt_tokens": 12, "completion_tokens": 9, "total_tokens": 21}
    return chat({}, finish, usage=usage) + b"data: [DONE]\n\n"


HELLO = chat({"role": "assistant", "content": "Hello"})
WHOLE_CHAT = json.dumps(
    {
        "id": "c1",
        "object": "chat.completion",
        "model": "m",
        "choices": [
            {
                "index": 0,
                "finish_reason": "tool_calls",
                "message": {
                    "role": "assistant",
                    "content": "Hello",
                    "tool_calls": [
                        {
                            "id": "call_0",
                            "type": "function",
                            "function": {"name": "ls", "arguments": '{"path":"/"}'},
                        }
                    ],
                },
            }
        ],
        "usage": {"prompt_tokens": 12, "completion_tokens": 9, "total_tokens": 21},
    },
    indent=2,
).encode()
