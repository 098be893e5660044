import { checked, CHUNKS, OK, OPENAI_CHAT, type Pointer, TARGETS } from "./abi.js";
import { Head } from "./head.js";
import { BUFFER_BYTES } from "./heap.js";
import { NO_BYTES } from "./pieces.js";
import { putResponse } from "./put.js";
import { Scope } from "./scope.js";
import { configOf, countOf, dialectOf, formatOf, markupOf, toolsOf } from "./settings.js";
import { type Stop, UNKNOWN_FORMAT } from "./stop.js";
import { blank, failureAt, lossesOf, SIZE, summaryAt, usageAt, word } from "./structs.js";
import type { Summary, TranslateOptions } from "./types.js";

export type PassOptions = Partial<TranslateOptions>;
export type PassKind = "translator" | "relay";

/** A `chunkfold_translator` or a `chunkfold_relay`, whose functions have the same shapes. */
export class Pass {
  /** Set once the reply has ended. Its memory is released by then. */
  summary: Summary | undefined;
  readonly #scope = new Scope();
  readonly #kind: PassKind;
  readonly #options: PassOptions;
  readonly #send: (bytes: Uint8Array) => void;
  readonly #tools: Pointer;
  #handle: Pointer;
  /** Only while the format is unknown. */
  #head: Head | undefined;
  #stop: Stop | undefined;

  constructor(kind: PassKind, options: PassOptions, send: (bytes: Uint8Array) => void) {
    if (kind === "relay" && options.messages) throw new TypeError("messages cannot be relayed, as a relay copies a body");
    const format = formatOf(options, kind === "translator");
    [this.#kind, this.#options, this.#send] = [kind, options, send];
    this.#head = format === undefined ? new Head() : undefined;
    const scope = this.#scope;
    [this.#tools, this.#handle] = scope.settingUp(() => [
      toolsOf(scope, options.tools),
      this.#open(format ?? OPENAI_CHAT),
    ]);
    scope.releaseWith(this);
  }

  feed(piece: Uint8Array): void {
    this.#pour(this.#admit(piece, false));
    if (this.summary || !this.#options.messages) return;
    checked(this.#scope.abi.chunkfold_translator_end_message(this.#handle));
    this.#pour(NO_BYTES);
  }

  keepAlive(): void {
    if (this.summary || this.#head) return;
    checked(this.#scope.abi[`chunkfold_${this.#kind}_keep_alive`](this.#handle));
    this.#pour(NO_BYTES);
  }

  /** Ends the reply, for the host's own reason if there is one. */
  end(stop?: Stop): void {
    if (this.#head) this.#pour(this.#admit(NO_BYTES, true, stop));
    if (this.summary) return;
    const scope = this.#scope;
    this.#stop = stop;
    if (stop) checked(scope.abi[`chunkfold_${this.#kind}_fail`](this.#handle, stop.put(scope)));
    else checked(scope.abi[`chunkfold_${this.#kind}_end`](this.#handle));
    this.#pour(NO_BYTES);
  }

  #open(format: number): Pointer {
    const scope = this.#scope;
    const { to, whole, id = "", model = "", created = 0, response } = this.#options;
    const config = configOf(format, this.#options);
    const isRelay = this.#kind === "relay";
    const markup = markupOf(this.#options.markup);
    if (isRelay && markup) throw new TypeError("markup cannot be read by a relay, which does not rewrite text");
    const handle = isRelay
      ? scope.handle("relay", config)
      : scope.handle("translator", config, dialectOf("to", to, "", TARGETS));
    checked(scope.abi[`chunkfold_${this.#kind}_set_whole`](handle, whole ? 1 : 0));
    if (!isRelay) {
      const time = BigInt(countOf("created", created, Number.MAX_SAFE_INTEGER));
      checked(scope.abi.chunkfold_translator_set_identity(handle, scope.text(id), scope.text(model), time));
      checked(scope.abi.chunkfold_translator_set_markup(handle, markup));
    }
    if (response) checked(scope.abi[`chunkfold_${this.#kind}_set_response`](handle, putResponse(scope, response)));
    return handle;
  }

  #admit(piece: Uint8Array, isLast: boolean, stop?: Stop): Uint8Array {
    if (!this.#head) return piece;
    const found = this.#head.add(this.#scope, piece, isLast);
    if (!found) return NO_BYTES;
    this.#head = undefined;
    if (found.format && (found.format !== CHUNKS || this.#kind === "translator")) {
      this.#scope.free(this.#handle);
      this.#handle = this.#open(found.format);
    } else if ((this.#options.response?.status ?? 0) < 400) {
      this.end(stop ?? UNKNOWN_FORMAT);
    }
    return found.bytes;
  }

  #pour(bytes: Uint8Array): void {
    if (this.summary || this.#head) return;
    const { heap } = this.#scope;
    const [taken, written, isDone] = [heap.out, heap.out + 4, heap.out + 8];
    const outputs = [];
    let at = 0;
    do {
      const part = bytes.subarray(at, at + BUFFER_BYTES);
      heap.bytes.set(part, heap.input);
      let done = 0;
      do {
        const { abi } = this.#scope;
        const rest = [heap.input + done, part.length - done, heap.output, BUFFER_BYTES, taken, written, isDone];
        checked(
          this.#tools
            ? abi[`chunkfold_${this.#kind}_feed_against`](this.#handle, this.#tools, ...rest)
            : abi[`chunkfold_${this.#kind}_feed`](this.#handle, ...rest),
        );
        done += word(heap, taken);
        if (word(heap, written)) outputs.push(heap.bytes.slice(heap.output, heap.output + word(heap, written)));
      } while (!heap.bytes[isDone]);
      at += part.length;
    } while (at < bytes.length);
    this.#noteEnd();
    // Last, as sending may run code that uses the heap's buffers for another reply.
    outputs.forEach(this.#send);
  }

  #noteEnd(): void {
    const { abi, heap } = this.#scope;
    const handle = this.#handle;
    const at = blank(heap, heap.struct, SIZE.failure);
    if (checked(abi[`chunkfold_${this.#kind}_ending`](handle, heap.out, at)) !== OK) return;
    const [status, failure] = [heap.view.getUint16(heap.out, true), failureAt(heap, at)];
    this.#stop?.explain(failure);
    const hasUsage = checked(abi[`chunkfold_${this.#kind}_usage`](handle, blank(heap, at, SIZE.usage))) === OK;
    const usage = hasUsage ? usageAt(heap, at) : null;
    const losses =
      this.#kind === "relay" ? {} : lossesOf(heap, (...rest) => abi.chunkfold_translator_loss(handle, ...rest));
    checked(abi[`chunkfold_${this.#kind}_summary`](handle, blank(heap, at, SIZE.summary)));
    this.summary = { ...summaryAt(heap, at), failure, status, usage, losses };
    this.#scope.release();
  }
}
