"""The C++ example."""

import unittest

from support import DONE, STEERING, STEERING_SHOWN, call, event, finish, run, start


class Watch(unittest.TestCase):
    def test_text_shows_live_and_only_whole_calls_are_run(self):
        with start("watch", "openai-chat") as watch:
            watch.stdin.write(event(content="Looking\n"))
            self.assertEqual(watch.stdout.readline(), b"Looking\n")
            rest = call(0, "ls", "{}") + call(1, "rm", "{") + event("tool_calls") + DONE
            status, text, errors = finish(watch, rest)
        self.assertEqual((status, errors), (0, ""))
        self.assertRegex(text, r"\A\nrun ls with \{\}\nanswer c1 with .+\n\Z")

    def test_a_cut_stream_is_to_be_retried(self):
        status, text, errors = run("watch", "openai-chat", given=call(0, "ls", "{}"))
        self.assertEqual((status, errors), (1, ""))
        self.assertRegex(text, r"\A\nfailed STREAM_CLOSED: .+\nretry in \d{3} ms\n\Z")

    def test_nothing_steers_the_terminal(self):
        result = run("watch", "openai-chat", given=event("stop", content=STEERING))
        self.assertEqual(result, (0, STEERING_SHOWN + "\ncompleted\n", ""))
