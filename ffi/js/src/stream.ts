import { checked, CHUNKS, NEEDS_INPUT, OK, OPENAI_CHAT, type Pointer } from "./abi.js";
import { Head } from "./head.js";
import { BUFFER_BYTES } from "./heap.js";
import { NO_BYTES } from "./pieces.js";
import { putResponse } from "./put.js";
import { Scope } from "./scope.js";
import { configOf, configure, countOf, formatOf, MOST_TIMER_MS, toolsOf } from "./settings.js";
import { type Stop, UNKNOWN_FORMAT } from "./stop.js";
import { blank, chunkAt, long, SIZE, violationAt, word } from "./structs.js";
import type { Chunk, Options, ReadOptions, Violation } from "./types.js";

const MOST_VIOLATIONS = 1000;
/** Stepping keeps its input between calls, so each reply has this much of its own. */
const STEP_BYTES = 4096;

/** A `chunkfold_stream`, and the ways into it. */
export class Stream {
  readonly scope = new Scope();
  readonly tools: Pointer;
  readonly idleTimeoutMs: number;
  readonly violations: Violation[] = [];
  handle: Pointer;
  stop: Stop | undefined;
  /** Whether it takes more input. */
  isOpen = true;
  #format: number;
  #options: ReadOptions;
  /** Only while the format is unknown. */
  #head: Head | undefined;
  #stepInput: Pointer = 0;

  constructor(options: ReadOptions) {
    this.idleTimeoutMs = countOf("idleTimeoutMs", options.idleTimeoutMs ?? 0, MOST_TIMER_MS);
    const format = formatOf(options);
    this.#options = options;
    this.#head = format === undefined ? new Head() : undefined;
    this.#format = format ?? CHUNKS;
    [this.tools, this.handle] = this.scope.settingUp(() => {
      const tools = toolsOf(this.scope, options.tools);
      return [tools, this.#open(tools)];
    });
    this.scope.onViolation = noting(this.scope, this.violations);
  }

  /** Call it before any bytes. */
  setResponse(response: NonNullable<Options["response"]>): void {
    this.#options = { ...this.#options, response };
    checked(this.scope.abi.chunkfold_stream_set_response(this.handle, putResponse(this.scope, response)));
  }

  /** Settles on chunk JSON, and says whether that was possible. */
  takeChunks(): boolean {
    this.#head = undefined;
    return this.#format === CHUNKS;
  }

  /** Gives the bytes that can go in now. `isLast` says that no more will come. */
  admit(piece: Uint8Array, isLast: boolean, stop?: Stop): Uint8Array {
    if (!this.#head) return piece;
    // Any dialect fails on the body of an error status in the same way.
    const isError = (this.#options.response?.status ?? 0) >= 400;
    const found = isError ? { format: OPENAI_CHAT, bytes: piece } : this.#head.add(this.scope, piece, isLast);
    if (!found) return NO_BYTES;
    this.#head = undefined;
    this.#format = found.format || OPENAI_CHAT;
    this.scope.free(this.handle);
    this.handle = this.#open(this.tools);
    if (!found.format) this.end(stop ?? UNKNOWN_FORMAT);
    return found.bytes;
  }

  feed(bytes: Uint8Array): void {
    const { scope } = this;
    const { heap } = scope;
    let at = 0;
    while (this.isOpen) {
      const part = bytes.length <= BUFFER_BYTES ? bytes : bytes.subarray(at, at + BUFFER_BYTES);
      heap.bytes.set(part, heap.input);
      if (checked(scope.abi.chunkfold_stream_feed_telling(this.handle, heap.input, part.length)) !== OK) this.#close();
      if ((at += part.length) >= bytes.length) break;
    }
  }

  /** As `feed`, one chunk at a time. */
  *step(bytes: Uint8Array): Generator<Chunk, void> {
    const { scope } = this;
    const { heap } = scope;
    const input = (this.#stepInput ||= scope.allocate(STEP_BYTES));
    let [copied, at, len] = [0, 0, 0];
    while (this.isOpen) {
      if (at === len) {
        const part = bytes.subarray(copied, copied + STEP_BYTES);
        heap.bytes.set(part, input);
        [copied, at, len] = [copied + part.length, 0, part.length];
      }
      const out = blank(heap, heap.struct, SIZE.chunk);
      const status = checked(scope.abi.chunkfold_stream_step(this.handle, input + at, len - at, heap.out, out));
      at += word(heap, heap.out);
      if (status === OK) {
        const chunk = chunkAt(heap, out);
        this.#noteLatest();
        yield chunk;
      } else if (status !== NEEDS_INPUT) {
        this.#close();
      } else if (copied === bytes.length) {
        return;
      }
    }
  }

  /** Reads all of a saved reply or a message, and ends the stream. */
  load(saved: string): void {
    const { scope } = this;
    const text = scope.text(saved);
    checked(scope.abi.chunkfold_stream_load(this.handle, text + 8, word(scope.heap, text + 4)));
    scope.free(text);
    this.isOpen = false;
  }

  /** Ends the piece just taken, and says so, if pieces are messages. Feeding or stepping then gives any last chunks. */
  endMessage(): boolean {
    if (!this.isOpen || !this.#options.messages) return false;
    checked(this.scope.abi.chunkfold_stream_end_message(this.handle));
    return true;
  }

  /** Marks the end of the body, so that feeding or stepping gives the last chunks. */
  endInput(): void {
    if (this.isOpen) checked(this.scope.abi.chunkfold_stream_end_input(this.handle));
  }

  /** Ends the stream, for the host's own reason if there is one. */
  end(stop?: Stop): void {
    if (this.isOpen && this.#head) this.feed(this.admit(NO_BYTES, true, stop));
    if (!this.isOpen) return;
    this.stop = stop;
    if (!stop) {
      this.endInput();
      this.feed(NO_BYTES);
    } else if (stop.code === "ABORTED") {
      checked(this.scope.abi.chunkfold_stream_cancel(this.handle));
    } else {
      checked(this.scope.abi.chunkfold_stream_fail(this.handle, stop.put(this.scope)));
    }
    this.#close();
  }

  #open(tools: Pointer): Pointer {
    const { scope } = this;
    const { response } = this.#options;
    const handle = scope.handle("stream", configOf(this.#format, this.#options));
    configure(scope, handle, tools, this.#options);
    if (response) checked(scope.abi.chunkfold_stream_set_response(handle, putResponse(scope, response)));
    return handle;
  }

  #close(): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    checked(this.scope.abi.chunkfold_stream_end(this.handle));
    this.#noteLatest();
  }

  #noteLatest(): void {
    const { abi, heap } = this.scope;
    const at = blank(heap, heap.otherStruct, SIZE.violation);
    for (let position = 0; abi.chunkfold_stream_latest_violation(this.handle, position, at) === OK; position++) {
      checked(abi.chunkfold_stream_line(this.handle, heap.out));
      this.scope.onViolation?.(at, long(heap, heap.out));
    }
  }
}

/** Apart from the class, as a scope that held its owner would keep that from being collected. */
function noting({ heap }: Scope, violations: Violation[]): (at: Pointer, line: number) => void {
  return (at, line) => {
    if (violations.length < MOST_VIOLATIONS) violations.push(violationAt(heap, at, line));
  };
}
