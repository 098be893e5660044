// The C structs as wasm32 lays them out. The ABI only adds fields at their ends, so these offsets last.

import { type Pointer, OK, type Status } from "./abi.js";
import type { Heap } from "./heap.js";
import type {
  Block,
  Chunk,
  Failure,
  Finish,
  Outcome,
  RejectedToolCall,
  Summary,
  ToolCall,
  Usage,
  Violation,
} from "./types.js";

export const SIZE = {
  block: 64,
  chunk: 88,
  errorNode: 48,
  failure: 48,
  invalidField: 20,
  preview: 148,
  providerError: 96,
  response: 40,
  retryPolicy: 36,
  rule: 32,
  summary: 40,
  toolFailure: 28,
  usage: 48,
  verdict: 56,
  violation: 40,
};

const OUTCOMES = [undefined, "completed", "tool-calls", "truncated", "interrupted", "failed"] as const;

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
/** Up to this length, a loop is quicker than a call to the decoder. */
const SHORT_TEXT = 12;

export function word(heap: Heap, at: Pointer): number {
  return heap.view.getUint32(at, true);
}

export function long(heap: Heap, at: Pointer): number {
  return heap.view.getUint32(at + 4, true) * 2 ** 32 + word(heap, at);
}

export function putWords(heap: Heap, at: Pointer, ...words: number[]): void {
  words.forEach((value, position) => {
    heap.view.setUint32(at + 4 * position, value, true);
  });
}

/** Zeroes a struct and sets its size. */
export function blank(heap: Heap, at: Pointer, size: number): Pointer {
  heap.bytes.fill(0, at, at + size);
  heap.view.setUint32(at, size, true);
  return at;
}

export function decode({ bytes }: Heap, start: Pointer, len: number): string {
  if (len <= SHORT_TEXT) {
    let ascii = "";
    for (let byte; ascii.length < len && (byte = bytes[start + ascii.length] ?? 0x80) < 0x80;) {
      ascii += String.fromCharCode(byte);
    }
    if (ascii.length === len) return ascii;
  }
  return decoder.decode(bytes.subarray(start, start + len));
}

export function textAt(heap: Heap, at: Pointer): string {
  return decode(heap, word(heap, at), word(heap, at + 4));
}

function callAt(heap: Heap, at: Pointer, namespaceAt: Pointer): ToolCall {
  const call: ToolCall = { id: textAt(heap, at), name: textAt(heap, at + 8), arguments: textAt(heap, at + 16) };
  const namespace = textAt(heap, namespaceAt);
  if (namespace) call.namespace = namespace;
  return call;
}

/** `texts` keeps decoded text by its address, for a caller who reads the same blocks twice. */
export function blockAt(heap: Heap, at: Pointer, texts?: Map<Pointer, string>): Block {
  const kind = word(heap, at + 4);
  if (kind === 3) return { type: "tool-call", ...callAt(heap, at + 24, at + 56) };
  if (kind > 3) return JSON.parse(textAt(heap, at + 48)) as Block;
  const text = texts?.get(word(heap, at + 16)) ?? textAt(heap, at + 16);
  texts?.set(word(heap, at + 16), text);
  return { type: kind === 1 ? "text" : "reasoning", text };
}

export function verdictAt(heap: Heap, at: Pointer, withAnswer: boolean): ToolCall | RejectedToolCall {
  const call = callAt(heap, at + 8, at + 48);
  if (heap.bytes[at + 4] === 1) return call;
  return { ...call, code: textAt(heap, at + 32), ...(withAnswer && { answer: textAt(heap, at + 40) }) };
}

export function usageAt(heap: Heap, at: Pointer): Usage {
  const usage: Usage = { inputTokens: long(heap, at + 8), outputTokens: long(heap, at + 16) };
  if (heap.bytes[at + 4]) usage.cacheReadTokens = long(heap, at + 24);
  if (heap.bytes[at + 5]) usage.cacheWriteTokens = long(heap, at + 32);
  if (heap.bytes[at + 6]) usage.reasoningTokens = long(heap, at + 40);
  return usage;
}

export function failureAt(heap: Heap, at: Pointer): Failure | null {
  if (at === 0) return null;
  const failure: Failure = { message: textAt(heap, at + 12), code: textAt(heap, at + 4) };
  if (!failure.code && !failure.message) return null;
  const status = heap.view.getUint16(at + 28, true);
  const wait = long(heap, at + 32);
  const requestId = textAt(heap, at + 20);
  if (status) failure.status = status;
  if (wait) failure.providerRetryAfterMs = wait;
  if (requestId) failure.requestId = requestId;
  if (heap.bytes[at + 40]) failure.shouldRetry = heap.bytes[at + 41] === 1;
  return failure;
}

export function finishAt(heap: Heap, kindAt: Pointer, failurePointer: Pointer): Finish {
  const failure = failureAt(heap, failurePointer);
  return { kind: textAt(heap, kindAt), ...(failure && { failure }) };
}

export function outcomeAt(heap: Heap, at: Pointer): Outcome["kind"] {
  return OUTCOMES[word(heap, at)] ?? "other";
}

export function summaryAt(heap: Heap, at: Pointer): Omit<Summary, "failure" | "status" | "usage" | "losses"> {
  return {
    outcome: outcomeAt(heap, at + 4),
    id: textAt(heap, at + 16) || null,
    model: textAt(heap, at + 24) || null,
    runnableCalls: word(heap, at + 32),
    rejectedCalls: word(heap, at + 36),
  };
}

export function levelAt(heap: Heap, at: Pointer): Violation["level"] {
  return word(heap, at) === 1 ? "grammar" : "contract";
}

export function violationAt(heap: Heap, at: Pointer, line: number): Violation {
  const level = levelAt(heap, at + 4);
  const index = heap.view.getBigInt64(at + 32, true);
  const message = (index < 0 ? "" : `block ${String(index)}: `) + textAt(heap, at + 16);
  return { rule: textAt(heap, at + 8), level, chunk: long(heap, at + 24), line, message };
}

/** A delta keeps the halves of split surrogate pairs, so that joining deltas joins the pairs. */
function deltaAt(heap: Heap, at: Pointer): string {
  const half = (offset: number): string => {
    const unit = heap.view.getUint16(at + offset, true);
    return unit ? String.fromCharCode(unit) : "";
  };
  return half(8) + textAt(heap, at + 32) + half(10);
}

export function chunkAt(heap: Heap, at: Pointer): Chunk {
  const index = heap.view.getInt32(at + 20, true) * 2 ** 32 + word(heap, at + 16);
  switch (word(heap, at + 4)) {
    case 1:
      return { type: "block-start", index, blockType: textAt(heap, at + 24) };
    case 2:
      return { type: "text-delta", index, text: deltaAt(heap, at) };
    case 3:
      return { type: "reasoning-delta", index, text: deltaAt(heap, at) };
    case 4: {
      const name = textAt(heap, at + 48);
      const id = textAt(heap, at + 40);
      return { type: "tool-call-delta", index, id, ...(name && { name }), argumentsDelta: deltaAt(heap, at) };
    }
    case 5:
      return { type: "block-end", index, block: blockAt(heap, word(heap, at + 56)) };
    case 6:
      return { type: "usage", usage: usageAt(heap, word(heap, at + 60)) };
    default: {
      const state = textAt(heap, at + 76);
      const reason = finishAt(heap, at + 64, word(heap, at + 72));
      return { type: "finish", reason, ...(state && { replayState: JSON.parse(state) as unknown }) };
    }
  }
}

export function lossesOf(
  heap: Heap,
  loss: (position: number, name: Pointer, count: Pointer) => Status,
): Record<string, number> {
  const losses: Record<string, number> = {};
  for (let position = 0; loss(position, heap.out, heap.out + 8) === OK; position++) {
    losses[textAt(heap, heap.out)] = long(heap, heap.out + 8);
  }
  return losses;
}
