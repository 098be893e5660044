// The host's reasons to end a reply. A client may see their messages, so those hold nothing of the cause.

import type { Pointer } from "./abi.js";
import { putFailure } from "./put.js";
import type { Scope } from "./scope.js";
import type { Failure } from "./types.js";

export class Stop {
  constructor(
    readonly code: string,
    readonly message: string,
    readonly cause?: unknown,
    /** The rest of the failure, if the host gave one. */
    readonly details?: Failure,
  ) {}

  /** For what a body threw. */
  static ofError(cause: unknown): Stop {
    if (isNamed(cause, "AbortError") || isNamed(cause, "TimeoutError")) return Stop.ofAbort(cause);
    return new Stop("TRANSPORT", "the connection failed", cause);
  }

  /** For a signal's reason. */
  static ofAbort(cause: unknown): Stop {
    if (isNamed(cause, "TimeoutError")) return new Stop("TIMEOUT", "the request timed out", cause);
    return new Stop("ABORTED", "the request was cancelled", cause);
  }

  static ofMistake(cause: unknown): Stop {
    return new Stop("INVARIANT", "input was lost to a call with a bad argument", cause);
  }

  /** Gives a `chunkfold_failure`. */
  put(scope: Scope): Pointer {
    return putFailure(scope, { ...this.details, code: this.code, message: this.message });
  }

  /** Gives the cause to a failure that this stop led to. */
  explain(failure: Failure | null): void {
    if (failure?.code === this.code && this.cause !== undefined) {
      Object.defineProperty(failure, "cause", { value: this.cause, configurable: true, writable: true });
    }
  }
}

export const UNKNOWN_FORMAT = new Stop("MALFORMED_RESPONSE", "cannot tell the format, as the body has no known event");

export function isNamed(error: unknown, name: string): boolean {
  return (error as { name?: unknown } | null | undefined)?.name === name;
}
