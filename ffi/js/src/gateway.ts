import { Pass, type PassKind, type PassOptions } from "./pass.js";
import { Pieces } from "./pieces.js";
import { countOf, MOST_TIMER_MS } from "./settings.js";
import { Stop } from "./stop.js";
import type { Gateway, Piece, Summary } from "./types.js";

/**
 * The two sides of a plain `TransformStream` fail together, so an upstream's error would leave the client with no
 * error event. This one has sides of its own.
 */
export function gateway(kind: PassKind, options: PassOptions): Gateway {
  const { signal } = options;
  const keepAliveMs = countOf("keepAliveMs", options.keepAliveMs ?? 0, MOST_TIMER_MS);
  const pieces = new Pieces();
  const pass = new Pass(kind, { ...options }, send);

  let upstream: WritableStreamDefaultController;
  /** None once the client has left. */
  let client: ReadableStreamDefaultController<Uint8Array> | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let wake: (() => void) | undefined;
  let hasEnded = false;
  let settle: (summary: Summary) => void;
  const summary = new Promise<Summary>((resolve) => (settle = resolve));

  function isClientBehind(): boolean {
    return (client?.desiredSize ?? 1) <= 0;
  }

  function send(bytes: Uint8Array): void {
    client?.enqueue(bytes);
    awaitSilence();
  }

  function awaitSilence(): void {
    if (!keepAliveMs || hasEnded) return;
    clearTimeout(timer);
    // Only activity sets it again, so a gateway that is dropped keeps no timer.
    timer = setTimeout(() => {
      timer = undefined;
      if (!isClientBehind()) pass.keepAlive();
      noteEnd();
    }, keepAliveMs);
  }

  function onAbort(): void {
    end(Stop.ofAbort(signal?.reason));
  }

  function end(stop?: Stop): void {
    pass.end(stop);
    noteEnd();
  }

  function noteEnd(): void {
    if (hasEnded || !pass.summary) return;
    hasEnded = true;
    clearTimeout(timer);
    signal?.removeEventListener("abort", onAbort);
    client?.close();
    wake?.();
    settle(pass.summary);
  }

  const readable = new ReadableStream<Uint8Array>({
    start(controller) {
      client = controller;
    },
    pull() {
      if (timer === undefined) awaitSilence();
      wake?.();
    },
    cancel(reason) {
      client = undefined;
      end(new Stop("ABORTED", "the client did not take the reply", reason));
      upstream.error(reason);
    },
  });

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
      if (timer === undefined) awaitSilence();
      return isClientBehind() && !hasEnded ? new Promise((resolve) => (wake = resolve)) : undefined;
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
  void summary.then(({ failure }) => {
    if (failure) upstream.error(Object.assign(new Error(failure.message), { code: failure.code }));
  });
  signal?.addEventListener("abort", onAbort);
  if (signal?.aborted) onAbort();
  const own = { readable: { value: readable }, writable: { value: writable }, summary: { value: summary } };
  return Object.defineProperties(new TransformStream(), own) as Gateway;
}
