import assert from "node:assert/strict";
import { PassThrough } from "node:stream";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { assemble, BlockAssembler, chunks, relay, translate, turn } from "chunkfold";
import { all, streamOf, textOf } from "./jobs.js";
import { CALL, END, HELLO } from "./scenarios.js";

setFlagsFromString("--expose-gc");
const gc = runInNewContext("gc");

const memories = [];
WebAssembly.Instance = class extends WebAssembly.Instance {
  constructor(...args) {
    super(...args);
    memories.push(new WeakRef(this.exports.memory));
  }
};

const held = () => memories.reduce((sum, memory) => sum + (memory.deref()?.buffer.byteLength ?? 0), 0);
async function collect() {
  for (let round = 0; round < 3; round++) {
    await pause(1);
    gc();
  }
}

const body = Buffer.from(HELLO + CALL + END);
const options = { tools: ["wipe"], to: "anthropic" };

test("a reply that has ended leaves nothing behind, with no collection", async () => {
  const each = async () => {
    await assemble(body, options);
    await turn(body, options);
    await all(chunks(body, options));
    await assemble(body, { tools: "[" }).catch(() => {});
    for (const open of [relay, translate]) await textOf(streamOf(body).pipeThrough(open(options)));
  };
  await each();
  const before = held();
  for (let round = 0; round < 300; round++) await each();
  assert.equal(held(), before);
  assert.ok(before < 1 << 20, `${before} bytes`);
});

test("a reply that is dropped is collected", async () => {
  const drop = async () => {
    for (let count = 0; count < 100; count++) {
      new BlockAssembler().push({ type: "text-delta", index: 0, text: "x".repeat(5000) });
      await chunks(body).next();
      relay().writable.getWriter().write(CALL);
    }
    await collect();
  };
  await drop();
  const once = held();
  for (let round = 0; round < 4; round++) await drop();
  assert.ok(held() < 1.5 * once, `${held()} bytes after ${once}`);
});

test("a gateway that is dropped keeps no timer", async () => {
  const timers = () => process.getActiveResourcesInfo().filter((kind) => kind === "Timeout").length;
  relay({ from: "openai-chat", keepAliveMs: 1 });
  relay({ keepAliveMs: 1 });
  await pause(20);
  await pause(20);
  assert.equal(timers(), 0);
});

test("an open reply starts small", async (context) => {
  for (const open of [relay, translate]) {
    await collect();
    const before = held();
    const gateways = Array.from({ length: 2000 }, () => open({ from: "openai-chat", to: "anthropic" }));
    for (const gateway of gateways) gateway.writable.getWriter().write(HELLO);
    await pause(1);
    const each = Math.round((held() - before) / gateways.length);
    context.diagnostic(`${open.name}: ${each} bytes for each`);
    assert.ok(each < 24 << 10, `${each} bytes`);
  }
});

test("the limit holds, and the memory of a large reply is given back", async () => {
  const piece = Buffer.from(HELLO.replace("Hello", "x".repeat(1 << 20)));
  const endless = function* () {
    for (;;) yield piece;
  };
  const { outcome, blocks } = await assemble(endless(), { from: "openai-chat" });
  assert.equal(outcome.failure.code, "LIMIT_EXCEEDED");
  assert.ok(blocks[0].text.length >= 63 << 20);
  await assemble(body);
  await collect();
  assert.ok(held() < 1 << 20, `${held()} bytes`);
});

test("memory that cannot be had fails the reply", async (context) => {
  context.mock.method(WebAssembly.Memory.prototype, "grow", () => assert.fail("out of memory"));
  const { outcome } = await assemble(HELLO.replace("Hello", "x".repeat(4 << 20)) + CALL + END, { from: "openai-chat" });
  assert.equal(outcome.failure.code, "LIMIT_EXCEEDED");
});

test("a signal destroys a silent Node stream", async () => {
  const [stream, controller] = [new PassThrough(), new AbortController()];
  const report = assemble(stream, { signal: controller.signal });
  controller.abort();
  assert.equal((await report).outcome.kind, "interrupted");
  assert.ok(stream.destroyed);
});
