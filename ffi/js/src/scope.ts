import { type Abi, checked, type Pointer, VERSION } from "./abi.js";
import { type Caller, Heap, powerOf } from "./heap.js";
import { blank, putWords, word } from "./structs.js";

const encoder = new TextEncoder();

// Older workers have no registry. What they drop unfinished is collected with its heap.
const dropped =
  typeof FinalizationRegistry === "function"
    ? new FinalizationRegistry<Scope>((scope) => {
        scope.release();
      })
    : undefined;

/** The fields of a `chunkfold_config`. */
export type Config = [format: number, maxBytes: number, maxBlocks: number, maxScratch: number];

type HandleKind = "stream" | "tools" | "saver" | "turn" | "translator" | "relay";

/** The memory of one reply, which is released all at once. */
export class Scope implements Caller {
  onViolation: Caller["onViolation"];
  /** Each block's power of two. */
  readonly #blocks = new Map<Pointer, number>();

  constructor(readonly heap: Heap = Heap.current()) {}

  /** The library, which now allocates from this scope. */
  get abi(): Abi {
    this.heap.caller = this;
    return this.heap.abi;
  }

  resize(block: Pointer, keep: number, len: number): Pointer {
    const power = this.#blocks.get(block);
    const wanted = powerOf(len);
    if (power !== undefined && wanted <= power) return block;
    const moved = power !== undefined && this.heap.extend(block, power, wanted) ? block : this.heap.allocate(wanted);
    if (moved === 0) return 0;
    if (power !== undefined && moved !== block) {
      this.heap.bytes.copyWithin(moved, block, block + keep);
      this.free(block);
    }
    this.#blocks.set(moved, wanted);
    return moved;
  }

  allocate(len: number): Pointer {
    const block = this.resize(0, 0, len);
    if (block === 0) throw new RangeError(`chunkfold: there is no memory for ${len} bytes`);
    return block;
  }

  free(block: Pointer): void {
    const power = this.#blocks.get(block);
    if (power !== undefined) this.heap.free(block, power);
    this.#blocks.delete(block);
  }

  /** Copies text in, and gives the address of its `chunkfold_str`, which is also its block. */
  text(text: string): Pointer {
    const bytes = encoder.encode(text);
    const block = this.allocate(8 + bytes.length);
    this.heap.bytes.set(bytes, block + 8);
    putWords(this.heap, block, block + 8, bytes.length);
    return block;
  }

  /** Makes a handle. `more` is what its `_init` takes after the config. */
  handle(kind: HandleKind, config: Config, ...more: number[]): Pointer {
    const { heap } = this;
    const at = blank(heap, heap.struct, 20);
    putWords(heap, at + 4, ...config);
    checked(this.abi[`chunkfold_${kind}_size`](at, heap.out));
    const len = word(heap, heap.out);
    const handle = this.allocate(len);
    checked(this.abi[`chunkfold_${kind}_init`](handle, len, VERSION, at, ...more, heap.out));
    return handle;
  }

  /** Runs `body`, and releases the scope if that throws. */
  settingUp<T>(body: () => T): T {
    try {
      return body();
    } catch (error) {
      this.release();
      throw error;
    }
  }

  /** Releases the scope, at the latest, once `owner` is collected. */
  releaseWith(owner: object): void {
    dropped?.register(owner, this);
  }

  release(): void {
    for (const [block, power] of this.#blocks) this.heap.free(block, power);
    this.#blocks.clear();
  }
}

/** Runs `body` with memory that lasts no longer. */
export function briefly<T>(body: (scope: Scope) => T, heap?: Heap): T {
  const scope = new Scope(heap);
  try {
    return body(scope);
  } finally {
    scope.release();
  }
}
