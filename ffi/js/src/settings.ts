// A caller's options, checked and handed to the library.

import { checked, CHUNKS, DIALECTS, FULL_BYTES, OK, type Pointer } from "./abi.js";
import type { Config, Scope } from "./scope.js";
import { textAt } from "./structs.js";
import type { Options, ReadOptions } from "./types.js";

export const MOST_BYTES = 1 << 30;
export const MOST_TIMER_MS = 2 ** 31 - 1;
const MOST_TOOL_BYTES = 256 << 20;
/** These two are in the order of their bits. */
const PARTS = ["text", "reasoning", "calls", "replay", "opaque"];
const MARKUPS = ["think", "think-open", "hermes", "qwen-xml", "dsml", "glm", "kimi", "minimax", "harmony"];
const GUARDS = ["observe", "enforce"];

/** The position of a name among those that an option may have. */
export function choiceOf(option: string, name: string, names: string[]): number {
  if (names.includes(name)) return names.indexOf(name);
  throw new TypeError(`${option} must be one of ${names.join(", ")}, not ${name}`);
}

export function dialectOf(option: string, name: unknown, others = "", dialects = DIALECTS): number {
  const format = dialects.get(name);
  if (format !== undefined) return format;
  throw new TypeError(`${option} must be one of ${others}${[...dialects.keys()].join(", ")}, not ${String(name)}`);
}

/** Gives nothing for `auto`. */
export function formatOf({ from, messages }: ReadOptions, takesChunks = true): number | undefined {
  // Detection reads on from one piece into the next, which would join two messages.
  if (messages) return dialectOf("with messages, from", from ?? "openai-responses");
  const name = from ?? "auto";
  if (name === "auto") return undefined;
  return takesChunks && name === "chunks" ? CHUNKS : dialectOf("from", name, takesChunks ? "auto, chunks, " : "auto, ");
}

export function countOf(option: string, value: number, most: number): number {
  if (Number.isInteger(value) && value >= 0 && value <= most) return value;
  throw new RangeError(`${option} must be a whole number from 0 to ${most}, not ${value}`);
}

export function configOf(format: number, { maxBytes = 64 << 20, maxBlocks = 4096 }: Options): Config {
  // As in the command: one event may spell all the content in \u escapes, with a megabyte around it.
  const scratch = Math.min(6 * countOf("maxBytes", maxBytes, MOST_BYTES) + (1 << 20), MOST_BYTES);
  return [format, maxBytes, countOf("maxBlocks", maxBlocks, 1 << 20), scratch];
}

export function markupOf(names: ReadOptions["markup"] = []): number {
  return names.reduce((all, name) => all | (1 << choiceOf("markup", name, MARKUPS)), 0);
}

/** Gives a new stream the options that only a reader has. */
export function configure(scope: Scope, stream: Pointer, tools: Pointer, options: ReadOptions): void {
  const { keep, guard, allow = [], readPastDamage, handChunksOn } = options;
  const flags = keep?.reduce((all, part) => all | (1 << choiceOf("keep", part, PARTS)), 0);
  if (flags !== undefined) checked(scope.abi.chunkfold_stream_set_keep(stream, flags));
  const markup = markupOf(options.markup);
  if (markup) checked(scope.abi.chunkfold_stream_set_markup(stream, markup));
  if (markup && tools && scope.abi.chunkfold_stream_set_markup_tools(stream, tools) !== OK)
    throw new RangeError("tools has too many parameters for maxBytes");
  if (guard) checked(scope.abi.chunkfold_stream_set_guard(stream, choiceOf("guard", guard, GUARDS)));
  if (readPastDamage) checked(scope.abi.chunkfold_stream_read_past_damage(stream, 1));
  if (handChunksOn) checked(scope.abi.chunkfold_stream_hand_chunks_on(stream, 1));
  for (const rule of allow) {
    if (scope.abi.chunkfold_stream_allow(stream, scope.text(rule)) !== OK)
      throw new TypeError(`allow must name rules, not ${rule}`);
  }
}

/** Gives 0 if no tools are declared. */
export function toolsOf(scope: Scope, tools: Options["tools"]): Pointer {
  if (tools === undefined) return 0;
  const json = typeof tools === "string" ? tools : JSON.stringify(tools);
  const text = scope.text(json);
  for (let room = 4 * json.length + 1024; ; room *= 4) {
    const set = scope.handle("tools", [0, Math.min(room, MOST_TOOL_BYTES), 0, 0]);
    const status = scope.abi.chunkfold_tools_add(set, text);
    if (status === OK) {
      scope.free(text);
      return set;
    }
    if (status !== FULL_BYTES || room >= MOST_TOOL_BYTES) {
      checked(scope.abi.chunkfold_tools_error(set, scope.heap.out));
      throw new TypeError(`tools: ${textAt(scope.heap, scope.heap.out)}`);
    }
  }
}
