"""What a configuration may say, and what it passes down."""

import tempfile
import unittest
from pathlib import Path

import httpx2
from gateway import HELLO, STREAMS, UPSTREAM, call, end
from nginx import PATIENCE, ROOT, Nginx, reserve_port
from upstream import Script


def complaint(directive: str) -> str:
    return Nginx(f"access_log off; {directive};").complaint()


class Directives(unittest.TestCase):
    def test_a_mistake_is_named(self) -> None:
        for directive, wanted in {
            "chunkfold on": "must be off, meter, relay or translate DIALECT",
            "chunkfold translate": "must be off, meter, relay or translate DIALECT",
            "chunkfold relay gemini": "must be off, meter, relay or translate DIALECT",
            "chunkfold translate chunks": "names no dialect",
            "chunkfold translate ollama": "names no dialect to translate into",
            "chunkfold translate bedrock-anthropic": "names no dialect to translate into",
            "chunkfold off; chunkfold meter": "is duplicate",
            "chunkfold_from openai": "names no dialect",
            "chunkfold_markup think xml": '"xml" names no format of markup',
            "chunkfold_markup glm; server { chunkfold relay; } chunkfold off": "use translate",
            "chunkfold_max_bytes 0": "must be from 1k to 1024m",
            "chunkfold_tools absent.json": "No such file",
            "chunkfold_tools /dev/null": "the file is empty",
            "chunkfold_tools nginx.conf": "JSON",
        }.items():
            self.assertIn(wanted, complaint(directive))

    def test_each_dialect_can_be_named(self) -> None:
        for label in STREAMS.glob("*/plain-text.expected.json"):
            self.assertEqual(complaint(f"chunkfold_from {label.parent.name}"), "")

    def test_a_relay_can_switch_off_the_markup_that_it_inherits(self) -> None:
        server = f"listen 127.0.0.1:{reserve_port()}; chunkfold relay; chunkfold_markup none;"
        self.assertEqual(complaint(f"server {{ {server} }} chunkfold_markup glm"), "")

    def test_a_file_of_tools_may_be_saved_on_windows(self) -> None:
        tools = (ROOT / "examples/tools.json").read_bytes().replace(b"\n", b"\r\n")
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "tools.json").write_bytes(b"\xef\xbb\xbf" + tools)
            self.assertEqual(complaint(f"chunkfold_tools {folder}/tools.json"), "")

    def test_a_location_inherits_and_overrides(self) -> None:
        port, proxy = reserve_port(), f"proxy_pass http://127.0.0.1:{UPSTREAM.server_port};"
        http = f"""
            access_log off;
            chunkfold translate anthropic;
            chunkfold_tools "{ROOT}/examples/tools.json";
            server {{
                listen 127.0.0.1:{port};
                location /inherits {{ {proxy} }}
                location /none {{ {proxy} chunkfold_tools none; }}
                location /off {{ {proxy} chunkfold off; }}
                location /redirects {{ chunkfold_tools request; try_files /absent @named; }}
                location @named {{ {proxy} chunkfold relay; chunkfold_tools request; }}
            }}"""
        steps = [HELLO, call("{}", "ls"), end("tool_calls")]
        with Nginx(http), httpx2.Client(timeout=PATIENCE, trust_env=False) as client:
            for path, ending in {
                "inherits": r'unknown tool \"ls\""}}',
                "none": '{"type":"message_stop"}',
                "off": "[DONE]",
                "redirects": "[DONE]",
            }.items():
                headers = {"X-Script": Script(steps, framing="close").name}
                got = client.post(f"http://127.0.0.1:{port}/{path}", headers=headers, json=["ls"])
                self.assertEqual(got.text.strip()[-len(ending) :], ending)
