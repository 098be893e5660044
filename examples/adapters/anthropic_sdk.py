"""The stream helper of the `anthropic` package."""

import json
from functools import cache

from anthropic import Anthropic

from glue import Case, Reply, call, send_reply, serve, text

FINISHES = {
    "end_turn": "stop",
    "stop_sequence": "stop",
    "tool_use": "tool-calls",
    "max_tokens": "max-tokens",
    "model_context_window_exceeded": "max-tokens",
    "pause_turn": "paused",
}


@cache
def client(url: str) -> Anthropic:
    return Anthropic(base_url=url, api_key="unused", max_retries=0)


def messages(case: Case) -> Reply:
    with client(case["url"]).messages.stream(
        model="any",
        max_tokens=1024,
        messages=[{"role": "user", "content": "Hello"}],
        tools=[{"name": name, "input_schema": {"type": "object"}} for name in case["tools"]],
    ) as stream:
        message = stream.get_final_message()
    if message.stop_reason is None or message.stop_reason not in FINISHES:
        raise ValueError(f"the stop reason is {message.stop_reason}")

    blocks = []
    for block in message.content:
        if block.type == "text":
            blocks.append(text(block.text))
        elif block.type == "tool_use":
            blocks.append(call(block.id, block.name, json.dumps(block.input)))
        else:
            blocks.append({"type": f"anthropic-{block.type}"})
    usage = {
        "inputTokens": message.usage.input_tokens,
        "outputTokens": message.usage.output_tokens,
        "cacheReadTokens": message.usage.cache_read_input_tokens,
        "cacheWriteTokens": message.usage.cache_creation_input_tokens,
    }
    return Reply(blocks, usage, FINISHES[message.stop_reason])


if __name__ == "__main__":
    serve(lambda case: send_reply(messages(case)))
