import { Pieces } from "./pieces.js";
import { Stop } from "./stop.js";
import type { Source } from "./types.js";

type Read = { done?: boolean | undefined; value?: unknown };

interface Reader {
  read(): Read | Promise<Read>;
  cancel(reason: unknown): unknown;
}

/** By its shape, as each `fetch` library has a class of its own. */
export function isResponse(source: unknown): source is Response {
  return typeof source === "object" && source !== null && "status" in source && "headers" in source && "body" in source;
}

function readerOf(source: unknown): Reader {
  if (isResponse(source)) {
    if (source.bodyUsed) throw new TypeError("the response's body has been read already");
    return readerOf(source.body);
  }
  if (source === null) return readerOf([]);
  if (typeof source === "string" || ArrayBuffer.isView(source) || source instanceof ArrayBuffer)
    return readerOf([source]);
  const body = Object(source) as Partial<
    ReadableStream & AsyncIterable<unknown> & Iterable<unknown> & { destroy(): void }
  >;
  if (body.getReader) return body.getReader();
  const iterator = body[Symbol.asyncIterator]?.() ?? body[Symbol.iterator]?.();
  if (!iterator)
    throw new TypeError("the source must be a Response, a stream, an iterable of bytes, bytes or a string");
  // A Node stream's iterator does not return while it waits for data.
  return { read: () => iterator.next(), cancel: () => (body.destroy?.(), iterator.return?.()) };
}

/** Reads any source, until it ends, falls silent for too long, or a signal aborts. */
export class Body {
  readonly #reader: Reader;
  readonly #signal: AbortSignal | undefined;
  readonly #idleTimeoutMs: number;
  readonly #pieces = new Pieces();
  #isDone = false;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #wake: ((read: Read) => void) | undefined;
  #stop: Stop | undefined;

  constructor(source: Source, signal: AbortSignal | undefined, idleTimeoutMs: number) {
    this.#reader = readerOf(source);
    this.#idleTimeoutMs = idleTimeoutMs;
    this.#signal = signal;
    signal?.addEventListener("abort", this);
    if (signal?.aborted) this.handleEvent();
  }

  /** Why the body was not read to its end. */
  get stop(): Stop | undefined {
    return this.#stop;
  }

  /** Gives nothing at the end, or after a stop. */
  async read(): Promise<Uint8Array | undefined> {
    if (this.#isDone) return undefined;
    let read: Read;
    try {
      read = await (this.#signal || this.#idleTimeoutMs ? this.#readOrWake() : this.#reader.read());
    } catch (error) {
      this.#stop ??= Stop.ofError(error);
      read = { done: true };
    }
    if (this.#idleTimeoutMs) clearTimeout(this.#timer);
    this.#isDone ||= read.done === true;
    return this.#isDone ? undefined : this.#pieces.bytesOf(read.value);
  }

  /** The signal's listener. */
  handleEvent(): void {
    this.#giveUp(Stop.ofAbort(this.#signal?.reason));
  }

  /** Cancels whatever is unread. The reply is decided by then, so a failure to cancel changes nothing. */
  close(): void {
    this.#signal?.removeEventListener("abort", this);
    clearTimeout(this.#timer);
    if (this.#isDone) return;
    this.#isDone = true;
    new Promise((resolve) => {
      resolve(this.#reader.cancel(this.#stop?.cause));
    }).catch(() => undefined);
  }

  #giveUp(stop: Stop): void {
    this.#stop ??= stop;
    this.#wake?.({ done: true });
    this.close();
  }

  #readOrWake(): Promise<Read> {
    if (this.#idleTimeoutMs) {
      this.#timer = setTimeout(() => {
        this.#giveUp(new Stop("TIMEOUT", `no bytes came for ${this.#idleTimeoutMs} ms`));
      }, this.#idleTimeoutMs);
    }
    return new Promise((resolve, reject) => {
      this.#wake = resolve;
      Promise.resolve(this.#reader.read()).then(resolve, reject);
    });
  }
}
