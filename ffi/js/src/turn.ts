import { checked, OK, type Pointer } from "./abi.js";
import { blocksOf, outcomeOf } from "./report.js";
import { Scope } from "./scope.js";
import { dialectOf, MOST_BYTES } from "./settings.js";
import type { Stream } from "./stream.js";
import { blank, blockAt, lossesOf, SIZE, textAt, word } from "./structs.js";
import { drained } from "./text.js";
import type { ToolCall, ToolResult, TurnOptions } from "./types.js";

/** The items to append to the next request, for a stream that has ended. */
export function turnOf(stream: Stream, { to, results, onLoss }: TurnOptions): unknown[] {
  const format = to === undefined ? undefined : dialectOf("to", to);
  const { kind, toolCalls, rejectedToolCalls } = outcomeOf(stream);
  if (kind === "failed") return [];
  const scope = new Scope(stream.scope.heap);
  try {
    const given = results && [...results].map(answerOf);
    const turn = scope.handle("turn", [format ?? dialectIn(stream), 0, 0, MOST_BYTES]);
    if (given) {
      // A turn knows nothing of the declared tools, so it is told of the calls that those rejected.
      // One that repeats a runnable call's id must not answer that call.
      const ids = new Set([...given, ...toolCalls].map(({ id }) => id));
      const refusals = rejectedToolCalls.flatMap(({ id, answer }) =>
        answer === undefined || ids.has(id) ? [] : [{ id, text: answer, isError: true, isOwn: true }],
      );
      answer(scope, turn, stream, [...given, ...refusals]);
    }
    const items = JSON.parse(write(scope, turn, stream)) as unknown[];
    const losses = lossesOf(scope.heap, (...rest) => scope.abi.chunkfold_turn_loss(turn, ...rest));
    for (const [loss, count] of Object.entries(losses)) onLoss?.(loss, count);
    return items;
  } finally {
    scope.release();
  }
}

interface Answer {
  id: string;
  text: string;
  isError: boolean;
  /** Not the caller's. The turn may have dropped its call, which is then no mistake. */
  isOwn?: boolean;
}

function answerOf(result: ToolResult): Answer {
  const { id, output, error } = result as { id: unknown; output?: unknown; error?: unknown };
  const value = error ?? output;
  const json =
    value instanceof Error
      ? value.message
      : typeof value === "string"
        ? value
        : (JSON.stringify(value) as string | undefined);
  if (typeof id !== "string" || json === undefined)
    throw new TypeError("a result needs an id, and an output or an error");
  return { id, text: json, isError: error !== undefined && error !== null };
}

function dialectIn({ scope: { abi, heap }, handle }: Stream): number {
  if (checked(abi.chunkfold_stream_dialect(handle, heap.out)) === OK) return word(heap, heap.out);
  throw new TypeError("the reply does not say which dialect it came in; name one with `to`");
}

function answer(scope: Scope, turn: Pointer, stream: Stream, answers: Answer[]): void {
  // In the order of the calls, each is found at once.
  const places = new Map(blocksOf(stream, false).map((block, place) => [(block as Partial<ToolCall>).id, place]));
  answers.sort((one, other) => (places.get(one.id) ?? -1) - (places.get(other.id) ?? -1));
  checked(scope.abi.chunkfold_turn_answer_calls(turn));
  for (const { id, text, isError, isOwn } of answers) {
    const copies = [scope.text(id), scope.text(text)];
    const status = scope.abi.chunkfold_turn_add_result(turn, stream.handle, ...copies, Number(isError));
    if (status !== OK && !isOwn)
      throw new TypeError(`the result for ${JSON.stringify(id)}: ${refusal(scope, turn, stream)}`);
    for (const copy of copies) scope.free(copy);
  }
}

function write(scope: Scope, turn: Pointer, stream: Stream): string {
  return drained(scope.heap, (...out) => {
    if (scope.abi.chunkfold_turn_write(turn, stream.handle, ...out) !== OK)
      throw new TypeError(refusal(scope, turn, stream));
  });
}

function refusal({ abi, heap }: Scope, turn: Pointer, stream: Stream): string {
  checked(abi.chunkfold_turn_error(turn, heap.out, heap.out + 8));
  const index = heap.view.getBigInt64(heap.out + 8, true);
  const at = blank(heap, heap.struct, SIZE.block);
  if (index < 0 || abi.chunkfold_stream_block(stream.handle, index, at) !== OK) return textAt(heap, heap.out);
  const { id, name } = blockAt(heap, at) as ToolCall;
  return `the call ${JSON.stringify(id)} to ${JSON.stringify(name)} has no result`;
}
