"""The proxies that are compared, and the events that pass through them."""

import json

from nginx import Nginx, reserve_port

MODES = {
    "none": "",
    "meter": "meter",
    "relay": "relay",
    "translate": "translate anthropic",
}
LOGGED = (
    "$chunkfold_model $chunkfold_outcome $chunkfold_code"
    " $chunkfold_input_tokens $chunkfold_output_tokens"
)


def proxy(mode: str, upstream_port: int, buffering: str) -> tuple[Nginx, int]:
    """One worker that logs each request. The mode `none` does not load the module."""
    port, has_module = reserve_port(), mode != "none"
    http = f"""
        log_format llm '$status {LOGGED if has_module else ""}';
        access_log llm.log llm buffer=64k;
        keepalive_requests 1000000;
        upstream provider {{ server 127.0.0.1:{upstream_port}; keepalive 64; keepalive_requests 1000000; }}
        server {{
            listen 127.0.0.1:{port} backlog=4096;
            location / {{
                proxy_pass http://provider;
                proxy_http_version 1.1;
                proxy_set_header Connection "";
                proxy_buffering {buffering};
                {f"chunkfold {MODES[mode]};" if has_module else ""}
            }}
        }}"""
    return Nginx(http, has_module), port


def event(choices: list[dict[str, object]], **more: object) -> bytes:
    """As long as one of OpenAI's."""
    fields = {
        "id": "chatcmpl-0123456789abcdefghijklmnopqrs",
        "object": "chat.completion.chunk",
        "created": 1760000000,
        "model": "some-model-2026-01-01",
        "service_tier": "default",
        "system_fingerprint": "fp_0123456789",
        "choices": choices,
    }
    return b"data: %b\n\n" % json.dumps(fields | more, separators=(",", ":")).encode()


def delta(delta: dict[str, object], finish: str | None = None) -> bytes:
    return event([{"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish}])


def word(number: int) -> bytes:
    return delta({"content": f" word{number}"})


START = delta({"role": "assistant", "content": ""})
CALL = {"index": 0, "id": "call_1", "type": "function"}
END = b"".join(
    [
        delta({"tool_calls": [CALL | {"function": {"name": "ls", "arguments": ""}}]}),
        *(
            delta({"tool_calls": [{"index": 0, "function": {"arguments": part}}]})
            for part in ('{"', "path", '":"', "/tmp", '"}')
        ),
        delta({}, "tool_calls"),
        event([], usage={"prompt_tokens": 12, "completion_tokens": 9, "total_tokens": 21}),
        b"data: [DONE]\n\n",
    ]
)
