// Giving a provider's error its code, and deciding whether to try again.

import { checked, OK, type Pointer } from "./abi.js";
import type { Heap } from "./heap.js";
import { putFailure, putText, putTexts } from "./put.js";
import { briefly, type Scope } from "./scope.js";
import { choiceOf, countOf } from "./settings.js";
import { blank, failureAt, long, putWords, SIZE, textAt, word } from "./structs.js";
import type { Failure, InvalidField, ProviderError, RetryPolicy } from "./types.js";

const MOST_WORD = 2 ** 32 - 1;
const CODE_BYTES = 64;
const COUNTS = ["maxRetries", "initialDelayMs", "maxDelayMs", "maxProviderDelayMs"] as const;

/** Turns a provider's error into a valid failure. A reply does so itself, so this is for one that came another way. */
export function classify({ status = 0, headers, body }: ProviderError): Failure {
  return briefly((scope) => {
    const { heap } = scope;
    const at = blank(heap, heap.struct, SIZE.providerError);
    heap.view.setUint16(at + 4, countOf("status", status, 999), true);
    heap.view.setBigUint64(at + 72, BigInt(Date.now()), true);
    putText(scope, at + 8, body);
    putText(scope, at + 56, headers?.get("x-request-id") ?? headers?.get("request-id"));
    putText(scope, at + 64, headers?.get("retry-after"));
    putText(scope, at + 80, headers?.get("retry-after-ms"));
    putText(scope, at + 88, headers?.get("x-should-retry"));
    const out = blank(heap, heap.otherStruct, SIZE.failure);
    checked(scope.abi.chunkfold_classify(at, heap.output, CODE_BYTES, out));
    return failureAt(heap, out) as Failure;
  });
}

function invalidFieldAt(heap: Heap, at: Pointer): InvalidField {
  return { field: textAt(heap, at + 4), requirement: textAt(heap, at + 12) };
}

/** The field that makes a failure invalid, if one does. */
export function invalidField(failure: Failure): InvalidField | undefined {
  return briefly((scope) => {
    const out = blank(scope.heap, scope.heap.struct, SIZE.invalidField);
    const status = scope.abi.chunkfold_validate_failure(putFailure(scope, failure), out);
    return status === OK ? undefined : invalidFieldAt(scope.heap, out);
  });
}

/** A policy to start from. The patient one also retries a cut reply, and waits longer when the provider asks. */
export function retryPolicy(preset: "default" | "patient" = "default"): RetryPolicy {
  return briefly(({ abi, heap }) => {
    const at = blank(heap, heap.struct, SIZE.retryPolicy);
    checked(abi.chunkfold_retry_preset(choiceOf("preset", preset, ["default", "patient"]), at));
    return {
      mode: "normal",
      codes: Array.from({ length: word(heap, at + 32) }, (_, place) => textAt(heap, word(heap, at + 28) + 8 * place)),
      maxRetries: word(heap, at + 8),
      initialDelayMs: word(heap, at + 12),
      maxDelayMs: word(heap, at + 16),
      maxProviderDelayMs: word(heap, at + 20),
      jitterPermille: heap.view.getUint16(at + 24, true),
    };
  });
}

function putPolicy(scope: Scope, policy: RetryPolicy): Pointer {
  const { heap } = scope;
  const at = blank(heap, heap.struct, SIZE.retryPolicy);
  const mode = choiceOf("mode", policy.mode, ["normal", "always"]);
  const counts = COUNTS.map((name) => countOf(name, policy[name], MOST_WORD));
  const jitter = countOf("jitterPermille", policy.jitterPermille, 1000);
  putWords(heap, at + 4, mode, ...counts, jitter, putTexts(scope, policy.codes), policy.codes.length);
  const out = blank(heap, heap.otherStruct, SIZE.invalidField);
  if (scope.abi.chunkfold_validate_retry_policy(at, out) === OK) return at;
  const { field, requirement } = invalidFieldAt(heap, out);
  throw new RangeError(`${field} ${requirement}`);
}

/**
 * How long to wait before the next try, or nothing to give up. `retriesSoFar` is 0 after the first failure.
 * A `null`, as a good outcome has, is not retried. An invalid policy throws.
 */
export function retryDelayMs(
  failure: Failure | null | undefined,
  retriesSoFar: number,
  policy: RetryPolicy = retryPolicy(),
): number | undefined {
  return briefly((scope) => {
    const { heap } = scope;
    const [at, retries] = [putPolicy(scope, policy), countOf("retriesSoFar", retriesSoFar, MOST_WORD)];
    if (!failure) return undefined;
    const random = Math.floor(Math.random() * 2 ** 32);
    const status = scope.abi.chunkfold_retry_delay_ms(at, putFailure(scope, failure), retries, random, heap.out);
    return checked(status) === OK ? long(heap, heap.out) : undefined;
  });
}
