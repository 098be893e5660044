// A caller's values, laid out as C structs.

import { checked, type Pointer } from "./abi.js";
import type { Scope } from "./scope.js";
import { countOf } from "./settings.js";
import { blank, SIZE } from "./structs.js";
import type { Failure, Options } from "./types.js";

/** Points a struct's `chunkfold_str` at a copy of the text. */
export function putText(scope: Scope, at: Pointer, text: string | null | undefined): void {
  if (!text) return;
  const copy = scope.text(text);
  scope.heap.bytes.copyWithin(at, copy, copy + 8);
}

/** Gives a `chunkfold_failure`. A number that is too large for its field stays so. */
export function putFailure(scope: Scope, failure: Failure): Pointer {
  const { heap } = scope;
  const { status = 0, providerRetryAfterMs = 0, shouldRetry } = failure;
  const within = (value: number, most: number): number => (value >= 0 ? Math.min(Math.ceil(value), most) : most);
  const at = blank(heap, scope.allocate(SIZE.failure), SIZE.failure);
  putText(scope, at + 4, failure.code);
  putText(scope, at + 12, failure.message);
  putText(scope, at + 20, failure.requestId);
  heap.view.setUint16(at + 28, within(status, 0xffff), true);
  heap.view.setBigUint64(at + 32, BigInt(providerRetryAfterMs > 0 ? within(providerRetryAfterMs, 2 ** 53) : 0), true);
  heap.bytes.set([Number(shouldRetry !== undefined), Number(shouldRetry === true)], at + 40);
  return at;
}

/** Gives an array of `chunkfold_str`. */
export function putTexts(scope: Scope, texts: readonly string[]): Pointer {
  const at = scope.allocate(8 * texts.length);
  scope.heap.bytes.fill(0, at, at + 8 * texts.length);
  texts.forEach((text, position) => {
    putText(scope, at + 8 * position, text);
  });
  return at;
}

/** Gives a `chunkfold_response`, which lasts until the heap's struct is next used. */
export function putResponse(scope: Scope, { status, headers }: NonNullable<Options["response"]>): Pointer {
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
