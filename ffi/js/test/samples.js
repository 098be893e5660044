import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";

export const DIALECTS = ["openai-chat", "anthropic", "openai-responses", "gemini"];
export const ROOT = process.env.CHUNKFOLD_ROOT;

const shared = process.env.CHUNKFOLD_SHARED ?? join(ROOT, "../shared");
export const SHARED = existsSync(join(shared, "data")) ? shared : undefined;

/** The streams in a folder of `DIALECT/NAME.sse`. */
export function samplesIn(folder) {
  return DIALECTS.flatMap((from) =>
    readdirSync(join(folder, from))
      .filter((name) => name.endsWith(".sse"))
      .map((name) => ({ from, path: join(folder, from, name) })),
  );
}
