import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { after, describe, test } from "node:test";
import { startNode, startWorkerd } from "./runtimes.js";
import { CALL, END, HELLO, SCENARIOS } from "./scenarios.js";

// The upstream sends some text and a call, and leaves the rest to the test.
const replies = new EventEmitter();
const server = createServer((request, response) => {
  response.writeHead(200, { "content-type": "text/event-stream" }).write(HELLO + CALL);
  replies.emit(request.url, response);
});
await once(server.listen(0, "127.0.0.1"), "listening");
const upstream = `127.0.0.1:${server.address().port}`;

// The older date has no FinalizationRegistry.
const runtimes = [startNode(upstream), await startWorkerd(upstream), await startWorkerd(upstream, "2024-01-01")];
after(() => {
  runtimes.forEach((runtime) => runtime.stop());
  server.close().closeAllConnections();
});

/** Gives the upstream's side and the client's, once the client has the text. */
async function open(runtime, command) {
  const path = `/${crypto.randomUUID()}`;
  const options = { from: "openai-chat", ...(command === "translate" && { to: "anthropic" }), keepAliveMs: 20 };
  const [[reply], response] = await Promise.all([once(replies, path), runtime.proxy({ path, command, options })]);
  const client = response.body.pipeThrough(new TextDecoderStream()).values();
  for (let text = ""; !text.includes("Hello");) text += (await client.next()).value;
  return { reply, client };
}

async function restOf(client) {
  let text = "";
  for await (const piece of client) text += piece;
  return text;
}

for (const runtime of runtimes) {
  describe(runtime.name, () => {
    const limit = { timeout: 30_000 };
    for (const name of Object.keys(SCENARIOS)) {
      test(name, limit, async () => {
        const pairs = await runtime.runScenario(name);
        assert.notEqual(pairs.length, 0);
        for (const [got, wanted] of pairs) assert.deepEqual(got, wanted);
      });
    }

    for (const command of ["relay", "translate"]) {
      test(`${command} over HTTP: the call comes with the end`, limit, async () => {
        const { reply, client } = await open(runtime, command);
        reply.end(END);
        assert.match(await restOf(client), /wipe/);
      });

      test(`${command} over HTTP: a dropped connection ends in the error event`, limit, async () => {
        const { reply, client } = await open(runtime, command);
        reply.destroy();
        const rest = await restOf(client);
        assert.match(rest, /"error".*the connection failed.*\n\n$/);
        assert.doesNotMatch(rest, /wipe/);
      });

      test(`${command} over HTTP: a client that leaves closes the upstream`, limit, async () => {
        const { reply, client } = await open(runtime, command);
        await Promise.all([once(reply, "close"), client.return()]);
        assert.equal(reply.writableEnded, false);
      });
    }
  });
}
