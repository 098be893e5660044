"""What reaches the client and the log, for replies that the upstream sends in full."""

import gzip
import json
import threading
from urllib.parse import unquote

from gateway import (
    GATES,
    HELLO,
    MODES,
    STREAMS,
    WHOLE_CHAT,
    GatewayTest,
    Route,
    call,
    chat,
    end,
    pieces,
    read_until,
    routes,
    sample,
)
from upstream import Script, whole

OUTCOMES = {"stop": "completed", "max-tokens": "truncated", "error": "failed"}
# Only the arguments show these faults, and a meter keeps none.
METERED_OTHERWISE: dict[str, dict[str, str | None]] = {
    "final-steps-differ": {"finish": "tool-calls", "code": None}
}
COUNTS = {
    "input_tokens": "inputTokens",
    "output_tokens": "outputTokens",
    "cache_read_tokens": "cacheReadTokens",
    "cache_write_tokens": "cacheWriteTokens",
    "reasoning_tokens": "reasoningTokens",
}


class Replies(GatewayTest):
    def test_a_meter_passes_every_quirk_and_logs_its_label(self) -> None:
        labels = sorted(STREAMS.glob("*/*.expected.json"))
        self.assertGreater(len(labels), 70)
        for number, path in enumerate(labels):
            with self.subTest(path):
                name = path.name.split(".")[0]
                label = json.loads(path.read_text()) | METERED_OTHERWISE.get(name, {})
                body = sample(f"{path.parent.name}/{name}")
                script = Script(pieces(body, 300))
                self.assertEqual(routes("meter")[number % 4].fetch(script).content, body)
                logged = self.logged(script)
                self.assertEqual(logged["outcome"], OUTCOMES.get(label["finish"], label["finish"]))
                self.assertEqual(logged["code"], label.get("code", logged["code"]) or "-")
                for field, key in COUNTS.items() if label.get("usage") else ():
                    self.assertEqual(
                        int(logged[field].replace("-", "0")), label["usage"].get(key, 0)
                    )

    def test_a_meter_logs_the_usage_that_follows_damage(self) -> None:
        for start in HELLO + b'data: {"choices":[{"del\n\n', b"\x00\xff{]\n\n" + HELLO:
            script = Script([start, end()])
            self.assertEqual(Route("meter").fetch(script).content, start + end())
            self.assert_logged(
                script, outcome="failed", code="MALFORMED_RESPONSE", output_tokens=9, model="m"
            )

    def test_a_meter_delays_no_byte(self) -> None:
        for route in routes("meter"):
            go = [threading.Event(), threading.Event()]
            script = Script([b"data: {", go[0], HELLO[7:], call("{", "ls")[:-9], go[1]])
            with route.open(script) as response:
                got = response.iter_raw()
                for wanted, then in zip([b"data: {", b"tool_calls"], go, strict=True):
                    read_until(got, wanted)
                    then.set()
                list(got)

    def test_a_good_stream_is_relayed_identically_in_each_dialect(self) -> None:
        for dialect in "openai-chat", "anthropic", "openai-responses", "gemini":
            for route, size in zip(routes("relay"), (7, 100, 1000, 10_000), strict=True):
                with self.subTest((dialect, route)):
                    body = sample(f"{dialect}/plain-calls")
                    script = Script(pieces(body, size))
                    self.assertEqual(route.fetch(script).content, body)
                    self.assert_logged(
                        script, outcome="tool-calls", code="-", runnable_calls=2, rejected_calls=0
                    )

    def test_each_mode_logs_the_same_reply_alike(self) -> None:
        for mode in MODES:
            script = Script([sample("anthropic/plain-text")], framing="close")
            Route(mode).fetch(script)
            self.assert_logged(
                script, outcome="completed", id="msg_1", model="m", input_tokens=12, output_tokens=9
            )
            self.assert_logged(script, cache_read_tokens="-", reasoning_tokens="-")

    def test_text_is_live_and_calls_wait(self) -> None:
        for route in routes(*GATES):
            go = threading.Event()
            script = Script([HELLO + call("{}", "ls"), go, end("tool_calls")])
            with route.open(script) as response:
                got = response.iter_raw()
                self.assertNotIn(b"call_0", read_until(got, b"Hello"))
                go.set()
                self.assertIn(b"call_0", b"".join(got))

    def test_large_text_and_calls_arrive_whole(self) -> None:
        parts = [call('{"a":"', "ls"), *[call("x" * 500)] * 1000, call('"}')]
        body = b"".join([chat({"content": "y" * 200_000}), *parts, end("tool_calls")])
        for route in routes("meter", "relay"):
            self.assertTrue(route.fetch(Script(pieces(body, 50_000))).content == body)
        for route in routes("to-anthropic"):
            got = route.fetch(Script([body])).content
            self.assertTrue(b"x" * 500_000 in got and got.count(b"y" * 100) >= 1990)

    def test_a_whole_reply_passes(self) -> None:
        for route in routes("meter", "relay"):
            script = whole(WHOLE_CHAT)
            response = route.fetch(script)
            self.assertEqual((response.status_code, response.content), (200, WHOLE_CHAT))
            self.assert_logged(script, outcome="tool-calls", output_tokens=9)

    def test_a_bad_whole_reply_gets_an_error_status(self) -> None:
        broken_call = WHOLE_CHAT.replace(b'\\"/\\"}', b"")
        for route in routes(*GATES):
            for body in broken_call, WHOLE_CHAT[:-40], b"<html>Sign in</html>", b"":
                with self.subTest((route, body[-20:])):
                    response = route.fetch(whole(body))
                    self.assertEqual(response.status_code, 502)
                    self.assertEqual(response.headers["content-type"], "application/json")
                    self.assertIn("message", response.json()["error"])

    def test_events_under_another_content_type_stay_events(self) -> None:
        response = Route("to-anthropic").fetch(Script([HELLO, end()], content_type="text/plain"))
        self.assertEqual(response.headers["content-type"], "text/event-stream")
        self.assertIn("event: message_stop", response.text)

    def test_an_error_status_keeps_its_status_headers_and_message(self) -> None:
        body = b'{"error":{"message":"Slow down","type":"requests","code":"rate_limit_exceeded"}}'
        for route in routes(*MODES):
            script = whole(body, 429)
            script.headers["Retry-After"] = "7"
            response = route.fetch(script)
            self.assertEqual((response.status_code, response.headers["retry-after"]), (429, "7"))
            self.assertEqual(response.json()["error"]["message"], "Slow down")
            self.assert_logged(script, outcome="failed", code="RATE_LIMIT", message="Slow down")

    def test_the_path_names_the_dialect_of_a_body_that_shows_none(self) -> None:
        for path, start in {
            "v1/messages": "event: error\n",
            "v1/responses": "event: response.created\n",
            "v1/chat/completions": 'data: {"error"',
        }.items():
            self.assertRegex(Route("relay").fetch(Script([]), path).text, f"^{start}")

    def test_a_named_dialect_is_not_detected(self) -> None:
        script = Script([sample("anthropic/plain-calls")])
        self.assertNotIn("toolu_a", Route("relay", "chat").fetch(script).text)
        self.assert_logged(script, outcome="failed", code="MALFORMED_RESPONSE")

    def test_a_reply_with_no_body_passes(self) -> None:
        for method, status in ("HEAD", 200), ("POST", 204), ("OPTIONS", 200):
            response = Route("relay").fetch(whole(b"", status), method=method)
            self.assertEqual((response.status_code, response.content), (status, b""))

    def test_the_upstream_is_asked_for_a_plain_body_and_the_client_may_get_gzip(self) -> None:
        for route in routes("meter", "relay", setting="gzip"):
            body = HELLO * 2000 + end()
            script = Script(pieces(body, 20_000))
            response = route.fetch(script, headers={"Accept-Encoding": "gzip, br"})
            self.assertEqual((script.request_headers or {})["accept-encoding"], "identity")
            self.assertEqual(response.headers["content-encoding"], "gzip")
            self.assertTrue(response.content == body)

    def test_a_compressed_reply_passes_only_a_meter(self) -> None:
        body = sample("openai-chat/plain-calls")
        for route in routes(*MODES):
            script = Script([gzip.compress(body)], headers={"Content-Encoding": "gzip"})
            response = route.fetch(script)
            if route.mode == "meter":
                self.assertEqual(response.content, body)
            else:
                self.assertEqual(response.status_code, 502)
                self.assertIn("compressed", response.json()["error"]["message"])
            self.assert_logged(script, outcome="failed", code="COMPRESSED_RESPONSE")
        self.assertIn("the upstream's reply is compressed", self.nginx.read("error.log"))

    def test_an_upgrade_does_not_bypass_the_gate(self) -> None:
        for route in routes("relay"):
            script = Script([], status=101, framing="close", ending="hang")
            headers = {"Upgrade": "websocket"} if route.version == "1.1" else {}
            self.assertEqual(route.fetch(script, headers=headers).status_code, 502)
            self.assert_logged(script, code="UPGRADED_CONNECTION")

    def test_a_cached_reply_is_judged_again(self) -> None:
        for mode in "meter", "relay":
            good, bad = HELLO * 500 + end(), HELLO + call("{", "ls") + end("tool_calls")
            for body in good, bad:
                script, route = Script([body + b"\n" * 9000]), Route(mode, "cached", "on")
                first = route.fetch(script).content
                self.assertEqual(route.fetch(script).content, first)
                self.assertEqual(b"call_0" in first, body == bad and mode == "meter")
                if body == good:
                    self.assertEqual(script.sent, len(body) + 9000)

    def test_a_model_and_a_message_stay_text(self) -> None:
        text = 'a 1 2\r\nSet-Cookie: "b"\\\x1b[0m é%'
        for mode in "meter", "relay":
            script = whole(WHOLE_CHAT.replace(b'"m"', json.dumps(text).encode()))
            named = Route(mode).fetch(script)
            self.assert_logged(script, output_tokens=9)
            self.assertRegex(self.logged(script)["model"], r"^[!#-~]+$")
            self.assertEqual(unquote(self.logged(script)["model"]), text)

            script = whole(json.dumps({"error": {"message": text}}).encode(), 400)
            failed = Route(mode).fetch(script)
            self.assertEqual(unquote(self.logged(script)["message"]), text)
        self.assertEqual(unquote(named.headers["x-model"]), text)
        self.assertEqual(unquote(failed.headers["x-message"]), text)
        self.assertNotRegex(self.nginx.read("error.log"), "\x1b|\nSet-Cookie")
