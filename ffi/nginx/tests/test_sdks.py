"""The official SDKs as clients."""

import json
from typing import Any

import anthropic
import openai
from gateway import CLIENTS, HELLO, WHOLE_CHAT, GatewayTest, Route, call, end, routes, sample
from upstream import Script, whole

MESSAGES: Any = [{"role": "user", "content": "Hi"}]
CALLS = [("get_weather", {"city": "Zürich"}), ("get_time", {"zone": "Asia/Tokyo"})]
DIALECTS = "openai-chat", "anthropic", "openai-responses", "gemini"

Calls = list[tuple[str, object]]


def options(route: Route, script: Script) -> dict[str, Any]:
    return {
        "api_key": "none",
        "base_url": route.url,
        "default_headers": {"X-Script": script.name},
        "http_client": CLIENTS[route.version],
        "max_retries": 0,
    }


def ask_openai(route: Route, script: Script, streams: bool = True) -> Calls:
    completions = openai.OpenAI(**options(route, script)).chat.completions
    reply: Any
    if streams:
        with completions.stream(model="m", messages=MESSAGES) as stream:
            reply = stream.get_final_completion()
    else:
        reply = completions.create(model="m", messages=MESSAGES)
    functions = [call.function for call in reply.choices[0].message.tool_calls]
    return [(function.name, json.loads(function.arguments)) for function in functions]


def ask_anthropic(route: Route, script: Script, streams: bool = True) -> Calls:
    messages = anthropic.Anthropic(**options(route, script)).messages
    reply: Any
    if streams:
        with messages.stream(model="m", max_tokens=9, messages=MESSAGES) as stream:
            reply = stream.get_final_message()
    else:
        reply = messages.create(model="m", max_tokens=9, messages=MESSAGES)
    return [(block.name, block.input) for block in reply.content if block.type == "tool_use"]


class Sdks(GatewayTest):
    def test_each_reads_its_own_dialect(self) -> None:
        for route in routes("meter", "relay"):
            self.assertEqual(ask_openai(route, Script([sample("openai-chat/plain-calls")])), CALLS)
            self.assertEqual(ask_anthropic(route, Script([sample("anthropic/plain-calls")])), CALLS)

    def test_each_reads_every_dialect_translated(self) -> None:
        for ask, mode in (ask_openai, "to-chat"), (ask_anthropic, "to-anthropic"):
            for route in routes(mode):
                for dialect in DIALECTS:
                    self.assertEqual(ask(route, Script([sample(f"{dialect}/plain-calls")])), CALLS)
                self.assertEqual(ask(route, whole(WHOLE_CHAT), False), [("ls", {"path": "/"})])

    def test_each_raises_the_error_of_a_cut(self) -> None:
        chat, messages = HELLO + call("{}", "ls"), sample("anthropic/plain-calls")[:-200]
        for ask, error, mode, body in (
            (ask_openai, openai.APIError, "relay", chat),
            (ask_openai, openai.APIError, "to-chat", messages),
            (ask_anthropic, anthropic.APIStatusError, "relay", messages),
            (ask_anthropic, anthropic.APIStatusError, "relay", b""),
            (ask_anthropic, anthropic.APIStatusError, "to-anthropic", chat),
        ):
            for route in routes(mode):
                with self.assertRaisesRegex(error, "connection was lost"):
                    ask(route, Script([body], ending="cut"))

    def test_each_raises_the_error_of_a_rejected_call(self) -> None:
        steps = [HELLO, call('{"path":', "ls"), end("tool_calls")]
        with self.assertRaisesRegex(openai.APIError, "rejected"):
            ask_openai(Route("relay"), Script(steps))
        with self.assertRaisesRegex(anthropic.APIStatusError, "rejected"):
            ask_anthropic(Route("to-anthropic"), Script(steps))

    def test_each_raises_the_error_of_a_status(self) -> None:
        body = b'{"error":{"message":"Bad key","type":"authentication_error"}}'
        for mode in "meter", "relay", "to-chat":
            with self.assertRaisesRegex(openai.AuthenticationError, "Bad key"):
                ask_openai(Route(mode), whole(body, 401))
        for mode in "meter", "relay", "to-anthropic":
            with self.assertRaisesRegex(anthropic.AuthenticationError, "Bad key"):
                ask_anthropic(Route(mode), whole(body, 401))
