import { checked, NEEDS_INPUT, OK } from "./abi.js";
import { NO_BYTES } from "./pieces.js";
import type { Scope } from "./scope.js";
import { word } from "./structs.js";

/** The library decides within this many bytes. */
const MOST_BYTES = 4 << 20;
/** Each look starts over, so past this length the next waits for an eighth more. That keeps time linear. */
const EAGER_BYTES = 4096;

/** The start of a body, held until it shows its format. */
export class Head {
  #bytes = NO_BYTES;
  #len = 0;
  #nextLook = 0;

  /** Gives nothing until the format is decided, and then all the bytes so far. The format is 0 if it is unknown. */
  add(scope: Scope, piece: Uint8Array, isWhole: boolean): { format: number; bytes: Uint8Array } | undefined {
    const len = this.#len + piece.length;
    if (len > this.#bytes.length) {
      const larger = new Uint8Array(Math.max(len, 2 * this.#len));
      larger.set(this.#bytes);
      this.#bytes = larger;
    }
    this.#bytes.set(piece, this.#len);
    this.#len = len;
    if (len < this.#nextLook && !isWhole) return undefined;
    this.#nextLook = len < EAGER_BYTES ? 0 : Math.min(len + len / 8, MOST_BYTES);

    const shown = Math.min(len, MOST_BYTES);
    const copy = scope.allocate(shown);
    scope.heap.bytes.set(this.#bytes.subarray(0, shown), copy);
    const status = checked(
      scope.abi.chunkfold_format_detect(copy, shown, Number(isWhole && shown === len), scope.heap.out),
    );
    scope.free(copy);
    if (status === NEEDS_INPUT && shown < MOST_BYTES) return undefined;
    return { format: status === OK ? word(scope.heap, scope.heap.out) : 0, bytes: this.#bytes.subarray(0, len) };
  }
}
