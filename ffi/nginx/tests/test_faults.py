"""Upstreams that are cut or silent, and clients that are slow or leave."""

import itertools
import re
import socket
import threading
import time
import unittest
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import httpx2
from gateway import (
    GATES,
    HELLO,
    MODES,
    PORTS,
    WHOLE_CHAT,
    GatewayTest,
    Route,
    call,
    chat,
    end,
    read_until,
    routes,
)
from nginx import ASAN, PATIENCE, wait_for
from upstream import Script

KEEP_ALIVES = {"relay": b"\n\n:", "to-chat": b"\n\n:", "to-anthropic": b"event: ping"}
PROSE = chat({"content": "x" * 1000}) * 64


def prose_until(stop: threading.Event) -> Iterator[bytes]:
    """Numbered events, of lengths that fall differently on every buffer."""
    for start in itertools.count(step=64):
        yield b"".join(
            chat({"content": f"<{n}>" + "x" * (n % 1999)}) for n in range(start, start + 64)
        )
        if stop.is_set():
            break
    yield end()


class Faults(GatewayTest):
    def assert_ends_in_error(self, response: httpx2.Response) -> None:
        last = response.text.strip().split("\n\n")[-1]
        self.assertRegex(last, r'^(event: error\n)?data: \{("type":"error",)?"error":')
        self.assertNotRegex(response.text, r"call_0|\[DONE\]|message_stop")

    def test_a_cut_ends_in_the_error_event_and_a_sound_end_of_body(self) -> None:
        steps = [HELLO, call("{}", "ls"), b'data: {"cho']
        for route in routes(*GATES):
            for script, code in (
                (Script(steps, ending="cut"), "TRANSPORT"),
                (Script(steps, framing=9999), "TRANSPORT"),
                (Script(steps, framing="close"), "STREAM_CLOSED"),
                (Script([], ending="cut"), "TRANSPORT"),
            ):
                with self.subTest((route, script.framing, code)):
                    response = route.fetch(script)
                    self.assert_ends_in_error(response)
                    self.assertEqual("Hello" in response.text, bool(script.steps))
                    self.assert_logged(script, outcome="failed", code=code)

    def test_broken_chunking_ends_in_the_error_event(self) -> None:
        for route in routes("relay"):
            go = threading.Event()
            script = Script([HELLO, go], ending="garble")
            with route.open(script) as response:
                got = response.iter_raw()
                read_until(got, b"Hello")
                go.set()
                read_until(got, b'"error"')
            self.assert_logged(script, outcome="failed", code="TRANSPORT")

    def test_a_cut_after_the_marker_is_no_fault(self) -> None:
        for route in routes("relay"):
            script = Script([HELLO, end()], ending="cut")
            self.assertEqual(route.fetch(script).content, HELLO + end())
            self.assert_logged(script, outcome="completed")

    def test_a_meter_passes_a_cut_on_as_one(self) -> None:
        for route in routes("meter"):
            script = Script([HELLO, end()[:-14]], ending="cut")
            self.assertRaises(httpx2.RemoteProtocolError, route.fetch, script)
            self.assert_logged(script, outcome="failed", code="TRANSPORT", output_tokens=9)

    def test_a_cut_whole_reply_or_no_answer_is_an_error_status(self) -> None:
        for route in routes(*GATES):
            for script in (
                Script([WHOLE_CHAT[:99]], content_type="application/json", framing=999),
                Script([], sends_header=False, ending="cut"),
            ):
                response = route.fetch(script)
                self.assertEqual((response.status_code, "error" in response.json()), (502, True))
                self.assert_logged(script, outcome="failed", code="TRANSPORT")

    def test_a_timeout_ends_in_the_error(self) -> None:
        def check(route: Route, is_early: bool) -> None:
            steps = [] if is_early else [HELLO, call("{}", "ls")]
            script = Script(steps, sends_header=not is_early, ending="hang")
            with httpx2.Client(
                http1=route.version != "2", http2=True, timeout=PATIENCE, trust_env=False
            ) as client:
                response = client.post(f"{route.url}/", headers={"X-Script": script.name})
            # On a busy machine, even the header can be too late.
            if is_early or response.status_code != 200:
                self.assertEqual((response.status_code, "error" in response.json()), (504, True))
            else:
                self.assert_ends_in_error(response)
            self.assert_logged(script, outcome="failed", code="TIMEOUT")

        ways = itertools.product(
            routes("relay", "to-anthropic", setting="impatient"), (False, True)
        )
        with ThreadPoolExecutor(16) as pool:
            list(pool.map(lambda way: check(*way), ways))

    def test_a_failed_reply_hangs_up_on_the_upstream(self) -> None:
        for route in routes(*GATES):
            script = Script([HELLO, b"data: {]\n\n"], ending="hang")
            self.assert_ends_in_error(route.fetch(script))
            self.assertTrue(script.was_hung_up_on.wait(PATIENCE))
            self.assert_logged(script, code="MALFORMED_RESPONSE")

    def test_an_endless_call_ends_at_the_limit(self) -> None:
        for route in routes(*GATES, setting="small"):
            more = itertools.repeat(call("x" * 4000))
            script = Script(itertools.chain([HELLO, call('{"a":"', "ls")], more))
            self.assert_ends_in_error(route.fetch(script))
            self.assertTrue(script.was_hung_up_on.wait(PATIENCE))
            self.assert_logged(script, code="LIMIT_EXCEEDED")

    def test_keep_alives_go_out_while_a_call_is_held(self) -> None:
        for route in routes(*GATES, setting="eager"):
            go = threading.Event()
            script = Script([HELLO + call("{}", "ls"), go, end("tool_calls")])
            with route.open(script) as response:
                got, seen = response.iter_raw(), b""
                while seen.count(KEEP_ALIVES[route.mode]) < 2:
                    seen += next(got)
                self.assertNotIn(b"call_0", seen)
                go.set()
                self.assertIn(b"call_0", b"".join(got))

    def test_a_relay_adds_none_to_silent_text(self) -> None:
        go = threading.Event()
        with Route("relay", "eager").open(Script([HELLO, go, end()])) as response:
            got = response.iter_raw()
            read_until(got, HELLO)
            time.sleep(0.5)
            go.set()
            self.assertEqual(b"".join(got), end())

    def test_a_slow_client_slows_the_upstream_and_gets_all(self) -> None:
        for route in [*routes("relay"), Route("to-chat", buffering="on"), Route("meter")]:
            with self.subTest(route):
                stop = threading.Event()
                script = Script(prose_until(stop))
                before = self.nginx.memory()
                with route.open(script) as response:
                    self.wait_for_a_stall(script)
                    self.assertTrue(ASAN or self.nginx.memory() - before < 1 << 20)
                    stop.set()
                    got = response.read()
                found = [(int(n), len(xs)) for n, xs in re.findall(rb"<(\d+)>(x*)", got)]
                self.assertTrue(found == [(n, n % 1999) for n in range(len(found))])
                self.assertEqual((len(found) % 64, bool(found)), (0, True))
                self.assertTrue(got.endswith(b"data: [DONE]\n\n"))

    def wait_for_a_stall(self, script: Script) -> None:
        sent = -1
        while sent != script.sent or sent == 0:
            sent = script.sent
            self.assertLess(sent, 64 << 20, "the upstream is not slowed")
            time.sleep(0.2)

    def test_a_slow_client_gets_the_error_after_a_cut(self) -> None:
        for buffering in "on", "off":
            script = Script([PROSE] * 4, ending="cut")
            with socket.socket() as client:
                client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
                client.settimeout(PATIENCE)
                client.connect(("127.0.0.1", PORTS["1.1"]))
                path = f"/relay/plain/{buffering}/"
                client.sendall(f"GET {path} HTTP/1.0\r\nX-Script: {script.name}\r\n\r\n".encode())
                self.wait_for_a_stall(script)
                got = client.makefile("rb").read()
            self.assertRegex(got.split(PROSE * 4)[1], rb'^data: \{"error"')

    def test_a_meter_reads_what_nginx_spooled_before_a_cut(self) -> None:
        script = Script([*[PROSE] * 40, end()[:-14]], ending="cut")
        with Route("meter", buffering="on").open(script) as response:
            self.wait_for_a_stall(script)
            self.assertRaises(httpx2.RemoteProtocolError, response.read)
        self.assert_logged(script, code="TRANSPORT", output_tokens=9)

    def test_a_client_that_leaves_is_logged_and_ends_the_upstream(self) -> None:
        usage = chat({}, usage={"prompt_tokens": 12, "completion_tokens": 1})
        for route in routes(*MODES):
            script = Script([usage + HELLO + call("{", "ls")], ending="hang")
            with httpx2.Client(http1=route.version != "2", http2=True, trust_env=False) as client:
                headers = {"X-Script": script.name}
                with client.stream(
                    "POST", f"{route.url}/", headers=headers, timeout=PATIENCE
                ) as it:
                    read_until(it.iter_raw(), b"Hello")
            self.assertTrue(script.was_hung_up_on.wait(PATIENCE))
            self.assert_logged(script, outcome="interrupted", code="ABORTED", input_tokens=12)

    @unittest.skipIf(ASAN, "ASan holds freed memory back")
    def test_held_memory_is_freed_when_the_client_leaves(self) -> None:
        before = self.nginx.memory()
        for mode in GATES:
            script = Script([HELLO, call('{"a":"', "ls"), call("x" * 4000) * 750], ending="hang")
            with Route(mode).open(script):
                wait_for(lambda: self.nginx.memory() - before > 2 << 20, "the call to be held")
            wait_for(lambda: self.nginx.memory() - before < 1 << 20, "the memory to be freed")


class Reload(GatewayTest):
    def test_a_reload_spoils_no_open_stream(self) -> None:
        go = threading.Event()
        body = [HELLO + call("{}", "ls"), end("tool_calls")]
        with Route("relay").open(Script([body[0], go, body[1]])) as response:
            self.nginx.reload()
            go.set()
            self.assertEqual(response.read(), b"".join(body))
