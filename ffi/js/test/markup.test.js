// Reasoning and calls that a server leaves in the text.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { assemble, relay, translate } from "chunkfold";

const BODY = readFileSync(`${process.env.CHUNKFOLD_ROOT}/examples/streams/markup-reply.sse`, "utf8");
const markup = ["think", "glm"];
const tools = [{ name: "open_valve", parameters: { properties: { zone: { type: "string" } } } }];
const argumentsOf = ({ outcome }) => outcome.toolCalls.map((call) => call.arguments);

test("markup is read on request, with the types of the tools", async () => {
  assert.equal((await assemble(BODY)).outcome.kind, "completed");
  const report = await assemble(BODY, { markup });
  assert.deepEqual(report.blocks[0], { type: "reasoning", text: "The valve is shut." });
  assert.deepEqual(argumentsOf(report), ['{"zone":4}']);
  for (const from of ["auto", "openai-chat"])
    assert.deepEqual(argumentsOf(await assemble(BODY, { from, markup, tools })), ['{"zone":"4"}']);
});

test("each name is that of its own format", async () => {
  for (const name of ["hermes", "qwen-xml", "dsml", "glm", "kimi", "minimax", "harmony", "think", "think-open"]) {
    const path = `${process.env.CHUNKFOLD_ROOT}/tests/data/markup/${name}-split`;
    const { blocks } = await assemble(readFileSync(`${path}.sse`), { markup: [name] });
    assert.equal(blocks[0].type, name.startsWith("think") ? "reasoning" : "tool-call", name);
  }
  await assert.rejects(async () => assemble(BODY, { markup: ["xml"] }), /markup must be one of/);
});

test("it is translated, and a relay refuses it", async () => {
  const written = new Response(BODY).body.pipeThrough(translate({ to: "anthropic", markup, tools }));
  assert.deepEqual(argumentsOf(await assemble(written)), ['{"zone":"4"}']);
  assert.throws(() => relay({ markup }), /relay/);
});
