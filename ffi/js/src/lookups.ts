// What the library can say with no reply.

import { OK } from "./abi.js";
import { briefly } from "./scope.js";
import { dialectOf, toolsOf } from "./settings.js";
import { blank, levelAt, SIZE, textAt } from "./structs.js";
import { written } from "./text.js";
import type { Dialect, Rule } from "./types.js";

const MOST_UNCHECKED = 1000;

/** The rules of the protocol. A rule's name is fixed for good, but its position is not. */
export function rules(): Rule[] {
  return briefly(({ abi, heap }) => {
    const all: Rule[] = [];
    const at = blank(heap, heap.struct, SIZE.rule);
    while (abi.chunkfold_rule_at(all.length, at) === OK) {
      const text = (offset: number): string => textAt(heap, at + offset);
      all.push({ name: text(8), level: levelAt(heap, at + 4), brokenBy: text(16), advice: text(24) });
    }
    return all;
  });
}

/** A sentence on each of the first 1,000 keywords in the tools' schemas that are not checked, such as `pattern`. */
export function uncheckedKeywords(tools: object | string): string[] {
  return briefly((scope) => {
    const set = toolsOf(scope, tools);
    const all: string[] = [];
    while (all.length < MOST_UNCHECKED) {
      const report = written(scope, (...out) => scope.abi.chunkfold_tools_write_unchecked(set, all.length, ...out));
      if (report === undefined) break;
      all.push(report);
    }
    return all;
  });
}

const FRAMES = "application/vnd.amazon.eventstream";
const OTHER_TYPES: Partial<Record<Dialect, string>> = {
  "bedrock-converse": FRAMES,
  "bedrock-anthropic": FRAMES,
  ollama: "application/x-ndjson",
};

/** The `Content-Type` of a stream in the dialect. */
export function contentTypeOf(dialect: Dialect): string {
  dialectOf("dialect", dialect);
  return OTHER_TYPES[dialect] ?? "text/event-stream";
}

/** A call's id as the dialect can take it: escaped, hashed if it is too long, or as it is. */
export function escapeCallId(id: string, to: Dialect): string {
  const format = dialectOf("to", to);
  return briefly(
    (scope) => written(scope, (...out) => scope.abi.chunkfold_escape_call_id(scope.text(id), format, ...out)) ?? id,
  );
}

/** The id that an escaped one was made from. Any other stays. */
export function restoreCallId(id: string): string {
  return briefly(
    (scope) => written(scope, (...out) => scope.abi.chunkfold_restore_call_id(scope.text(id), ...out)) ?? id,
  );
}
