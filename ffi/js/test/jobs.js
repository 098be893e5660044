// Does with the package what a command of the CLI does. It runs in Node and in workerd.

import * as chunkfold from "chunkfold";

export function streamOf(bytes, size = bytes.length) {
  let at = 0;
  return new ReadableStream({
    pull(controller) {
      if (at < bytes.length) controller.enqueue(bytes.slice(at, (at += size)));
      else controller.close();
    },
  });
}

export async function all(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

/** Unlike `Response.text`, it keeps a byte order mark. */
export async function textOf(stream) {
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(await new Response(stream).arrayBuffer());
}

async function pass(body, gateway) {
  // Not as UTF-8, in which two different frames could read alike.
  const bytes = new Uint8Array(await new Response(body.pipeThrough(gateway)).arrayBuffer());
  const text = Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
  const { failure, losses } = await gateway.summary;
  return { text, losses, isFailed: failure !== null };
}

const COMMANDS = {
  assemble: chunkfold.assemble,
  relay: (body, options) => pass(body, chunkfold.relay(options)),
  translate: (body, options) => pass(body, chunkfold.translate(options)),
  decode: (body, options) => all(chunkfold.chunks(body, options)),
  async turn(body, options) {
    const losses = {};
    const items = await chunkfold.turn(body, { ...options, onLoss: (kind, count) => (losses[kind] = count) });
    return { items, losses };
  },
};

export async function runJobs(bytes, jobs) {
  const results = [];
  for (const { command, options, size } of jobs) results.push(await COMMANDS[command](streamOf(bytes, size), options));
  return results;
}
