// One block of a reply, for a display that asks after each delta.

import { checked, OK, type Pointer } from "./abi.js";
import type { Heap } from "./heap.js";
import { countOf, MOST_BYTES } from "./settings.js";
import type { Stream } from "./stream.js";
import { blank, blockAt, decode, SIZE, word } from "./structs.js";
import type { Block, Increment, PreviewIncrement } from "./types.js";

const keyOf = (index: number): bigint => BigInt(countOf("index", index, Number.MAX_SAFE_INTEGER));

function find({ scope: { abi, heap }, handle }: Stream, index: number): Pointer | undefined {
  const at = blank(heap, heap.struct, SIZE.block);
  return checked(abi.chunkfold_stream_block(handle, keyOf(index), at)) === OK ? at : undefined;
}

function incrementAt(heap: Heap, view: Pointer, offset: number): Increment {
  const next = word(heap, view + 4);
  const start = Math.min(countOf("offset", offset, MOST_BYTES), next);
  return { more: decode(heap, word(heap, view) + start, next - start), next };
}

export function blockOf(stream: Stream, index: number): Block | undefined {
  const at = find(stream, index);
  return at === undefined ? undefined : blockAt(stream.scope.heap, at);
}

export function textFrom(stream: Stream, index: number, offset: number): Increment | undefined {
  const { heap } = stream.scope;
  const at = find(stream, index);
  return at === undefined ? undefined : incrementAt(heap, at + (word(heap, at + 4) === 3 ? 40 : 16), offset);
}

export function previewFrom(
  { scope: { abi, heap }, handle }: Stream,
  index: number,
  offset: number,
): PreviewIncrement | undefined {
  // It is larger than the room for a struct.
  const at = blank(heap, heap.output, SIZE.preview);
  if (checked(abi.chunkfold_stream_preview(handle, keyOf(index), at)) !== OK) return undefined;
  const closers = decode(heap, at + 12, heap.bytes.indexOf(0, at + 12) - (at + 12));
  return { ...incrementAt(heap, at + 4, offset), closers };
}
