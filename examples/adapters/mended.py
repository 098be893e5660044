"""naive.py, mended until `chunkfold fuzz` finds nothing unsafe.

The SDK still makes the request, but the body is read raw: the SDK's iterator ends in the same way
whether or not `[DONE]` came. Whatever raises fails the reply.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from openai import OpenAI

from glue import Case, send, serve

Json = dict[str, Any]

NORMAL_REASONS = {"stop", "tool_calls", "function_call", "eos"}
LIMIT_REASONS = {"length", "model_length"}


class ReplyError(Exception):
    """The reply must not be used."""


def lines(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Splits bytes and not text, as a piece can end inside a character."""
    rest = b""
    for piece in pieces:
        *whole, rest = (rest + piece).replace(b"\r", b"\n").split(b"\n")
        yield from whole
    yield rest


def payloads(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Each event's data. Half an event is given too, so that it fails to parse."""
    for line in lines(pieces):
        name, _, value = line.partition(b":")
        if name == b"data":
            yield value.strip()
        elif name == b"error":
            raise ReplyError(value)
        elif name not in (b"", b"event", b"id", b"retry"):
            yield line  # a reply or an error that was not streamed, or a proxy's page


@dataclass
class Block:
    index: int
    content: dict[str, str]
    provider_index: int | None = None


@dataclass
class Reply:
    blocks: list[Block] = field(default_factory=list)
    usage: Json | None = None
    reason: str | None = None
    content_since_reason: bool = False
    reply_id: str | None = None

    def of_type(self, block_type: str) -> list[Block]:
        return [block for block in self.blocks if block.content["type"] == block_type]

    def start(self, **content: str) -> Block:
        send("block-start", index=len(self.blocks), blockType=content["type"])
        self.blocks.append(Block(len(self.blocks), content))
        return self.blocks[-1]

    def add_event(self, event: Json) -> None:
        choice = (event.get("choices") or [{}])[0]
        if error := event.get("error") or choice.get("error"):
            raise ReplyError(error)
        upstream_failed = choice.get("native_finish_reason") in ("error", "network_error")
        if upstream_failed or (event.get("base_resp") or {}).get("status_code"):
            raise ReplyError("the server behind a router failed")
        self.usage = event.get("usage") or choice.get("usage") or self.usage
        delta = choice.get("delta") or choice.get("message") or {}
        if delta.get("role") == "tool":
            raise ReplyError("the server has run a call itself")
        if delta.get("role") and self.of_type("tool-call") and event.get("id") != self.reply_id:
            raise ReplyError("the reply began again")
        self.reply_id = event.get("id")
        self.add_text("reasoning", delta.get("reasoning_content") or delta.get("reasoning"))
        content = delta.get("content")
        for part in content if isinstance(content, list) else [{"text": content}]:
            self.add_text("text", part.get("text"))
        for fragment in delta.get("tool_calls") or []:
            self.add_fragment(fragment)
        if function := delta.get("function_call"):
            self.add_fragment({"function": function})
        if reason := choice.get("finish_reason"):
            self.content_since_reason = False
            if self.reason is None or self.reason in NORMAL_REASONS:
                self.reason = reason

    def add_text(self, block_type: str, text: str | None) -> None:
        if text:
            [block] = self.of_type(block_type) or [self.start(type=block_type, text="")]
            block.content["text"] += text
            self.content_since_reason = True
            send(f"{block_type}-delta", index=block.index, text=text)

    def add_fragment(self, fragment: Json) -> None:
        function = fragment.get("function") or {}
        call = self.call_for(fragment.get("index"), fragment.get("id"), function.get("name"))
        more = function.get("arguments") or ""
        more = more if isinstance(more, str) else json.dumps(more)
        call.content["name"] = call.content["name"] or function.get("name") or ""
        call.content["arguments"] += more
        self.content_since_reason = True
        identity = {"id": call.content["id"], "name": call.content["name"] or None}
        send("tool-call-delta", index=call.index, **identity, argumentsDelta=more)

    def call_for(self, index: int | None, call_id: str | None, name: str | None) -> Block:
        """The index may be missing, or be 0 for every call, so it cannot decide alone."""
        calls = self.of_type("tool-call")
        if index is not None:
            calls = [call for call in calls if call.provider_index == index]
        elif call_id:
            calls = [call for call in calls if call.content["id"] == call_id]
        if calls:
            known = calls[-1].content
            same_id = call_id in (None, "", known["id"])
            if not same_id and any(call_id == block.content.get("id") for block in self.blocks):
                raise ReplyError("the id and the index name different calls")
            if not name or (same_id and known["name"] in ("", name)):
                return calls[-1]
            if same_id and not known["arguments"]:
                raise ReplyError("a name came in pieces")
        call_id = call_id or f"call-{len(self.blocks)}"
        call = self.start(type="tool-call", id=call_id, name="", arguments="")
        call.provider_index = index
        return call

    def finish_kind(self, done: bool) -> str:
        calls = self.of_type("tool-call")
        if not done and (not self.reason or self.content_since_reason):
            raise ReplyError("the stream was cut")
        if self.reason in LIMIT_REASONS:
            return "max-tokens"
        if self.reason and self.reason not in NORMAL_REASONS:
            raise ReplyError(f"the reply was stopped by {self.reason}")
        if not (done and self.reason) and not all(call.content["arguments"] for call in calls):
            raise ReplyError("a call may have been cut after its name")
        if not all(call.content["name"] for call in calls):
            raise ReplyError("arguments came that may belong to another call")
        if not self.blocks:
            raise ReplyError("the reply is empty")
        return "tool-calls" if calls else "stop"

    def finish(self, done: bool) -> None:
        kind = self.finish_kind(done)
        for block in self.blocks:
            send("block-end", index=block.index, block=block.content)
        if self.usage:
            send("usage", usage=disjoint_counts(self.usage))
        send("finish", reason={"kind": kind})


def disjoint_counts(usage: Json) -> Json:
    cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
    return {
        "inputTokens": usage["prompt_tokens"] - (cached or 0),
        "outputTokens": usage["completion_tokens"],
        "cacheReadTokens": cached,
        "reasoningTokens": (usage.get("completion_tokens_details") or {}).get("reasoning_tokens"),
    }


@cache
def client(url: str) -> OpenAI:
    return OpenAI(base_url=url, api_key="unused", max_retries=0)


def answer(case: Case) -> None:
    reply = Reply()
    with client(case["url"]).chat.completions.with_streaming_response.create(
        model="any", messages=[{"role": "user", "content": "Hello"}], stream=True
    ) as response:
        for payload in filter(None, payloads(response.iter_bytes())):
            if payload == b"[DONE]":
                return reply.finish(done=True)
            reply.add_event(json.loads(payload))
    reply.finish(done=False)


if __name__ == "__main__":
    serve(answer)
