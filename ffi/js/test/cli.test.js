// The package equals the command, in both runtimes and however the body is split.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { after, test } from "node:test";
import { startNode, startWorkerd } from "./runtimes.js";
import { DIALECTS, ROOT, SHARED, samplesIn } from "./samples.js";

const runtimes = [startNode(), await startWorkerd()];
after(() => runtimes.forEach((runtime) => runtime.stop()));

function flagsOf(options) {
  return Object.entries(options).flatMap(([name, value]) => {
    const flag = `--${name.replace(/[A-Z]/, (capital) => `-${capital.toLowerCase()}`)}`;
    if (typeof value !== "object") return value === true ? [flag] : [flag, String(value)];
    writeFileSync(`${name}.json`, JSON.stringify(value));
    return [flag, `${name}.json`];
  });
}

/** What a job must give. */
function cli(input, { command, options }) {
  const args = [command, ...flagsOf(options), ...(command === "assemble" ? ["--json"] : [])];
  const { stdout, stderr, status } = spawnSync(process.env.CHUNKFOLD_CLI, args, { input, encoding: "utf8", maxBuffer: 1 << 28 });
  assert.ok(status === 0 || status === 1, `${args.join(" ")}: ${stderr}`);
  const losses = Object.fromEntries([...stderr.matchAll(/^lost: (\S+) (\d+)$/gm)].map(([, kind, count]) => [kind, +count]));
  if (command === "assemble") return JSON.parse(stdout);
  if (command === "turn") return { items: JSON.parse(stdout), losses };
  if (command !== "decode") return { text: stdout, losses, isFailed: status === 1 };
  const chunks = stdout.split("\n").filter(Boolean).map((line) => JSON.parse(line));
  return { chunks, report: cli(input, { command: "assemble", options }) };
}

async function compare(bytes, jobs, sizes) {
  const wanted = jobs.map((job) => cli(bytes, job));
  for (const runtime of runtimes) {
    for (const size of sizes) {
      const results = await runtime.runJobs(bytes, jobs.map((job) => ({ ...job, size })));
      jobs.forEach((job, at) => {
        try {
          assert.deepEqual(results[at], wanted[at]);
        } catch (error) {
          throw new Error(`${runtime.name}, in pieces of ${size}: ${JSON.stringify(job)}\n${error.message}`, { cause: error });
        }
      });
    }
  }
}

const job = (command, options) => ({ command, options });

const folders = [join(ROOT, "cli/streams"), ...(SHARED ? ["recorded", "faults"].map((name) => join(SHARED, "data", name)) : [])];
folders.flatMap(samplesIn).forEach(({ from, path }, number) => {
  test(relative(ROOT, path), async () => {
    const bytes = readFileSync(path);
    const to = DIALECTS[number % DIALECTS.length];
    const { toolCalls } = cli(bytes, job("assemble", { from })).outcome;
    const results = toolCalls.map(({ id }, at) => (at % 2 ? { id, error: "no" } : { id, output: { at } }));
    const tools = toolCalls.slice(0, 1).map(({ name }) => name);
    const jobs = [
      job("assemble", { from }),
      job("decode", { from }),
      job("relay", { from }),
      ...DIALECTS.map((to) => job("translate", { from, to })),
      job("translate", { from, to, whole: true, id: "r1", model: "m1", created: 7 }),
      job("turn", { from }),
      job("turn", { from, to, results }),
      ...(tools.length ? [job("assemble", { from, tools }), job("relay", { from, tools }), job("translate", { from, to, tools })] : []),
    ];
    await compare(bytes, jobs, [Math.ceil(bytes.length / (1 + (number % 13)))]);
  });
});

for (const from of DIALECTS) {
  const bytes = readFileSync(join(ROOT, "cli/streams", from, "plain-calls.sse"));
  const each = (options) => ["assemble", "decode", "relay"].map((command) => job(command, options));

  test(`${from}: byte by byte, and with the format not given`, () =>
    compare(bytes, [...each({}), job("translate", { to: "anthropic" }), job("turn", {})], [1, bytes.length]));

  test(`${from}: limits, and no tool declared`, () =>
    compare(bytes, [{ maxBytes: 20 }, { maxBlocks: 1 }, { tools: [] }].flatMap((more) => each({ from, ...more })), [100]));
}

test("chunk JSON with violations, and a schema that is broken", async () => {
  const tools = JSON.parse(readFileSync(join(ROOT, "examples/tools.json"), "utf8"));
  const [chunks, reply] = ["dirty-chunks.jsonl", "dirty-reply.sse"].map((name) => readFileSync(join(ROOT, "examples/streams", name)));
  await compare(chunks, [job("assemble", {}), job("translate", { to: "gemini" })], [1, 4096]);
  await compare(reply, [job("assemble", { tools }), job("relay", { tools })], [1, 4096]);
  const strays = Buffer.from('{"type":"text-delta","index":0,"text":"x"}\n'.repeat(1200));
  await compare(strays, [job("assemble", { from: "chunks" })], [4096]);
});

// Strings are searched sixteen bytes at a time, with simd128 here and other instructions in the command.
test("every byte that ends a plain run, at every place in a vector", async () => {
  const event = (json) => Buffer.concat([Buffer.from('data: {"choices":[{"delta":{"content":"'), json, Buffer.from('"}}]}\n\n')]);
  const end = Buffer.from('data: {"choices":[{"delta":{},"finish_reason":"stop"}]}\n\ndata: [DONE]\n\n');
  const around = (bytes, at) => event(Buffer.concat([Buffer.alloc(at, " !#[]~\x7f"), Buffer.from(bytes), Buffer.alloc(40 - at, "b")]));
  const jobs = [job("assemble", { from: "openai-chat" }), job("translate", { from: "openai-chat", to: "anthropic" })];
  const places = [...Array(41).keys()];
  const sound = ['\\"', "\\\\", "\\n", "\\u0000", "é", "€", "😀", "\ufeff", [0x80], [0xff]];
  await compare(Buffer.concat([...sound.flatMap((bytes) => places.map((at) => around(bytes, at))), end]), jobs, [1 << 20, 61]);
  for (const byte of [...Array(32).keys(), 0x22]) {
    const body = Buffer.concat([around("a", 0), around("a", 0), around([byte], byte % 41), end]);
    await compare(body, jobs.slice(0, 1), [body.length]);
  }
});

test("a reply larger than every buffer", async () => {
  const event = (delta, reason) => `data: ${JSON.stringify({ choices: [{ delta, finish_reason: reason }] })}\n\n`;
  const call = { index: 0, id: "c", function: { name: "f", arguments: JSON.stringify({ text: "é€".repeat(60_000) }) } };
  const body = event({ content: "😀 a".repeat(50_000) }) + event({ tool_calls: [call] }, "tool_calls") + "data: [DONE]\n\n";
  const jobs = ["assemble", "decode", "relay", "turn"].map((command) => job(command, {}));
  await compare(Buffer.from(body), [...jobs, job("translate", { to: "openai-responses", tools: ["f"] })], [1 << 20, 5000]);
});
