// From a provider's bytes to its text and calls, beside eventsource-parser with JSON.parse.
// Usage: node decode.js FOLDER, where FOLDER holds DIALECT/NAME.sse

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { assemble } from "chunkfold";
import { createParser } from "eventsource-parser";

const READ_BYTES = 4096;
const ROUNDS = 7;
const ROUND_BYTES = 12 << 20;

/** What the peer keeps of each event. It checks nothing. */
const FOLDS = {
  "openai-chat"(event, kept) {
    const delta = event.choices?.[0]?.delta;
    if (typeof delta?.content === "string") kept.text += delta.content;
    kept.reasoning += delta?.reasoning_content ?? delta?.reasoning ?? "";
    for (const call of delta?.tool_calls ?? []) kept.arguments += call.function?.arguments ?? "";
  },
  anthropic({ delta }, kept) {
    kept.text += delta?.text ?? "";
    kept.reasoning += delta?.thinking ?? "";
    kept.arguments += delta?.partial_json ?? "";
  },
  "openai-responses"({ type, delta }, kept) {
    if (type === "response.output_text.delta") kept.text += delta;
    else if (type === "response.function_call_arguments.delta") kept.arguments += delta;
    else if (typeof delta === "string") kept.reasoning += delta;
  },
  gemini(event, kept) {
    for (const part of event.candidates?.[0]?.content?.parts ?? []) {
      kept[part.thought ? "reasoning" : "text"] += part.text ?? "";
      if (part.functionCall) kept.arguments += JSON.stringify(part.functionCall.args);
    }
  },
};

async function peer(pieces, from) {
  const kept = { text: "", reasoning: "", arguments: "" };
  const decoder = new TextDecoder();
  const parser = createParser({ onEvent: ({ data }) => data === "[DONE]" || FOLDS[from](JSON.parse(data), kept) });
  for await (const piece of pieces) parser.feed(decoder.decode(piece, { stream: true }));
  return kept.text;
}

async function own(pieces, from) {
  const { blocks } = await assemble(pieces, { from });
  return blocks.reduce((text, block) => (block.type === "text" ? text + block.text : text), "");
}

/** In MB for each second of the process's CPU time, at the median of the rounds. The readers take turns. */
async function speeds(bodies, from) {
  const bytes = bodies.flat().reduce((sum, piece) => sum + piece.length, 0);
  const repeats = Math.ceil(ROUND_BYTES / bytes);
  const rounds = new Map([
    [own, []],
    [peer, []],
  ]);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [read, results] of rounds) {
      const start = process.cpuUsage();
      for (let repeat = 0; repeat < repeats; repeat++) for (const pieces of bodies) await read(pieces, from);
      const { user, system } = process.cpuUsage(start);
      results.push((bytes * repeats) / (user + system));
    }
  }
  return [...rounds.values()].map((results) => results.sort((one, other) => one - other)[ROUNDS >> 1]);
}

async function printRow(label, from, files) {
  const bodies = [];
  for (const bytes of files) {
    const pieces = [];
    for (let at = 0; at < bytes.length; at += READ_BYTES) pieces.push(bytes.subarray(at, at + READ_BYTES));
    // Only a stream on which both get the same text is timed.
    if ((await own(pieces, from)) === (await peer(pieces, from).catch(() => null))) bodies.push(pieces);
  }
  const [mine, theirs] = await speeds(bodies, from);
  const cells = [label, `${bodies.length} of ${files.length}`, mine.toFixed(0), theirs.toFixed(0)];
  console.log(`| ${cells.join(" | ")} | ${(mine / theirs).toFixed(1)} |`);
}

function longChat() {
  const head = { id: "chatcmpl-1", object: "chat.completion.chunk", created: 1, model: "model" };
  const event = (delta, reason) =>
    `data: ${JSON.stringify({ ...head, choices: [{ index: 0, delta, finish_reason: reason }] })}\n\n`;
  const words = ["The", " tank", " is", " nearly", " full", ".\n"];
  const deltas = Array.from({ length: 2000 }, (_, at) => event({ content: words[at % words.length] }, null));
  return new TextEncoder().encode(`${deltas.join("")}${event({}, "stop")}data: [DONE]\n\n`);
}

console.log("| MB/s | Streams | chunkfold | eventsource-parser | Ratio |\n|---|---|---|---|---|");
for (const from of Object.keys(FOLDS)) {
  const folder = join(process.argv[2], from);
  const names = readdirSync(folder).filter((name) => name.endsWith(".sse"));
  await printRow(
    from,
    from,
    names.map((name) => new Uint8Array(readFileSync(join(folder, name)))),
  );
}
await printRow("a generated chat reply of 2,000 deltas", "openai-chat", [longChat()]);
