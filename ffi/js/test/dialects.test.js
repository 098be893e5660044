// The dialects that are no targets, and the messages of a WebSocket.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assemble, chunks, contentTypeOf, relay, translate } from "chunkfold";
import { all, textOf } from "./jobs.js";
import { DIALECTS, TARGETS } from "./samples.js";

const DELTA = '{"type":"response.output_text.delta","delta":"Hi"}';
const LAST = '{"type":"response.completed","response":{"status":"completed"}}';

test("only a target is translated into", () => {
  for (const to of DIALECTS.filter((it) => !TARGETS.includes(it)))
    assert.throws(() => translate({ to }), { name: "TypeError", message: /^to must be one of .*gemini, not / });
});

test("a stream's content type", () => {
  assert.deepEqual(["anthropic", "ollama", "bedrock-converse", "bedrock-anthropic"].map(contentTypeOf), [
    "text/event-stream",
    "application/x-ndjson",
    "application/vnd.amazon.eventstream",
    "application/vnd.amazon.eventstream",
  ]);
  assert.throws(() => contentTypeOf("chunks"), TypeError);
});

test("each message is one event", async () => {
  for (const [messages, code] of [
    [[DELTA, LAST], undefined],
    [[DELTA.slice(0, 20), DELTA.slice(20), LAST], "MALFORMED_RESPONSE"],
    [[DELTA], "STREAM_CLOSED"],
  ]) {
    assert.equal((await assemble(messages, { messages: true })).outcome.failure?.code, code);
    assert.equal((await all(chunks(messages, { messages: true }))).at(-1).reason.failure?.code, code);
    const gateway = translate({ messages: true, to: "anthropic" });
    assert.equal((await textOf(ReadableStream.from(messages).pipeThrough(gateway))).includes("message_stop"), !code);
    assert.equal((await gateway.summary).failure?.code, code);
  }
});

test("the messages of the next response are left unread", async () => {
  const queue = [DELTA, LAST, DELTA, LAST, DELTA, LAST];
  const socket = { [Symbol.asyncIterator]: () => ({ next: async () => ({ value: queue.shift(), done: false }) }) };
  assert.equal((await assemble(socket, { messages: true })).outcome.kind, "completed");
  assert.equal((await all(chunks(socket, { messages: true }))).at(-1).reason.kind, "stop");
  await new Promise(setImmediate);
  assert.deepEqual(queue, [DELTA, LAST]);
});

test("messages are neither detected nor relayed", async () => {
  await assert.rejects(assemble([DELTA], { messages: true, from: "auto" }), TypeError);
  assert.throws(() => relay({ messages: true }), TypeError);
});
