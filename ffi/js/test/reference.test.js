// BlockAssembler beside the assembler of `@deepseek-ai/dsh-llm`, which only the shared folder has.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BlockAssembler, chunks } from "chunkfold";
import { SHARED, samplesIn } from "./samples.js";

function stateOf(assembler) {
  const { role, content, source } = assembler.message({ kind: "model", provider: "p", model: "m" });
  return [
    assembler.blocks(),
    assembler.interruptedBlocks(),
    assembler.usage,
    assembler.finish,
    assembler.replayState,
    role,
    content,
    source,
  ];
}

test("it can be swapped for the reference's", { skip: !SHARED }, async () => {
  const reference = await import(join(SHARED, "tools/reference.mjs"));
  for (const { from, path } of samplesIn(join(SHARED, "data/recorded"))) {
    const both = [new BlockAssembler(), new reference.BlockAssembler()];
    for await (const chunk of chunks(readFileSync(path), { from })) both.forEach((assembler) => assembler.push(chunk));
    assert.deepEqual(...both.map(stateOf), path);
  }
});
