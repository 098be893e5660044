// What the package offers beside reading and passing on a reply.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as chunkfold from "chunkfold";
import { CALL, END, HELLO } from "./scenarios.js";

const { assemble, BlockAssembler, classify, normalize, renderChain, retryDelayMs, retryPolicy, Usage } = chunkfold;
const same = assert.deepEqual;
const USAGE = 'data: {"id":"r","model":"m","usage":{"prompt_tokens":9,"completion_tokens":4}}\n\n';

test("usage adds up", () => {
  const one = { inputTokens: 1, outputTokens: 2, cacheReadTokens: 10 };
  const sum = [one, null, { ...one, cacheWriteTokens: 100, reasoningTokens: 0 }].reduce(Usage.add);
  same(sum, { inputTokens: 2, outputTokens: 4, cacheReadTokens: 20, cacheWriteTokens: 100, reasoningTokens: 0 });
  same(Usage.add(one, null), one);
  same([sum, null].map(Usage.totalInputTokens), [122, 0]);
});

test("increments add up to the block and its preview", () => {
  const reply = new BlockAssembler();
  let [preview, text, previewAt, textAt] = ["", "", 0, 0];
  for (const piece of '{"é":["😀\\n",tr'.split("")) {
    reply.push({ type: "tool-call-delta", index: 2 ** 40, id: "c", name: "f", argumentsDelta: piece });
    const [shown, read] = [reply.previewFrom(2 ** 40, previewAt), reply.textFrom(2 ** 40, textAt)];
    [preview, text, previewAt, textAt] = [preview + shown.more, text + read.more, shown.next, read.next];
    same([preview + shown.closers, text], [reply.preview(2 ** 40), reply.block(2 ** 40).arguments]);
  }
  same(JSON.parse(reply.preview(2 ** 40)), { é: ["😀\n"] });
  reply.push({ type: "text-delta", index: 0, text: "ab" });
  same([reply.textFrom(0, 1), reply.textFrom(0, 9).more], [{ more: "b", next: 2 }, ""]);
  same([reply.preview(0), reply.block(1), reply.textFrom(1, 0)], [undefined, undefined, undefined]);
});

test("a saved reply loads with the same outcome and turn", async () => {
  for (const body of [HELLO.replace("Hello", "é".repeat(100_000)) + USAGE + CALL + END, USAGE + HELLO + CALL]) {
    const live = new BlockAssembler();
    const { outcome, blocks, usage } = await live.read(body);
    same([live.id, live.model], ["r", "m"]);
    const loaded = BlockAssembler.load(live.save());
    same([loaded.end().outcome, loaded.blocks(), loaded.usage], [outcome, blocks, usage]);
    same(loaded.turn({ to: "anthropic" }), live.turn({ to: "anthropic" }));
    same(BlockAssembler.load(JSON.stringify(live.message())).finish.kind, "stored");
  }
  same(BlockAssembler.load("nonsense").end().outcome.kind, "failed");
});

test("the host ends pushed chunks", () => {
  const [cancelled, failed] = [new BlockAssembler(), new BlockAssembler()];
  const failure = { code: "RATE_LIMIT", message: "slow", status: 429, providerRetryAfterMs: 5, shouldRetry: false };
  for (const reply of [cancelled, failed]) reply.push({ type: "text-delta", index: 0, text: "Hi" });
  cancelled.cancel();
  failed.fail(failure);
  same([cancelled.end().outcome.kind, failed.end().outcome.failure], ["interrupted", failure]);
});

test("a reader's options", async () => {
  const meter = await assemble(`${HELLO}data: {]\n\n${USAGE}${END}`, { keep: [], readPastDamage: true });
  same([meter.blocks, meter.usage.inputTokens, meter.outcome.kind], [[], 9, "failed"]);
  const calls = await assemble(HELLO + CALL + END, { keep: ["calls"] });
  same([calls.blocks.length, calls.outcome.toolCalls.length], [1, 1]);

  const unopened = '{"type":"text-delta","index":0,"text":"a"}{"type":"finish","reason":{"kind":"stop"}}';
  const { violations, outcome } = await assemble(unopened);
  const allow = violations.map(({ rule }) => rule);
  assert.ok(allow.length > 0 && allow.every((name) => chunkfold.rules().some((rule) => rule.name === name)));
  same([outcome.kind, (await assemble(unopened, { guard: "enforce" })).outcome.kind], ["completed", "failed"]);
  same((await assemble(unopened, { allow })).violations, []);

  const withdrawn = `${CALL}data: {"choices":[{"delta":{"role":"tool","tool_call_id":"c0"},"finish_reason":"stop"}]}\n\n`;
  for (const handChunksOn of [false, true])
    same((await assemble(withdrawn, { handChunksOn })).outcome.kind, handChunksOn ? "failed" : "completed");
  for (const bad of [{ keep: ["all"] }, { guard: "strict" }, { allow: ["none"] }, { idleTimeoutMs: -1 }])
    await assert.rejects(assemble("", bad), new RegExp(`Error: ${Object.keys(bad)} must`));
});

test("an error is classified and retried", () => {
  const headers = new Headers({ "retry-after": "30", "request-id": "r" });
  const slow = classify({ status: 429, headers, body: "Slow down" });
  same(slow, { code: "RATE_LIMIT", message: "Slow down", status: 429, providerRetryAfterMs: 30_000, requestId: "r" });
  same([retryDelayMs(slow, 0), retryDelayMs(slow, 0, retryPolicy("patient"))], [undefined, 30_000]);
  const advised = classify({ status: 400, headers: new Headers({ "x-should-retry": "true", "retry-after-ms": "7" }) });
  same([retryDelayMs(advised, 0), retryDelayMs(null, 0), classify({}).code], [7, undefined, "UNKNOWN"]);

  const policy = { ...retryPolicy(), codes: ["A", "MINE"], maxRetries: 3, initialDelayMs: 10, jitterPermille: 0 };
  const delays = [0, 2, 3].map((retries) => retryDelayMs({ code: "MINE", message: "m" }, retries, policy));
  same(delays, [10, 40, undefined]);
  same(retryDelayMs({ code: "AUTH", message: "m" }, 99, { ...policy, mode: "always" }), 10_000);
  assert.throws(() => retryDelayMs(slow, 0, { ...policy, maxDelayMs: 1 }), /RangeError: maxDelayMs must/);
  same(
    [chunkfold.invalidField(slow), chunkfold.invalidField({ ...slow, status: 65536 + 429 }).field],
    [undefined, "status"],
  );
});

test("anything thrown is rendered and normalised", () => {
  const circle = new Error("outer");
  circle.cause = new AggregateError([new TypeError(""), "text", circle], "many");
  const hostile = new Proxy({}, { get: () => assert.fail("no") });
  same(renderChain(circle), "outer: many [TypeError; text; <circular cause>]");
  same(renderChain(new Error("é".repeat(50_000), { cause: hostile })), `${"é".repeat(50_000)}: <unrenderable value>`);
  const thrown = [
    [Object.assign(new Error("m"), { code: "SERVER" }), "error", "UNKNOWN"],
    [{ code: "SERVER", message: "m", status: 7 }, "error", "SERVER"],
    [AbortSignal.abort().reason, "aborted", "ABORTED"],
    [new DOMException("m", "TimeoutError"), "error", "TIMEOUT"],
    [undefined, "error", "UNKNOWN"],
    [hostile, "error", "UNKNOWN"],
  ];
  for (const [error, ...wanted] of thrown) {
    const { kind, failure } = normalize(error);
    same([kind, failure.code, chunkfold.invalidField(failure)], [...wanted, undefined]);
  }
});

test("tool calls are answered", () => {
  same(chunkfold.answerError(new Error("disk full", { cause: "secret" })), { text: "Error: disk full" });
  same(chunkfold.answerUnknownTool("rm").code, "UNKNOWN_TOOL");
  const text = "Error: invalid arguments: a; é";
  same(chunkfold.answerInvalidArgs(["a", "é"]), { text, name: "ToolArgsError", code: "INVALID_ARGS" });
});

test("call ids and unchecked keywords", () => {
  const escaped = chunkfold.escapeCallId("a.b:0", "anthropic");
  assert.match(escaped, /^[\w-]+$/);
  same([escaped, "plain"].map(chunkfold.restoreCallId), ["a.b:0", "plain"]);
  const reports = chunkfold.uncheckedKeywords([{ name: "f", parameters: { pattern: "a" } }]);
  same([reports.length, reports[0].includes("pattern"), chunkfold.uncheckedKeywords(["f"])], [1, true, []]);
});
