"""The dialects that are only read, and the framings that are not server-sent events."""

import json
import threading
import time
import zlib

from gateway import GatewayTest, Route, pieces, routes, sample
from upstream import Script, whole

EVENTS, LINES = "text/event-stream", "application/x-ndjson"
FRAMES = "application/vnd.amazon.eventstream"
TYPES = {
    "bedrock-converse": FRAMES,
    "bedrock-anthropic": FRAMES,
    "gemini-interactions": EVENTS,
    "ollama": LINES,
    "cohere": EVENTS,
}
KEEP_ALIVES = {FRAMES: b"\x04ping", EVENTS: b"\n:", LINES: b"   "}


def frames(body: bytes) -> list[bytes]:
    """Fails unless the body is sound frames from end to end."""
    found = []
    while body:
        length = int.from_bytes(body[:4])
        frame, body = body[:length], body[length:]
        assert len(frame) == length and zlib.crc32(frame[:-4]).to_bytes(4) == frame[-4:]
        found.append(frame)
    return found


def converse(event: str, payload: object) -> bytes:
    headers = b"\x0d:message-type\x07\x00\x05event\x0b:event-type\x07"
    headers += len(event).to_bytes(2) + event.encode()
    text = json.dumps(payload).encode()
    frame = (len(headers) + len(text) + 16).to_bytes(4) + len(headers).to_bytes(4)
    frame += zlib.crc32(frame).to_bytes(4) + headers + text
    return frame + zlib.crc32(frame).to_bytes(4)


def events(body: bytes, content_type: str) -> list[bytes]:
    """Without keep-alives. Fails where a client of the framing would."""
    if content_type == FRAMES:
        return [frame for frame in frames(body) if KEEP_ALIVES[FRAMES] not in frame]
    if content_type == LINES:
        return [json.dumps(json.loads(line)).encode() for line in body.splitlines()]
    return [line for line in body.splitlines() if line.startswith(b"data:")]


class Dialects(GatewayTest):
    def test_a_good_stream_passes_identically_under_its_type(self) -> None:
        for dialect, content_type in TYPES.items():
            body = sample(f"{dialect}/plain-calls")
            for route, size in zip(routes("relay"), (7, 100, 1000, 10_000), strict=True):
                with self.subTest((dialect, route)):
                    script = Script(pieces(body, size), content_type=content_type)
                    response = route.fetch(script)
                    self.assertEqual(response.headers["content-type"], content_type)
                    self.assertEqual(response.content, body)
                    self.assert_logged(script, outcome="tool-calls", code="-", rejected_calls=0)

    def test_each_is_translated_as_a_stream_or_whole(self) -> None:
        for dialect, content_type in TYPES.items():
            with self.subTest(dialect):
                script = Script([sample(f"{dialect}/plain-calls")], content_type=content_type)
                response = Route("to-chat").fetch(script)
                self.assertEqual(response.headers["content-type"], EVENTS)
                self.assertRegex(response.text, r'(?s)"finish_reason":"tool_calls".*\[DONE\]\n\n$')
                response = Route("to-chat").fetch(whole(sample(f"{dialect}/whole")))
                self.assertEqual(response.json()["object"], "chat.completion")

    def test_frames_under_another_type_stay_a_stream(self) -> None:
        body = sample("bedrock-converse/plain-text")
        script = Script([body], content_type="application/octet-stream")
        self.assertIn("event: message_stop", Route("to-anthropic").fetch(script).text)

    def test_large_frames_arrive_whole(self) -> None:
        start = {"toolUse": {"toolUseId": "call_0", "name": "ls"}}
        arguments = {"toolUse": {"input": json.dumps({"path": "x" * 300_000})}}
        body = b"".join(
            converse(event, payload)
            for event, payload in (
                ("messageStart", {"role": "assistant"}),
                ("contentBlockDelta", {"contentBlockIndex": 0, "delta": {"text": "y" * 200_000}}),
                ("contentBlockStart", {"contentBlockIndex": 1, "start": start}),
                ("contentBlockDelta", {"contentBlockIndex": 1, "delta": arguments}),
                ("contentBlockStop", {"contentBlockIndex": 1}),
                ("messageStop", {"stopReason": "tool_use"}),
                ("metadata", {"usage": {"inputTokens": 12, "outputTokens": 9}}),
            )
        )
        for route in routes("meter", "relay"):
            script = Script(pieces(body, 50_000), content_type=FRAMES)
            self.assertTrue(route.fetch(script).content == body)
            self.assert_logged(script, outcome="tool-calls", output_tokens=9)

    def test_a_cut_ends_in_an_error_of_the_same_framing(self) -> None:
        for dialect, content_type in TYPES.items():
            body = sample(f"{dialect}/plain-calls")
            for route in routes("relay"):
                with self.subTest((dialect, route)):
                    script = Script([body[:-400]], content_type=content_type, ending="cut")
                    response = route.fetch(script)
                    self.assertEqual(response.headers["content-type"], content_type)
                    *passed, error = events(response.content, content_type)
                    self.assertEqual(passed, events(body, content_type)[: len(passed)])
                    self.assertIn(b"connection was lost", error)
                    self.assert_logged(script, outcome="failed", runnable_calls=0)

    def test_keep_alives_suit_the_framing(self) -> None:
        for dialect, content_type in TYPES.items():
            with self.subTest(dialect):
                body, go = sample(f"{dialect}/plain-calls"), threading.Event()
                script = Script([body[:-30], go, body[-30:]], content_type=content_type)
                with Route("relay", "eager").open(script) as response:
                    got, seen = response.iter_raw(), b""
                    while KEEP_ALIVES[content_type] not in seen:
                        seen += next(got)
                    go.set()
                    seen += b"".join(got)
                self.assertEqual(events(seen, content_type), events(body, content_type))

    def test_silence_before_the_dialect_shows_spoils_no_framing(self) -> None:
        for dialect, content_type in TYPES.items():
            with self.subTest(dialect):
                body, go = sample(f"{dialect}/plain-text"), threading.Event()
                script = Script([body[:5], go, body[5:]], content_type=content_type)
                with Route("relay", "eager").open(script) as response:
                    time.sleep(0.3)
                    go.set()
                    seen = response.read()
                self.assertEqual(events(seen, content_type), events(body, content_type))

    def test_the_path_and_the_type_name_the_dialect_of_an_empty_stream(self) -> None:
        for path, content_type, wanted in (
            ("model/m/converse-stream", FRAMES, b"internalServerException"),
            ("model/m/invoke-with-response-stream", FRAMES, b"internalServerException"),
            ("other", FRAMES, b"internalServerException"),
            ("v1beta/interactions", EVENTS, b'"event_type":"error"'),
            ("v2/chat", EVENTS, b'"finish_reason":"ERROR"'),
            ("api/chat", LINES, b'{"error": "'),
            ("other", LINES, b'{"error": "'),
            ("api/chat", EVENTS, b'data: {"error":{'),
        ):
            with self.subTest((path, content_type)):
                response = Route("relay").fetch(Script([], content_type=content_type), path)
                (error,) = events(response.content, content_type)
                self.assertIn(wanted, error)

    def test_an_error_status_keeps_its_type_and_the_shape_that_the_path_expects(self) -> None:
        plain = {"message": "Slow down"}
        for path, content_type, error in (
            ("model/m/converse", "application/x-amz-json-1.1", plain),
            ("model/m/converse-stream", "application/json", plain),
            ("model/m/invoke", "application/json", plain),
            ("model/m/invoke-with-response-stream", "application/json", plain),
            ("v2/chat", "application/json", plain),
            ("api/chat", "application/json; charset=utf-8", {"error": "Slow down"}),
            ("api/chat", LINES, {"error": "Slow down"}),
        ):
            with self.subTest((path, content_type)):
                script = whole(json.dumps(error).encode(), 429, content_type)
                response = Route("relay").fetch(script, path)
                self.assertEqual((response.status_code, response.json()), (429, error))
                self.assertEqual(response.headers["content-type"], content_type)

    def test_a_bad_whole_reply_to_invoke_gets_the_error_of_bedrock(self) -> None:
        script = whole(sample("bedrock-anthropic/whole")[:-40])
        response = Route("relay").fetch(script, "model/m/invoke")
        self.assertEqual((response.status_code, list(response.json())), (502, ["message"]))

    def test_a_named_dialect_outranks_the_path(self) -> None:
        response = Route("relay", "cohere").fetch(Script([]), "v1/messages")
        self.assertIn("event: message-end", response.text)

    def test_calls_must_fit_the_tools_of_a_converse_request(self) -> None:
        body = sample("bedrock-converse/plain-calls")
        for names, code in (["open_valve", "read_gauge"], "-"), (["ls"], "UNKNOWN_TOOL"):
            tools = [{"toolSpec": {"name": name, "inputSchema": {"json": {}}}} for name in names]
            script, request = Script([body], content_type=FRAMES), {"toolConfig": {"tools": tools}}
            response = Route("relay", "request-tools").fetch(script, json=request)
            self.assertEqual(b"toolUseId" in response.content, code == "-")
            self.assert_logged(script, code=code)
