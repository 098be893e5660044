import type { Abi, Pointer } from "./abi.js";

const PAGE = 1 << 16;
const SMALLEST_POWER = 8;
/** Below 2 GiB, an address is the same signed or unsigned. */
const MOST_BYTES = 2 ** 31 - PAGE;
/** WebAssembly memory never shrinks, so a heap that has grown past this takes no new reply. */
const RETIRING_BYTES = 16 << 20;
/** The size of the buffers that all replies share, as nothing stays in them between two calls. */
export const BUFFER_BYTES = 1 << 16;

/** Whoever is calling the library, and so is called back. */
export interface Caller {
  resize(block: Pointer, keep: number, len: number): Pointer;
  onViolation: ((violation: Pointer, line: number) => void) | undefined;
}

let load: () => WebAssembly.Module;
let compiled: WebAssembly.Module | undefined;
let newest: Heap | undefined;

/** Each runtime has its own way to get the module. */
export function loadWith(loader: () => WebAssembly.Module): void {
  load = loader;
}

/** The power of two that a block of this length is rounded up to. */
export function powerOf(len: number): number {
  return len <= 1 << SMALLEST_POWER ? SMALLEST_POWER : Math.ceil(Math.log2(len));
}

/** One instance of the library, and the allocator of its memory. It is collected with its last reply. */
export class Heap {
  readonly abi: Abi;
  /** Growing replaces these two, so they are never kept across a call. */
  bytes: Uint8Array;
  view: DataView;
  caller: Caller | undefined;
  readonly input: Pointer;
  readonly output: Pointer;
  /** Room for two structs, and for the small outputs of one call. */
  readonly struct: Pointer;
  readonly otherStruct: Pointer;
  readonly out: Pointer;
  #top: number;
  readonly #free: Pointer[][] = [];

  static current(): Heap {
    if (!newest || newest.#top > RETIRING_BYTES) newest = new Heap();
    return newest;
  }

  private constructor() {
    const env = {
      chunkfold_host_resize: (block: Pointer, keep: number, len: number): Pointer =>
        this.caller?.resize(block, keep, len >>> 0) ?? 0,
      chunkfold_host_violation: (violation: Pointer, line: bigint): void =>
        this.caller?.onViolation?.(violation, Number(line)),
    };
    this.abi = new WebAssembly.Instance((compiled ??= load()), { env }).exports as unknown as Abi;
    this.input = Math.ceil((this.abi.__heap_base.value as number) / 16) * 16;
    this.output = this.input + BUFFER_BYTES;
    this.struct = this.output + BUFFER_BYTES;
    this.otherStruct = this.struct + 128;
    this.out = this.otherStruct + 128;
    this.#top = this.out + 128;
    this.abi.memory.grow(Math.ceil((this.#top - this.input) / PAGE));
    this.bytes = new Uint8Array(this.abi.memory.buffer);
    this.view = new DataView(this.abi.memory.buffer);
  }

  /** Gives 0 if there is no memory. */
  allocate(power: number): Pointer {
    const top = this.#top;
    return this.#free[power]?.pop() ?? (this.#raiseTop(top + 2 ** power) ? top : 0);
  }

  /** Enlarges a block where it is, if it is the last one and no free block would serve. */
  extend(block: Pointer, power: number, wanted: number): boolean {
    return block + 2 ** power === this.#top && !this.#free[wanted]?.length && this.#raiseTop(block + 2 ** wanted);
  }

  free(block: Pointer, power: number): void {
    (this.#free[power] ??= []).push(block);
  }

  #raiseTop(top: number): boolean {
    if (top > MOST_BYTES) return false;
    if (top > this.bytes.length) {
      const { memory } = this.abi;
      try {
        memory.grow(Math.ceil((top - this.bytes.length) / PAGE));
      } catch {
        return false;
      }
      this.bytes = new Uint8Array(memory.buffer);
      this.view = new DataView(memory.buffer);
    }
    this.#top = top;
    return true;
  }
}
