// A caller's options, checked and handed to the library.

import { checked, CHUNKS, DIALECTS, FULL_BYTES, OK, type Pointer } from "./abi.js";
import type { Config, Scope } from "./scope.js";
import { blank, SIZE, textAt } from "./structs.js";
import type { Options } from "./types.js";

export const MOST_BYTES = 1 << 30;
const MOST_TOOL_BYTES = 256 << 20;

export function dialectOf(option: string, name: unknown, others = ""): number {
  const format = DIALECTS.get(name);
  if (format !== undefined) return format;
  throw new TypeError(`${option} must be one of ${others}${[...DIALECTS.keys()].join(", ")}, not ${String(name)}`);
}

/** Gives nothing for `auto`. */
export function formatOf(name: unknown = "auto", takesChunks = true): number | undefined {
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

/** Points a struct's `chunkfold_str` at a copy of the text. */
export function putText(scope: Scope, at: Pointer, text: string | null): void {
  if (!text) return;
  const copy = scope.text(text);
  scope.heap.bytes.copyWithin(at, copy, copy + 8);
}

/** Gives a `chunkfold_response`, which lasts until the heap's struct is next used. */
export function responseOf(scope: Scope, { status, headers }: NonNullable<Options["response"]>): Pointer {
  const header = (name: string): string | null => headers.get(name);
  const names = ["x-request-id", "request-id", "retry-after", "retry-after-ms", "x-should-retry"];
  const [id = null, otherId = null, wait, waitMs = null, shouldRetry = null] = names.map(header);
  const at = blank(scope.heap, scope.heap.struct, SIZE.response);
  scope.heap.view.setUint16(at + 12, countOf("response.status", status, 999), true);
  putText(scope, at + 4, id ?? otherId);
  if (wait) checked(scope.abi.chunkfold_retry_after_ms(scope.text(wait), BigInt(Date.now()), at + 16));
  putText(scope, at + 24, waitMs);
  putText(scope, at + 32, shouldRetry);
  return at;
}
