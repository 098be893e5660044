// Copies out what a stream has assembled.

import { checked, OK, type Pointer } from "./abi.js";
import { briefly } from "./scope.js";
import type { Stream } from "./stream.js";
import {
  blank,
  blockAt,
  failureAt,
  finishAt,
  outcomeAt,
  putWords,
  SIZE,
  textAt,
  usageAt,
  verdictAt,
  word,
} from "./structs.js";
import { drained, written } from "./text.js";
import type { Block, Finish, Outcome, Report, Usage } from "./types.js";

export function blocksOf({ scope, handle }: Stream, areInterrupted: boolean, texts?: Map<Pointer, string>): Block[] {
  const { abi, heap } = scope;
  const next = areInterrupted ? abi.chunkfold_stream_next_interrupted_block : abi.chunkfold_stream_next_block;
  const at = blank(heap, heap.struct, SIZE.block);
  const blocks = [];
  putWords(heap, heap.out, 0);
  while (checked(next(handle, heap.out, at)) === OK) blocks.push(blockAt(heap, at, texts));
  return blocks;
}

export function usageOf({ scope: { abi, heap }, handle }: Stream): Usage | null {
  const at = blank(heap, heap.struct, SIZE.usage);
  return checked(abi.chunkfold_stream_usage(handle, at)) === OK ? usageAt(heap, at) : null;
}

export function finishOf({ scope: { abi, heap }, handle }: Stream): Finish | null {
  const at = blank(heap, heap.struct, SIZE.failure);
  return checked(abi.chunkfold_stream_finish(handle, heap.out, at)) === OK ? finishAt(heap, heap.out, at) : null;
}

export function replayStateOf({ scope, handle }: Stream): unknown {
  return JSON.parse(
    written(scope, (...out) => scope.abi.chunkfold_stream_write_replay_state(handle, ...out)) ?? "null",
  );
}

/** The reply's id and its model. */
export function identityOf({ scope: { abi, heap }, handle }: Stream): [string | undefined, string | undefined] {
  checked(abi.chunkfold_stream_identity(handle, heap.out, heap.out + 8));
  return [textAt(heap, heap.out) || undefined, textAt(heap, heap.out + 8) || undefined];
}

export function savedOf({ scope: { heap }, handle }: Stream): string {
  return briefly((scope) => {
    const saver = scope.handle("saver", [0, 0, 0, 0]);
    return drained(heap, (...out) => checked(scope.abi.chunkfold_saver_write(saver, handle, ...out)));
  }, heap);
}

export function outcomeOf(stream: Stream): Outcome {
  const { scope, handle } = stream;
  const { abi, heap } = scope;
  checked(abi.chunkfold_stream_outcome(handle, heap.out, blank(heap, heap.struct, SIZE.failure)));
  const kind = outcomeAt(heap, heap.out);
  const outcome: Outcome = { kind, failure: failureAt(heap, heap.struct), toolCalls: [], rejectedToolCalls: [] };
  stream.stop?.explain(outcome.failure);
  if (kind === "tool-calls") judge(stream, outcome);
  return outcome;
}

function judge({ scope, handle, tools }: Stream, outcome: Outcome): void {
  const { abi, heap } = scope;
  let [workspace, len] = [0, 0];
  if (tools) {
    checked(abi.chunkfold_stream_workspace_len(handle, heap.out));
    len = word(heap, heap.out);
    workspace = scope.allocate(len);
  }
  const at = blank(heap, heap.struct, SIZE.verdict);
  const next = (): number =>
    tools
      ? abi.chunkfold_stream_next_verdict_against(handle, tools, heap.out, workspace, len, at)
      : abi.chunkfold_stream_next_verdict(handle, heap.out, at);
  putWords(heap, heap.out, 0);
  while (checked(next()) === OK) {
    const call = verdictAt(heap, at, tools !== 0);
    if ("code" in call) outcome.rejectedToolCalls.push(call);
    else outcome.toolCalls.push(call);
  }
  scope.free(workspace);
}

/** The finish to show for a reply that has none, so that it never looks finished. */
export function missingFinish({ kind, failure }: Outcome): Finish {
  return { kind: kind === "interrupted" ? "aborted" : "error", ...(failure && { failure }) };
}

export function reportOf(stream: Stream): Report {
  const texts = new Map<Pointer, string>();
  return {
    source: "-",
    blocks: blocksOf(stream, false, texts),
    interruptedBlocks: blocksOf(stream, true, texts),
    usage: usageOf(stream),
    finish: finishOf(stream),
    replayState: replayStateOf(stream),
    violations: [...stream.violations],
    outcome: outcomeOf(stream),
  };
}
