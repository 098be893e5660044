"""An adapter as one first writes it. It has faults: docs/fuzzing-adapters.md finds them."""

import json
import os

from openai import OpenAI

KINDS = {"tool_calls": "tool-calls", "length": "max-tokens"}


def send(chunk_type: str, **fields: object) -> None:
    print(json.dumps({"type": chunk_type, **fields}))


client = OpenAI(base_url=os.environ["CHUNKFOLD_URL"], api_key="unused", max_retries=0)
stream = client.chat.completions.create(
    model="any", messages=[{"role": "user", "content": "Hello"}], stream=True
)
blocks: dict[int | None, dict[str, str]] = {}  # by the call's index; None is the text
reason = "stop"


def block_index(key: int | None, **empty: str) -> int:
    if key not in blocks:
        send("block-start", index=len(blocks), blockType=empty["type"])
        blocks[key] = empty
    return list(blocks).index(key)


for event in stream:
    if usage := event.usage:
        counts = {"inputTokens": usage.prompt_tokens, "outputTokens": usage.completion_tokens}
        send("usage", usage=counts)
    for choice in event.choices:
        reason = choice.finish_reason or reason
        if text := choice.delta.content:
            send("text-delta", index=block_index(None, type="text", text=""), text=text)
            blocks[None]["text"] += text
        for part in choice.delta.tool_calls or []:
            index = block_index(part.index, type="tool-call", id="", name="", arguments="")
            call = blocks[part.index]
            if part.id is not None:
                call["id"] = part.id
            if part.function:
                call["name"] += part.function.name or ""
                call["arguments"] += (more := part.function.arguments or "")
                send("tool-call-delta", index=index, id=call["id"], argumentsDelta=more)

for index, block in enumerate(blocks.values()):
    send("block-end", index=index, block=block)
send("finish", reason={"kind": KINDS.get(reason, "stop")})
