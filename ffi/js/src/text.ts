// The library's two ways to write text.

import { BUFFER_TOO_SMALL, checked, OK, type Pointer, type Status } from "./abi.js";
import { BUFFER_BYTES, type Heap } from "./heap.js";
import type { Scope } from "./scope.js";
import { decode, word } from "./structs.js";

/** What a function writes into a buffer, which grows until that fits. Gives nothing if it has no text. */
export function written(
  scope: Scope,
  write: (buffer: Pointer, capacity: number, len: Pointer) => Status,
): string | undefined {
  const { heap } = scope;
  for (let capacity = BUFFER_BYTES; ; capacity *= 2) {
    const buffer = capacity === BUFFER_BYTES ? heap.output : scope.allocate(capacity);
    const status = checked(write(buffer, capacity, heap.out));
    const text = status === OK ? decode(heap, buffer, word(heap, heap.out)) : undefined;
    scope.free(buffer);
    if (status !== BUFFER_TOO_SMALL) return text;
  }
}

/** All that a resumable writer writes. `write` throws if it is refused. */
export function drained(
  heap: Heap,
  write: (buffer: Pointer, capacity: number, len: Pointer, isDone: Pointer) => void,
): string {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  let text = "";
  do {
    write(heap.output, BUFFER_BYTES, heap.out, heap.out + 4);
    text += decoder.decode(heap.bytes.subarray(heap.output, heap.output + word(heap, heap.out)), { stream: true });
  } while (!heap.bytes[heap.out + 4]);
  return text;
}
