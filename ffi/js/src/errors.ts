// Whatever a host throws: rendered for people, normalised for programs, and answered for the model.

import { checked, type Pointer, type Status } from "./abi.js";
import { putFailure, putText, putTexts } from "./put.js";
import { briefly, type Scope } from "./scope.js";
import { isNamed, Stop } from "./stop.js";
import { blank, decode, finishAt, putWords, SIZE, textAt, word } from "./structs.js";
import type { Failure, Finish, ToolFailure } from "./types.js";

const MOST_ERRORS = 1000;

interface Described {
  name: string;
  /** None if getting it threw. */
  message?: string;
  /** Only of the host's own failure. */
  failure?: Failure;
  cause?: unknown;
  members?: unknown[];
}

/** Only a plain failure is the host's own, as an `Error` may have any `code`, such as Node's `ENOENT`. */
function describe(error: unknown): Described {
  try {
    const { code, message, cause, errors } = Object(error) as Record<string, unknown>;
    if (typeof message !== "string") return { name: "", message: String(error) };
    if (error instanceof Error)
      return { name: error.name, message, cause, members: Array.isArray(errors) ? errors : [] };
    const isOwn = typeof code === "string" && code !== "";
    return { name: isOwn ? "ModelError" : "", message, cause, ...(isOwn && { failure: error as Failure }) };
  } catch {
    return { name: "" };
  }
}

/** A buffer for this many UTF-16 units of a host's text, and the library's own words around it. */
function roomFor(scope: Scope, units: number): [buffer: Pointer, capacity: number] {
  return [scope.allocate(3 * units + 1024), 3 * units + 1024];
}

/** Gives an array of `chunkfold_error_node`, and a buffer for its text. */
function putChain(scope: Scope, error: unknown): [nodes: Pointer, count: number, buffer: Pointer, capacity: number] {
  const { heap } = scope;
  const positions = new Map([[error, 0]]);
  const place = (inner: unknown): number[] => {
    if (!positions.has(inner) && positions.size < MOST_ERRORS) positions.set(inner, positions.size);
    const position = positions.get(inner);
    return position === undefined ? [] : [position];
  };
  const all = [];
  // The map grows as it is walked.
  for (const each of positions.keys()) {
    const { cause, members = [], ...rest } = describe(each);
    const causes = cause === undefined || cause === null ? [] : place(cause);
    all.push({ ...rest, causes, members: members.slice(0, MOST_ERRORS).flatMap(place) });
  }
  const nodes = scope.allocate(all.length * SIZE.errorNode);
  let units = 0;
  all.forEach(({ name, message, failure, causes, members }, position) => {
    const at = blank(heap, nodes + position * SIZE.errorNode, SIZE.errorNode);
    heap.bytes.set([Number(failure !== undefined), Number(message === undefined), causes.length], at + 4);
    putText(scope, at + 8, name);
    putText(scope, at + 16, message);
    putText(scope, at + 24, failure?.code);
    const list = members.length && scope.allocate(4 * members.length);
    putWords(heap, list, ...members);
    putWords(heap, at + 32, failure ? putFailure(scope, failure) : 0, causes[0] ?? 0, list, members.length);
    units += name.length + (message?.length ?? 0) + 8;
  });
  return [nodes, all.length, ...roomFor(scope, units)];
}

/** Renders an error for people, with its causes and an aggregate's members, as `outer: cause: root`. */
export function renderChain(error: unknown): string {
  return briefly((scope) => {
    const chain = putChain(scope, error);
    checked(scope.abi.chunkfold_render_chain(...chain, scope.heap.out));
    return decode(scope.heap, chain[2], word(scope.heap, scope.heap.out));
  });
}

/**
 * Turns anything thrown into a finish whose failure is valid. A plain failure keeps its code, an `AbortError` is
 * `ABORTED`, a `TimeoutError` is `TIMEOUT`, and all else is `UNKNOWN`.
 */
export function normalize(error: unknown): Required<Finish> {
  return briefly((scope) => {
    const { heap } = scope;
    const named = describe(error);
    const isAbort = isNamed(named, "AbortError") || isNamed(named, "TimeoutError");
    const [nodes, count, ...buffer] = putChain(scope, isAbort ? Stop.ofAbort(error) : error);
    const out = blank(heap, heap.struct, SIZE.failure);
    checked(scope.abi.chunkfold_normalize(nodes, count, 0, ...buffer, heap.out, out));
    return finishAt(heap, heap.out, out) as Required<Finish>;
  });
}

function answered(answer: (scope: Scope, out: Pointer) => Status): ToolFailure {
  return briefly((scope) => {
    const { heap } = scope;
    const out = blank(heap, heap.struct, SIZE.toolFailure);
    checked(answer(scope, out));
    const code = textAt(heap, out + 20);
    return { text: textAt(heap, out + 4), ...(code && { name: textAt(heap, out + 12), code }) };
  });
}

/** Answers a tool call with anything thrown. The model sees only its message. */
export function answerError(error: unknown): ToolFailure {
  return answered((scope, out) => scope.abi.chunkfold_answer_error(...putChain(scope, error), out));
}

/** Answers a call to a tool that the host does not have. */
export function answerUnknownTool(tool: string): ToolFailure {
  return answered((scope, out) =>
    scope.abi.chunkfold_answer_unknown_tool(scope.text(tool), ...roomFor(scope, tool.length), out),
  );
}

/** Answers a call whose arguments the host refuses, with a sentence for each thing that is wrong. */
export function answerInvalidArgs(violations: readonly string[]): ToolFailure {
  return answered((scope, out) => {
    const buffer = roomFor(scope, violations.join("; ").length);
    return scope.abi.chunkfold_answer_invalid_args(putTexts(scope, violations), violations.length, ...buffer, out);
  });
}
