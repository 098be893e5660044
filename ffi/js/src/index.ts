import { gateway } from "./gateway.js";
import { iterate, read } from "./reading.js";
import { reportOf } from "./report.js";
import { Stream } from "./stream.js";
import { turnOf } from "./turn.js";
import type {
  Chunks,
  Gateway,
  ReadOptions,
  RelayOptions,
  Report,
  Source,
  TranslateOptions,
  TurnOptions,
} from "./types.js";

export { BlockAssembler } from "./assembler.js";
export { answerError, answerInvalidArgs, answerUnknownTool, normalize, renderChain } from "./errors.js";
export { contentTypeOf, escapeCallId, restoreCallId, rules, uncheckedKeywords } from "./lookups.js";
export { classify, invalidField, retryDelayMs, retryPolicy } from "./routing.js";
export type * from "./types.js";
export { Usage } from "./usage.js";

async function reading<T>(source: Source, options: ReadOptions, result: (stream: Stream) => T): Promise<T> {
  const stream = new Stream(options);
  try {
    await read(stream, source, options.signal);
    return result(stream);
  } finally {
    stream.scope.release();
  }
}

/** Reads a reply to its end. Whatever goes wrong with the body shows in the outcome; only a bad argument rejects. */
export function assemble(source: Source, options: ReadOptions = {}): Promise<Report> {
  return reading(source, options, reportOf);
}

/** Reads a reply to its end, and gives the items to append to the next request. A failed reply gives none. */
export function turn(source: Source, options: ReadOptions & TurnOptions = {}): Promise<unknown[]> {
  return reading(source, options, (stream) => turnOf(stream, options));
}

/** Gives a reply's chunks as they come. The last is always a finish. Leaving the loop early cancels the body. */
export function chunks(source: Source, options: ReadOptions = {}): Chunks {
  const stream = new Stream(options);
  stream.scope.releaseWith(stream);
  return iterate(stream, source, options.signal, () => {
    stream.scope.release();
  });
}

/** Copies a reply, and holds its calls until all are runnable. Any failure ends in the dialect's error event. */
export function relay(options: RelayOptions = {}): Gateway {
  return gateway("relay", options);
}

/** Writes a reply in another dialect. Calls go out only if all are runnable, and any failure ends in the error event. */
export function translate(options: TranslateOptions): Gateway {
  return gateway("translator", options);
}
