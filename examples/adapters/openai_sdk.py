"""The stream helpers of the `openai` package, for openai-chat and openai-responses."""

from functools import cache

from openai import LengthFinishReasonError, OpenAI
from openai.types.chat import ChatCompletion

from glue import Case, Reply, call, send_reply, serve, text

FINISHES = {
    "stop": "stop",
    "tool_calls": "tool-calls",
    "function_call": "tool-calls",
    "length": "max-tokens",
    "completed": "stop",
    "max_output_tokens": "max-tokens",
    "steered": "paused",
}


@cache
def client(url: str) -> OpenAI:
    return OpenAI(base_url=url, api_key="unused", max_retries=0)


def counts(read: tuple[int, object], written: tuple[int, object]) -> dict[str, int | None]:
    """Each side is a total and its details, which a server may leave out."""
    (all_input, input_details), (output, output_details) = read, written
    cached = getattr(input_details, "cached_tokens", None)
    return {
        "inputTokens": all_input - (cached or 0),
        "outputTokens": output,
        "cacheReadTokens": cached,
        "reasoningTokens": getattr(output_details, "reasoning_tokens", None),
    }


def chat(case: Case) -> Reply:
    completion: ChatCompletion
    with client(case["url"]).chat.completions.stream(
        model="any",
        messages=[{"role": "user", "content": "Hello"}],
        tools=[{"type": "function", "function": {"name": name}} for name in case["tools"]],
    ) as stream:
        try:
            completion = stream.get_final_completion()
        except LengthFinishReasonError as error:
            completion = error.completion
    choice = completion.choices[0]
    if choice.finish_reason not in FINISHES:
        raise ValueError(f"the finish reason is {choice.finish_reason}")

    message = choice.message
    blocks = [text(message.content)] if message.content else []
    for tool_call in message.tool_calls or []:
        if tool_call.type == "function":
            blocks.append(call(tool_call.id, tool_call.function.name, tool_call.function.arguments))
    if legacy := message.function_call:
        blocks.append(call("call_legacy", legacy.name, legacy.arguments))
    reply = Reply(blocks, None, FINISHES[choice.finish_reason])
    if usage := completion.usage:
        reply.usage = counts(
            (usage.prompt_tokens, usage.prompt_tokens_details),
            (usage.completion_tokens, usage.completion_tokens_details),
        )
    return reply


def responses(case: Case) -> Reply:
    with client(case["url"]).responses.stream(
        model="any",
        input="Hello",
        tools=[
            {"type": "function", "name": name, "parameters": None, "strict": False}
            for name in case["tools"]
        ],
    ) as stream:
        incomplete = [event.response for event in stream if event.type == "response.incomplete"]
        response = incomplete[0] if incomplete else stream.get_final_response()
    reason = getattr(response.incomplete_details, "reason", None) or response.status
    if reason not in FINISHES:
        raise ValueError(f"the response ended as {reason}")

    reply = Reply([], None, FINISHES[reason])
    for item in response.output:
        if item.type == "message":
            reply.blocks += [text(part.text) for part in item.content if part.type == "output_text"]
        elif item.type == "function_call":
            reply.blocks.append(call(item.call_id, item.name, item.arguments))
        else:
            reply.blocks.append({"type": f"openai-{item.type}"})
    if usage := response.usage:
        reply.usage = counts(
            (usage.input_tokens, usage.input_tokens_details),
            (usage.output_tokens, usage.output_tokens_details),
        )
    return reply


APIS = {"openai-chat": chat, "openai-responses": responses}

if __name__ == "__main__":
    serve(lambda case: send_reply(APIS[case["dialect"]](case)))
