// Takes a body into a stream.

import { Body, isResponse } from "./body.js";
import { NO_BYTES } from "./pieces.js";
import { missingFinish, reportOf } from "./report.js";
import { Stop } from "./stop.js";
import type { Stream } from "./stream.js";
import type { Chunk, Chunks, Report, Source } from "./types.js";

function open(stream: Stream, source: Source, signal: AbortSignal | undefined): Body {
  if (isResponse(source)) stream.setResponse(source);
  return new Body(source, signal, stream.idleTimeoutMs);
}

/** Reads until the stream has ended. */
export async function read(stream: Stream, source: Source, signal: AbortSignal | undefined): Promise<void> {
  const body = open(stream, source, signal);
  try {
    for (let piece; stream.isOpen && (piece = await body.read());) {
      stream.feed(stream.admit(piece, false));
      if (stream.endMessage()) stream.feed(NO_BYTES);
    }
    stream.end(body.stop);
  } catch (error) {
    stream.end(Stop.ofMistake(error));
    throw error;
  } finally {
    body.close();
  }
}

/** As `read`, one chunk at a time. `onEnd` comes once the report is made. */
export function iterate(stream: Stream, source: Source, signal: AbortSignal | undefined, onEnd?: () => void): Chunks {
  const body = open(stream, source, signal);
  let settle: (report: Report) => void;
  const promise = new Promise<Report>((resolve) => (settle = resolve));
  let report: Report | undefined;

  function end(stop: Stop | undefined): Report {
    if (report) return report;
    body.close();
    stream.end(stop);
    settle((report = reportOf(stream)));
    onEnd?.();
    return report;
  }

  async function* all(): AsyncGenerator<Chunk, void> {
    let last: Chunk | undefined;
    let hasUsage = false;
    try {
      for (let piece: Uint8Array | undefined = NO_BYTES; piece && stream.isOpen;) {
        piece = await body.read();
        if (body.stop && signal?.aborted) break;
        for (const chunk of chunksOf(stream, piece, body.stop)) {
          hasUsage ||= chunk.type === "usage";
          yield (last = chunk);
          if (signal?.aborted) break;
        }
      }
    } catch (error) {
      end(Stop.ofMistake(error));
      throw error;
    }
    // The library makes a stopped stream's last chunks at once, so they are read from the report.
    const { usage, finish, outcome } = end(body.stop);
    if (last?.type === "finish") return;
    if (usage && !hasUsage) yield { type: "usage", usage };
    if (outcome.failure) yield { type: "finish", reason: missingFinish(outcome) };
    else if (finish) yield { type: "finish", reason: finish };
  }

  const generator = all();
  const leave = generator.return.bind(generator);
  return Object.assign(generator, {
    report: promise,
    // The generator's own would do nothing before the first chunk, and wait while the body is silent.
    return(): Promise<IteratorResult<Chunk, void>> {
      end(Stop.ofAbort(undefined));
      return leave();
    },
  });
}

/** The chunks of one piece, or with none the last chunks. */
function* chunksOf(stream: Stream, piece: Uint8Array | undefined, stop: Stop | undefined): Generator<Chunk, void> {
  if (!stream.isOpen) return;
  yield* stream.step(stream.admit(piece ?? NO_BYTES, !piece, stop));
  if (piece && stream.endMessage()) yield* stream.step(NO_BYTES);
  if (piece || stop) return;
  stream.endInput();
  yield* stream.step(NO_BYTES);
}
