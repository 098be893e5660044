import type { Usage as Counts } from "./types.js";

const OPTIONAL = ["cacheReadTokens", "cacheWriteTokens", "reasoningTokens"] as const;
const NOTHING: Counts = { inputTokens: 0, outputTokens: 0 };

/** The counts are disjoint, except that reasoning is part of output. Absent is not zero. */
export type Usage = Counts;

/** Both functions take the `null` of a reply with no usage as nothing. */
export const Usage = {
  /** What two replies cost together. A count that only one of them has is taken from that one. */
  add: (usage: Usage | null | undefined, other: Usage | null | undefined): Usage => {
    const [a, b] = [usage ?? NOTHING, other ?? NOTHING];
    const sum: Usage = { inputTokens: a.inputTokens + b.inputTokens, outputTokens: a.outputTokens + b.outputTokens };
    for (const key of OPTIONAL) if ((a[key] ?? b[key]) !== undefined) sum[key] = (a[key] ?? 0) + (b[key] ?? 0);
    return sum;
  },

  /** All input, with what is known to be read from a cache or written to one. */
  totalInputTokens: (usage: Usage | null | undefined): number => {
    const { inputTokens, cacheReadTokens = 0, cacheWriteTokens = 0 } = usage ?? NOTHING;
    return inputTokens + cacheReadTokens + cacheWriteTokens;
  },
};
