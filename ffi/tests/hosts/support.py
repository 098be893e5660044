"""Runs the programs that .ci/hosts built in $PROGRAMS, each under $RUN_UNDER."""

import json
import os
import shlex
import subprocess
import threading
import unittest
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[3]
QUIRKS = ROOT / "cli/streams"
RECORDED = Path(os.environ["CHUNKFOLD_SHARED"], "data/recorded")
DIALECTS = ["openai-chat", "anthropic", "openai-responses", "gemini"]
FURTHER = ["bedrock-converse", "bedrock-anthropic", "gemini-interactions", "ollama", "cohere"]
HANG_SECONDS = 120
STEERING = "a\x1b[2J\r\x00\x7f\x9b\u202e\u2066\té😀\nb"
STEERING_SHOWN = "a\\u{1b}[2J\\u{d}\\u{0}\\u{7f}\\u{9b}\\u{202e}\\u{2066}\té😀\nb"
DONE = b"data: [DONE]\n\n"

needs_recorded = unittest.skipUnless(RECORDED.is_dir(), "needs the recorded streams")


def event(reason=None, **delta):
    choice = {"delta": delta, "finish_reason": reason}
    return b"data: %s\n\n" % json.dumps({"choices": [choice]}).encode()


def call(index, name, arguments):
    function = {"name": name, "arguments": arguments}
    return event(tool_calls=[{"index": index, "id": f"c{index}", "function": function}])


@contextmanager
def start(name, *arguments, **environment):
    program = Path(os.environ["PROGRAMS"], name)
    with subprocess.Popen(
        [*shlex.split(os.environ.get("RUN_UNDER", "")), program, *arguments],
        env=os.environ | {"no_proxy": "*", "API_KEY": ""} | environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
    ) as process:
        watchdog = threading.Timer(HANG_SECONDS, process.kill)
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            process.kill()


def finish(process, given=None):
    """Gives the exit status, the rest of the output, and the rest of the errors."""
    output, errors = process.communicate(given)
    return process.returncode, output.decode(), errors.decode()


def run(name, *arguments, given=None, **environment):
    with start(name, *arguments, **environment) as process:
        return finish(process, given)
