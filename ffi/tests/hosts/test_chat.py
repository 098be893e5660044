"""The libcurl example, against a server that misbehaves."""

import json
import re
import signal
import time
import unittest
from email.utils import formatdate

from server import Reply, serve
from support import DONE, QUIRKS, STEERING, STEERING_SHOWN, call, event, finish, run, start

HELLO = event(content="Hel") + event(content="lo") + event("stop") + DONE
HALF = event(content="Half\n") + call(0, "rm", '{"path":"/')
STOPPED = "finish kind: stop\n"


def error(status, message, **headers):
    body = json.dumps({"error": {"message": message}}).encode()
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return Reply(body, status=status, headers=named)


class Chat(unittest.TestCase):
    def chat(self, *script, options=()):
        with serve(*script) as server:
            result = run("chat", *options, server.url, "m", "hi")
        self.assertEqual(len(server.requests), len(script), result)
        self.requests = server.requests
        return result

    def assert_retried(self, first, code, options=()):
        status, text, errors = self.chat(first, Reply(HELLO), options=options)
        self.assertEqual(status, 0, errors)
        self.assertTrue(text.endswith("Hello\n"), text)
        whole = rf"failed {code}: .+\n(?:see .+\n)?retrying in (\d+) ms\n{STOPPED}"
        found = re.fullmatch(whole, errors)
        self.assertTrue(found, errors)
        waited_ms = (self.requests[1].time - self.requests[0].time) * 1000
        self.assertGreaterEqual(waited_ms, int(found[1]))
        return int(found[1])

    def test_each_dialect_is_asked_in_its_own_way(self):
        prompt = 'say "é"\\\n%s'
        gemini_path = "/models/m%2F1:streamGenerateContent?alt=sse"
        for dialect, quirk, path, header, value in [
            ("openai-chat", "keep-alive", "/chat/completions", "Authorization", "Bearer k"),
            ("openai-responses", "item-id-rotates", "/responses", "Authorization", "Bearer k"),
            ("anthropic", "thinking-signature", "/messages", "x-api-key", "k"),
            ("gemini", "sse-crlf", gemini_path, "x-goog-api-key", "k"),
        ]:
            stream = QUIRKS / dialect / f"{quirk}.sse"
            wanted = json.loads(stream.with_suffix(".expected.json").read_text())
            with self.subTest(dialect), serve(Reply(stream.read_bytes())) as server:
                words = ["-f", dialect, server.url + "/", "m/1", prompt]
                status, text, errors = run("chat", *words, API_KEY="k")
                self.assertEqual((status, text.rstrip("\n")), (0, wanted["text"]), errors)
                [request] = server.requests
                self.assertEqual((request.path, request.headers[header]), ("/v1" + path, value))
                self.assertIn(json.dumps(prompt), json.dumps(request.json))

    def test_only_whole_calls_are_offered(self):
        usage = b'data: {"usage":{"prompt_tokens":9,"completion_tokens":4}}\n\n'
        body = call(0, "ls", "{\n}") + call(1, "rm", "{") + event("tool_calls") + usage + DONE
        status, text, errors = self.chat(Reply(body))
        self.assertEqual((status, text), (0, ""))
        self.assertRegex(errors, r"\Acall ls: \{\\u\{a\}\}\nrejected rm: .+\n")
        self.assertTrue(errors.endswith("tool-calls\ntokens: 9 in, 4 out\n"), errors)
        self.assertNotIn("Authorization", self.requests[0].headers)

    def test_nothing_from_the_server_steers_the_terminal(self):
        failure = b"data: %s\n\n" % json.dumps({"error": {"message": STEERING}}).encode()
        reply = Reply(event(content=STEERING) + failure, headers={"Request-Id": "r\x1b"})
        status, text, errors = self.chat(reply)
        self.assertEqual((status, text), (1, STEERING_SHOWN + "\n"))
        one_line = STEERING_SHOWN.replace("\n", "\\u{a}")
        self.assertEqual(errors, f"failed UNKNOWN: {one_line}\nsee request: r\\u{{1b}}\n")

    def test_a_request_id_that_is_not_text_is_left_out(self):
        failure = b'data: {"error":{"message":"no"}}\n\n'
        reply = Reply(failure, headers={"Request-Id": "r\xff"})
        self.assertEqual(self.chat(reply), (1, "", "failed UNKNOWN: no\n"))

    def test_a_rate_limit_is_retried_when_the_server_says(self):
        delay = self.assert_retried(error(429, "slow down", Retry_After="1"), "RATE_LIMIT")
        self.assertEqual(delay, 1000)

    def test_an_error_status_needs_no_whole_body(self):
        self.assert_retried(Reply(status=503), "SERVER")
        self.assert_retried(Reply(b'{"err', "drop", status=429), "RATE_LIMIT")

    def test_a_dropped_connection_is_retried_and_offers_no_call(self):
        self.assertIn(self.assert_retried(Reply(HALF, "drop"), "TRANSPORT"), range(450, 551))

    def test_a_cut_stream_is_retried_and_offers_no_call(self):
        self.assert_retried(Reply(HALF), "STREAM_CLOSED")

    def test_a_stall_is_retried(self):
        self.assert_retried(Reply(HALF, "stall"), "TIMEOUT", options=["-t", "3"])

    def test_nothing_after_the_marker_matters(self):
        for then in ["stall", "drop"]:
            self.assertEqual(self.chat(Reply(HELLO, then)), (0, "Hello\n", STOPPED))

    def test_it_gives_up_as_the_policy_says(self):
        tomorrow = formatdate(time.time() + 86400, usegmt=True)
        for code, script in [
            ("AUTH", [error(401, "bad key")]),
            ("QUOTA", [error(429, "insufficient quota")]),
            ("RATE_LIMIT", [error(429, "slow down", Retry_After=tomorrow)]),
            ("SERVER", [error(500, "oops", Retry_After="0.01")] * 6),
        ]:
            status, _, errors = self.chat(*script)
            self.assertEqual(status, 1, errors)
            self.assertRegex(errors, rf"failed {code}: .+\n\Z")

    def test_text_shows_live_and_survives_a_cancel(self):
        with serve(Reply(HALF, "stall")) as server, start("chat", server.url, "m", "hi") as chat:
            self.assertEqual(chat.stdout.readline(), b"Half\n")
            chat.send_signal(signal.SIGINT)
            self.assertEqual(finish(chat), (1, "", "interrupted\n"))

    def test_a_wait_can_be_cancelled(self):
        script = error(429, "slow down", Retry_After="60")
        with serve(script) as server, start("chat", server.url, "m", "hi") as chat:
            chat.stderr.readline()
            self.assertEqual(chat.stderr.readline(), b"retrying in 60000 ms\n")
            chat.send_signal(signal.SIGINT)
            self.assertEqual(finish(chat), (1, "", "interrupted\n"))
            self.assertEqual(len(server.requests), 1)

    def test_bad_arguments_are_named_and_send_nothing(self):
        with serve() as server:
            for words, key, wanted_status, wanted in [
                ([server.url], "k", 2, "usage"),
                (["-f", "x", server.url, "m", "hi"], "k", 2, "DIALECT is"),
                ([server.url, "m", "hi"], "k\r", 2, "line break"),
                ([server.url + " x", "m", "hi"], "k", 1, "INVALID_REQUEST"),
            ]:
                status, _, errors = run("chat", *words, API_KEY=key)
                self.assertEqual(status, wanted_status, errors)
                self.assertIn(wanted, errors)
            self.assertEqual(server.requests, [])
