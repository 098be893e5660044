// The package equals the command, in both runtimes and however the body is split.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { after, test } from "node:test";
import { assemble } from "chunkfold";
import { startNode, startWorkerd } from "./runtimes.js";
import { DIALECTS, ROOT, SHARED, samplesIn, TARGETS } from "./samples.js";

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

/** What each job must give. One shell runs them all, as starting a process from this large one is slow. */
function cli(input, jobs) {
  writeFileSync("input", input);
  const lines = jobs.map(({ command, options }, at) => {
    const flags = [...flagsOf(options), ...(command === "assemble" ? ["--json"] : [])];
    return `"$CHUNKFOLD_CLI" ${command} ${flags.join(" ")} <input >${at}.out 2>${at}.err; echo $?`;
  });
  const statuses = execSync(lines.join("\n"), { encoding: "utf8" }).split("\n");
  return jobs.map(({ command }, at) => {
    const [text, notes] = ["out", "err"].map((kind) => readFileSync(`${at}.${kind}`, "utf8"));
    assert.match(statuses[at], /^[01]$/, `${lines[at]}: ${notes}`);
    const losses = Object.fromEntries(
      [...notes.matchAll(/^lost: (\S+) (\d+)$/gm)].map(([, kind, count]) => [kind, +count]),
    );
    if (command === "assemble") return JSON.parse(text);
    if (command === "decode")
      return text
        .trimEnd()
        .split("\n")
        .map((line) => JSON.parse(line));
    if (command === "turn") return { items: JSON.parse(text), losses };
    return { text: readFileSync(`${at}.out`, "latin1"), losses, isFailed: statuses[at] === "1" };
  });
}

async function compare(bytes, jobs, sizes, view = (result) => result) {
  const wanted = cli(bytes, jobs);
  for (const runtime of runtimes) {
    for (const size of sizes) {
      const results = await runtime.runJobs(
        bytes,
        jobs.map((job) => ({ ...job, size })),
      );
      jobs.forEach((job, at) => {
        try {
          assert.deepEqual(view(results[at]), view(wanted[at]));
        } catch (error) {
          throw new Error(`${runtime.name}, in pieces of ${size}: ${JSON.stringify(job)}`, { cause: error });
        }
      });
    }
  }
}

/** At a limit the library still gives the usage so far, which the command leaves out. */
function withoutUsage(result) {
  return Array.isArray(result) ? result.filter(({ type }) => type !== "usage") : { ...result, usage: null };
}

const job = (command, options) => ({ command, options });

const folders = [join(ROOT, "cli/streams"), ...(SHARED ? [join(SHARED, "data/recorded")] : [])];
folders.flatMap(samplesIn).forEach(({ from, path }, number) => {
  test(relative(ROOT, path), async () => {
    const bytes = readFileSync(path);
    const [to, next] = [TARGETS, DIALECTS].map((all) => all[number % all.length]);
    const { toolCalls } = (await assemble(bytes, { from })).outcome;
    const results = toolCalls.map(({ id }, at) => (at % 2 ? { id, error: "no" } : { id, output: { at } }));
    const tools = toolCalls.slice(0, 1).map(({ name }) => name);
    const jobs = [
      job("assemble", { from }),
      job("decode", { from }),
      job("relay", { from }),
      ...TARGETS.map((to) => job("translate", { from, to })),
      job("translate", { from, to, whole: true, id: "r1", model: "m1", created: 7 }),
      job("turn", { from }),
      job("turn", { from, to: next, results }),
      ...(tools.length
        ? [job("assemble", { from, tools }), job("relay", { from, tools }), job("translate", { from, to, tools })]
        : []),
    ];
    await compare(bytes, jobs, [Math.ceil(bytes.length / (1 + (number % 13)))]);
  });
});

for (const { from, path } of samplesIn(folders[0]).filter(({ path }) => /\/plain-calls\./.test(path))) {
  const bytes = readFileSync(path);
  const each = (options) => ["assemble", "decode", "relay"].map((command) => job(command, options));

  test(`${from}: byte by byte, and with the format not given`, () =>
    compare(bytes, [...each({}), job("translate", { to: "anthropic" }), job("turn", {})], [1, bytes.length]));

  test(`${from}: limits, and no tool declared`, () =>
    compare(
      bytes,
      [...each({ from, maxBytes: 20 }), ...each({ from, maxBlocks: 1 }), job("assemble", { from, tools: [] })],
      [100],
      withoutUsage,
    ));
}

test("chunk JSON with violations, and a schema that is broken", async () => {
  const tools = JSON.parse(readFileSync(join(ROOT, "examples/tools.json"), "utf8"));
  const [chunks, reply] = ["dirty-chunks.jsonl", "dirty-reply.sse"].map((name) =>
    readFileSync(join(ROOT, "examples/streams", name)),
  );
  await compare(chunks, [job("assemble", {}), job("translate", { to: "gemini" })], [1, 4096]);
  await compare(reply, [job("assemble", { tools }), job("relay", { tools })], [1, 4096]);
  const strays = Buffer.from('{"type":"text-delta","index":0,"text":"x"}\n'.repeat(1200));
  await compare(strays, [job("assemble", { from: "chunks" })], [4096]);
});

// Strings are searched sixteen bytes at a time, with simd128 here and other instructions in the command.
test("every byte that ends a plain run, at every place in a vector", async () => {
  const event = (json) =>
    Buffer.concat([Buffer.from('data: {"choices":[{"delta":{"content":"'), json, Buffer.from('"}}]}\n\n')]);
  const end = Buffer.from('data: {"choices":[{"delta":{},"finish_reason":"stop"}]}\n\ndata: [DONE]\n\n');
  const around = (bytes, at) =>
    event(Buffer.concat([Buffer.alloc(at, " !#[]~\x7f"), Buffer.from(bytes), Buffer.alloc(40 - at, "b")]));
  const jobs = [job("assemble", { from: "openai-chat" }), job("translate", { from: "openai-chat", to: "anthropic" })];
  const places = [...Array(41).keys()];
  const sound = ['\\"', "\\\\", "\\n", "\\u0000", "é", "€", "😀", "\ufeff", [0x80], [0xff]];
  await compare(Buffer.concat([...sound.flatMap((bytes) => places.map((at) => around(bytes, at))), end]), jobs, [
    1 << 20,
    61,
  ]);
  for (const byte of [...Array(32).keys(), 0x22]) {
    const body = Buffer.concat([around("a", 0), around("a", 0), around([byte], byte % 41), end]);
    await compare(body, jobs.slice(0, 1), [body.length]);
  }
});

test("a reply larger than every buffer", async () => {
  const event = (delta, reason) => `data: ${JSON.stringify({ choices: [{ delta, finish_reason: reason }] })}\n\n`;
  const call = { index: 0, id: "c", function: { name: "f", arguments: JSON.stringify({ text: "é€".repeat(60_000) }) } };
  const body =
    event({ reasoning_details: [{ type: "reasoning.encrypted", data: "s".repeat(600_000) }] }) +
    event({ content: "😀 a".repeat(50_000) }) +
    event({ tool_calls: [call] }, "tool_calls") +
    "data: [DONE]\n\n";
  const jobs = ["assemble", "decode", "relay", "turn"].map((command) => job(command, {}));
  await compare(
    Buffer.from(body),
    [...jobs, job("translate", { to: "openai-responses", tools: ["f"] })],
    [1 << 20, 5000],
  );
});
