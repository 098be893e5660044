// What the package does beyond what the command can show. Each scenario runs in Node and in workerd, and hands `same`
// what it got and what it wants.

import * as chunkfold from "chunkfold";
import { all, streamOf, textOf } from "./jobs.js";

const { assemble, BlockAssembler, chunks, relay, translate, turn } = chunkfold;

const event = (delta, reason) => `data: ${JSON.stringify({ choices: [{ delta, finish_reason: reason }] })}\n\n`;
const call = (index, name) => event({ tool_calls: [{ index, id: `c${index}`, function: { name, arguments: "{}" } }] });
export const HELLO = event({ content: "Hello" });
export const CALL = call(0, "wipe");
export const END = `${event({}, "tool_calls")}data: [DONE]\n\n`;
const TEXT = [{ type: "text", text: "Hello" }];
const from = "openai-chat";

const GATEWAYS = [
  (options) => relay({ from, ...options }),
  (options) => translate({ from, to: from, ...options }),
  (options) => translate({ to: "anthropic", ...options }),
];

const bytesOf = (text) => new TextEncoder().encode(text);
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const thrown = async (body) => {
  try {
    return await body();
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
};
/** Whether the output has the text, has the call, and ends in an error event. */
const shapeOf = (text) => [text.includes("Hello"), text.includes("wipe"), /"error".*\n\n$/.test(text)];

/** A body that gives its pieces, and then fails with `error` or stays silent. `waiting` comes once all are read. */
function upstreamOf(pieces, error) {
  let onCancel, onWait;
  const cancelled = new Promise((resolve) => (onCancel = resolve));
  const waiting = new Promise((resolve) => (onWait = resolve));
  const rest = [...pieces];
  const source = {
    async pull(controller) {
      if (rest.length) return controller.enqueue(bytesOf(rest.shift()));
      await pause(1);
      if (error) controller.error(error);
      onWait();
    },
    cancel: () => onCancel(true),
  };
  return { body: new ReadableStream(source, { highWaterMark: 0 }), cancelled, waiting };
}

export const SCENARIOS = {
  async "silence is a timeout, and a slow reader is none"(same) {
    const { body, cancelled } = upstreamOf([HELLO + CALL]);
    const { outcome, blocks } = await assemble(body, { from, idleTimeoutMs: 20 });
    same([outcome.failure.code, outcome.toolCalls, blocks[0], await cancelled], ["TIMEOUT", [], TEXT[0], true]);
    const slow = chunks([HELLO, CALL + END], { from, idleTimeoutMs: 1 });
    while (!(await slow.next()).done) await pause(3);
    same((await slow.report).outcome.kind, "tool-calls");
  },

  async "every kind of source gives the same report"(same) {
    const text = event({ content: "😀" }) + CALL + END;
    const bytes = bytesOf(text);
    const wanted = await assemble(bytes);
    same(wanted.outcome.toolCalls, [{ id: "c0", name: "wipe", arguments: "{}" }]);
    const reusing = async function* () {
      const buffer = new Uint8Array(1);
      for (buffer[0] of bytes) yield buffer;
    };
    for (const source of [text, text.split(""), bytes.buffer, streamOf(bytes, 7), new Response(text), reusing()]) {
      same(await assemble(source), wanted);
    }
    same((await assemble(null)).outcome.kind, "failed");
  },

  async "an error status is classified, with its headers"(same) {
    const headers = { "retry-after": "3", "x-request-id": "q1", "x-should-retry": "false" };
    const response = () => new Response("slow down", { status: 429, headers });
    const facts = ({ code, status, providerRetryAfterMs, requestId, shouldRetry }) => [
      code,
      status,
      providerRetryAfterMs,
      requestId,
      shouldRetry,
    ];
    const wanted = ["RATE_LIMIT", 429, 3000, "q1", false];
    same(facts((await assemble(response())).outcome.failure), wanted);
    for (const open of GATEWAYS) {
      const upstream = response();
      const gateway = open({ response: upstream });
      same((await textOf(upstream.body.pipeThrough(gateway))).includes("rate_limit"), true);
      same(facts((await gateway.summary).failure), wanted);
    }
  },

  async "a body that errors keeps its text and hands out no call"(same) {
    const error = new Error("secret");
    const { outcome, interruptedBlocks } = await assemble(upstreamOf([HELLO, CALL], error).body);
    same(
      [outcome.failure.code, outcome.failure.cause.message, outcome.toolCalls, interruptedBlocks],
      ["TRANSPORT", "secret", [], TEXT],
    );
    const seen = await all(chunks(upstreamOf([HELLO, CALL], error).body));
    same(seen.at(-1), {
      type: "finish",
      reason: { kind: "error", failure: { message: "the connection failed", code: "TRANSPORT" } },
    });
    for (const open of GATEWAYS) {
      const gateway = open();
      const text = await textOf(upstreamOf([HELLO, CALL], error).body.pipeThrough(gateway));
      same([...shapeOf(text), text.includes("secret")], [true, false, true, false]);
      same((await gateway.summary).failure.code, "TRANSPORT");
    }
  },

  async "a signal ends a silent body, and cancels it"(same) {
    const reasons = [
      [undefined, "ABORTED"],
      [new DOMException("late", "TimeoutError"), "TIMEOUT"],
    ];
    const readers = [
      async (body, signal) => (await assemble(body, { signal })).outcome.failure.code,
      async (body, signal) => (await all(chunks(body, { signal }))).at(-1).reason.failure.code,
      ...GATEWAYS.map((open) => async (body, signal) => {
        const gateway = open({ signal });
        same(shapeOf(await textOf(body.pipeThrough(gateway))).slice(1), [false, true]);
        return (await gateway.summary).failure.code;
      }),
    ];
    for (const read of readers) {
      for (const [reason, code] of reasons) {
        const [controller, { body, waiting, cancelled }] = [new AbortController(), upstreamOf([HELLO, CALL])];
        waiting.then(() => controller.abort(reason));
        same([await read(body, controller.signal), await cancelled], [code, true]);
      }
      same(await read(upstreamOf([HELLO, CALL, END]).body, AbortSignal.abort()), "ABORTED");
    }
  },

  async "a signal stops chunks within a piece"(same) {
    const controller = new AbortController();
    const reply = chunks(HELLO + CALL + END, { signal: controller.signal });
    const types = [];
    for await (const { type } of reply) {
      types.push(type);
      if (type === "text-delta") controller.abort();
    }
    const { outcome, interruptedBlocks } = await reply.report;
    same([types, outcome.kind, interruptedBlocks], [["block-start", "text-delta", "finish"], "interrupted", TEXT]);
  },

  async "leaving the chunks cancels the body, whenever it is"(same) {
    for (const count of [0, 2, 3]) {
      const { body, cancelled } = upstreamOf([HELLO]);
      const reply = chunks(body);
      const asked = Array.from({ length: count }, () => reply.next());
      await Promise.all(asked.slice(0, 2));
      await reply.return();
      same([(await reply.report).outcome.kind, await cancelled], ["interrupted", true]);
    }
  },

  async "the chunks' report is that of assemble"(same) {
    for (const body of [
      HELLO + CALL + END,
      HELLO + CALL,
      '{"type":"text-delta","index":3,"text":"x"}\n\n{"type":"usage"}',
    ]) {
      const reply = chunks(body);
      await all(reply);
      same(await reply.report, await assemble(body));
    }
  },

  async "chunks that have no finish end in an error"(same) {
    const seen = await all(chunks('{"type":"block-start","index":0,"blockType":"text"}'));
    same(seen.at(-1).reason.failure.code, "STREAM_CLOSED");
  },

  async "a gateway is a TransformStream whose text is live, and whose calls wait"(same) {
    for (const open of GATEWAYS) {
      const gateway = open();
      same(gateway instanceof TransformStream, true);
      const writer = gateway.writable.getWriter();
      let text = "";
      const reading = (async () => {
        for await (const bytes of gateway.readable) text += new TextDecoder().decode(bytes);
      })();
      await writer.write(HELLO);
      await writer.write(CALL);
      await pause(1);
      same(shapeOf(text), [true, false, false]);
      await writer.write(END);
      await writer.close();
      await reading;
      same([shapeOf(text), (await gateway.summary).failure], [[true, true, false], null]);
    }
  },

  async "a slow client slows the upstream, and one that leaves cancels it"(same) {
    for (const open of GATEWAYS) {
      let pulls = 0;
      let body;
      const cancelled = new Promise((resolve) => {
        body = new ReadableStream({
          pull: (to) => (++pulls < 1000 ? to.enqueue(bytesOf(HELLO)) : to.close()),
          cancel: () => resolve(true),
        });
      });
      const gateway = open();
      const reader = body.pipeThrough(gateway).getReader();
      await reader.read();
      await pause(5);
      same(pulls < 10, true);
      await reader.cancel();
      same([(await gateway.summary).failure.code, await cancelled], ["ABORTED", true]);
    }
  },

  async "a failed reply cancels the rest of the upstream"(same) {
    for (const open of GATEWAYS) {
      const { body, cancelled } = upstreamOf([HELLO, 'data: {"error":{"message":"no"}}\n\n']);
      same([shapeOf(await textOf(body.pipeThrough(open()))), await cancelled], [[true, false, true], true]);
    }
  },

  async "keep-alives fill a silence"(same) {
    for (const open of GATEWAYS) {
      const reader = upstreamOf([HELLO, CALL])
        .body.pipeThrough(open({ keepAliveMs: 2 }))
        .getReader();
      let text = "";
      while ((text.match(/^(:|event: ping)/gm) ?? []).length < 2)
        text += new TextDecoder().decode((await reader.read()).value);
      same(shapeOf(text).slice(1), [false, false]);
      await reader.cancel();
    }
  },

  async "a whole reply's status comes before its body is read"(same) {
    const gateway = translate({ to: "gemini", whole: true });
    const body = streamOf(bytesOf(HELLO + CALL), 9).pipeThrough(gateway);
    same((await gateway.summary).status, 500);
    same(JSON.parse(await textOf(body)).error.code, 500);
  },

  async "a body of no known format fails"(same) {
    const body = () => streamOf(bytesOf('data: {"wipe":1}\n\n'), 5);
    same((await assemble(body())).outcome.failure.code, "MALFORMED_RESPONSE");
    for (const gateway of [relay(), translate({ to: from })])
      same(shapeOf(await textOf(body().pipeThrough(gateway))), [false, false, true]);
  },

  async "pushed chunks are assembled as their bytes are"(same) {
    const body = event({ reasoning_content: "Hm" }) + HELLO + CALL + END;
    const wanted = await assemble(body);
    const assembler = new BlockAssembler();
    for await (const chunk of chunks(body)) {
      same(assembler.finish.failure.code, "STREAM_CLOSED");
      assembler.push(chunk);
    }
    same(
      [assembler.blocks(), assembler.finish, assembler.replayState],
      [wanted.blocks, wanted.finish, wanted.replayState],
    );
    const { id, ...message } = assembler.message({ kind: "model" });
    same([id.length, message], [36, { role: "assistant", content: wanted.blocks, source: { kind: "model" } }]);
    same([assembler.end(), assembler.turn()], [wanted, await turn(body)]);
  },

  async "pushed halves of a character join"(same) {
    const assembler = new BlockAssembler();
    for (const text of "\ufeff😀".split("")) assembler.push({ type: "text-delta", index: 0, text });
    same(assembler.interruptedBlocks(), [{ type: "text", text: "\ufeff😀" }]);
  },

  async "a pushed chunk that is malformed fails the outcome, and loses nothing"(same) {
    const cycle = {};
    cycle.self = cycle;
    for (const bad of [undefined, null, 7, "text", {}, [], { type: "text-delta", index: 0 }, cycle]) {
      const assembler = new BlockAssembler();
      assembler.push({ type: "block-start", index: 0, blockType: "text" });
      assembler.push({ type: "block-end", index: 0, block: TEXT[0] });
      await thrown(() => assembler.push(bad));
      assembler.push({ type: "finish", reason: { kind: "stop" } });
      same([assembler.finish.kind, assembler.end().outcome.kind, assembler.blocks()], ["error", "failed", TEXT]);
    }
  },

  async "a turn answers the calls that the tools rejected"(same) {
    const reply = new BlockAssembler({ tools: ["list"] });
    const { outcome } = await reply.read(CALL + call(1, "list") + END);
    same(
      outcome.toolCalls.map(({ id }) => id),
      ["c1"],
    );
    const [, ...answers] = reply.turn({ results: [{ id: "c1", error: new Error("busy") }] });
    same(
      answers.map(({ content }) => content),
      [outcome.rejectedToolCalls[0].answer, "Error: busy"],
    );
    same(reply.turn({ results: [{ id: "c1", output: null, error: null }] }).at(-1).content, "null");
    same(await thrown(() => reply.turn({ results: [] })), 'TypeError: the call "c1" to "list" has no result');
    same(
      await thrown(() => reply.turn({ results: [{ id: "x", output: "" }] })),
      'TypeError: the result for "x": the turn has no call with this id',
    );
  },

  async "the rejection of a repeated id is no result for the call that had it first"(same) {
    const reply = new BlockAssembler({ tools: ["list"] });
    for (const index of [0, 1]) {
      reply.push({ type: "block-start", index, blockType: "tool-call" });
      reply.push({ type: "block-end", index, block: { type: "tool-call", id: "c", name: "list", arguments: "{}" } });
    }
    reply.push({ type: "finish", reason: { kind: "tool-calls" } });
    same(await thrown(() => reply.turn({ to: from, results: [] })), 'TypeError: the call "c" to "list" has no result');
    same(reply.turn({ to: from, results: [{ id: "c", output: "ok" }] }).at(-1).content, "ok");
  },

  async "replies that interleave keep apart"(same) {
    const texts = Array.from({ length: 50 }, (_, at) => `${at}é`.repeat(200));
    const bodies = () =>
      texts.map((content, at) => streamOf(bytesOf(event({ content }).repeat(3) + event({}, "stop")), 50 + at));
    const readers = [
      async (body) => (await assemble(body)).blocks[0].text,
      async (body) => (await all(chunks(body))).map(({ text }) => text ?? "").join(""),
      ...GATEWAYS.map((open) => async (body) => (await assemble(body.pipeThrough(open()))).blocks[0].text),
    ];
    const results = await Promise.all(readers.map((read) => Promise.all(bodies().map(read))));
    for (const result of results)
      same(
        result,
        texts.map((text) => text.repeat(3)),
      );
  },

  async "a bad argument is named"(same) {
    const used = new Response("x");
    await used.text();
    const mistakes = [
      [() => assemble("", { from: "openai" }), "TypeError: from must be one of auto, chunks, openai-chat"],
      [() => relay({ from: "chunks" }), "TypeError: from must be one of auto, openai-chat"],
      [() => translate({ from }), "TypeError: to must be one of openai-chat"],
      [() => assemble("", { maxBytes: -1 }), "RangeError: maxBytes must be a whole number"],
      [() => relay({ keepAliveMs: NaN }), "RangeError: keepAliveMs must be a whole number"],
      [() => assemble("", { tools: "[" }), "TypeError: tools: "],
      [() => relay({ tools: [{ name: "f", parameters: { type: 7 } }] }), "TypeError: tools: "],
      [() => assemble(undefined), "TypeError: the source must be"],
      [() => assemble(used), "TypeError: the response's body has been read"],
      [() => assemble([{ type: "usage" }]), "TypeError: a piece of a body must be"],
      [() => relay().writable.getWriter().write(7), "TypeError: a piece of a body must be"],
      [() => new BlockAssembler({ from }).push({}), "TypeError: this assembler reads a body"],
    ];
    for (const [mistake, start] of mistakes) same(String(await thrown(mistake)).slice(0, start.length), start);
  },
};

/** Gives the pairs that must be equal. */
export async function runScenario(name) {
  const pairs = [];
  await SCENARIOS[name]((got, wanted) => pairs.push([got, wanted]));
  return pairs;
}
