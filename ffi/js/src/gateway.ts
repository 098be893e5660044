import { Pass, type PassKind, type PassOptions } from "./pass.js";
import { Pieces } from "./pieces.js";
import { countOf } from "./settings.js";
import { Stop } from "./stop.js";
import type { Gateway, GatewayReport, Piece } from "./types.js";

const MOST_TIMER_MS = 2 ** 31 - 1;

/**
 * A plain `TransformStream` errors its readable side when its writable side is aborted, so the client would get no
 * error event. This one has a writable side of its own, in front of the plain one's.
 */
export function gateway(kind: PassKind, options: PassOptions): Gateway {
  const { signal } = options;
  const keepAliveMs = countOf("keepAliveMs", options.keepAliveMs ?? 0, MOST_TIMER_MS);
  const pieces = new Pieces();
  const pass = new Pass(kind, { ...options }, send);
  // Some runtimes tell of a cancel only here, and others only through the writer.
  const stream = new TransformStream({ cancel: onClientGone } as Transformer<Uint8Array, Uint8Array>);
  const client = stream.writable.getWriter();

  let upstream: WritableStreamDefaultController;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let unsent = 0;
  let wake: (() => void) | undefined;
  let hasEnded = false;
  let settle: (report: GatewayReport) => void;
  const report = new Promise<GatewayReport>((resolve) => (settle = resolve));

  function send(bytes: Uint8Array): void {
    unsent++;
    client.write(bytes).then(onSent, onClientGone);
  }

  function onSent(): void {
    if (--unsent > 0) return;
    wake?.();
    awaitSilence();
  }

  function awaitSilence(): void {
    clearTimeout(timer);
    if (!keepAliveMs || hasEnded) return;
    timer = setTimeout(() => {
      if (unsent === 0) pass.keepAlive();
      awaitSilence();
    }, keepAliveMs);
  }

  function onClientGone(reason: unknown): void {
    end(new Stop("ABORTED", "the client did not take the reply", reason));
    upstream.error(reason);
  }

  function onAbort(): void {
    end(Stop.ofAbort(signal?.reason));
  }

  function end(stop?: Stop): void {
    pass.end(stop);
    noteEnd();
  }

  function noteEnd(): void {
    if (hasEnded || !pass.report) return;
    hasEnded = true;
    clearTimeout(timer);
    signal?.removeEventListener("abort", onAbort);
    client.close().catch(onClientGone);
    settle(pass.report);
    wake?.();
  }

  const writable = new WritableStream<Piece>({
    start(controller) {
      upstream = controller;
    },
    write(piece): Promise<void> | undefined {
      try {
        pass.feed(pieces.bytesOf(piece));
      } catch (error) {
        end(Stop.ofMistake(error));
        throw error;
      }
      noteEnd();
      // A slow client slows the upstream.
      return unsent > 0 && !hasEnded ? new Promise((resolve) => (wake = resolve)) : undefined;
    },
    close() {
      end();
    },
    abort(reason) {
      end(Stop.ofError(reason));
    },
  });

  // Erroring the writable side cancels what is piped to it. After a good reply, the rest is read and ignored instead,
  // so that the connection can be used again.
  void report.then(({ failure }) => {
    if (failure) upstream.error(Object.assign(new Error(failure.message), { code: failure.code }));
  });
  client.closed.catch(onClientGone);
  signal?.addEventListener("abort", onAbort);
  if (signal?.aborted) onAbort();
  awaitSilence();
  return Object.defineProperties(stream, { writable: { value: writable }, report: { value: report } }) as Gateway;
}
