"""What every Python adapter needs: the loop over cases, and a finished reply as chunks."""

import json
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypedDict


class Case(TypedDict):
    dialect: str
    url: str
    tools: list[str]


@dataclass
class Reply:
    blocks: list[dict[str, str]]
    usage: dict[str, int | None] | None
    finish: str


def text(content: str) -> dict[str, str]:
    return {"type": "text", "text": content}


def call(call_id: str, name: str, arguments: str) -> dict[str, str]:
    return {"type": "tool-call", "id": call_id or "", "name": name or "", "arguments": arguments}


def send(chunk_type: str, **fields: object) -> None:
    print(json.dumps({"type": chunk_type, **fields}), flush=True)


def send_reply(reply: Reply) -> None:
    """A block-start and a block-end are enough, with no deltas."""
    for index, block in enumerate(reply.blocks):
        send("block-start", index=index, blockType=block["type"])
        send("block-end", index=index, block=block)
    if reply.usage:
        send("usage", usage=reply.usage)
    send("finish", reason={"kind": reply.finish})


def serve(answer: Callable[[Case], None]) -> None:
    """Answers the one case in the environment, or under --resident each one on standard input."""
    only_case = os.environ.get("CHUNKFOLD_CASE")
    for line in [only_case] if only_case else sys.stdin:
        try:
            answer(json.loads(line))
        except Exception as error:  # noqa: BLE001 - whatever the SDK raises fails the reply
            failure = {"code": "UNKNOWN", "message": f"{type(error).__name__}: {error}"}
            send("finish", reason={"kind": "error", "failure": failure})
        if not only_case:
            send("end")
