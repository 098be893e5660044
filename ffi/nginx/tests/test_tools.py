"""Calls against the tools that a request or a file declares."""

import json

from gateway import GATES, HELLO, MODES, GatewayTest, Route, call, end, routes
from nginx import ROOT
from upstream import Script

TOOLS = json.loads((ROOT / "examples/tools.json").read_text())
GOOD = call('{"path":"/","depth":1}', "list_files")
BAD = {
    "INVALID_ARGS": call('{"path":"/","depth":0}', "list_files", 1),
    "UNKNOWN_TOOL": call("{}", "rm", 1),
}


def reply(*calls: bytes) -> Script:
    return Script([HELLO, *calls, end("tool_calls")])


class Tools(GatewayTest):
    def test_only_calls_that_fit_the_tools_go_out(self) -> None:
        for setting in "request-tools", "file-tools":
            request = {"tools": TOOLS if setting == "request-tools" else []}
            for route in routes(*GATES, setting=setting):
                script = reply(GOOD)
                self.assertIn("call_0", route.fetch(script, json=request).text)
                self.assert_logged(script, outcome="tool-calls", runnable_calls=1, rejected_calls=0)
                for code, bad in BAD.items():
                    script = reply(GOOD, bad)
                    self.assertNotIn("call_0", route.fetch(script, json=request).text)
                    self.assert_logged(script, code=code, runnable_calls=1, rejected_calls=1)

    def test_a_call_in_the_text_is_translated_with_the_types_of_its_tool(self) -> None:
        body = (ROOT / "examples/streams/markup-reply.sse").read_bytes()
        tool = {"name": "open_valve", "parameters": {"properties": {"zone": {"type": "string"}}}}
        script = Script([body])
        text = Route("to-anthropic", "markup").fetch(script, json=[tool]).text
        self.assertIn('"thinking":"The valve is shut."', text)
        self.assertIn(r"{\"zone\":\"4\"}", text)
        self.assert_logged(script, outcome="tool-calls", runnable_calls=1)
        self.assertEqual(Route("meter", "markup").fetch(Script([body]), json=[tool]).content, body)

    def test_a_meter_counts_calls_only_against_tools_and_passes_them(self) -> None:
        for setting, count in ("request-tools", 1), ("file-tools", 1), ("plain", "-"):
            script = reply(GOOD, BAD["UNKNOWN_TOOL"])
            self.assertIn("call_1", Route("meter", setting).fetch(script, json=TOOLS).text)
            self.assert_logged(
                script, outcome="tool-calls", runnable_calls=count, rejected_calls=count
            )

    def test_a_large_request_is_read_and_reaches_the_upstream_intact(self) -> None:
        many = [{"name": f"tool_{number}", "parameters": {}} for number in range(2000)]
        body = json.dumps({"messages": ["x" * 2_000_000], "tools": many + TOOLS}).encode()
        for route in routes("relay", setting="request-tools"):
            script = reply(GOOD)
            content = iter([body[:999], body[999:]]) if route.buffering == "on" else body
            self.assertIn("call_0", route.fetch(script, content=content).text)
            self.assertTrue(script.request_body == body)

    def test_a_request_with_no_tools_allows_no_call(self) -> None:
        for content in b"", b'{"model":"m"}':
            script = reply(GOOD)
            Route("relay", "request-tools").fetch(script, content=content)
            self.assert_logged(script, code="UNKNOWN_TOOL")

    def test_unreadable_tools_pass_only_a_meter(self) -> None:
        bad_schema = b'{"tools":[{"name":"a\\nb","parameters":{"required":1}}]}'
        for route in routes(*MODES, setting="request-tools"):
            for content in b'{"tools":[', b"\x1f\x8b\x08\xff", bad_schema:
                script = reply(GOOD)
                response = route.fetch(script, content=content)
                if route.mode == "meter":
                    self.assertIn("call_0", response.text)
                    self.assert_logged(script, output_tokens=9, runnable_calls="-")
                else:
                    self.assertEqual((response.status_code, script.request_headers), (400, None))
                    self.assertIn("tools cannot be read", response.json()["error"]["message"])
                    self.assert_logged(script, outcome="failed", code="INVALID_REQUEST")
        self.assertRegex(self.nginx.read("error.log"), "tools cannot be read: .*POST /meter/")
