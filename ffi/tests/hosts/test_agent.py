"""The C++ agent."""

import json
import unittest

from server import Reply, serve
from support import DIALECTS, DONE, QUIRKS, call, event, run

ANSWER = Reply(event("stop", content="Two.") + DONE)
CALLS = call(0, "list_files", "{}") + call(1, "rm", "{}")
QUESTION = 'What is "here"?\n\\é'


class Agent(unittest.TestCase):
    def test_a_cut_reply_is_retried_and_each_call_is_answered(self):
        with serve(Reply(CALLS), Reply(CALLS + event("tool_calls") + DONE), ANSWER) as server:
            result = run("agent", "openai-chat", server.url, "m", QUESTION, API_KEY="key")
        self.assertEqual(result, (0, "Two.\n", ""))
        self.assertEqual(server.requests[0].headers["Authorization"], "Bearer key")
        asked, _, listed, refused = server.requests[2].json["messages"]
        self.assertEqual(asked["content"], QUESTION)
        self.assertIn("agent", listed["content"].split("\n"))
        self.assertEqual(refused["content"], 'Error: unknown tool "rm"')

    def test_each_dialect_gets_its_turn_back(self):
        answers = ["tool_call_id", "tool_result", "function_call_output", "functionResponse"]
        for dialect, answer in zip(DIALECTS, answers, strict=True):
            files = [QUIRKS / dialect / f"plain-{kind}.sse" for kind in ["calls", "text"]]
            with self.subTest(dialect), serve(*(Reply(it.read_bytes()) for it in files)) as server:
                status, _, errors = run("agent", dialect, server.url, "m", "?")
                self.assertEqual((status, errors), (0, ""))
                self.assertIn(f'"{answer}"', json.dumps(server.requests[1].json))

    def test_an_error_with_no_body_is_told_by_its_status(self):
        with serve(Reply(status=401)) as server:
            status, _, errors = run("agent", "anthropic", server.url, "m", "?")
        self.assertEqual(status, 1)
        self.assertRegex(errors, r"\Aagent: AUTH: ")
